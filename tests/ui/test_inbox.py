import pytest
from PySide6.QtWidgets import QApplication, QLineEdit, QTextBrowser

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core.settings import load_settings, save_setting
from mimoflow_desktop.core.values import spelled_out
from mimoflow_desktop.ui.diff.inline import InlineDiff
from mimoflow_desktop.ui.routes import ToRun


def texts(user):
    return [view.toPlainText().strip() for view in user.visible(QTextBrowser, user.window.inbox)]


def test_a_request_takes_no_keys_while_others_carry_on(user, project):
    user.press("Ctrl+Shift+F")
    view = user.start("""return parallel([
        () => agent(P('a', B('touch made'), {say: 'A'}), {label: '<i>maker'}),
        () => agent(P('b', {say: 'B'}))])""")
    user.sees("The agent “<i>maker” wants to run a command")
    user.until(lambda: view.summary().succeeded == 1)
    assert user.window.windowTitle().startswith("(1)")
    assert user.window.focusWidget() is user.window.sidebar.search
    user.press("Ctrl+I", "Return", "Space")
    assert texts(user) == ["touch made", "bash:touch made"]
    assert user.window.inbox.item is user.app.inbox.items[0]
    user.press("Tab", "Space")
    assert user.until(lambda: view.ended).result == ["A", "B"]
    assert (project.path / "made").exists()
    assert not user.window.inbox.isVisible()
    assert user.window.focusWidget() is user.window.sidebar.search


@pytest.mark.parametrize("answer", ["Allow for this run", "Always for this project", "Refuse"])
def test_each_answer_to_an_edit(user, project, answer):
    view = user.start("return agent(P('a', W('新.txt', 'new'), {say: 'A'}))")
    user.click("Answer…")
    assert user.visible(InlineDiff, user.window.inbox)
    user.sees("may change this file in any way")
    user.click(answer)
    user.until(lambda: view.ended)
    assert (project.path / "新.txt").exists() == (answer != "Refuse")
    assert view.options.allow == ["edit:新.txt"] * (answer == "Allow for this run")
    assert load_settings().project(project.path).allow == ["edit:新.txt"] * answer.startswith("Always")


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("agent(P('a', B('echo hi\\n'.repeat(90))))", QTextBrowser),
        ("ask('**Go** on?' + '\\n\\nMore'.repeat(90), {schema: N, default: {n: 3}})", QLineEdit),
    ],
)
def test_a_long_request_never_hides_what_an_answer_grants_or_sends(user, body, kind):
    user.window.resize(1024, 700)
    user.start(f"return {body}")
    user.until(lambda: user.window.inbox.gist.text().startswith(("echo hi", "Go on?")))
    user.click("Answer…")
    terms = user.visible(kind, user.window.inbox)[-1]
    user.until(lambda: terms.visibleRegion().boundingRect().height() == terms.height() > 10)
    screens = user.window.screens
    assert screens.height() >= 400 > screens.visibleRegion().boundingRect().height()  # hidden, not squeezed


def test_a_double_click_answers_only_what_was_read(user, monkeypatch):
    monkeypatch.setattr(QApplication, "doubleClickInterval", lambda: 60_000)
    user.start("return parallel(['x', 'y'].map(n => () => agent(P(n, B('touch ' + n), {say: n}))))")
    user.sees("1 of 2", user.window.inbox)
    user.click("Answer…")
    user.click("Allow once")
    assert len(texts(user)) == 2
    assert not user.button("Allow once")


def test_leaving_the_sandbox_is_said_and_the_run_is_a_click_away(user):
    step = "{tool: 'bash', input: {command: 'true', outside_sandbox: true}}"
    view = user.start(f"return agent(P('a', {step}, {{say: 'A'}}))")
    user.click("Answer…")
    user.sees("This runs outside the sandbox")
    user.click("Open the run Test")
    assert user.app.route == ToRun(view.id, *view.agents)
    user.wait(user.app.service.cancel(view.id))
    user.until(user.window.inbox.isHidden)


def test_questions_keep_their_drafts_and_refuse_what_does_not_fit(user):
    view = user.start("""return parallel([
        () => ask('How **many**?', {schema: N, default: {n: 3}}), () => ask('Name?', {default: 'Ada'})])""")
    user.sees("1 of 2", user.window.inbox)
    user.app.go(ToRun(view.id))
    user.click("Answer…", user.window.inbox)
    assert texts(user) == ["How many?"]
    (field,) = user.visible(QLineEdit, user.window.inbox)
    assert field.text() == "3"
    user.qtbot.keyClicks(field, "x")
    user.click("Send answer")
    assert len(user.app.inbox.items) == 2 and user.window.focusWidget() is field
    user.press("Backspace", "End", "4", "Esc")
    assert not texts(user)
    user.press("Ctrl+I")
    user.click("Next request")
    user.click("Send answer")
    user.click("Send answer")
    assert user.until(lambda: view.ended).result == [{"n": 34}, "Ada"]


@pytest.mark.parametrize(
    ("answer", "started"), [("Start all", 7), ("Start a sample of 5", 5), ("Stop the run", 0)]
)
def test_a_large_fan_out(user, model, answer, started):
    view = user.start("return parallel([...'abcdefg'].map(n => () => agent(P(n))))", limits={"fan_out": 2})
    user.sees("wants to start 7 agents")
    user.click("Answer…")
    user.click(answer)
    user.until(lambda: view.ended)
    assert len(model.log) == started


def test_hidden_characters_are_spelled_out():
    assert spelled_out("ls 文件\u202e\r\x1b\n\tx") == "ls 文件\\u202e\\r\\x1b\n\tx"


def test_an_outside_agent_asks_before_it_loads_the_projects_settings(user, project, monkeypatch):
    monkeypatch.setattr(sandbox, "detect", lambda: ("none", "there is none"))
    user.app.service.resources.settings = save_setting(("models", "outside", "codex", "command"), ["git"])
    project.write(".codex/config.toml", "")
    user.start("return agent('a')", model="acp/codex", allow=["edit", "bash", "web", "external"])
    user.sees("wants to load the project's settings")
    user.click("Answer…")
    user.sees("may load these settings")
