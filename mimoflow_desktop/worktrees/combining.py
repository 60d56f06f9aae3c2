"""Putting one piece of work on top of another, among git's objects alone."""

import functools
from collections.abc import Sequence

from msgspec import Struct

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.conflicts import name_sides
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
    tree, message = merged.tree, _messages(git, change.tip, f"^{change.base}")
    subject = (_messages(git, change.tip, f"^{change.base}", f"^{onto}") or message).partition("\n")[0]
    if merged.conflicts:
        tree = name_sides(git, tree, merged.conflicts, _name_of(git, onto), f"incoming work: {subject}")
    if git.is_ancestor(change.base, onto):
        return git.commit(tree, [onto, change.tip], f"Merge: {subject}"), merged.conflicts
    return git.commit(tree, [onto], message), merged.conflicts


def _messages(git: Git, *commits: str) -> str:
    """Those of the commits that `git log` lists for these, oldest first and without merges."""
    options = ("--no-merges", "--reverse", "--no-show-signature", "--format=%B")
    return git("log", *options, *commits, "--").decode(errors="replace")


def _name_of(git: Git, commit: str) -> str:
    """The user's branch that is at the commit, or else what its latest change was."""
    there = git.line("for-each-ref", f"--points-at={commit}", "--format=%(refname:short)", "refs/heads")
    branches = [name for name in there.split() if not name.startswith("mimoflow/")]
    if branches:
        return f"branch {', '.join(branches)}"
    return "existing work: " + _messages(git, "-1", commit).partition("\n")[0]
