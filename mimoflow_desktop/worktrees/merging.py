"""Merging commits among git's objects, with no folder, and the conflicts that can come of it."""

import functools
import re
from collections.abc import Sequence

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.git import FOLDER, GITLINK, Git, lines
from mimoflow_desktop.worktrees.records import Change, Worktree
from mimoflow_desktop.worktrees.staging import TreeEntry, set_entries, tree_entries

# Git labels a marker with a commit's id, and `name_sides` with a name and that id in brackets.
# The id tells our markers from any in a project's own text.
_MARKER = r"^<{7,} ([0-9a-f]{40}|.* \([0-9a-f]{12}\))"
_UNNAMED = re.compile(rb"(?m)^(<{7,}|>{7,}) ([0-9a-f]{12})[0-9a-f]{28,52}")


class MergedTree(Struct, frozen=True):
    tree: str  # holds the markers of any conflicts
    conflicts: list[str]


def merge_each(git: Git, pairs: Sequence[tuple[str, Change]]) -> list[MergedTree]:
    """Merges each change onto its commit, bringing nothing of what the change's base holds."""
    if not pairs:
        return []

    # Git 2.39 cannot be told a merge base, so our side is made to descend from it.
    @functools.cache
    def ours(onto: str, base: str) -> str:
        return onto if onto == base else git.commit(f"{onto}^{{tree}}", [onto, base], "Ours", at=0)

    asked = lines(f"{ours(onto, change.base)} {change.tip}" for onto, change in pairs)
    fields = iter(git.fields("merge-tree", "--stdin", "-z", "--name-only", "--no-messages", stdin=asked))
    results = []
    for clean in fields:
        tree, files = next(fields), list(iter(fields.__next__, ""))
        if clean != "1" and not files:
            files = [tr("(a renamed folder)")]
        results.append(MergedTree(tree, files))
    return results


def apply_change(git: Git, onto: str, change: Change) -> tuple[str, list[str]]:
    """A commit with the change on top of `onto`, and the files in conflict.

    The change keeps its own commits only if they bring nothing else along, such as a snapshot of
    uncommitted work or the commits of another branch.
    """
    if onto == change.base:
        return change.tip, []
    if change.tip == change.base:
        return onto, []
    (merged,) = merge_each(git, [(onto, change)])
    tree, message = merged.tree, _messages(git, change.tip, f"^{change.base}")
    subject = (_messages(git, change.tip, f"^{change.base}", f"^{onto}") or message).partition("\n")[0]
    if merged.conflicts:
        tree = name_sides(git, tree, merged.conflicts, _name_of(git, onto), f"incoming work: {subject}")
    if git.is_ancestor(change.base, onto):
        return git.commit(tree, [onto, change.tip], f"Merge: {subject}"), merged.conflicts
    return git.commit(tree, [onto], message), merged.conflicts


def _messages(git: Git, *commits: str) -> str:
    """The messages of the commits that `git log` lists for these, oldest first and without merges."""
    options = ("--no-merges", "--reverse", "--no-show-signature", "--format=%B")
    return git("log", *options, *commits, "--").decode(errors="replace")


def _name_of(git: Git, commit: str) -> str:
    """The user's branch that is at the commit, or else what its latest change was."""
    there = git.line("for-each-ref", f"--points-at={commit}", "--format=%(refname:short)", "refs/heads")
    branches = [name for name in there.split() if not name.startswith("mimoflow/")]
    if branches:
        return f"branch {', '.join(branches)}"
    return "existing work: " + _messages(git, "-1", commit).partition("\n")[0]


class ConflictError(Refused):
    """A refusal because of conflicts in one worktree. `problem` has room for `{id}` and `{files}`."""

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
    for path, (mode, blob) in tree_entries(git, tree, "--full-tree", paths=paths).items():
        if mode not in (GITLINK, FOLDER):
            text = _UNNAMED.sub(named, git("cat-file", "blob", blob))
            versions[path] = TreeEntry(mode, git("hash-object", "-w", "--stdin", stdin=text).decode().strip())
    with git.scratch_index() as scratch:
        scratch("read-tree", tree)
        set_entries(scratch, versions)
        return scratch.line("write-tree")


def marked_files(worktree: Worktree, change: Change) -> list[str]:
    """The changed files that still hold the markers of a conflict."""
    options = ("-r", "-z", "--name-only", "--diff-filter=d", "--no-textconv", f"-G{_MARKER}")
    return worktree.git.fields("diff-tree", *options, change.base, change.tip, "--")


def must_be_resolved(worktree: Worktree, change: Change) -> None:
    if files := marked_files(worktree, change):
        raise ConflictError(worktree.id, files, tr("Worktree {id} still has conflict markers in: {files}."))
