"""Bringing a worktree up to date with the user's branch."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import clear_trash, erase
from mimoflow_desktop.worktrees import content, folder, staging
from mimoflow_desktop.worktrees.backup import Backup, Settlement, spared_remarks
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.lifecycle import committed_change
from mimoflow_desktop.worktrees.merging import ConflictError, apply_change, must_be_resolved
from mimoflow_desktop.worktrees.project import locate, project_of
from mimoflow_desktop.worktrees.records import Worktree
from mimoflow_desktop.worktrees.staging import Difference, TreeEntry

_ABSENT = TreeEntry("000000", "")


class WorktreeUpdate(Struct, frozen=True):
    """An update that is under way. It holds all that `settle` needs."""

    base: str  # the worktree's new one
    old: str  # its branch goes from this commit
    new: str  # to this one
    conflicted: bool

    def applied_to(self, worktree: Worktree) -> Worktree:
        return replace(worktree, base=self.base, sources=())


def update(
    worktree: Worktree,
    keep_markers: bool = False,
    record: Callable[[WorktreeUpdate], object] = lambda update: None,
) -> tuple[Worktree, list[str]]:
    """Merges the user's branch into a worktree. Gives the worktree to store, and the files in conflict.

    Without `keep_markers`, a conflict is refused and changes nothing. `record` is called before anything
    changes, and after a failure from then on its update must be settled.
    """
    project = project_of(worktree)
    project.must_be_at_rest()
    git, head, change = worktree.git, project.head(), committed_change(worktree)
    must_be_resolved(worktree, change)
    commit, conflicts = apply_change(git, head, change)
    if conflicts and not keep_markers:
        raise ConflictError(
            worktree.id, conflicts, tr("Worktree {id} conflicts with your branch in: {files}.")
        )
    planned = WorktreeUpdate(head, change.tip, commit, bool(conflicts))
    record(planned)
    if commit != change.tip:
        git.hold(change.tip)
        git.hold(commit)
        if folder.exists(worktree):
            _backup(worktree).make(_changes(worktree, planned))
            folder.switch_files(worktree, change.tip, commit)
        settle(worktree, planned)
    return planned.applied_to(worktree), conflicts


def settle(worktree: Worktree, update: WorktreeUpdate) -> Settlement:
    """Moves the branch if the folder has all its new files, and otherwise puts the old ones back."""
    git, backup, edited = worktree.git, _backup(worktree), []
    baseline = folder.read_state(worktree).baseline if folder.exists(worktree) else None
    tip = content.tip_of(worktree)
    if tip != update.old or tip == update.new:
        made = git.is_ancestor(update.new, tip)
    elif made := not baseline or baseline.commit == update.new:
        if baseline:
            folder.reset_branch(worktree, update.new, Path(baseline.index).read_bytes())
        git.change_refs(f"update {worktree.ref} {update.new} {update.old}")
    elif backup.exists:
        edited = backup.put_back(_changes(worktree, update))
    if baseline:
        _clear_scratch(worktree, baseline)
    backup.drop()
    return Settlement(made, spared_remarks(edited))


def _backup(worktree: Worktree) -> Backup:
    return Backup(Git(worktree.directory, worktree.git_dir), worktree.private / "backup")


def _changes(worktree: Worktree, update: WorktreeUpdate) -> dict[str, Difference]:
    """The files that `folder.switch_files` touches. It writes every file afresh, changed or not."""
    old, new = (_files(worktree.git, commit) for commit in (update.old, update.new))
    return {path: Difference(old.get(path, _ABSENT), new.get(path, _ABSENT)) for path in old | new}


def _files(git: Git, commit: str) -> dict[str, TreeEntry]:
    """The commit's files, and those of its submodules."""
    files = staging.tree_entries(git, commit, "-r")
    for path, pinned in folder.gitlinks(git, commit).items():
        place = Path(git.folder, path)
        if (place / ".git").exists() and (inner := locate(place).git).resolve(pinned)[0]:
            files |= {f"{path}/{name}": entry for name, entry in _files(inner, pinned).items()}
    return files


def _clear_scratch(worktree: Worktree, top: folder.Baseline) -> None:
    """Removes the indexes that are not in use, and what is left of submodules that were being deleted."""
    used, pending = set(), [(Path(worktree.directory), top)]
    while pending:
        directory, baseline = pending.pop()
        used.add(Path(baseline.index).parent)
        for path, inner in baseline.submodules.items():
            clear_trash(directory / path)
            pending.append((directory / path, inner))
    for unused in {*worktree.private.glob("tmp*"), *worktree.private.glob(".trash-*")} - used:
        erase(unused)
