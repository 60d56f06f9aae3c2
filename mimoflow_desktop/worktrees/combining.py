"""Putting one piece of work on top of another, among git's objects alone."""

import functools
from collections.abc import Sequence

from msgspec import Struct

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.git import Git, lines
from mimoflow_desktop.worktrees.records import Change


class Merged(Struct, frozen=True):
    tree: str  # holds the markers of any conflicts
    conflicts: list[str]


def merge_each(git: Git, pairs: Sequence[tuple[str, Change]]) -> list[Merged]:
    """Each change on top of its commit, with nothing of what the change's base holds."""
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
        results.append(Merged(tree, files))
    return results


def carry(git: Git, onto: str, change: Change) -> tuple[str, list[str]]:
    """A commit with the change on top of `onto`, and the files in conflict.

    The change keeps its own commits only if they bring nothing else along, such as a snapshot of
    uncommitted work or the commits of another branch.
    """
    if onto == change.base:
        return change.tip, []
    if change.tip == change.base:
        return onto, []
    (merged,) = merge_each(git, [(onto, change)])
    span = f"{change.base}..{change.tip}"
    said = git("log", "--no-merges", "--reverse", "--no-show-signature", "--format=%B", span, "--")
    message = said.decode(errors="replace")
    if git.is_ancestor(change.base, onto):
        subject = message.partition("\n")[0]
        return git.commit(merged.tree, [onto, change.tip], f"Merge: {subject}"), merged.conflicts
    return git.commit(merged.tree, [onto], message), merged.conflicts
