"""Building the result of a merge aside, where it can be checked before the user's checkout changes."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import lifecycle, staging
from mimoflow_desktop.worktrees.diff import changed_files
from mimoflow_desktop.worktrees.merging import ConflictError, apply_change, must_be_resolved
from mimoflow_desktop.worktrees.project import project_of, snapshot
from mimoflow_desktop.worktrees.records import Change, MergeMode, Worktree


class PlannedCommit(NamedTuple):
    """One commit of a series."""

    files: str  # a commit that has its tree
    message: str


class Combination(Struct, frozen=True):
    repository: str
    mode: MergeMode
    branch: str | None
    head: str
    onto: str  # `head`, or for "apply" a snapshot of the uncommitted changes on it
    commit: str
    tips: dict[str, str]  # by id, the commit of each worktree that went into it
    tip: str | None  # of the one worktree, if merging that gives the same as `commit`
    stages: dict[str, str]  # by id, a commit with the files as they are once that worktree is in
    series: tuple[PlannedCommit, ...] = ()  # the commits to make in a line, in place of a merge commit


def combine(
    worktrees: Sequence[Worktree], mode: MergeMode, files: Mapping[str, Collection[str]] | None = None
) -> Combination:
    """Puts the worktrees' changes on top of the checkout. `files` narrows one, by id, to some paths."""
    first = worktrees[0]
    project = project_of(first)
    if any(worktree.git_dir != first.git_dir for worktree in worktrees):
        raise Refused(
            tr("These worktrees belong to different repositories. Merge each repository's separately.")
        )
    project.must_be_at_rest()
    head = project.head()
    commit = onto = snapshot(project, head) if mode == "apply" else head
    tips, stages = {}, {}
    for worktree in worktrees:
        change = lifecycle.committed_change(worktree)
        tips[worktree.id] = change.tip
        if files and worktree.id in files:
            change = _only(worktree, change, files[worktree.id])
        must_be_resolved(worktree, change)
        before = commit
        commit, conflicts = apply_change(first.git, commit, change)
        if conflicts:
            problem = (
                tr("Worktree {id} conflicts with your checkout in: {files}.")
                if worktree is first
                else tr("Worktree {id} conflicts with your checkout or the worktrees before it in: {files}.")
            )
            raise ConflictError(worktree.id, conflicts, problem)
        if staging.differences(first.git, before, commit):
            stages[worktree.id] = commit
    first.git.hold(commit)
    alone = len(worktrees) == 1 and not files and first.git.is_ancestor(first.base, onto)
    tip = tips[first.id] if alone else None
    return Combination(project.top, mode, project.branch(), head, onto, commit, tips, tip, stages)


def _only(worktree: Worktree, change: Change, paths: Collection[str]) -> Change:
    git, files = worktree.git, {file.path: file for file in changed_files(worktree, change)}
    if unknown := sorted(set(paths) - files.keys()):
        raise Refused(tr("Worktree {id} does not change {files}.", id=worktree.id, files=", ".join(unknown)))
    names = {side.path for path in paths for side in (files[path].old, files[path].new) if side}
    with git.scratch_index() as scratch:
        scratch("read-tree", change.base)
        changed = staging.differences(git, change.base, change.tip)
        staging.set_entries(scratch, {path: new for path, (_, new) in changed.items() if path in names})
        message = f"Take {len(paths)} of the {len(files)} files of {worktree.branch}"
        return Change(change.base, git.commit(scratch.line("write-tree"), [change.base], message))
