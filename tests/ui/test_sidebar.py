import json
import sqlite3
import time
from contextlib import closing

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from mimoflow_desktop.core.events import PassEnded, PassStarted, RunOptions, RunSummary
from mimoflow_desktop.store.database import Database
from mimoflow_desktop.store.runs import RunStore
from mimoflow_desktop.ui.routes import ToGallery, ToRun
from mimoflow_desktop.ui.sidebar.model import PAGE
from support.scripts import source


def store(home, workspace, *runs):
    """Each run is a name, a status and its age in seconds."""
    with closing(Database(home)) as database:
        for name, status, age in runs:
            when = time.time() - age
            head = RunSummary(f"{name}.", name, str(workspace), status, when, when, asked=name)
            started = PassStarted(name, source("return 1", name), "", str(workspace), RunOptions(), 0, 0)
            started.args, started.seq, started.time = {"topic": name}, 1, when
            RunStore(database).append(head, [started, PassEnded(status, seq=2, time=when)])
            RunStore(database).append(head, [])


def listed(user, role=Qt.ItemDataRole.DisplayRole):
    model = user.window.sidebar.list.model()
    return [model.index(at).data(role) for at in range(model.rowCount())]


def row(user, name):
    user.until(lambda: name in listed(user))
    return user.window.sidebar.list.model().index(listed(user).index(name))


def from_menu(user, name, item):
    index, view = row(user, name), user.window.sidebar.list
    at = view.visualRect(index).center()
    QApplication.sendEvent(view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    user.pick(item)


def test_runs_move_between_groups_and_keep_the_keys(launch, home, project, model):
    store(home, project.path, ("old", "completed", 0), ("crashed", "interrupted", 9e5))
    user = launch(project.path)
    user.start("return agent(P('a', {gate: 'g', fail: [400]}))", "Live")
    user.until(lambda: listed(user) == ["Needs you", "crashed", "Running", "Live", "Today", "old"])
    user.sees("1 agent", user.window.sidebar)
    user.press("Ctrl+L", "Down")
    model.open("g")
    user.until(lambda: listed(user) == ["Needs you", "crashed", "Today", "Live", "old"])
    assert "Completed with errors · 1 failed" in row(user, "Live").data(Qt.ItemDataRole.AccessibleTextRole)
    assert user.window.sidebar.list.currentIndex().data() == "Live"
    user.press("Down", "Return")
    assert user.app.route == ToRun("old.")


def test_a_completed_run_tells_of_its_findings_or_attempts(user):
    user.start("await agent('x'); return { findings: [{ file: 'a.py', title: 'Wrong' }] }", "found")
    user.start("return { findings: [] }", "unread")
    tries = "[1, 2].map(() => () => agent(P('a', W('b.txt', 'b'), {say: 'ok'}), {isolation: 'worktree'}))"
    user.start(f"return parallel({tries})", "tried")
    lines = [
        "Tried · Completed · 2 attempts",
        "Unread · Completed · 0 agents",
        "Found · Completed · 1 finding",
    ]
    spoken = Qt.ItemDataRole.AccessibleTextRole
    user.until(lambda: [line.rpartition(" · ")[0] for line in listed(user, spoken)[1:]] == lines)


def test_history_is_read_a_page_at_a_time(launch, home, project):
    store(home, project.path, *[(f"r{n}", "completed", n * 9000) for n in range(PAGE + 9)])
    user = launch(project.path)
    row(user, f"r{PAGE - 1}")
    assert f"r{PAGE}" not in listed(user)
    user.press("Ctrl+L", "End")
    row(user, f"r{PAGE + 8}")


def test_a_run_from_a_shell_appears_and_ends(user, project, model):
    user.sees("No runs yet")
    project.start("return agent(P('a', {gate: 'g', say: 'A'}))")
    user.until(lambda: listed(user) == ["Running", "Test"])
    model.open("g")
    user.until(lambda: listed(user) == ["Today", "Test"])
    user.sees("110 tokens today")


def test_only_unfinished_runs_of_other_projects_show_and_they_lead_there(launch, home, project, tmp_path):
    (other := tmp_path / "other").mkdir()
    store(home, other, ("done", "completed", 0), ("held", "paused", 5))
    user = launch(project.path)
    index = row(user, "held")
    assert listed(user) == ["Needs you", "held"]
    assert index.data(Qt.ItemDataRole.AccessibleTextRole).endswith("other")
    user.click_row(user.window.sidebar.list, index)
    row(user, "done")
    assert user.window.windowTitle() == "other – MiMoFlow"


def test_search_reads_conversations(user):
    user.start("return agent(P('a', {say: '数据库分片'}))", "One")
    user.app.go(ToRun(user.start("return 2", "Two").id))
    user.until(lambda: listed(user) == ["Today", "Two", "One"])
    user.press("Ctrl+Shift+F")
    user.window.focusWidget().insert("分片")
    user.until(lambda: listed(user) == ["Today", "One"])
    user.qtbot.keyClicks(user.window.focusWidget(), "zz")
    user.sees("No run matches")
    user.press("Esc")
    row(user, "Two")


def test_a_search_typed_while_the_list_loads_is_not_lost(launch, home, project, monkeypatch):
    store(home, project.path, ("One", "completed", 0), ("Two", "completed", 0))
    user = launch(project.path)
    row(user, "Two")
    history, runs = user.app.service.history, user.window.sidebar.list.runs
    read = history.runs
    user.qtbot.wait(300)  # for the reloads that follow the window's opening

    async def typed_meanwhile(*args, **options):
        if "statuses" in options and not runs.search:
            runs.look_for("One")
        return await read(*args, **options)

    monkeypatch.setattr(history, "runs", typed_meanwhile)
    runs.refresh()
    user.until(lambda: listed(user) == ["Today", "One"], seconds=5)


def test_rename_export_and_run_again(launch, home, project, tmp_path):
    store(home, project.path, ("old", "completed", 0))
    user = launch(project.path)
    row(user, "old")
    user.press("Ctrl+L", "F2")
    user.until(QApplication.activeModalWidget)
    user.qtbot.keyClicks(user.visible(QLineEdit)[0], "<b>mine")
    user.press("Return")
    assert "&lt;b&gt;mine" in row(user, "<b>mine").data(Qt.ItemDataRole.ToolTipRole)
    for kind in ("JSON", "HTML"):
        from_menu(user, "<b>mine", f"Export as {kind}…")
        dialog = user.until(QApplication.activeModalWidget)
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / kind))
        user.press("Return")
        user.sees(f"Exported to {tmp_path / kind}", user.window)
    assert json.loads((tmp_path / "JSON").read_text())["runID"] == "old."
    assert (tmp_path / "HTML").read_text().startswith("<!doctype html>")
    from_menu(user, "<b>mine", "Run again…")
    user.until(lambda: user.app.route.script)
    assert (user.app.route.script.meta.name, user.app.route.args) == ("old", {"topic": "old"})


