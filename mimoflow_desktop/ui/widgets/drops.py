"""Files and folders that are dropped or pasted."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class FileDrops(QObject):
    """Hands the paths that are dropped on a widget to `take`. If `single`, it leaves a drop of several."""

    def __init__(self, widget: QWidget, take: Callable[..., object], *, single: bool = False) -> None:
        super().__init__(widget)
        self._take, self._single = take, single
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # a drag's entry and moves are of that class too
            return False
        if not (paths := local_paths(event.mimeData())) or (self._single and len(paths) > 1):
            return False
        if event.type() == QEvent.Type.Drop:
            self._take(*paths)
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager would delete it
        event.accept()
        return True
