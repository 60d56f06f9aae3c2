"""The three jobs by keys alone: something in sight always has them, and shows it."""

from PySide6.QtWidgets import QApplication, QLineEdit, QTreeView

from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.theme.tokens import colours
from support.forms import choose_workflow, control
from support.run_page import Watcher, watch


def has_keys(user, widget):
    user.window.activateWindow()
    user.until(widget.hasFocus)


def shows_its_keys(user, widget):
    """It looks different once the keys have left it."""
    has_keys(user, widget)
    with_keys = widget.grab().toImage()
    widget.clearFocus()
    without = widget.grab().toImage()
    widget.setFocus()
    return with_keys != without


def tab_to(user, text):
    target = user.until(lambda: user.button(text))
    for _ in range(40):
        if user.window.focusWidget() is target:
            return
        user.press("Tab")
    raise AssertionError(f"Tab never reaches {text}")


def test_keys_go_from_the_task_box_to_a_form_and_back(user):
    cards = user.screen.cards
    has_keys(user, user.screen.task_box.edit)
    user.until(lambda: cards.rows)
    while not cards.hasFocus():
        user.press("Tab")
    user.press("Right", "Right", "Down", "Left", "Up", "Right", "Return")
    has_keys(user, control(user, "Task"))
    user.sees("Build a feature")
    user.window.resize(1024, 700)
    tab_to(user, "Dry run")
    tab_to(user, "Fill in an example")
    user.until(lambda: not user.window.focusWidget().visibleRegion().isEmpty())
    user.press("Escape")
    assert shows_its_keys(user, cards) and cards.current.title == "Build a feature"


def test_tab_shows_itself_in_a_list_with_no_current_row(user):
    watch(user, "return 1").ends()
    runs = user.window.sidebar.list
    user.until(lambda: runs.rows)
    user.app.go(ToReview())
    user.press("Ctrl+Shift+F", "Tab")
    assert shows_its_keys(user, runs) and user.app.route == ToReview()


def test_from_no_model_to_a_run_whose_tree_has_the_keys(launch, project, model, monkeypatch):
    for name in ("OLLAMA", "LMSTUDIO", "MIMO"):
        monkeypatch.setenv(f"{name}_BASE_URL", f"{model.url}/v1")
    project.workflow("return agent(P('a', {gate: 'g'}))")
    user = launch(project.path)
    choose_workflow(user, "test")
    user.press("Ctrl+Return")
    user.sees("Found here")
    user.until(lambda: any("Ollama" in str(row) for row in user.screen.launcher.setup.found.view.rows))
    user.press("Tab", "Tab", "Tab", "End", "Return")
    tab_to(user, "Run")
    user.press("Return")
    user.until(lambda: isinstance(user.app.route, ToRun) and user.screen.page)
    has_keys(user, user.screen.page.tree.cards)


def test_the_next_request_has_the_keys_and_a_second_enter_answers_nothing(user):
    user.start("return parallel(['x', 'y'].map(n => () => agent(P(n, B('touch ' + n), {say: n}))))")
    user.sees("1 of 2", user.window.inbox)
    user.press("Ctrl+I", "Tab", "Return")
    user.until(lambda: user.button("Allow once") and len(user.app.inbox.items) == 1)
    card = user.window.focusWidget()
    assert card.accessibleName().endswith("wants to run a command") and shows_its_keys(user, card)
    user.press("Return")
    assert user.window.inbox.item is user.app.inbox.items[0]
    user.press("Tab")
    assert user.window.focusWidget() is user.button("Allow once")


def test_a_key_resumes_but_in_an_agents_panel_sends_the_message(user):
    run = watch(user, 'return agent(P("a", {tool: "glob"}, {fail: [401], say: "A"}), {label: "a"})')
    run.ends("paused")
    run.open("a")
    run.fill("Send this agent a message", "Hurry").setFocus()
    user.press("Ctrl+Return")
    user.sees("Resume the run?")
    user.click("Cancel")
    assert run.view.passes == 1
    user.press("Esc", "Ctrl+Return")
    assert run.ends(passes=2) == "A"


def test_a_tab_shows_that_it_has_the_keys(user):
    view = user.start("return { out: [await agent(P('a', W('a', 'a'), {}), { isolation: 'worktree' }), 1] }")
    run = Watcher(user, view.id)
    run.ends()
    user.press("Alt+5")
    user.until(lambda: run.page.tab.list.current)
    assert shows_its_keys(user, run.page.tab.list)
    user.press("Alt+4")
    assert shows_its_keys(user, run.page.tab.feed)
    user.press("Tab")
    assert shows_its_keys(user, user.visible(QTreeView)[0])


def test_an_empty_tab_leaves_the_keys_on_its_name(user):
    run = watch(user, "await agent(P('a', {gate: 'g'}))")
    user.press("Alt+1", "Alt+5")
    user.sees("No worktrees")
    assert shows_its_keys(user, run.page.tabs)


def test_deciding_by_keys(user, project):
    view = user.start("for (const n of 'abc') await agent(P(n, W(n, n), {}), {isolation: 'worktree'})")
    user.wait(user.app.service.wait(view.id))
    user.app.go(ToReview())
    screen = user.screen
    user.until(lambda: user.button("Merge…") and screen.viewer.page.cards)
    user.press("Return", "J")
    user.until(lambda: screen.viewer.isVisible() and not screen.viewer.selection)
    assert shows_its_keys(user, screen.viewer)
    user.until(lambda: screen.viewer.page.cards[0].loaded)
    user.press("N", "C", "A", "Space", "B", "Ctrl+Backspace")
    assert user.window.focusWidget().toPlainText() == "a "
    user.press("Esc", "Esc")
    has_keys(user, screen.queue)
    user.press("Del")
    user.sees("Discarded “")
    head = project.git("rev-parse", "HEAD")
    for ask_to_undo in (
        lambda: user.press("U"),
        lambda: tab_to(user, "Undo last merge…") or user.press("Return"),
    ):
        user.until(lambda: user.button("Merge…"))
        user.press("M")
        user.until(lambda: user.button("Merge"))
        user.press("Return")
        user.sees("Merged 1 worktree")
        user.until(lambda: user.button("Undo last merge…"))
        ask_to_undo()
        user.sees("Undo the last merge?")
        user.press("Return")
        user.sees("The merge is undone.")
        assert project.git("rev-parse", "HEAD") == head
        user.until(screen.undo.isHidden)
        has_keys(user, screen.queue)


def test_each_of_two_comments_answers_its_own_keys(user):
    view = user.start("await agent(P('a', W('a', 'one\\ntwo\\n'), {}, {gate: 'g'}), {isolation: 'worktree'})")
    user.wait(user.app.service.wait(view.id))
    user.app.go(ToReview())
    user.until(lambda: any(card.loaded for card in user.screen.viewer.page.cards))
    user.press("N", "C", "A", "Esc", "Down", "C", "B", "Ctrl+Return")
    user.sees("Sent to the agent.")


def test_the_completions_of_a_typed_folder_can_be_read(user, project):
    user.press("Ctrl+O")
    dialog = user.until(QApplication.activeModalWidget)
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    user.qtbot.keyClicks(field, "p")
    completer = field.completer()
    picture = completer.popup().grab().toImage()
    assert picture.pixelColor(picture.width() - 20, picture.height() - 3) == colours().of("card")
    completer.popup().hide()
    dialog.reject()
