import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.ui.routes import ToEditor, ToGallery
from support.forms import choose_workflow, click_row, click_run, control, enter, rows
from support.scripts import MODEL, script, source

ARGS = """args: { type: "object", required: ["change"], properties: {
  change: { type: "string" }, verify: { type: "string", format: "command" }, apiKey: { type: "string" } } },"""


@pytest.fixture
def open_gallery(launch, project, model):
    save_setting(("models", "default"), MODEL)
    return lambda: launch(project.path)


def test_a_workflow_runs_from_its_form_which_is_remembered(open_gallery, project, model, home):
    project.workflow("await agent(args.change); return args", meta=ARGS + 'phases: ["Find", "修改"]')
    user = open_gallery()
    choose_workflow(user, "test")
    user.click("Run")
    user.sees("Fill this in.")
    enter(user, "Change", "use httpx")
    user.click("Optional fields (2)")
    enter(user, "Verify", "pytest -q && ls *")
    enter(user, "Api key", "hunter2")
    user.sees("Run “pytest -q && ls *”")
    user.sees("in tokens")
    enter(user, "Stop at", "$5")
    user.click("Run")
    user.sees("Enter a number of tokens")
    assert not model.log
    enter(user, "Stop at", "2M tokens")
    view = click_run(user)
    assert view.ended.result == {"change": "use httpx", "verify": "pytest -q && ls *", "apiKey": "hunter2"}
    assert view.options.allow == ["bash:pytest -q", "bash:ls [*]"]
    assert (view.options.limits, view.options.model) == ({"spend_tokens": 2_000_000}, MODEL)

    user = open_gallery()
    page = choose_workflow(user, "test")
    user.sees("Last time: 1 agent · 110 tokens · price unknown")
    assert page.form.value() == {"change": "use httpx", "verify": "pytest -q && ls *"}
    assert control(user, "Stop at").text() == "2M tokens"
    assert "hunter2" not in (home / "window.ini").read_text()


def test_another_model_changes_the_cap_to_dollars(open_gallery, project):
    save_setting(("models", "prices", "openai-compatible/dear"), {"input": 1, "output": 1})
    project.workflow("return agent('hello')")
    user = open_gallery()
    choose_workflow(user, "test")
    enter(user, "Model", "nobody/x", finish=True)
    user.sees("names no model")
    enter(user, "Model", " OpenAI-Compatible/dear", finish=True)
    user.sees("in US dollars")
    enter(user, "Stop at", "2m")
    user.click("Run")
    user.sees("Enter an amount in US dollars")
    enter(user, "Stop at", "$ 5")
    options = click_run(user).options
    assert (options.model, options.limits) == ("openai-compatible/dear", {"spend_usd": 5})


def test_ticks_become_the_runs_rules(open_gallery, project, monkeypatch):
    monkeypatch.setattr(sandbox, "confines_fully", lambda: True)
    wanted = """permissions: [{ permission: "bash", patterns: ["pytest *"], reason: "<b>To test</b>" },
      { permission: "edit" }, { permission: "external", patterns: ["gh *"] }]"""
    project.workflow("return 1", meta=wanted)
    user = open_gallery()
    page = choose_workflow(user, "test")
    user.sees("<b>To test</b>")
    outside = "Go outside the project and the sandbox for “gh *”"
    ticked = [box.accessibleName() for box in user.visible(QCheckBox, page) if box.isChecked()]
    assert ticked == ["Run “pytest *”", "Edit files in the project"]
    for name in ("Edit files in the project", "Run any command inside the sandbox", outside):
        user.click(name)
    assert click_run(user).options.allow == ["bash:pytest *", "external:gh *", "bash"]
    assert choose_workflow(open_gallery(), "test").grants.rules() == ["bash:pytest *", "bash"]


def test_worktrees_ask_where_to_start_and_for_the_setup_command(open_gallery, project):
    project.write("package-lock.json", "{}")
    project.workflow("if (false) await worktree()")
    user = open_gallery()
    choose_workflow(user, "test")
    user.sees("You have uncommitted changes")
    options = click_run(user).options
    assert (options.setup, options.from_uncommitted) == ("", False)
    choose_workflow(user, "test")
    user.click("My uncommitted changes")
    user.click("Run a setup command in each worktree")
    assert control(user, "Setup command").text() == "npm ci"
    options = click_run(user).options
    assert (options.setup, options.from_uncommitted) == ("npm ci", True)
    project.workflow("if (false) await worktree()", "other")
    assert choose_workflow(open_gallery(), "other").worktrees.setup == "npm ci"


