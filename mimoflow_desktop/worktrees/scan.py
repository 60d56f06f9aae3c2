"""One walk of a worktree's folder, which gives its size and tells whether anything in it has been touched."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mimoflow_desktop.worktrees import folder
from mimoflow_desktop.worktrees.records import Worktree

TICK_NS = 2 * 10**9  # on the coarsest file systems, two writes this close can leave the same date
_UNEDITED = "unedited"


class Scan(NamedTuple):
    size: int  # of its files, in bytes
    digest: int | None  # of all dates and sizes; None if something was written too lately to trust its date


def scan(worktree: Worktree) -> Scan:
    """Walks a worktree's folder. Links are not followed, and what cannot be read is left out."""
    size = digest = 0
    trusted, lately = True, time.time_ns() - TICK_NS
    pending = [worktree.directory] if folder.exists(worktree) else []
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:  # someone may be working there
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    size += status.st_size
                digest += hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
                trusted = trusted and status.st_ctime_ns < lately and status.st_mtime_ns < lately
    return Scan(size, digest if trusted else None)


def note_unedited(worktree: Worktree, tip: str, seen: Scan) -> None:
    """Remembers that git, asked after this scan, found the folder to hold just the work of that commit."""
    if seen.digest is not None:
        with suppress(OSError):  # it has no folder, or the disk is full
            (worktree.private / _UNEDITED).write_text(_note(worktree, tip, seen))


def is_unedited(worktree: Worktree, tip: str, seen: Scan) -> bool:
    """Whether nothing has been touched since `note_unedited`. It serves lists; decisions always ask git."""
    with suppress(OSError, ValueError):
        return (worktree.private / _UNEDITED).read_text() == _note(worktree, tip, seen)
    return False


def _note(worktree: Worktree, tip: str, seen: Scan) -> str:
    """The scan, with the top folder and the files that say what counts as work."""
    rules = (
        worktree.private / folder.STATE,
        Path(worktree.git_dir, "info/exclude"),
    )
    return repr([tip, seen.digest, Path(worktree.directory).stat().st_ctime_ns, *map(folder.stamp, rules)])
