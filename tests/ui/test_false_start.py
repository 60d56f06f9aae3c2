"""A run that fails before anything is spent."""

from PySide6.QtWidgets import QLabel, QPlainTextEdit

from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.ui.routes import ToEditor, ToRun
from support.forms import choose_workflow, click_run, control, enter
from support.scripts import MODEL

RED = r"printf '3 tests are \033[31mred\033[0m'; false"


def labels_with(user, text):
    return [label.text() for label in user.visible(QLabel, user.screen) if text in label.text()]


def test_a_check_that_fails_at_the_start_is_said_once_and_leads_back_to_the_form(launch, project, model):
    save_setting(("models", "default"), MODEL)
    user = launch(project.path)
    choose_workflow(user, "batch-migrate")
    enter(user, "Change", "Use const")
    enter(user, "Check command", RED)
    click_run(user)
    user.sees("Nothing was spent")
    user.until(lambda: user.screen.page.control.preview)
    (said,) = labels_with(user, "The check fails")
    assert said.startswith("The check fails before any change") and not user.button("Resume")
    assert "3 tests are red" in user.visible(QPlainTextEdit, user.screen)[0].toPlainText()
    assert not model.log
    user.press("Ctrl+Return")
    user.until(lambda: user.button("Run"))
    assert control(user, "Check command").text() == RED


def test_a_setup_command_that_fails_for_every_agent_leads_back_to_the_form(user):
    view = user.start("await agent('Go', {isolation: 'worktree'})", setup="exit 3")
    user.app.go(ToRun(view.id))
    user.sees("The setup command `exit 3` exited with 3")
    assert user.button("Back to the form")


def test_a_bug_in_the_script_leads_to_the_editor(user):
    view = user.start("null.length")
    user.app.go(ToRun(view.id))
    user.sees("Nothing was spent")
    user.click("Edit script", user.screen.page.false_start)
    assert user.app.route == ToEditor(run_id=view.id)
