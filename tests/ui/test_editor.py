"""The editor in the real window: from typing a script to resuming its run."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.runtime.authoring import CORRECTIONS
from mimoflow_desktop.script.source import load_script
from mimoflow_desktop.ui.editor.screen import EditorScreen
from mimoflow_desktop.ui.routes import ToEditor, ToRun
from support.scripts import MODEL, turns
from support.typist import META, Typist

Key = Qt.Key


def edit(user, **route):
    user.app.go(ToEditor(**route))
    return opened(user)


def opened(user):
    user.until(lambda: isinstance(user.screen, EditorScreen) and user.screen.text.isVisible())
    editor = user.screen
    user.until(lambda: editor.text.names)
    return editor, Typist(user.qtbot, editor.text)


def problems(user, editor, *words):
    """Waits until each problem holds its word."""

    def listed():
        said = [marked.problem.message for marked in editor.problems.list.rows]
        return len(said) == len(words) and all(map(str.__contains__, said, words))

    user.until(listed)
    return editor.problems.list.rows


def cards(user, editor, *labels):
    def shown():
        view = editor.dry.view
        is_current = view and view.started.source == editor.text.source
        return is_current and [agent.label for agent in view.agents.values()] == list(labels) and view

    return list(user.until(shown).agents.values())


def finished(user):
    user.until(lambda: isinstance(user.app.route, ToRun))
    view = user.wait(user.app.service.history.view(user.app.route.run_id))
    user.until(lambda: view.ended and not user.app.working)
    return view


@pytest.fixture
def user(user):
    user.wait(user.app.set(("models", "default"), MODEL))
    return user


def test_type_mend_rehearse_save_run_fail_edit_and_resume(user, project, model):
    editor, typist = edit(user)
    typist.replace_all('export const meta = { name: "审查", description: "检查😀", phases: oops };\n')
    (error,) = problems(user, editor, "only literals")
    assert (error.problem.line, error.problem.column, error.place.selectedText()) == (1, 63, "oops")

    user.click_row(editor.problems.list, editor.problems.list.model().index(0))
    typist.press(Key.Key_Delete, times=4).type("[]").press(Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    typist.type("""const first = await agent('甲 @@{"id":"first"}@@', { lable: "One" });\n""")
    typist.type("""if (first === "ok") first.nope();\nreturn agent("乙", { label: "Two" });\n""")
    problems(user, editor, "no option “lable”")
    row = editor.problems.list.visualRect(editor.problems.list.model().index(0))
    fix = QPoint(row.right() - 12, row.center().y())
    user.qtbot.mouseClick(editor.problems.list.viewport(), Qt.MouseButton.LeftButton, pos=fix)
    problems(user, editor)
    cards(user, editor, "One", "Two")
    assert not model.log

    user.click("Save")
    user.until(QApplication.activeModalWidget)
    user.click("Save")
    user.sees("审查.js")
    assert project.read(".mimoflow/workflows/审查.js") == editor.text.source

    user.click("Run")
    user.sees("检查😀")
    user.click("Run")
    view = finished(user)
    assert view.status == "failed"

    user.click("Edit script")
    opened(user)
    user.sees("Line 3: TypeError")
    assert editor.text.line == 3
    typist.type("// ")
    user.click("Resume")
    user.click("Save and preview")
    user.sees("Resume with your edited script.")
    assert "// if (first" in project.read(".mimoflow/workflows/审查.js")
    user.click("Resume")
    user.until(lambda: view.status == "completed")
    assert (view.reused, turns(model, "first"), len(model.log)) == (1, [0], 2)


def test_a_card_and_its_line_select_each_other(user, project):
    body = """phase("Find");
