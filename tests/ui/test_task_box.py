"""The start screen's box, which runs the built-in `task`."""

import json
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.core.settings import save_setting
from support.forms import click_run, control, enter, rows
from support.project import Project
from support.scripts import MODEL

BOX = "What should be done?"
STEPS = [{"tool": "write", "input": {"path": "x.txt", "content": "x"}}, {}]
TASK = f"Add x. @@{json.dumps({'id': 'coder', 'steps': STEPS})}@@"


@pytest.fixture
def user(launch, project, model):
    save_setting(("models", "default"), MODEL)
    (project.path / "Makefile").write_text("test:\n\ttest -e a.txt\n")
    (project.path / "退款 notes.md").write_text("Refunds")
    project.git("add", ".")
    project.git("commit", "-m", "Add a check")
    started = launch(project.path)
    started.sees("Checked with “make test”")
    return started


def drop(path, edit):
    """Drags a file in as a file manager may, proposing a move. Gives the action that was agreed."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPointF(5, 5), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        )
        QApplication.sendEvent(edit.viewport(), event)
    return event.dropAction()


def test_ctrl_enter_runs_one_checked_agent_once(user, model):
    enter(user, BOX, TASK)
    control(user, BOX).setFocus()
    user.press("Ctrl+Return", "Ctrl+Return")
    run_id = user.until(lambda: getattr(user.app.route, "run_id", None))
    user.wait(user.app.service.wait(run_id))
    (run,) = user.wait(user.app.service.history.runs())
    (entry,) = user.wait(user.app.service.worktrees_of(run_id))
    assert (run.name, entry.check.command, entry.check.passed) == ("task", "make test", True)
    assert len(model.log) == 2
    assert run.shown_title.startswith("Add x.")


def test_the_last_projects_check_and_tick_are_not_used_in_the_next(user, project, tmp_path):
    project.write("a.txt", "changed")
    user.click("Start")
    user.until(lambda: user.button("Start from my uncommitted changes")).click()
    other = Project(tmp_path / "other")
    other.write("a.txt", "changed")
    enter(user, BOX, TASK)
    user.app.switch_project(other.path)
    assert not user.button("Run task")
    view = click_run(user, "Run task")
    assert not view.started.args.get("verify") and not view.options.from_uncommitted


def test_attempts_take_their_own_models_and_a_mistyped_one_costs_nothing(user, model):
    enter(user, BOX, TASK)
    control(user, "Number of attempts").setCurrentIndex(1)
    enter(user, "Model of attempt 2", "nonsense")
    user.click("Run task")
    user.sees("nonsense")
    assert not model.log
    enter(user, "Model of attempt 2", "openai-compatible/other")
    view = click_run(user, "Run task")
    assert [agent.model for agent in view.agents.values()] == [MODEL, "openai-compatible/other"]


def test_it_keeps_to_the_check_and_the_cap_of_the_workflows_own_form(user):
    enter(user, BOX, TASK)
    user.click("Options…")
    user.until(lambda: control(user, "Task").toPlainText() == TASK)
    enter(user, "Check command", "true")
    user.until(control(user, "Stop at").isEnabled)
    enter(user, "Stop at", "2M")
    user.click("Back to Start")
    view = click_run(user, "Run task")
    assert (view.started.args["verify"], view.options.limits) == ("true", {"spend_tokens": 2_000_000})


@pytest.mark.parametrize("key", ["Return", "Tab"])
def test_a_mention_is_completed_from_the_project(user, key):
    edit = control(user, BOX)
    user.window.activateWindow()
    edit.setFocus()
    user.until(edit.hasFocus)
    edit.insertPlainText("😀 me@note, 见")
    user.qtbot.keyClicks(edit, "@NOTE")
    user.until(lambda: edit.popup.isVisible() and rows(edit.popup) == ["退款 notes.md"])
    user.press(key)
    assert edit.toPlainText() == '😀 me@note, 见@"退款 notes.md" '


def test_pasted_and_dropped_files_are_kept_with_the_run(user, tmp_path, model):
    edit, log = control(user, BOX), tmp_path / "crash.log"
    log.write_text("Traceback")
    picture = QImage(4000, 100, QImage.Format.Format_RGB32)
    picture.fill(0)
    QApplication.clipboard().setImage(picture)
    edit.paste()
    QApplication.clipboard().clear()
    user.until(lambda: user.button("Remove image-1.png"))
    drop(tmp_path, edit)
    user.sees("is not a file")
    assert drop(log, edit) == Qt.DropAction.CopyAction  # after a move, a file manager would delete it
    user.until(lambda: user.button("Remove crash.log"))
    enter(user, BOX, TASK)
    image, text = click_run(user, "Run task").started.args["files"]
    log.unlink()
    assert (QImage(image).width(), Path(text).read_text()) == (2000, "Traceback")
    assert image in model.log[0]["last"]


def test_files_can_be_dropped_on_a_launch_form_too(user, tmp_path):
    (tmp_path / "crash.log").write_text("Traceback")
    enter(user, BOX, TASK)
    user.click("Options…")
    drop(tmp_path / "crash.log", control(user, "Attachments"))
    (kept,) = click_run(user).started.args["files"]
    assert Path(kept).read_text() == "Traceback" and Path(kept).parent != tmp_path


def test_outside_a_repository_only_a_workflow_can_be_written(launch, tmp_path, model):
    save_setting(("models", "default"), MODEL)
    (tmp_path / "plain").mkdir()
    user = launch(tmp_path / "plain")
    enter(user, BOX, "Sort my notes")
    user.sees("A task needs a project that is a git repository")
    assert user.button("Write a workflow for it") and not user.button("Run task")
