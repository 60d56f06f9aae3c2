"""Which of a repository's commits we made to save a worktree's files, as against an agent or a person.

Only these may be replaced, or folded into one by a merge. The list is a file, so that the commits
themselves carry no mark of ours.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from mimoflow_desktop.worktrees.records import Worktree

# "described" has a subject from an agent. "undescribed" only names its files, or says that they were edited.
# "unfinished" holds the work of an agent that was stopped.
Kind = Literal["described", "undescribed", "unfinished"]


def note(worktree: Worktree, commit: str, kind: Kind) -> None:
    # A commit that is not listed is merely kept as it is.
    with suppress(OSError), _file(worktree).open("a", encoding="ascii") as file:
        file.write(f"{commit} {kind}\n")


def kinds(worktree: Worktree) -> dict[str, str]:
    """The kind of each of our commits in the worktree's repository."""
    try:
        lines = _file(worktree).read_text("ascii", errors="replace").splitlines()
    except FileNotFoundError:
        return {}
    return {commit: kind for commit, _, kind in (line.partition(" ") for line in lines)}


def has_others(worktree: Worktree) -> bool:
    """Whether its branch has commits that an agent or a person made."""
    commits = worktree.git.line("rev-list", "--no-merges", f"{worktree.base}..{worktree.ref}", "--")
    return not kinds(worktree).keys() >= set(commits.split())


def before_unfinished(worktree: Worktree, commit: str) -> str:
    """The commit, or the last one before it that does not hold a stopped agent's work."""
    known = kinds(worktree)
    while commit not in (worktree.base, worktree.started) and known.get(commit) == "unfinished":
        commit = worktree.git.line("rev-parse", f"{commit}^")
    return commit


def _file(worktree: Worktree) -> Path:
    return Path(worktree.git_dir, "mimoflow-commits")
