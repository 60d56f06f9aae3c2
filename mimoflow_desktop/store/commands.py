"""One small file for each command to a run's owner, which then becomes its reply.

Unlike a row, a file can be written while SQLite is locked, and looked for at next to no cost. None is
synced to disk: a command matters only while its sender or the owner lives, and its effect is an event.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.core.paths import home

STALE_S = 60.0


class CommandFiles:
    """A command's name is its run's id, then its time. The file's ending says how far it has come."""

    def __init__(self) -> None:
        self._folder = home() / "commands"

    def post(self, run_id: str, command: bytes) -> str:
        """Gives the command's name."""
        name = f"{run_id}-{time.time_ns()}-{os.urandom(4).hex()}"
        self._folder.mkdir(exist_ok=True)
        self._publish(self._path(name, "new"), command, "posted")
        return name

    def posted(self) -> list[tuple[str, str]]:
        """The run and name of each command that waits. Those of one run come oldest first."""
        try:
            files = sorted(os.listdir(self._folder))  # noqa: PTH208  (this runs twenty times a second)
        except FileNotFoundError:
            return []
        names = (file.removesuffix(".posted") for file in files if file.endswith(".posted"))
        return [(name.partition("-")[0], name) for name in names]

    def take(self, name: str) -> bytes:
        return self._path(name, "posted").replace(self._path(name, "taken")).read_bytes()

    def reply(self, name: str, reply: bytes) -> None:
        self._publish(self._path(name, "taken"), reply, "reply")

    def collect(self, name: str) -> bytes | None:
        """The reply, once it is there."""
        try:
            reply = self._path(name, "reply").read_bytes()
        except FileNotFoundError:
            return None
        self._path(name, "reply").unlink(missing_ok=True)
        return reply

    def withdraw(self, name: str) -> None:
        for ending in ("posted", "taken"):
            self._path(name, ending).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Removes the replies that nobody has collected."""
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if path.suffix != ".posted" and time.time() - path.stat().st_mtime > STALE_S:
                    path.unlink()

    def _path(self, name: str, ending: str) -> Path:
        return self._folder / f"{name}.{ending}"

    def _publish(self, path: Path, content: bytes, ending: str) -> None:
        path.write_bytes(content)
        path.replace(path.with_suffix(f".{ending}"))
