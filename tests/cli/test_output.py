"""What the command prints does not decide its exit code, and does not flood the terminal."""

import os
import pty
import subprocess

import pytest

from support.project import COMMAND, until
from support.scripts import MODEL

BODY = "log('before'); await agent(P('a', {gate: 'g'})); log('after'); return 'x'.repeat(200000)"


@pytest.mark.parametrize(
    ("channel", "flags"), [(os.pipe, []), (os.pipe, ["--events", "--json"]), (pty.openpty, [])]
)
def test_a_run_whose_reader_has_gone_keeps_its_exit_code(project, model, channel, flags):
    ours, theirs = channel()
    process = project.start(BODY, *flags, stdout=theirs, stderr=theirs)
    os.close(theirs)
    until(lambda: model.log)
    os.close(ours)
    model.open("g")
    assert process.wait(30) == 0


@pytest.mark.parametrize(("redirection", "succeeds"), [(">&- 2>&-", True), (">/dev/full", False)])
def test_only_a_result_that_could_not_be_saved_is_a_failure(project, model, redirection, succeeds):
    run = [COMMAND, "run", project.workflow("return 1"), "--model", MODEL]
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *run], cwd=project.path)
    assert (done.returncode == 0) == succeeds


@pytest.mark.parametrize("limit", [["--max-agents", 1], ["--budget-tokens", 1, "--max-concurrent", 1]])
def test_errors_with_one_cause_are_counted_after_the_first_few(project, model, limit):
    body = "await parallel([...Array(301).keys()].map((n) => () => agent('task ' + n)))"
    done = project.cli("run", project.workflow(body), "--model", MODEL, *limit)
    assert done.returncode == 3 and "300 failed" in done.stderr
    assert "And 295 more of this" in done.stderr and len(done.stderr.splitlines()) < 20
