import os
import shutil
import time
from pathlib import Path
from unittest import mock

import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.worktrees.combination import combine
from mimoflow_desktop.worktrees.landing import land
from mimoflow_desktop.worktrees.lifecycle import commit_or_remove, commit_work, create, remove
from mimoflow_desktop.worktrees.publishing import open_pull_request, push
from mimoflow_desktop.worktrees.reconciling import relocate, standings
from mimoflow_desktop.worktrees.retention import discard, expire, free, restore
from mimoflow_desktop.worktrees.scan import scan

DAY = 86_400


@pytest.fixture
def remote(repo, tmp_path):
    repo.git("init", "-q", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", "upstream", tmp_path / "remote.git")
    return type(repo)(tmp_path / "remote.git")


def expire_after(days, worktree, keep=()):
    with mock.patch("time.time", return_value=time.time() + days * DAY):
        expire(worktree.git_dir, keep)


def test_discard_is_undone_for_thirty_days(repo):
    repo.write({"draft": "d"})
    worktree = repo.worktree({"x": "x"}, uncommitted=True)
    repo.inside(worktree).write({"by hand": "h"})
    discard(worktree)
    assert len(repo.git("worktree", "list").splitlines()) == len(repo.git("branch").splitlines()) == 1
    expire_after(29, worktree)
    repo.git("gc", "-q", "--prune=now")
    restore(worktree)
    create(worktree)
    assert (repo.changed(worktree), repo.inside(worktree).read("by hand")) == (["by hand", "x"], "h")
    discard(worktree)
    expire_after(32, worktree, keep=[worktree.base])
    assert repo.git("for-each-ref", "--format=%(objectname)", "refs/mimoflow") == worktree.base
    with pytest.raises(Refused, match="30 days"):
        restore(worktree)


def test_freeing_keeps_the_branch(repo):
    worktree = repo.worktree()
    empty = scan(worktree).size
    repo.inside(worktree).write({"x": "x" * 1000})
    assert scan(worktree).size == empty + 1000
    free(worktree)
    assert (scan(worktree).size, repo.changed(worktree)) == (0, ["x"])
    create(worktree)
    assert scan(worktree).size == pytest.approx(empty + 1000, abs=200)  # its index has grown too


def test_reconciling(repo):
    present, deleted, discarded, gone = worktrees = [repo.worktree({"x": "x"}) for _ in range(4)]
    shutil.rmtree(deleted.directory)
    discard(discarded)
    remove(gone)
    assert list(standings(worktrees).values()) == ["present", "freed", "discarded", "gone"]
    land(combine([deleted], "merge"), "Merge")
    assert repo.read("x") == repo.inside(present).read("x")


def test_a_moved_repository(repo, new_repository, tmp_path):
    worktree = repo.worktree()
    repo.inside(worktree).write({"x": "x"})
    repo.path = repo.path.rename(tmp_path / "moved")
    assert standings([worktree]) == {worktree.id: "moved"}
    for action in (create, lambda w: commit_or_remove(w, ""), discard, lambda w: combine([w], "merge")):
        with pytest.raises(Refused, match="move it back or open it from its new place"):
            action(worktree)
    with pytest.raises(Refused, match="not the repository"):
        relocate(worktree, new_repository("other", {"o": "o"}).path)
    worktree = relocate(worktree, repo.path)
    assert commit_work(worktree, "Work") and repo.changed(worktree) == ["x"]
    assert repo.inside(worktree).git("status", "--porcelain") == ""
    assert Path(worktree.repository) == repo.path


def test_only_its_own_changes_are_pushed(repo, remote):
    repo.write({"draft": "private"})
    worktree = repo.worktree({"x": "x"}, uncommitted=True)
    assert push(worktree) == "upstream"
    repo.inside(worktree).write({"x": "again"})
    push(worktree)
    assert remote.git("show", f"{worktree.branch}:x") == "again"
    assert "private" not in remote.git("log", "-p", "--all")
    theirs = remote.git("commit-tree", "-m", "theirs", "-p", worktree.branch, f"{worktree.branch}^{{tree}}")
    remote.git("update-ref", worktree.ref, theirs)
    repo.git("fetch", "-q", "upstream")
    with pytest.raises(Refused, match="push failed"):
        push(worktree)


def test_no_remote_is_explained(repo):
    with pytest.raises(Refused, match="git remote add"):
        push(repo.worktree({"x": "x"}))


def test_pull_request(repo, remote, tmp_path, monkeypatch):
    tools, worktree = type(repo)(tmp_path / "bin"), repo.worktree({"x": "x"})
    tools.script("gh", f'printf "%s\\n" "$@" > {tools.path}/asked; cat >> {tools.path}/asked; echo address')
    monkeypatch.setenv("PATH", f"{tools.path}{os.pathsep}{os.environ['PATH']}")
    assert open_pull_request(worktree, "--web $(x)", "正文") == "address"
    asked = [
        "pr",
        "create",
        f"--head={worktree.branch}",
        "--title=--web $(x)",
        "--body-file=-",
        "--base=main",
    ]
    assert tools.read("asked").splitlines() == [*asked, "正文"]
    assert remote.git("rev-parse", worktree.branch) == repo.git("rev-parse", worktree.branch)
    tools.script("gh", "echo not logged in >&2; exit 4")
    with pytest.raises(Refused, match="was pushed, but gh failed: not logged in"):
        open_pull_request(worktree, "Title", "")
