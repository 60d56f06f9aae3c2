"""Conflicts, as a reason to refuse."""

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.records import Change, Worktree

# Our merges label their markers with commit ids, which tells them from markers in a project's own text.
_MARKER = "^<{7} [0-9a-f]{40}"


class Conflicts(Refused):
    """`worktree` is the id of the one to mend. `problem` is a sentence with room for `{id}` and `{files}`."""

    def __init__(self, worktree: str, files: list[str], problem: str) -> None:
        advice = tr(
            "Nothing was changed. Have the conflicts resolved in the worktree, or leave those files out."
        )
        super().__init__(f"{problem.format(id=worktree, files=', '.join(files))} {advice}")
        self.worktree, self.files = worktree, files


def marked_files(worktree: Worktree, change: Change) -> list[str]:
    """Those that still hold the markers of a conflict."""
    options = ("-r", "-z", "--name-only", "--diff-filter=d", "--no-textconv", f"-G{_MARKER}")
    return worktree.git.fields("diff-tree", *options, change.base, change.tip, "--")


def must_be_resolved(worktree: Worktree, change: Change) -> None:
    if files := marked_files(worktree, change):
        raise Conflicts(worktree.id, files, tr("Worktree {id} still has conflict markers in: {files}."))