def test_an_unticked_setup_command_is_kept_but_not_run(open_gallery, project):
    project.workflow("if (false) await worktree()")
    user = open_gallery()
    choose_workflow(user, "test")
    user.click("Run a setup command in each worktree")
    enter(user, "Setup command", "make deps")
    user.click("Run a setup command in each worktree")
    assert click_run(user).options.setup == ""
    user = open_gallery()
    choose_workflow(user, "test")
    user.click("Run a setup command in each worktree")
    assert click_run(user).options.setup == "make deps"


def test_the_check_is_proposed_and_a_correction_holds_for_the_whole_project(open_gallery, project):
    for name in ("test", "other"):
        project.workflow(
            "return args", name, 'args: { properties: { tests: { type: "string", format: "check" } } }'
        )
    project.write("go.mod", "")
    user = open_gallery()
    choose_workflow(user, "test")
    view = click_run(user)
    assert (view.ended.result, view.options.allow) == ({"tests": "go test ./..."}, ["bash:go test ./..."])
    for typed, args in (("make test", {"tests": "make test"}), ("", {})):
        user.app.go(ToGallery())
        choose_workflow(user, "other")
        enter(user, "Tests", typed)
        assert choose_workflow(user, "test").form.value() == args


def test_a_dry_run_of_inferred_fields_sends_nothing(open_gallery, project, model):
    project.workflow("await agent('x'); return args.rounds ?? 3")
    user = open_gallery()
    choose_workflow(user, "test")
    enter(user, "Rounds", "7")
    assert click_run(user, "Dry run").ended.result == 7
    assert not model.log


def test_a_refusal_loses_nothing(open_gallery, project, home):
    project.workflow("return args", meta=ARGS)
    user = open_gallery()
    page = choose_workflow(user, "test")
    enter(user, "Change", "keep me")
    sound = (home / "settings.toml").read_text()
    (home / "settings.toml").write_text("theme = 1")
    user.click("Run")
    user.sees("settings.toml:1:", page)
    (home / "settings.toml").write_text(sound)
    assert click_run(user).ended.result == {"change": "keep me"}


def test_cards_follow_the_folders_and_the_keyboard(open_gallery, project, home, qtbot):
    project.workflow("return 1", "alpha-beta")
    project.workflow("return 1", "lint", 'title: "Tidy <b>up</b>", group: "Code"')
    project.workflow("return 1", "odd", "title: { en: 'Odd one' }, group: 7, runTitle: [null]")
    user = open_gallery()
    broken = project.write(".mimoflow/workflows/broken.js", "\nreturn (")
    (home / "workflows").mkdir()
    (home / "workflows/mine.js").write_text(source("return 1", "mine"))
    user.app.go(ToGallery())
    cards = user.screen.cards
    last = ["This project", "Alpha beta", "Broken", "Odd", "New script", "Yours", "Mine"]
    user.until(lambda: rows(cards)[-7:] == last)
    assert rows(cards)[rows(cards).index("Research and data") - 1] == "Tidy <b>up</b>"
    qtbot.keyClick(cards, Qt.Key.Key_Down)
    qtbot.keyClick(cards, Qt.Key.Key_End)
    qtbot.keyClick(cards, Qt.Key.Key_Return)
    user.sees("Mine")

    routes = []
    user.app.went.disconnect()
    user.app.went.connect(routes.append)
    user.click("Back to Start")
    click_row(user, "Workflows", "Broken")
    user.sees("broken.js:2:")
    user.click("View script")
    user.click("Back to Start")
    click_row(user, "Workflows", "New script")
    enter(user, "What should be done?", " check auth ")
    user.click("Write a workflow for it")
    assert routes == [ToEditor(broken), ToEditor(), ToEditor(job="check auth")]


def test_a_script_from_elsewhere_opens_with_its_arguments(open_gallery):
    user = open_gallery()
    user.app.go(ToGallery(script("return args", "unsaved", ARGS), {"change": "中文"}))
    user.until(lambda: control(user, "Change").text() == "中文")
    assert click_run(user).ended.result == {"change": "中文"}


