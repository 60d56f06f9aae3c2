"""Giving back disk space, and discarding in a way that can be undone."""

import time
from collections.abc import Collection
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import folder, ignored_files, lifecycle, repository
from mimoflow_desktop.worktrees.git import DAY_S, HELD, Git
from mimoflow_desktop.worktrees.records import Worktree

KEPT_DAYS = 30
DISCARDED = "refs/mimoflow/discarded"
ASIDE = "refs/mimoflow/aside"


def free(worktree: Worktree) -> None:
    """Deletes its folder once the work is on its branch. `create` brings it back."""
    _save_all_work(worktree)
    folder.delete(worktree)


def discard(worktree: Worktree) -> None:
    """Removes its folder and branch, and keeps the work for `restore`."""
    _save_all_work(worktree)
    (tip,) = worktree.git.resolve(worktree.ref)
    if tip:
        worktree.git.change_refs(f"update {DISCARDED}/{worktree.id}/{int(time.time())} {tip}")
    lifecycle.remove(worktree, to_trash=True)


def restore(worktree: Worktree) -> None:
    """Brings back the branch of a discarded worktree. `create` brings back its folder."""
    git, kept = worktree.git, _discards(worktree)
    if not git.resolve(worktree.ref)[0]:
        if not kept:
            text = tr("Worktree {id} cannot be restored: discarded work is kept for {days} days.")
            raise Refused(text.format(id=worktree.id, days=KEPT_DAYS))
        git.change_refs(f"create {worktree.ref} {kept[-1]}", *(f"delete {ref}" for ref in kept))


def expire(git_dir: str, keep: Collection[str]) -> None:
    """Lets go of old discards and snapshots, but for the commits in `keep`."""
    git, oldest = Git(git_dir, git_dir), time.time() - KEPT_DAYS * DAY_S
    old = []
    for ref in git.line("for-each-ref", "--format=%(refname)", DISCARDED, HELD, ASIDE).split():
        *_, name, since = ref.split("/")
        if int(since) < oldest and name not in keep:
            old.append(ref)
    if old:
        git.change_refs(*(f"delete {ref}" for ref in old))


def _save_all_work(worktree: Worktree) -> None:
    """Commits its files, sets ignored ones aside, and exports its stashes and other branches."""
    lifecycle.commit_work(worktree, lifecycle.BY_HAND)
    directory, git = Path(worktree.directory), worktree.git
    for commit in repository.work_aside(directory, git) if folder.exists(worktree) else ():
        if repository.export(directory, commit, git, worktree.base):
            git.change_refs(f"update {ASIDE}/{worktree.id}/{commit}/{int(time.time())} {commit}")
    ignored_files.set_aside(worktree)


def _discards(worktree: Worktree) -> list[str]:
    return worktree.git.line("for-each-ref", "--format=%(refname)", f"{DISCARDED}/{worktree.id}").split()
