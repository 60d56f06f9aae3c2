"""Saves a reviewer's viewed marks and unsent comments for each worktree."""

import json

import msgspec
from msgspec import Struct
from PySide6.QtCore import QObject, QSettings, QTimer

from mimoflow_desktop.runtime.review import Change
from mimoflow_desktop.ui.diff.comments import Comment

SAVE_MS = 1000


class Notes(Struct):
    viewed: dict[str, str] = {}  # by path, the version that was viewed
    comments: list[Comment] = []
    message: str = ""  # on the worktree as a whole
    seen: Change | None = None
    before: Change | None = None  # as it was seen before it last changed

    @property
    def written(self) -> list[Comment]:
        return [comment for comment in self.comments if comment.text.strip()]

    def for_agent(self) -> str:
        return "\n\n".join(comment.for_agent() for comment in self.written)


class Notebook(QObject):
    def __init__(self, memory: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._memory, self._open = memory, dict[str, Notes]()
        self._timer = QTimer(self, singleShot=True, interval=SAVE_MS)
        self._timer.timeout.connect(self.save)

    def of(self, id: str) -> Notes:
        if id not in self._open:
            self._open[id] = msgspec.convert(json.loads(str(self._memory.value(f"review/{id}", "{}"))), Notes)
        return self._open[id]

    def forget(self, id: str) -> None:
        """Drops a worktree's notes, unless they hold unsent words, which matter if it comes back."""
        if not self.of(id).written and not self.of(id).message:
            del self._open[id]
            self._memory.remove(f"review/{id}")

    def save_soon(self) -> None:
        self._timer.start()

    def save(self) -> None:
        self._timer.stop()
        for id, notes in self._open.items():  # the standard encoder takes file names that are not UTF-8
            self._memory.setValue(f"review/{id}", json.dumps(msgspec.to_builtins(notes)))
