"""Findings in the Result tab: the code beside each, Dismiss, Fix, and saving."""

import json
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel
from ui.test_result import save

from mimoflow_desktop.runtime.results import fixes_of
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.run.tabs.result.findings import FindingsPanel
from support.run_page import Watcher, said, watch

Key = Qt.Key
CODE = "def pay(total):\n    fee = total * 0.1\n    print(card)\n    return total - fee\n"
FLOAT = {
    "file": "pay.py",
    "line": 2,
    "severity": "high",
    "title": "The fee is a float",
    "detail": "Cents are lost.",
}
LEAK = {"path": "pay.py:3", "priority": "Minor", "message": "<b>The card is printed</b>", "fix": "Drop it"}


@pytest.fixture(autouse=True)
def code(project):
    project.write("pay.py", CODE)
    project.commit()


def shown(user, result, first="", **options):
    run = watch(user, f"{first}; return {json.dumps(result)}", **options)
    run.ends()
    return run, user.until(lambda: [each for each in user.visible(FindingsPanel) if each.list.rows])[0]


def marked_line(panel):
    return panel.finding.view.textCursor().block().text().strip()


def test_each_finding_has_its_code_and_a_bad_path_has_a_reason(user, project):
    project.write(".env", "KEY=hush")
    (project.path.parent / "outside.txt").write_text("private")
    odd = [{"file": name, "line": 1, "title": name} for name in ("../outside.txt", ".env", "gone.py")]
    run, panel = shown(user, {"findings": [LEAK, FLOAT, *odd]})
    assert said(panel.list)[:2] == [
        "The fee is a float · High · pay.py:2",
        f"{LEAK['message']} · Low · pay.py:3",
    ]
    user.until(lambda: marked_line(panel) == "fee = total * 0.1")
    run.press(Key.Key_Down, panel.list)
    user.until(lambda: marked_line(panel) == "print(card)")
    assert run.reads("fix: Drop it")
    for reason in ("outside the project", "may hold secrets", "no such file"):
        run.press(Key.Key_Down, panel.list)
        assert user.sees(reason) and not panel.finding.view.toPlainText()


def test_a_dismissal_outlives_moved_lines_hides_no_other_finding_and_can_be_undone(user, project, tmp_path):
    run, panel = shown(user, {"findings": [FLOAT, LEAK]}, "await agent('review')")
    user.click("Dismiss")
    user.sees("1 finding")
    user.until(lambda: "1 finding" in said(user.window.sidebar.list)[-1])
    user.click("Undo")
    user.sees("2 findings")
    user.until(lambda: "2 findings" in said(user.window.sidebar.list)[-1])
    run.press(Key.Key_Home, panel.list)
    run.press(Key.Key_Delete, panel.list)
    user.until(lambda: said(panel.list)[1:] == ["1 you dismissed"])

    project.write("pay.py", f"import card\n\n{CODE}")
    again = FLOAT | {"line": 4}
    new = FLOAT | {"line": 4, "title": "Rate ignores the contract", "detail": ""}
    run, panel = shown(user, {"findings": [again, new]})
    assert said(panel.list) == ["Rate ignores the contract · High · pay.py:4", "1 you dismissed"]
    markdown = save(user, "Markdown", tmp_path / "out.md").decode()
    assert "## Rate ignores" in markdown and "float" not in markdown and "1 dismissed" in markdown
    results = json.loads(save(user, "SARIF", tmp_path / "out.sarif"))["runs"][0]["results"]
    assert [len(result["suppressions"]) for result in results] == [1, 0]
    for key in (Key.Key_End, Key.Key_Return, Key.Key_Down):
        run.press(key, panel.list)
    user.click("Restore")
    assert user.sees("2 findings")

    user.click("Dismiss")
    user.sees("1 finding")
    reworded = again | {"title": "Float arithmetic loses cents", "detail": ""}
    run, panel = shown(user, {"findings": [reworded, new]})
    titles = [row.partition(" · ")[0] for row in said(panel.list)]
    assert titles == [new["title"], "1 may repeat what you dismissed", reworded["title"]]
    assert user.sees("2 findings")


def test_a_tick_leaves_dismiss_where_it_was(user):
    run, panel = shown(user, {"findings": [FLOAT, LEAK]})
    dismiss = user.button("Dismiss")
    before = dismiss.geometry()
    run.press(Key.Key_Space, panel.list)
    fix = user.button("Fix 1 selected")
    fix.parentWidget().layout().activate()
    assert dismiss.geometry().contains(before) and not fix.geometry().intersects(before)


