"""Pushing a worktree's work, and opening a pull request for it."""

import shutil
import subprocess

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import run_program
from mimoflow_desktop.worktrees.lifecycle import committed_change
from mimoflow_desktop.worktrees.merging import ConflictError, apply_change, must_be_resolved
from mimoflow_desktop.worktrees.project import Project, project_of
from mimoflow_desktop.worktrees.records import Worktree

GH_TIMEOUT_S = 120


def push(worktree: Worktree) -> str:
    """Pushes its own changes, never the uncommitted ones it started from. Gives the remote's name."""
    project = project_of(worktree)
    remote, head, change = _remote(project), project.head(), committed_change(worktree)
    must_be_resolved(worktree, change)
    commit = change.tip
    if not project.git.is_ancestor(change.base, head):
        commit, conflicts = apply_change(worktree.git, head, change)
        if conflicts:
            problem = tr("Worktree {id} builds on changes that your branch lacks, in: {files}.")
            raise ConflictError(worktree.id, conflicts, problem)
    # The lease replaces our own earlier push, and nothing that others have added to it.
    record = f"refs/mimoflow/pushed/{worktree.id}"
    pushed, there = project.git.resolve(record, f"refs/remotes/{remote}/{worktree.branch}")
    lease = [f"--force-with-lease={worktree.ref}:{pushed}"] if pushed and there else []
    user = replace(project.git, as_user=True)
    user("push", *lease, "--", remote, f"{commit}:{worktree.ref}", env={"GIT_TERMINAL_PROMPT": "0"})
    worktree.git.change_refs(f"update {record} {commit}")
    return remote


def open_pull_request(worktree: Worktree, title: str, body: str) -> str:
    """Pushes, and asks for a merge into the user's branch. Gives the pull request's address."""
    gh = shutil.which("gh")
    if not gh:
        raise Refused(tr("Opening a pull request needs GitHub's `gh`. Install it, then run `gh auth login`."))
    push(worktree)
    command = [gh, "pr", "create", f"--head={worktree.branch}", f"--title={title}", "--body-file=-"]
    if branch := project_of(worktree).branch():
        command.append(f"--base={branch}")
    try:
        done = run_program(command, worktree.repository, body.encode(), GH_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        text = tr("{branch} was pushed, but gh did not answer. Check the network.", branch=worktree.branch)
        raise Refused(text) from None
    if done.returncode:
        text = tr("{branch} was pushed, but gh failed: {cause}")
        raise Refused(text.format(branch=worktree.branch, cause=done.stderr.decode(errors="replace").strip()))
    return done.stdout.decode(errors="replace").strip()


def _remote(project: Project) -> str:
    branch, remotes = project.branch(), project.git.line("remote").split()
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    wanted = [project.git.line("config", key, ok=(0, 1)) for key in keys]
    for name in (*wanted, "origin", *remotes):
        if name in remotes:
            return name
    text = tr("{folder} has no remote to push to. Add one with `git remote add origin <address>`.")
    raise Refused(text.format(folder=project.top))
