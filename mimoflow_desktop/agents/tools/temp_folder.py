"""An agent's own temporary folder, which is not made until something needs it.

Each has a lock and a note of its path in the data folder. A note whose lock is free is of a folder that
a killed process left.
"""

import asyncio
import functools
import os
import secrets
import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from mimoflow_desktop.core.paths import erase, home


class TempFolder:
    def __init__(self) -> None:
        self.path: Path | None = None
        self._claim: BaseFileLock | None = None
        self._making = threading.Lock()

    def make(self) -> Path:
        """The folder's path. It is made on the first call. Blocks."""
        with self._making:
            if self.path is None:
                _remove_abandoned_once()
                path = Path(tempfile.gettempdir()).resolve() / f"mimoflow-{secrets.token_hex(6)}"
                note = _notes() / f"{path.name}.path"
                self._claim = _claim(note)
                note.write_bytes(os.fsencode(path))
                path.mkdir(mode=0o700)
                self.path = path
            return self.path

    def save(self, text: str) -> str:
        """Writes a new file, and gives its path. Blocks."""
        with tempfile.NamedTemporaryFile(dir=self.make(), prefix="output-", delete=False) as file:
            file.write(text.encode())
        return file.name

    async def remove(self) -> None:
        if self.path and self._claim:
            self.path = None
            await asyncio.to_thread(_remove, self._claim)


def remove_abandoned() -> None:
    """Removes the folders that killed processes left. Blocks."""
    for note in _notes().glob("*.path"):
        with suppress(OSError):  # such as the time-out of a lock that is held
            _remove(_claim(note))


_remove_abandoned_once = functools.cache(remove_abandoned)


def _notes() -> Path:
    return home() / "locks" / "temp"


def _claim(note: Path) -> BaseFileLock:
    lock = FileLock(note.with_suffix(".lock"), thread_local=False)
    lock.acquire(blocking=False)
    return lock


def _remove(claim: BaseFileLock) -> None:
    """Removes a claimed folder. One that cannot be removed now keeps its note, for a later try."""
    lock = Path(claim.lock_file)
    note = lock.with_suffix(".path")
    with suppress(OSError):
        folder = Path(os.fsdecode(note.read_bytes()))
        if folder.name == note.stem:  # or a kill cut the note short, before there was a folder
            shutil.rmtree(folder, ignore_errors=True)  # which works on a full disk too
            erase(folder)
        note.unlink()
    claim.release()
    with suppress(OSError):
        lock.unlink()
