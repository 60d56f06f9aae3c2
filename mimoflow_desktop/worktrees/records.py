"""What is stored about a worktree, and the places that follow from it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.worktrees.git import Git

MergeMode = Literal["merge", "squash", "apply"]


class Change(Struct, frozen=True):
    """The work between two commits."""

    base: str
    tip: str


class Landing(Struct, frozen=True):
    """A merge that reached the user's checkout, with all that undoing it needs."""

    repository: str
    mode: MergeMode
    branch: str | None
    before: str
    after: str


class Worktree(Struct, frozen=True):
    id: str
    repository: str  # the top folder of the user's checkout
    git_dir: str  # the common one
    directory: str
    subfolder: str  # the workspace's path below the top, or ""
    branch: str
    base: str  # the commit that its changes are measured from; they include those of its sources
    sources: tuple[Change, ...] = ()

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def started(self) -> str:
        """The commit at which it has nothing of its own to keep. A merge of several is its own."""
        return self.sources[0].tip if len(self.sources) == 1 else self.base

    @property
    def admin(self) -> Path:
        """Its entry among the worktrees of the user's repository."""
        return Path(self.git_dir, "worktrees", self.id)

    @property
    def private(self) -> Path:
        """Our folder for it, which its agent cannot write."""
        return Path(f"{self.directory}.state")

    @property
    def sandbox_settings(self) -> Path:
        """Holds what the sandbox shows commands in place of its git hooks and `commondir`."""
        return self.private / "sandbox-settings"

    @property
    def git(self) -> Git:
        """Git on the user's repository, for commits and refs."""
        return Git(self.repository if Path(self.repository).is_dir() else self.git_dir, self.git_dir)
