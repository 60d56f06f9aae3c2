"""Deleting large folders in the background, which can take a disk far longer than a merge does.

A folder is moved to the trash in one step. This module, run as a program, then empties the trash, and goes
on after the app has ended. Whatever it does not get to is deleted the next time.
"""

import itertools
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from mimoflow_desktop.core.paths import erase, home
from mimoflow_desktop.core.processes import python_child, start_unattached

LARGE = 1000  # files; fewer are deleted about as quickly as a program starts


def take_if_large(folder: Path) -> None:
    """Moves a large folder to the trash. One that is small, or cannot be moved, stays for the caller."""
    counts = itertools.accumulate(len(names) for _, _, names in os.walk(folder))
    if any(count >= LARGE for count in counts):
        with suppress(OSError):
            _trash().mkdir(exist_ok=True)
            folder.rename(_trash() / secrets.token_hex(8))


def start_emptying() -> None:
    """Starts the program that empties the trash, if that holds anything."""
    with suppress(OSError):
        if any(_trash().iterdir()):
            start_unattached(python_child(__name__, _trash()), cwd=_trash().anchor)


def _trash() -> Path:
    return home() / "trash"


def _empty(trash: Path) -> None:
    """Deletes all that is there or arrives meanwhile. Raises Timeout if another program is doing so."""
    tried: set[Path] = set()
    with FileLock(trash.with_suffix(".lock"), timeout=1):
        while folders := set(trash.iterdir()) - tried:
            tried |= folders
            for folder in folders:
                with suppress(OSError):
                    erase(folder)


if __name__ == "__main__":
    with suppress(TimeoutError):
        _empty(Path(sys.argv[1]))