const found = await agent("Find in " + args.place, { label: "Find", schema: { type: "array", minItems: 2 } });
phase("Fix");
await parallel((found ?? []).map((_, at) => () => agent(`Fix 😀 ${at} ${args.how}`, { label: "Fix" })));
phase("Sum");
return agent("Sum up", { label: "Sum" })"""
    meta = 'args: { type: "object", properties: { place: { type: "string" } }, required: ["place"] }'
    editor, typist = edit(user, path=project.workflow(body, meta=meta))
    typist.type(" ")  # opening may rehearse twice, and the last time must be the one under test
    find, _, second, _ = cards(user, editor, "Find", "Fix", "Fix", "Sum")
    tree = editor.dry.tree.cards
    user.sees(f"4 agents · {MODEL}\n2 of them follow from placeholder answers")
    user.sees("prompt contains “undefined”")
    assert [tree.describe(phase) for phase in editor.dry.view.root.order] == [
        "Find · 1 agent",
        "Fix · 2 agents · may vary",
        "Sum · 1 agent",
    ]
    user.click_row(tree, tree.index_of(second))
    user.until(lambda: editor.text.line == 5)
    assert (tree.current, editor.dry.prompt.toPlainText()) == (second, "Fix 😀 1 undefined")
    editor.text.go_to_line(3)
    assert tree.current is find

    user.click("Arguments")
    editor.dry.form.findChild(QLineEdit).setText("上海")
    user.until(lambda: editor.dry.prompt.toPlainText() == "Find in 上海")


def test_a_failed_agent_keeps_its_label_as_written(user):
    editor, typist = edit(user)
    typist.replace_all(f"{META}return agent('a', {{ label: 'iOS.py', agentType: 'nobody' }})")
    cards(user, editor, "iOS.py")
    assert user.sees("nobody", editor.dry).text().startswith("iOS.py")


@pytest.mark.parametrize("loop", ["while (true) {}", "for (;;) agent('a')"])
def test_an_endless_loop_is_cut_short_and_typing_goes_on(user, loop):
    editor, typist = edit(user)
    typist.replace_all(f"{META}{loop}")
    user.sees("Look for an endless loop")
    started = []
    user.app.run_changed.connect(lambda change: started.append(change.view.started.source))
    typist.type(" // more")
    user.until(lambda: editor.text.source in started)
    typist.replace_all(f"{META}return agent('a')")
    cards(user, editor, "a")
    user.until(lambda: not user.app.service.live)


@pytest.mark.parametrize("name", ["fan-out", "pipeline", "loop"])
def test_a_template_rehearses_cleanly(user, project, name):
    project.write("README.md", "")
    editor, _ = edit(user, path=resource("templates", f"{name}.js"))
    view = user.until(lambda: editor.dry.view)
    assert (view.status, view.problems) == ("completed", 0) and len(view.agents) > 1


def test_a_save_changes_only_what_was_typed(user, project):
    before = f"\ufeff{META[:-1]}\r\n// a\xa0b \u2028 \u2029 😀\t \r\n// unix\n// mac\rreturn 1"
    path = project.write("旧 脚本.js", before)
    editor, typist = edit(user, path=path, line=2)
    typist.type("// 新\n")
    user.sees("edited")
    user.click("Save")
    user.until(lambda: not editor.head.edited.isVisible())
    assert project.read(path.name) == before.replace("// a", "// 新\r\n// a")


def test_outside_changes_are_loaded_and_never_overwritten_unasked(user, project):
    path = project.write("a.js", f"{META}return 1")
    editor, typist = edit(user, path=path)
    project.write("b.js", f"{META}return 2").replace(path)
    user.until(lambda: editor.text.source.endswith("2"))
    typist.type("// mine\n")
    project.write("a.js", f"{META}return 3")
    user.sees("Another program changed this file")
    user.click("Save")
    user.click("Cancel")
    assert project.read("a.js").endswith("3") and editor.text.source.startswith("// mine")
    user.click("Save")
    user.click("Replace")
    user.until(lambda: project.read("a.js") == editor.text.source)


def test_unsaved_text_is_on_disk_while_typing_and_comes_back(user, launch, project, home):
    path = project.write("a.js", f"{META}return 1")
    edit(user, path=path)[1].type("// 草稿\n")
    user.until(lambda: any("草稿" in file.read_text("utf-8") for file in home.glob("drafts/*.json")))
    edit(user)[1].replace_all("// never saved")
    launch(project.path)
    assert edit(user)[0].text.source == "// never saved"
    editor, _ = edit(user, path=path)
    assert editor.text.source.startswith("// 草稿\n")
    user.click("Discard it")
    user.until(lambda: len(list(home.glob("drafts/*.json"))) == 1)
    assert editor.text.source == project.read("a.js")


def test_a_file_that_cannot_be_read_says_why(user, project):
    (project.path / "old.js").write_bytes("// 中文".encode("gbk"))
    user.app.go(ToEditor(project.path / "old.js"))
    user.sees("not UTF-8")


def test_a_built_in_is_saved_as_a_copy(user, home):
    path = next(resource("workflows").glob("*.js"))
    before = path.read_bytes()
    editor, typist = edit(user, path=path)
    typist.type("// mine\n")
    user.click("Save a copy")
    user.until(QApplication.activeModalWidget).findChild(QLineEdit).setText("no/slash")
    user.click("Save")
    user.sees("cannot be a workflow's name")
    user.visible(QLineEdit)[0].setText("mine")
    user.button("For all my projects").click()
    user.click("Save")
    user.sees("mine.js")
    user.until(lambda: 'name: "mine"' in editor.text.source)
    assert (home / "workflows/mine.js").read_text("utf-8") == editor.text.source
    assert path.read_bytes() == before


def test_an_unsaved_script_that_ran_well_is_offered_for_keeping(user, project):
    view = user.start("return 1", name="keeper")
    user.until(lambda: view.ended)
    edit(user, run_id=view.id)
    user.click("Save as a workflow")
    user.until(QApplication.activeModalWidget)
    user.click("Save")
    user.sees("keeper.js")
    assert project.read(".mimoflow/workflows/keeper.js") == view.started.source


def answers(*scripts):
    return (
        "Do it @@" + json.dumps({"id": "author", "steps": [{"value": {"script": s}} for s in scripts]}) + "@@"
    )


def test_a_described_job_is_corrected_until_it_lints_and_rehearses(user, project, model):
    good = f'{META}await writeFile("made.txt", "x");\nreturn agent("Go", {{ label: "Go" }});\n'
    user.app.go(ToEditor(job=answers(f"{META}paralel([])", f"{META}null.x", good)))
    editor, _ = opened(user)
    user.sees("Read it before you press Run")
    assert editor.text.source == good
    assert turns(model, "author") == [0, 1, 2] and len(model.log) == 3
    (run,) = user.wait(user.app.service.history.runs())
    view = user.wait(user.app.service.history.view(run.id))
    (agent,) = view.agents.values()
    told = str(user.wait(user.app.service.history.conversation(view, agent.call)).attempts[-1].messages)
    assert "Did you mean “parallel”?" in told and "In a dry run: <inline>:2" in told and "`stallMs`" in told
    assert "read-only" in agent.marks and run.usage.tokens
    cards(user, editor, "Go")
    assert not (project.path / "made.txt").exists()
    edit(user)
    assert edit(user, run_id=run.id)[0].text.source == good


def test_corrections_are_bounded_and_the_last_script_is_kept(user, model):
    editor, _ = edit(user, job=answers("not a script"))
    user.sees("1 problem remains")
    assert (len(model.log), editor.text.source) == (CORRECTIONS + 1, "not a script\n")


def test_a_described_change_waits_to_be_accepted(user, project):
    before, after = f"{META}return 1\n", f"{META}return 2\n"
    editor, _ = edit(user, path=project.write("a.js", before))
    user.click("Describe a change")
    user.until(QApplication.activeModalWidget).findChild(QPlainTextEdit).setPlainText(answers(after))
    user.sees(f"A read-only agent on {MODEL} looks")
    user.click("Write it")
    user.sees("Proposed change")
    assert editor.text.source == before
    user.click("Accept")
    assert (editor.text.source, project.read("a.js")) == (after, before)
    editor.text.undo()
    assert editor.text.source == before


def test_a_request_that_fails_says_why_and_can_be_tried_again(user):
    request = 'Do it @@{"steps": [{"fail": [400]}]}@@'
    edit(user, job=request)
    user.sees("No script was written.")
    user.click("Try again")
    assert user.until(QApplication.activeModalWidget).findChild(QPlainTextEdit).toPlainText() == request
    user.click("Cancel")


def test_a_run_whose_file_has_changed_opens_as_it_ran(user, project):
    path = project.workflow("log(1)\nnull.x")
    view = user.wait(
        user.app.service.start(load_script(path, user.app.service.settings.limits), project.path)
    )
    user.until(lambda: view.ended)
    project.workflow("return 1")
    editor, _ = edit(user, run_id=view.id)
    assert (editor.text.source, editor.text.line) == (view.started.source, 3)
    user.click("Open the file")
    user.until(lambda: editor.text.source.endswith("return 1\n") and user.button("Resume"))


def fix_and_resume(user, path):
    """Runs a script, and gives a function that types where the editor opens it, and resumes."""
    script = load_script(path, user.app.service.settings.limits)
    view = user.wait(user.app.service.start(script, user.app.project))
    user.until(lambda: view.ended)

    def fix(typed):
        _, typist = edit(user, run_id=view.id)
        typist.type(typed)
        user.click("Resume")

    return fix


@pytest.mark.parametrize(
    ("since", "verb", "then"),
    [
        ("log(1)\nnull.x\nlog(2)\nreturn 4", "Save and preview", "log(1)\n// null.x\nlog(2)\nreturn 4"),
        ("log(1)\nnull.y\nlog(2)\nreturn 3", "Only for this run", "log(1)\nnull.y\nlog(2)\nreturn 3"),
    ],
)
def test_a_fix_joins_what_has_changed_in_the_file_if_it_fits(user, project, since, verb, then):
    path = project.workflow("log(1)\nnull.x\nlog(2)\nreturn 3")
    fix = fix_and_resume(user, path)
    project.workflow(since)
    fix("// ")
    user.sees("those changes stay" if since != then else "does not fit")
    user.click(verb)
    user.sees("Resume with your edited script.")
    assert user.app.route.script.source.strip().endswith("// null.x\nlog(2)\nreturn 3")
    assert path.read_text("utf-8").strip().endswith(then)


def test_a_fix_to_a_built_in_is_saved_as_a_copy_in_its_place(user, project):
    path = resource("workflows", "parallel-understand.js")
    fix_and_resume(user, path)("// mine\n")
    user.sees("is built in")
    user.click("Save a copy")
    user.click("Save")
    user.sees("Resume with your edited script.")
    assert project.read(".mimoflow/workflows/parallel-understand.js") == user.app.route.script.source
    assert "// mine" in user.app.route.script.source and "// mine" not in path.read_text("utf-8")


def test_the_line_that_a_failed_agent_would_crash_is_marked(user):
    editor, typist = edit(user)
    typist.replace_all(META + 'const all = await parallel([() => agent("Go")]);\nreturn all[0].length;\n')
    (crash,) = problems(user, editor, "crashes if the call on line 2 fails")
    assert crash.problem.line == 3
    typist.replace_all(editor.text.source.replace("].length", "]?.length"))
    user.sees("nothing crashed")
    problems(user, editor)


def test_long_lines_wrap_until_that_is_turned_off(user, launch, project):
    path = project.workflow("// " + "word " * 200)
    editor, _ = edit(user, path=path)
    assert not editor.text.horizontalScrollBar().maximum()
    user.press("Alt+Z")
    user.until(editor.text.horizontalScrollBar().maximum)
    editor, _ = edit(launch(project.path), path=path)
    user.until(editor.text.horizontalScrollBar().maximum)


def test_a_change_to_ruby_is_asked_for_in_ruby(user, project, model, monkeypatch):
    edit(user, path=project.write("a.rb", 'agent("Hi")'))
    user.click("Describe a change")
    user.until(QApplication.activeModalWidget).findChild(QPlainTextEdit).setPlainText("Say bye")
    user.click("Write it")
    user.sees("No script was written. Ruby workflows need")
    assert not model.log
    monkeypatch.setattr("mimoflow_desktop.runtime.authoring.missing_step", lambda: "")
    user.click("Try again")
    user.click("Write it")
    brief = user.until(lambda: model.log)[0]["last"]
    assert "# @description" in brief and "export const meta" not in brief


def test_with_no_project_the_dry_run_reads_where_the_run_would(user):
    user.app.switch_project(None)
    editor, _ = edit(user)
    assert user.until(lambda: editor.dry.view).started.workspace == str(user.app.workspace.resolve())


def test_a_dry_run_that_starts_no_agent_says_why(user):
    edit(user)
    user.sees("It starts no agent, and returns: No file matches *.md.")


def test_stop_ends_the_run_that_writes(user, model):
    edit(user, job='Do it @@{"steps": [{"gate": "never"}]}@@')
    user.sees(f"Writing the script… · {MODEL}")
    user.until(lambda: model.log)
    user.click("Stop")
    user.sees("You stopped it.")
    user.until(lambda: not user.app.working)
    assert [run.status for run in user.wait(user.app.service.history.runs())] == ["cancelled"]


def test_a_problem_is_reached_and_fixed_by_keys(user, project):
    editor, _ = edit(user, path=project.write("a.js", f"{META}log(1)\nreturn agent('a', {{ lable: 'A' }})"))
    problems(user, editor, "lable")
    user.press("Escape", "Home", "Return")
    assert editor.text.line == 3
    user.press("Escape", "Space")
    assert "label: 'A'" in editor.text.source
