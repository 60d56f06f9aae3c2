"""The fields for files and folders, which can be typed, chosen or dropped."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.forms.editors import LineEditor, LinesEditor
from mimoflow_desktop.ui.widgets.basics import button
from mimoflow_desktop.ui.widgets.dialogs import pick_file, pick_folder


class PathEditor(LineEditor):
    def __init__(self, hint: str = "", *, files: bool = True) -> None:
        super().__init__(hint=hint or (tr("Drop a file or folder here") if files else ""))
        self.files = files  # or else only a folder will do
        self.base: Path | None = None  # where choosing starts; a path inside it is written relative to it
        self._picking: asyncio.Task[None] | None = None
        if files:
            self._row.addWidget(button(tr("File…"), self._choose_file))
        self._row.addWidget(button(tr("Folder…"), self._choose_folder))
        self.take_drops_on(self.line)

    def take_drops_on(self, widget: QWidget) -> None:
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Takes one local file or folder. A drag's entry and moves are kinds of `QDropEvent` too."""
        if not isinstance(event, QDropEvent):
            return False
        urls = event.mimeData().urls()
        if len(urls) != 1 or not urls[0].isLocalFile():
            return False
        if event.type() == QEvent.Type.Drop:
            self._show(Path(urls[0].toLocalFile()))
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager would delete it
        event.accept()
        return True

    def _choose_file(self) -> None:
        self._await(pick_file(self, tr("Choose a file"), self.base or Path.home(), ""))

    def _choose_folder(self) -> None:
        self._await(pick_folder(self, tr("Choose a folder"), self.base))

    def _await(self, dialog: Awaitable[Path | None]) -> None:
        async def pick() -> None:
            if path := await dialog:
                self._show(path)

        self._picking = asyncio.ensure_future(pick())

    def _show(self, path: Path) -> None:
        if self.base and path.is_relative_to(self.base):
            path = path.relative_to(self.base)
        self.fill(path.as_posix())
        self.line.end(False)  # its name says more than its first folders


class FilesEditor(LinesEditor):
    """Several files, one on each line."""

    def __init__(self) -> None:
        super().__init__(str)
        self.area.setPlaceholderText(tr("Drop files here, or type one on each line"))
        self.area.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if not files:
            return False
        if event.type() == QEvent.Type.Drop:
            self.fill([*self.text().splitlines(), *files])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        return True