def test_delete_asks_first_and_tells_of_undecided_worktrees(user, model):
    view = user.start("return agent(P('a', W('b.txt', 'b'), {gate: 'g'}), {isolation: 'worktree'})")
    from_menu(user, "Test", "Delete…")
    user.sees("is still running")
    model.open("g")
    user.until(lambda: "Today" in listed(user) and user.button("Review · 1 waiting"))
    user.click_row(user.window.sidebar.list, row(user, "Test"))
    user.press("Ctrl+L", "Del")
    user.sees("1 of its worktrees is still undecided")
    user.press("Return")
    user.until(lambda: not QApplication.activeModalWidget())
    assert user.wait(user.app.service.history.find(view.id))
    from_menu(user, "Test", "Delete…")
    user.click("Delete")
    user.until(lambda: not listed(user) and user.app.route == ToGallery())
    assert user.button("Review · 1 waiting")


def test_projects_by_menu_and_by_drop_are_remembered(launch, project, tmp_path):
    (other := tmp_path / "a & b").mkdir()
    user = launch(project.path)
    user.until(lambda: user.button("my project 项目 · main"))
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(other)])
    how = (Qt.DropAction.CopyAction, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window, kind(QPointF(600, 300), *how))
    assert launch().app.project == other
    user.click("a & b")
    user.pick(str(project.path))
    user.click("my project 项目 · main")
    user.pick("No project")
    assert launch().app.project is None
    user.press("Ctrl+O")
    user.until(QApplication.activeModalWidget).findChild(QLineEdit, "fileNameEdit").setText(str(other))
    user.press("Return")
    user.until(lambda: user.app.project == other)


def test_a_store_that_cannot_be_read_says_so(user, home):
    user.sees("No runs yet")
    with closing(sqlite3.connect(home / "store.sqlite")) as database:
        database.execute("ALTER TABLE runs RENAME TO moved")
        user.window.sidebar.list.runs.refresh()
        user.sees("no such table")
        database.execute("ALTER TABLE moved RENAME TO runs")
    user.click("Try again")
    user.sees("No runs yet")
