"""Decisions that fail half way, and the git that they start, through the real command."""

import os
import pty
import shutil
import signal
import subprocess

import psutil
import pytest

from support.project import COMMAND, until
from support.scripts import MODEL

BIG = 2_000_000
WORK = f"B('echo beta > a.txt; echo z2 > z.bin; head -c {BIG} /dev/zero > big')"


@pytest.fixture
def waiting(project, model):
    """The id of a worktree, in a project that has a later commit and uncommitted work."""
    project.write("z.bin", "z\n")
    project.commit()
    workflow = project.workflow(f"await agent(P('a', {WORK}, {{}}), {{isolation: 'worktree'}})")
    (worktree,) = project.json("run", workflow, "--model", MODEL, "--allow", "bash")["worktrees"]
    project.write("mine", "committed\n")
    project.commit()
    project.write("mine", "uncommitted\n" * (BIG // 10))
    return worktree["id"]


def state(project):
    files = {path.name: path.read_bytes() for path in project.path.iterdir() if path.is_file()}
    left = [*project.path.glob(".git/mimoflow-*/"), *project.path.glob(".git/MERGE_HEAD")]
    return project.git("rev-parse", "HEAD"), project.git("status", "--porcelain"), files, left


def hook(project, name, body):
    project.write(f".git/hooks/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)


def break_filter(project, pattern):
    """As Git LFS fails offline: for the old content as for the new."""
    project.write(".git/info/attributes", f"{pattern} filter=large\n")
    for key, value in {"clean": "cat", "smudge": "false", "required": "true"}.items():
        project.git("config", f"filter.large.{key}", value)


def test_a_merge_that_runs_out_of_room_leaves_the_checkout_as_it_was(project, waiting, tmp_path, monkeypatch):
    """A limit on the size of git's files stands in for the full disk."""
    git = shutil.which("git")
    (tmp_path / "git").write_text(f"#!/bin/sh\ntrap '' XFSZ; ulimit -f 1000; exec '{git}' \"$@\"\n")
    (tmp_path / "git").chmod(0o755)
    before = state(project)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for options in ([], ["--squash"], ["--apply"]):
        done = project.cli("worktrees", "merge", waiting, *options)
        assert "Nothing was changed" in done.stderr and "unable to write file big" in done.stderr
        assert (done.returncode, state(project)) == (2, before)


def test_a_failing_filter_changes_nothing_in_an_update_a_merge_or_an_undo(project, waiting):
    patch, before = project.cli("worktrees", "diff", waiting).stdout, state(project)
    break_filter(project, "mine")
    assert "smudge filter" in project.cli("worktrees", "update", waiting).stderr
    assert project.cli("worktrees", "diff", waiting).stdout == patch

    break_filter(project, "*.bin")
    assert "Nothing was changed" in project.cli("worktrees", "merge", waiting).stderr
    assert state(project) == before

    break_filter(project, "nothing")
    assert project.cli("worktrees", "merge", waiting).returncode == 0
    merged = state(project)
    break_filter(project, "*.bin")
    assert "Nothing was changed" in project.cli("worktrees", "undo").stderr
    assert state(project) == merged


def test_what_a_refusing_hook_rewrote_is_taken_back_and_saved(project, waiting):
    before = state(project)
    hook(project, "pre-commit", "echo formatted >> a.txt; exit 1")
    told = project.cli("worktrees", "merge", waiting, "--squash").stderr
    assert state(project) == before
    assert project.git("show", f"{told.split()[-1].rstrip('.')}:a.txt") == "beta\nformatted\n"


@pytest.mark.parametrize("options", [["--keep-commits"], ["--squash"]])
def test_hooks_run_as_they_do_for_git_itself(project, waiting, tmp_path, options):
    log, head = tmp_path / "hooks", project.git("rev-parse", "HEAD").strip()
    for name in ("pre-commit", "pre-merge-commit", "prepare-commit-msg", "post-commit", "post-merge"):
        hook(project, name, f"echo {name} $# $2 $(cat a.txt) >> '{log}'")
    hook(project, "commit-msg", 'echo "$(cat "$1") [7] $(ls .git/MERGE_HEAD)" > "$1"')
    assert project.cli("worktrees", "merge", waiting, "-m", "Mine", *options).returncode == 0
    ours = log.read_text(), project.git("log", "-1", "--format=%T %P %B")

    squashed = "--squash" in options
    merged = project.git("rev-parse", "HEAD" if squashed else "HEAD^2").strip()
    project.git("reset", "-q", "--keep", head)
    log.unlink()
    if squashed:
        project.git("checkout", "-q", merged, "--", "a.txt", "z.bin", "big")
        project.git("commit", "-qm", "Mine")
    else:
        project.git("merge", "-qm", "Mine", merged)
    assert ours == (log.read_text(), project.git("log", "-1", "--format=%T %P %B"))


@pytest.mark.parametrize("setting", ["commit.cleanup strip", "commit.cleanup verbatim", "merge.log true"])
def test_settings_shape_the_message_as_they_do_for_git_itself(project, waiting, setting):
    message, head = "Mine  \n\n\n# remark", project.git("rev-parse", "HEAD").strip()
    project.git("config", *setting.split())
    assert project.cli("worktrees", "merge", waiting, "--keep-commits", "-m", message).returncode == 0
    ours, merged = project.git("log", "-1", "--format=%B"), project.git("rev-parse", "HEAD^2").strip()
    project.git("reset", "-q", "--keep", head)
    project.git("merge", "-qm", message, merged)
    assert ours.strip() == project.git("log", "-1", "--format=%B").strip()


def test_unsigned_work_is_squashed_but_not_merged_where_signatures_are_required(project, waiting):
    project.git("config", "merge.verifySignatures", "true")
    before = state(project)
    assert "no good signature" in project.cli("worktrees", "merge", waiting).stderr
    assert state(project) == before
    assert project.cli("worktrees", "merge", waiting, "--squash").returncode == 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_push_that_hangs_ends_with_the_command(project, waiting, tmp_path, how):
    project.git("init", "-q", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    hook(project, "pre-push", f"trap '' TERM; touch '{tmp_path}/began'; sleep 300")
    process = project.spawn("worktrees", "push", waiting)
    until((tmp_path / "began").exists)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    assert process.wait(30) == (130 if how == signal.SIGINT else -9)
    until(lambda: not any(map(is_alive, children)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_git_can_ask_at_the_terminal_as_for_a_passphrase(project, waiting):
    hook(project, "commit-msg", 'read answer < /dev/tty && echo "$answer" > "$1"')
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"Typed\n")
    command = [COMMAND, "worktrees", "merge", waiting]
    done = subprocess.run(command, cwd=project.path, preexec_fn=lambda: os.login_tty(terminal), timeout=60)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert (done.returncode, project.git("log", "-1", "--format=%s")) == (0, "Typed\n")


def test_a_run_is_cancelled_without_waiting_for_its_checkout(project, model, home, tmp_path):
    project.write(".git/info/attributes", "a.txt filter=slow\n")
    project.git("config", "filter.slow.smudge", f"touch '{tmp_path}/began'; sleep 300")
    process = project.start("return agent(P('a', W('b.txt', 'b'), {}), {isolation: 'worktree'})")
    until((tmp_path / "began").exists)
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), list(home.glob("worktrees/*"))) == (130, [])
    project.git("config", "--unset", "filter.slow.smudge")
    assert project.json("resume", project.json("runs")[0]["runID"])["worktrees"]
