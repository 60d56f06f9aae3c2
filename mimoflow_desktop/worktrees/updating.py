"""Bringing a worktree up to date with the user's branch."""

from msgspec.structs import replace

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import folder
from mimoflow_desktop.worktrees.combining import carry
from mimoflow_desktop.worktrees.conflicts import Conflicts, must_be_resolved
from mimoflow_desktop.worktrees.lifecycle import sealed
from mimoflow_desktop.worktrees.project import project_of
from mimoflow_desktop.worktrees.records import Worktree


def update(worktree: Worktree, keep_markers: bool = False) -> tuple[Worktree, list[str]]:
    """Gives the worktree with its new base, to be stored, and the files that hold conflict markers.

    Without `keep_markers`, a conflict is refused and changes nothing.
    """
    project = project_of(worktree)
    project.must_be_at_rest()
    git, head, change = worktree.git, project.head(), sealed(worktree)
    must_be_resolved(worktree, change)
    commit, conflicts = carry(git, head, change)
    if conflicts and not keep_markers:
        raise Conflicts(worktree.id, conflicts, tr("Worktree {id} conflicts with your branch in: {files}."))
    if commit != change.tip:
        git.hold(change.tip)
        # Files first: after a crash, old files on a new branch would read as undoing the user's commits.
        if folder.exists(worktree):
            folder.settle(worktree, commit, folder.move(worktree, change.tip, commit))
        git.change_refs(f"update {worktree.ref} {commit} {change.tip}")
    return replace(worktree, base=head, sources=()), conflicts