def test_without_a_project_only_what_needs_none_runs(open_gallery, project, home):
    user = open_gallery()
    (home / "workflows").mkdir()
    (home / "workflows/ask.js").write_text(source("await writeFile('a.md', 'x')", "ask", "project: false"))
    (home / "workflows/edit.js").write_text(source("return 1", "edit", ARGS))
    user.app.switch_project(None)
    choose_workflow(user, "ask")
    click_run(user)
    assert (home.parent / "Documents/MiMoFlow/a.md").read_text() == "x"
    user.app.switch_project(None)
    choose_workflow(user, "edit")
    enter(user, "Change", "carried over")
    assert not user.button("Run")
    user.app.switch_project(project.path)
    assert click_run(user).started.args == {"change": "carried over"}


def test_a_long_form_keeps_its_grants_in_sight_and_runs_by_keys(open_gallery, project, qtbot):
    fields = ", ".join(f'f{n}: {{ type: "string" }}' for n in range(20))
    meta = f'permissions: [{{ permission: "edit" }}], args: {{ properties: {{ {fields} }} }}'
    project.workflow("return args", meta=meta)
    user = open_gallery()
    page = choose_workflow(user, "test")
    user.click("Optional fields (20)")
    user.until(lambda: page.brief.isVisible() and page.brief.text().endswith("\nEdit files in the project"))
    user.until(user.window.isActiveWindow)
    page.focus_first()
    qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
    qtbot.keyClicks(user.window.focusWidget(), "second")
    qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    run_id = user.until(lambda: getattr(user.app.route, "run_id", None))
    assert user.app.service.history.views[run_id].started.args == {"f1": "second"}


def test_a_fold_tells_what_was_changed_and_opens_on_a_mistake(open_gallery):
    user = open_gallery()
    user.app.go(ToGallery(choose_workflow(user, "compose").script, {"task": "x", "approve_plan": False}))
    user.sees("Show me the plan before any code is written: No")
    assert not user.button("Skip the report")
    user.click("Optional fields (9)")
    enter(user, "Most tasks at once", "0")
    user.click("Optional fields (9)")
    user.click("Run")
    user.until(lambda: user.button("Skip the report"))


def test_an_example_keeps_the_check_and_can_be_undone(open_gallery):
    user = open_gallery()
    form = choose_workflow(user, "batch-migrate").form
    enter(user, "Change", "my own words")
    enter(user, "Check command", "make test")
    mine = form.value()
    user.click("Fill in an example")
    assert form.value() == mine | form.schema["examples"][0] != mine
    user.click("Undo the example")
    assert form.value() == mine


def test_a_form_that_is_about_to_be_replaced_starts_nothing(open_gallery, project):
    project.workflow("return 'old'")
    user = open_gallery()
    choose_workflow(user, "test")
    user.until(lambda: user.button("Run"))
    user.app.go(ToGallery(script("return 'new'")))
    assert not user.button("Run") and not user.button("Dry run")
    assert click_run(user).ended.result == "new"


def test_the_model_and_cap_stay_beside_run_in_a_long_form(open_gallery):
    user = open_gallery()
    page = choose_workflow(user, "compose")
    user.until(page.spending.cap.isEnabled)
    enter(user, "Stop at", "2M")
    user.until(lambda: page.brief.text().startswith(f"{MODEL} · stops at 2M tokens"))


def test_describing_a_job_names_the_model_before_it_spends_and_spends_once(open_gallery, model):
    user = open_gallery()
    menu = control(user, "Model of attempt 1")
    assert menu.currentText() == MODEL
    save_setting(("models", "groups", "lite"), "anthropic/scripted")
    save_setting(("models", "default"), "lite")
    user.app.go(ToGallery())
    user.until(lambda: menu.currentText() == "anthropic/scripted")
    field = control(user, "What should be done?")
    enter(user, "What should be done?", "check auth")
    user.click("Write a workflow for it")
    user.until(lambda: model.log)
    (run,) = user.wait(user.app.service.history.runs())
    assert user.wait(user.app.service.history.view(run.id)).options.model == "anthropic/scripted"
    assert field.text() == ""


def test_a_secret_inside_a_list_is_not_remembered(open_gallery, project, home):
    user = open_gallery()
    args = {"servers": [{"host": "db", "apiKey": "hunter2"}]}
    user.app.go(ToGallery(script("return args.servers", "unsaved"), args))
    assert click_run(user).started.args == args
    user.app.memory.sync()
    kept = (home / "window.ini").read_text()
    assert "host" in kept and "hunter2" not in kept
