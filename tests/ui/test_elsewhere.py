"""What happens in another project or process reaches the person at the window."""

import sys

import pytest
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.ui.notifier import Notifier
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.tray import Tray
from support.forms import rows


@pytest.fixture(autouse=True)
def notifier(user):
    return Notifier(user.window, Tray(user.window))


def test_a_run_in_another_project_is_listed_and_its_failure_is_told(user, project, model, tmp_path):
    run = user.start("await agent(P('a', {gate: 'g'})); throw new Error('no luck')")
    user.app.switch_project(tmp_path)
    user.until(lambda: [row for row in user.window.sidebar.list.rows[1:] if row.elsewhere])
    assert rows(user.window.sidebar.list) == ["Running", "Test"]
    model.open("g")
    user.sees("“Test” failed in my project 项目 · no luck")
    user.click("Show", user.window.messages)
    user.until(lambda: user.app.project == project.path)
    assert user.app.route == ToRun(run.id) and user.window.messages.isHidden()


def test_a_merge_that_ends_in_another_project_is_told(user, project, tmp_path):
    run = user.start("return agent(P('a', W('b.txt', 'b'), {}), {isolation: 'worktree'})")
    user.wait(user.app.service.wait(run.id))
    hook = f"#!/bin/sh\ntouch '{tmp_path}/began'; until [ -e '{tmp_path}/go' ]; do sleep 0.05; done\n"
    project.write(".git/hooks/commit-msg", hook).chmod(0o755)
    project.git("config", "merge.verifySignatures", "true")  # so that squashing is on offer
    user.app.go(ToReview())
    user.click("Merge…")
    user.until(lambda: user.button("Squash into one commit")).click()
    user.click("Merge")
    user.until((tmp_path / "began").exists)
    user.app.switch_project(tmp_path)
    (tmp_path / "go").touch()
    user.sees("my project 项目 · Merged 1 worktree into main.")
    user.click("Show", user.window.messages)
    assert (user.app.project, user.app.route) == (project.path, ToReview())


@pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's programs")
def test_notifications_come_from_any_process_and_only_while_looking_elsewhere(
    user, project, tmp_path, notifications, monkeypatch
):
    user.press("Esc")
    user.start("return 1", "watched")
    user.app.switch_project(tmp_path)
    user.sees("“Watched” completed")
    user.app.switch_project(project.path)
    monkeypatch.setattr(QApplication, "activeWindow", lambda: None)
    user.start("await ask('<b>Go?', {default: 'y'}); throw new Error('no')")
    user.until(notifications)
    user.click("Answer…")
    user.click("Send answer")
    user.until(lambda: notifications()[1:])
    project.start("return 1")
    user.until(lambda: notifications()[2:])
    asking, failed, from_a_shell = notifications()
    assert asking == "“Test” needs you in my project 项目|“Test” has a question · &lt;b&gt;Go?"
    assert failed.startswith("“Test” failed in ") and from_a_shell.startswith("“Test” completed in ")
