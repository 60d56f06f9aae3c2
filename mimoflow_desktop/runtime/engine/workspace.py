"""Finds a run's workspace, also after it has moved. All of it blocks."""

from collections.abc import Sequence
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassStarted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime.record.ledger import DECIDED, amend, entries_of_run
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.worktrees.git import Git, GitFailed


def existing_folder(folder: Path) -> Path:
    folder = folder.expanduser().resolve()
    if not folder.exists():
        raise Refused(tr("The workspace {folder} does not exist.", folder=folder))
    if not folder.is_dir():
        raise Refused(tr("The workspace {folder} is not a folder.", folder=folder))
    if well_formed(str(folder)) != str(folder):
        raise Refused(
            tr("The path {folder} is not UTF-8 text. Rename the folder.", folder=well_formed(str(folder)))
        )
    return folder


def inode_of(folder: Path) -> str:
    """The number by which the file system knows a folder, whatever it is renamed to."""
    return str(folder.stat().st_ino)


def current_workspace(last: PassStarted, given: Path | None, known_folders: Sequence[Path]) -> Path:
    """Where the run's workspace is now. Raises Refused if that is not known."""
    old = Path(last.workspace)
    if given and (named := existing_folder(given)) != old.resolve():
        if old.is_dir():
            raise Refused(tr("The run's workspace has not moved: it is still at {folder}.", folder=old))
        if last.head and not _has_commit(named, last.head):
            text = tr("{folder} is not this run's project: it lacks the commit {commit}.")
            raise Refused(text.format(folder=named, commit=last.head[:12]))
        return named
    if old.exists():
        return existing_folder(old)
    # A renamed folder keeps its inode. A new folder may be given a deleted one's, so git must agree.
    for folder in (folder for known in known_folders for folder in (known, *known.parents)):
        if last.head and inode_of(folder) == last.inode and _has_commit(folder, last.head):
            return existing_folder(folder)
    text = tr(
        "The workspace {folder} does not exist. Put it back, or open it at its new place. "
        "If it went to another disk, name that place with `mimoflow resume --workspace`."
    )
    raise Refused(text.format(folder=old))


def moved_path(path: str, old: Path, new: Path) -> str:
    """Where a path is after its workspace has moved."""
    return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path


def relocate_worktrees(store: Store, run_id: str, follows: str, old: Path, new: Path) -> None:
    """Points the run's worktrees at their repository, where it is no longer at the place that they name."""
    for entry in entries_of_run(store.worktrees, run_id, follows):
        worktree = entry.worktree
        if Path(worktree.git_dir).is_dir() or entry.state in DECIDED:
            continue
        from mimoflow_desktop.worktrees.reconciling import relocate

        nested = Path(moved_path(worktree.repository, old, new))  # as for a child workflow's repository
        moved = relocate(worktree, nested if nested.is_dir() else new)
        amend(store.worktrees, worktree.id, [entry.state], worktree=moved)


def _has_commit(folder: Path, commit: str) -> bool:
    try:
        return Git(str(folder)).resolve(commit) != [None]
    except GitFailed:  # it is in no repository
        return False
