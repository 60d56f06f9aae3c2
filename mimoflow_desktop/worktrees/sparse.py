"""Sparse checkouts: a worktree leaves out the files that the user's checkout leaves out."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.worktrees import repository, staging
from mimoflow_desktop.worktrees.git import Git, lines
from mimoflow_desktop.worktrees.project import locate

PATTERNS = "info/sparse-checkout"


def patterns_of(checkout: Path) -> Path | None:
    """The file of patterns, if the user's checkout is sparse."""
    own = checkout / ".git"  # a file, if the checkout is a linked worktree or a submodule
    if not (own.is_file() or (own / PATTERNS).is_file()):
        return None
    if not Git(str(checkout)).is_set("core.sparseCheckout"):
        return None
    path = Path(locate(checkout).own_dir, PATTERNS)
    return path if path.is_file() else None


def check_out(git: Git, commit: str, base: str, patterns: Path) -> None:
    """Writes the files that the patterns take, and whichever others were changed since `base`."""
    replace(git, git_dir=str(patterns.parent.parent))(*staging.SPARSE, "read-tree", "--reset", "-u", commit)
    skipped = _marked(git.fields("ls-files", "-z", "-t"))
    if work := lines(skipped.intersection(staging.differences(git, base, commit)), "\0"):
        git("update-index", "--no-skip-worktree", "-z", "--stdin", stdin=work)
        git("checkout-index", "--force", "--index", "-z", "--stdin", stdin=work)


def left_out(folder: Path) -> set[str]:
    """The files that a worktree lacks because it is sparse, and not because they were deleted."""
    if not (folder / ".git" / PATTERNS).exists():
        return set()
    # Git clears the mark of a file that is there.
    listing = repository.query(folder, *staging.SPARSE, "ls-files", "-z", "-t")
    return _marked(listing.decode(errors="surrogateescape").split("\0"))


def mark(git: Git, paths: Collection[str]) -> None:
    """Marks those of the paths that the index has as left out."""
    if paths and (known := set(git.fields("ls-files", "-z")).intersection(paths)):
        git("update-index", "--skip-worktree", "-z", "--stdin", stdin=lines(known, "\0"))


def _marked(entries: list[str]) -> set[str]:
    return {entry[2:] for entry in entries if entry.startswith("S ")}
