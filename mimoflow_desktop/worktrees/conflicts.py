"""Conflicts: their markers in files, and the refusal that they cause."""

import re

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.records import Change, Worktree
from mimoflow_desktop.worktrees.staging import Version, set_versions

# Git labels a marker with a commit's id, and `name_sides` with a name and that id in brackets.
# The id tells our markers from any in a project's own text.
_MARKER = r"^<{7,} ([0-9a-f]{40}|.* \([0-9a-f]{12}\))"
_UNNAMED = re.compile(rb"(?m)^(<{7,}|>{7,}) ([0-9a-f]{12})[0-9a-f]{28,52}")


class Conflicts(Refused):
    """`worktree` is the id of the one to mend. `problem` is a sentence with room for `{id}` and `{files}`."""

    def __init__(self, worktree: str, files: list[str], problem: str) -> None:
        advice = tr(
            "Nothing was changed. Have the conflicts resolved in the worktree, or leave those files out."
        )
        super().__init__(f"{problem.format(id=worktree, files=', '.join(files))} {advice}")
        self.worktree, self.files = worktree, files


def name_sides(git: Git, tree: str, paths: list[str], ours: str, theirs: str) -> str:
    """The tree of a merge, with the conflict markers in these files saying what each side is."""

    def named(marker: re.Match[bytes]) -> bytes:
        side = ours if marker[1].startswith(b"<") else theirs
        return b"%s %s (%s)" % (marker[1], side.encode(errors="replace"), marker[2])

    versions = {}
    for row in git.fields("ls-tree", "-z", "--full-tree", tree, "--", *paths):
        mode, kind, blob, path = re.split(r"[ \t]", row, maxsplit=3)
        if kind == "blob":
            text = _UNNAMED.sub(named, git("cat-file", "blob", blob))
            versions[path] = Version(mode, git("hash-object", "-w", "--stdin", stdin=text).decode().strip())
    with git.scratch_index() as scratch:
        scratch("read-tree", tree)
        set_versions(scratch, versions)
        return scratch.line("write-tree")


def marked_files(worktree: Worktree, change: Change) -> list[str]:
    """Those that still hold the markers of a conflict."""
    options = ("-r", "-z", "--name-only", "--diff-filter=d", "--no-textconv", f"-G{_MARKER}")
    return worktree.git.fields("diff-tree", *options, change.base, change.tip, "--")


def must_be_resolved(worktree: Worktree, change: Change) -> None:
    if files := marked_files(worktree, change):
        raise Conflicts(worktree.id, files, tr("Worktree {id} still has conflict markers in: {files}."))
