"""Where an agent or a script's command works."""

from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.worktrees.records import Worktree


class WorkDir(Struct, frozen=True):
    project: Path  # the run's workspace: names the package cache, and is where definitions are found
    folder: Path  # the working folder, against which relative paths resolve
    root: Path  # what it may change: the workspace, a narrowed one, or a worktree
    read_only: bool = False
    in_worktree: bool = False  # `root` is one of the run's worktrees, where edits need no approval
    readable: tuple[Path, ...] = ()  # more folders it may read unasked: the run's worktrees and attachments
    worktree: Worktree | None = None  # the one that it is in, whose commands get the user's environment
