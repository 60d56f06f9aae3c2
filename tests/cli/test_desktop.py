"""Runs outside the window notify the desktop, and keep the machine awake."""

import sys

import psutil
import pytest
from filelock import FileLock

from mimoflow_desktop.core.paths import window_lock_path
from support.project import until
from support.scripts import MODEL

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's programs")


def detach(project, body):
    return project.json("run", project.workflow(body), "--model", MODEL, "--detach")["runID"]


def test_a_detached_run_says_that_it_needs_you_and_that_it_ended(project, model, notifications):
    project.cli("run", project.workflow("return 'too brief to look away from'"), "--model", MODEL)
    with FileLock(window_lock_path()):
        project.json("wait", detach(project, "return 'the window tells of this one'"))
    detach(project, "await ask('Go?'); throw new Error('<no>')")
    assert until(notifications) == ["“Test” needs you in my project 项目|It waits for an answer."]
    project.cli("answer", until(lambda: project.json("inbox"))[0]["id"], "yes")
    (ended,) = until(lambda: notifications()[1:])
    assert ended.startswith("“Test” failed in my project 项目|") and "&lt;no&gt;" in ended


def test_the_machine_stays_awake_for_as_long_as_a_run(project, model, program, tmp_path):
    (held := tmp_path / "held").touch()
    program("systemd-inhibit", f"echo $$ >> '{held}'; shift 3; exec \"$@\"")
    project.start("return agent(P('a', {gate: 'g'}))")
    inhibitor = int(until(held.read_text))
    until(lambda: model.log)
    assert psutil.pid_exists(inhibitor)
    model.open("g")
    until(lambda: not psutil.pid_exists(inhibitor))
