"""What a tool works with: its folder, the run that it works for, and how it fails."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from mimoflow_desktop.core.conversation import FileChange, Wait
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.worktrees.records import Worktree


class WorkDir(Struct, frozen=True):
    """Where an agent or a script's command works."""

    project: Path  # the run's workspace: names the package cache, and is where definitions are found
    folder: Path  # the working folder, against which relative paths resolve
    root: Path  # what it may change: the workspace, a narrowed one, or a worktree
    read_only: bool = False
    in_worktree: bool = False  # `root` is one of the run's worktrees, where edits need no approval
    readable: tuple[Path, ...] = ()  # more folders it may read unasked: the run's worktrees and attachments
    worktree: Worktree | None = None  # the one that it is in, whose commands get the user's environment


class ToolFailed(Exception):
    """A tool call that failed. The message tells the model what went wrong, and what to try."""


class ToolContext(Protocol):
    """The run, as one tool call sees it."""

    def allows(self, request: PermissionRequest) -> bool:
        """Whether a rule covers the request, without asking anyone."""

    async def require(self, request: PermissionRequest) -> None:
        """Returns once the request is granted, by a rule or a person. Raises Denied."""

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        """Await it last thing before anything that may write or must not happen twice.

        A tool that does nothing but change `files` names them, so that its outcome is known after a crash.
        """

    async def room_for_copy(self, workdir: WorkDir) -> None:
        """Waits until a worktree may take disk space for its copy of the ignored files. Raises Denied."""

    def command_slot(self, command: str) -> AbstractAsyncContextManager[None]:
        """Wraps a command that is permitted. It waits until the machine has room for one more."""

    def output(self, piece: str) -> None:
        """A running command's output, for whoever is watching."""

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        """Wraps a wait between tries. The card shows it, and a pause may cancel the task in it."""
