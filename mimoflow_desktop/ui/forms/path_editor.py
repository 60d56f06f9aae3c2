"""The fields for files and folders, which can be typed, chosen or dropped."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.forms.editors import LineEditor, LinesEditor
from mimoflow_desktop.ui.widgets.basics import button
from mimoflow_desktop.ui.widgets.dialogs import pick_file, pick_folder
from mimoflow_desktop.ui.widgets.drops import FileDrops


class PathEditor(LineEditor):
    def __init__(self, hint: str = "", *, files: bool = True) -> None:
        super().__init__(hint=hint or (tr("Drop a file or folder here") if files else ""))
        self.files = files  # or else only a folder will do
        self.base: Path | None = None  # where choosing starts; a path inside it is written relative to it
        self._picking: asyncio.Task[None] | None = None
        if files:
            self._row.addWidget(button(tr("File…"), lambda: self._choose(file=True)))
        self._row.addWidget(button(tr("Folder…"), lambda: self._choose(file=False)))
        self.take_drops_on(self.line)

    def take_drops_on(self, widget: QWidget) -> None:
        FileDrops(widget, self._show, single=True)

    def _choose(self, *, file: bool) -> None:
        async def pick() -> None:
            if file:
                path = await pick_file(self, tr("Choose a file"), self.base or Path.home(), "")
            else:
                path = await pick_folder(self, tr("Choose a folder"), self.base)
            if path:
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
        FileDrops(self.area.viewport(), lambda *new: self.fill([*self.text().splitlines(), *map(str, new)]))
