"""The files that are to be attached to a run, each as a chip that removes it."""

import asyncio
import functools
import itertools
from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QGridLayout, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import scratch_folder
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.workflows import check_attachments
from mimoflow_desktop.ui.forms.layout import refill
from mimoflow_desktop.ui.widgets.basics import button, tip

COLUMNS = 2
LONGEST_SIDE = 2000  # pixels of a pasted image; providers scale down or refuse larger ones


class AttachedFiles(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self._pasted = ExitStack()  # holds the folders of pasted images until a run has its own copies
        self._numbers = itertools.count(1)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(COLUMNS, 1)
        self.hide()

    async def add(self, paths: list[Path]) -> None:
        """Raises Refused, and then adds none of them."""
        await asyncio.to_thread(check_attachments, list(dict.fromkeys([*self.paths, *paths])))
        self._show(list(dict.fromkeys([*self.paths, *paths])))

    async def add_image(self, image: QImage) -> None:
        path = self._pasted.enter_context(scratch_folder()) / f"image-{next(self._numbers)}.png"
        if not await asyncio.to_thread(_save, image, path):
            raise Refused(tr("The image could not be saved to {path}.", path=path))
        await self.add([path])

    def clear(self) -> None:
        self._show([])
        self._pasted.close()
        self._numbers = itertools.count(1)

    def _remove(self, path: Path) -> None:
        self._show([each for each in self.paths if each != path])

    def _show(self, paths: list[Path]) -> None:
        self.paths = paths
        refill(self._grid, [])
        for at, path in enumerate(paths):
            chip = button(f"{one_line(path.name, 24)}  ×", functools.partial(self._remove, path), "chip")
            chip.setAccessibleName(tr("Remove {name}", name=path.name))
            chip.setToolTip(tip(str(path)))
            self._grid.addWidget(chip, *divmod(at, COLUMNS))
        self.setVisible(bool(paths))


def _save(image: QImage, path: Path) -> bool:
    if max(image.width(), image.height()) > LONGEST_SIDE:
        smooth = Qt.TransformationMode.SmoothTransformation
        image = image.scaled(LONGEST_SIDE, LONGEST_SIDE, Qt.AspectRatioMode.KeepAspectRatio, smooth)
    return image.save(str(path))