def test_fix_starts_a_task_for_the_ticked_ones_from_the_files_as_they_are(user, project):
    project.write("pay.py", f"{CODE}# uncommitted\n")
    run, panel = shown(
        user,
        {"findings": [FLOAT, LEAK, FLOAT | {"title": "Unwanted", "severity": ""}]},
        allow=["bash", "web"],
    )
    run.press(Key.Key_Space, panel.list)
    user.qtbot.mouseClick(panel.list.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(14, 70))
    user.click("Fix 2 selected")
    user.until(lambda: user.app.route.run_id != run.view.id)
    started = Watcher(user, user.app.route.run_id).view.started
    assert started.name == "task" and started.options.from_uncommitted and started.options.allow == ["bash"]
    assert started.asked.startswith("Fix: ")
    task = started.args["task"]
    assert "pay.py:2" in task and "fix: Drop it" in task and "Unwanted" not in task


def test_a_finding_shows_how_far_its_fix_has_come(user, model, monkeypatch):
    edit = {"tool": "bash", "input": {"command": "echo mended > pay.py"}, "gate": "g"}
    detail = f"@@{json.dumps({'id': 'fix', 'steps': [edit, {}]})}@@"
    mendable = FLOAT | {"quote": "fee = total * 0.1", "detail": detail}
    run, _ = shown(user, {"findings": [mendable, LEAK]}, allow=["bash"])

    def marks():
        return [[row.split(" · ")[3:] for row in said(each.list)] for each in user.visible(FindingsPanel)]

    user.click("Fix")
    user.until(lambda: user.app.route.run_id != run.view.id)
    fix, read = user.app.route, threading.Event()
    monkeypatch.setattr(f"{FindingsPanel.__module__}.fixes_of", lambda *all: read.wait(30) and fixes_of(*all))
    user.app.go(ToRun(run.view.id))
    user.click("Fix")  # before the page knows of the first, which is not paid for again
    read.set()
    user.until(lambda: user.app.route.run_id != run.view.id)
    assert user.app.route == fix
    user.app.go(ToRun(run.view.id))
    user.until(lambda: marks() == [[["Fix started"], []]])
    model.open("g")
    user.until(lambda: marks() == [[["Fix in Review"], []]])
    user.app.go(ToReview())
    user.click("Merge…")
    user.click("Merge")
    user.sees("Merged 1 worktree")
    user.app.go(ToRun(run.view.id))
    user.until(lambda: marks() == [[["Fix merged"], []]])
    (panel,) = user.visible(FindingsPanel)
    user.until(lambda: "mended" in panel.finding.view.toPlainText())
    user.until(lambda: not [each for each in user.visible(QLabel) if "not in the file now" in each.text()])
    user.click("Show the fix")
    user.until(lambda: user.app.route.run_id != run.view.id)


def test_findings_on_another_branch_show_its_code_and_are_not_fixed_here(user, project):
    project.git("switch", "-qc", "other")
    project.write("pay.py", "first\nonly on other\n")
    project.commit()
    project.git("switch", "-q", "main")
    _, panel = shown(user, {"findings": [FLOAT], "commit": project.git("rev-parse", "other").strip()})
    user.until(lambda: marked_line(panel) == "only on other")
    user.click("Fix")
    assert user.sees("which your branch lacks")


def test_a_worktree_is_reviewed_from_review_and_its_own_agent_fixes_it(user, project):
    write = "P('a', {tool: 'write', input: {path: 'new.py', content: 'x = 1'}}, {})"
    watch(user, f"await agent({write}, {{ isolation: 'worktree' }})").ends()
    user.app.go(ToReview())
    user.click("More actions")
    user.pick("Have agents review it…")
    args = user.until(lambda: getattr(user.app.route, "args", None))
    assert project.git("diff", "--name-only", args["base"], args["target"]) == "new.py\n"

    commit = project.git("rev-parse", args["target"]).strip()
    run, panel = shown(user, {"findings": [FLOAT | {"file": "new.py", "line": 1}], "commit": commit})
    user.until(lambda: marked_line(panel) == "x = 1")
    user.click("Fix")
    user.until(lambda: user.app.route.run_id != run.view.id)
    started = user.wait(user.app.service.history.view(user.app.route.run_id)).started
    assert started.options.follows in args["target"] and "new.py:1" in started.args["message"]


def test_a_fix_of_uncommitted_work_is_applied_on_top_of_it(user, project):
    project.write("pay.py", f"{CODE}# adn\n")
    edit = "P('a', B('sed -i.old s/adn/and/ pay.py && rm pay.py.old'), {})"
    watch(
        user, f"await agent({edit}, {{ isolation: 'worktree' }})", from_uncommitted=True, allow=["bash"]
    ).ends()
    user.app.go(ToReview())
    user.until(lambda: "Applies to your uncommitted changes" in "".join(said(user.screen.queue)))
    user.click("Merge…")
    user.click("Apply")
    user.until(lambda: project.read("pay.py") == f"{CODE}# and\n")
    assert project.git("status", "--porcelain") == " M pay.py\n"


def test_no_findings(user):
    watch(user, "return { summary: 'All is well.', findings: [] }").ends()
    assert user.sees("No findings")
