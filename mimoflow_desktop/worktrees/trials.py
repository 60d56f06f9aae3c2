"""Scratch worktrees, in which a commit is checked."""

import secrets
import time

from mimoflow_desktop.core.paths import home
from mimoflow_desktop.worktrees import lifecycle
from mimoflow_desktop.worktrees.git import DAY_S
from mimoflow_desktop.worktrees.project import project_of
from mimoflow_desktop.worktrees.records import Worktree

_PREFIX = "trial-"


def create_trial(like: Worktree, commit: str) -> Worktree:
    """Of the same project, holding the commit. Afterwards, `lifecycle.remove` it."""
    worktree = lifecycle.plan(project_of(like), f"{_PREFIX}{int(time.time())}-{secrets.token_hex(3)}", commit)
    lifecycle.create(worktree)
    return worktree


def remove_stale_trials(like: Worktree, now: float | None = None) -> None:
    """Clears those of the same project that a crash left."""
    for directory in (home() / "worktrees").glob(f"{_PREFIX}*-??????"):
        if int(directory.name.split("-")[1]) < (now or time.time()) - DAY_S:
            stale = lifecycle.plan(project_of(like), directory.name, like.base)
            if stale.admin.exists():
                lifecycle.remove(stale)
