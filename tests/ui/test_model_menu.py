"""The menu of models and the test of one, in the launcher."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.ui.formatting import spending
from support.forms import choose_workflow, click_run, control, enter, rows
from support.stage import Stage


@pytest.fixture
def server(monkeypatch):
    with Stage.serving() as stage:
        monkeypatch.setenv("MIMO_BASE_URL", f"{stage.url}/v1")
        monkeypatch.setenv("MIMO_API_KEY", "a-key")
        stage.pages["/v1/models"] = 200, {"data": [{"id": "mimo-v2.6-pro"}, {"id": "mimo-older"}]}
        yield stage


@pytest.fixture
def launcher(launch, project, server):
    save_setting(("models", "default"), "mimo/mimo-v2.6-pro")
    project.workflow("return agent('hello')")
    user = launch(project.path)
    choose_workflow(user, "test")
    user.until(lambda: control(user, "Model").count() == 2)
    assert not server.everything
    return user


def test_the_arrow_shows_every_model_with_its_price_and_context(launcher, qtbot):
    menu = control(launcher, "Model")
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=QPoint(menu.width() - 10, 15))
    launcher.until(lambda: len(rows(menu.matches)) == 3 and menu.matches.isVisible())
    details = [menu.itemData(at, Qt.ItemDataRole.AccessibleDescriptionRole) for at in (0, 2)]
    assert details == ["$0.435 in · $0.87 out · 1.0M context", "price unknown · 1.0M context"]
    launcher.click_row(menu.matches, menu.matches.model().index(2, 0))
    launcher.sees("in tokens")
    assert click_run(launcher).options.model == "mimo/mimo-older"


def test_typing_searches_models_that_are_still_being_fetched(launcher, qtbot):
    menu = control(launcher, "Model")
    menu.setFocus()
    enter(launcher, "Model", "OLD")
    launcher.until(lambda: rows(menu.matches) == ["mimo/mimo-older"] and menu.matches.isVisible())
    assert menu.currentText() == "OLD"
    for key in Qt.Key.Key_Down, Qt.Key.Key_Return:
        qtbot.keyClick(menu.matches, key)
    launcher.sees("in tokens")
    assert click_run(launcher).options.model == "mimo/mimo-older"


def test_a_model_is_tested_only_after_the_user_has_agreed(launcher, server):
    call = {"index": 0, "function": {"name": "report", "arguments": '{"colour": "green", "numbers": [1]}'}}
    server.answers = [server.chat({"tool_calls": [call]})]
    launcher.click("Test…")
    launcher.sees("one tiny request with a tool and a schema")
    assert not server.everything
    launcher.click("Send the request")
    launcher.sees("Its result fits a schema")
    assert len(server.requests) == 1


def test_today_s_tokens_with_no_price_are_not_said_to_be_free(launcher):
    sidebar = launcher.window.sidebar
    sidebar._show_totals(Usage(900, 100))
    assert "1.0k tokens" in sidebar.totals.toolTip() and "$" not in sidebar.totals.toolTip()
    assert "$" not in spending(Usage())


def test_a_click_on_the_text_opens_the_list_and_a_vain_search_says_so_briefly(launcher, qtbot):
    menu = control(launcher, "Model")
    qtbot.mouseClick(menu.lineEdit(), Qt.MouseButton.LeftButton)
    launcher.until(lambda: len(rows(menu.matches)) == 3 and menu.matches.isVisible())
    menu.matches.hide()
    enter(launcher, "Model", "zz")
    launcher.sees("No matches")
    qtbot.keyClick(menu, Qt.Key.Key_Return)
    assert launcher.sees("names no model").text() == "“zz” names no model. Choose one from the list."


def test_the_model_can_be_tested_without_scrolling_in_a_small_window(launcher):
    launcher.window.resize(1024, 700)
    form = choose_workflow(launcher, "batch-migrate")
    links = lambda: [b for b in launcher.visible(QPushButton, form) if b.text() == "Test…"]  # noqa: E731
    launcher.until(lambda: [link for link in links() if not link.visibleRegion().isEmpty()])[-1].click()
    launcher.sees("Test mimo/mimo-v2.6-pro")
    launcher.click("Close")
