"""What a decision on worktrees has set out to do. This is a stored format. All of it blocks.

An intent is recorded before anything is touched, under the locks of its worktrees, and forgotten once
`settling.py` has finished it or taken it back. One whose locks are free was left by a process that died.
"""

import logging

import msgspec
from msgspec import Struct

from mimoflow_desktop.store import intents as files
from mimoflow_desktop.worktrees.landing import CheckoutChange
from mimoflow_desktop.worktrees.updating import WorktreeUpdate

logger = logging.getLogger(__name__)


class Handling(Struct, frozen=True, tag="handling"):
    """The intent that every decision begins with. It may leave scratch folders, but changes nothing else."""

    ids: list[str]


class Merging(Handling, frozen=True, tag="merging"):
    tips: dict[str, str]  # by id, the commit of each worktree that is merged
    whole: bool  # not just chosen files, so the worktrees are cleared away afterwards
    move: CheckoutChange


class Undoing(Handling, frozen=True, tag="undoing"):
    move: CheckoutChange


class Updating(Handling, frozen=True, tag="updating"):
    update: WorktreeUpdate


class Discarding(Handling, frozen=True, tag="discarding"):
    tips: dict[str, str]  # by id, the work that the user chose to discard


class Restoring(Handling, frozen=True, tag="restoring"):
    pass


Intent = Handling | Merging | Undoing | Updating | Discarding | Restoring


def record(intent: Intent) -> None:
    """Stores an intent, in place of the earlier one of the same decision."""
    files.save(intent.ids[0], msgspec.json.encode(intent))


def recorded(first_id: str) -> Intent | None:
    if (data := files.load(first_id)) is None:
        return None
    try:
        intent: Intent = msgspec.json.decode(data, type=Intent) if data else Handling([first_id])
    except msgspec.DecodeError as error:
        logger.warning("The intent for worktree %s cannot be read: %s", first_id, error)
        return None
    return intent


def forget(first_id: str) -> None:
    files.remove(first_id)


def pending() -> list[Intent]:
    return [intent for name in files.names() if (intent := recorded(name))]
