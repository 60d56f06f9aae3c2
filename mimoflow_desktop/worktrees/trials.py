"""Scratch worktrees, in which a commit is checked."""

from mimoflow_desktop.worktrees import lifecycle
from mimoflow_desktop.worktrees.project import project_of
from mimoflow_desktop.worktrees.records import Worktree


def create_trial(like: Worktree, commit: str) -> Worktree:
    """Of the same project, holding the commit. Afterwards, `lifecycle.remove` it.

    It is named after `like`, so that it can be found after a kill. The caller holds the lock of `like`.
    """
    remove_trial(like)
    trial = _plan(like, commit)
    lifecycle.create(trial)
    return trial


def remove_trial(like: Worktree) -> None:
    """Removes whatever is left of its trial."""
    trial = _plan(like, like.base)
    if trial.git.resolve(trial.ref)[0]:  # the branch is made first and removed last
        lifecycle.remove(trial)


def _plan(like: Worktree, commit: str) -> Worktree:
    return lifecycle.plan(project_of(like), f"trial-{like.id}", commit)
