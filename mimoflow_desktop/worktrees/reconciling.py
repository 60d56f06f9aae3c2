"""Comparing stored worktrees with what git and the disk really hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import folder
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.project import locate
from mimoflow_desktop.worktrees.records import Worktree
from mimoflow_desktop.worktrees.retention import DISCARDED

Standing = Literal[
    "present",  # has a folder, which `commit_work` saves even if the branch was deleted
    "freed",  # has only a branch
    "discarded",
    "gone",  # nothing is left, or it was never made
    "moved",  # its repository is not where it was: see `relocate`
]


def standings(worktrees: Sequence[Worktree]) -> dict[str, Standing]:
    """What is left of each worktree, by id. Changes nothing, and runs git once for each repository."""
    refs = {git_dir: _refs(git_dir) for git_dir in {worktree.git_dir for worktree in worktrees}}
    return {worktree.id: _standing(worktree, refs[worktree.git_dir]) for worktree in worktrees}


def relocate(worktree: Worktree, workspace: Path) -> Worktree:
    """Follows a repository to its new place. Gives the worktree to store."""
    project = locate(workspace)
    if not project.git.resolve(worktree.base)[0]:
        text = tr("{folder} is not the repository that worktree {id} was made from.")
        raise Refused(text.format(folder=project.top, id=worktree.id))
    moved = replace(worktree, repository=project.top, git_dir=project.git_dir)
    if folder.exists(moved):
        state = folder.read_state(moved)
        baseline = _relocated(state.baseline, Path(project.top))
        folder.write_state(moved, replace(state, baseline=baseline))
        folder.register(moved)
    return moved


def _refs(git_dir: str) -> set[str] | None:
    if not Path(git_dir).is_dir():
        return None
    listed = Git(git_dir, git_dir).line(
        "for-each-ref", "--format=%(refname)", "refs/heads/mimoflow", DISCARDED
    )
    return {ref.rpartition("/")[0] for ref in listed.split()}


def _standing(worktree: Worktree, refs: set[str] | None) -> Standing:
    if refs is None:
        return "moved"
    if folder.exists(worktree):
        return "present"
    if worktree.ref.rpartition("/")[0] in refs:
        return "freed"
    return "discarded" if f"{DISCARDED}/{worktree.id}" in refs else "gone"


def _relocated(baseline: folder.Baseline, original: Path) -> folder.Baseline:
    submodules = {path: _relocated(inner, original / path) for path, inner in baseline.submodules.items()}
    return replace(baseline, git_dir=locate(original).git_dir, submodules=submodules)
