"""The widget for each kind of value. An empty one reads as UNSET."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, well_formed
from mimoflow_desktop.ui.forms.inputs import CheckRow, ComboBox, TextArea
from mimoflow_desktop.ui.forms.parsing import read_json
from mimoflow_desktop.ui.theme.tokens import Type, font
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import pick_file, pick_folder
from mimoflow_desktop.ui.widgets.drops import FileDrops
from mimoflow_desktop.ui.widgets.ticks import TickList

Reader = Callable[[str], Json]


class Editor(QWidget):
    changed = Signal()

    def __init__(self, control: QWidget, layout: QLayout | None = None) -> None:
        super().__init__()
        self.control = control
        self.setLayout(layout or row(control))
        self.setFocusProxy(control)

    def read(self) -> Json:
        """Raises Refused."""
        raise NotImplementedError

    def fill(self, value: Json) -> None:
        """Shows as much of the value as it can."""
        raise NotImplementedError


class LineEditor(Editor):
    def __init__(self, reader: Reader = str, kind: Type = "body", hint: str = "") -> None:
        self.line, self._reader = QLineEdit(placeholderText=hint, maxLength=2**24), reader
        self.line.setFont(font(kind))
        self._row = row(self.line)
        super().__init__(self.line, self._row)
        self.line.textChanged.connect(self.changed)

    def read(self) -> Json:
        text = well_formed(self.line.text()).strip()
        return self._reader(text) if text else UNSET

    def fill(self, value: Json) -> None:
        self.line.setText("" if value is UNSET else as_text(value))
        self.line.setCursorPosition(0)


class TextEditor(Editor):
    def __init__(self, hint: str = "", kind: Type = "body") -> None:
        self.area = TextArea(kind)
        self.area.setPlaceholderText(hint)
        super().__init__(self.area)
        self.area.textChanged.connect(self.changed)

    def text(self) -> str:
        return well_formed(self.area.toPlainText()).strip()

    def read(self) -> Json:
        return self.text() or UNSET

    def fill(self, value: Json) -> None:
        self.area.setPlainText("" if value is UNSET else as_text(value))


class LinesEditor(TextEditor):
    def __init__(self, reader: Reader) -> None:
        super().__init__(tr("One on each line"))
        self._reader = reader

    def read(self) -> Json:
        return [self._reader(line.strip()) for line in self.text().split("\n") if line.strip()] or UNSET

    def fill(self, value: Json) -> None:
        super().fill("\n".join(map(as_text, value)) if isinstance(value, list) else value)


class JsonEditor(TextEditor):
    def __init__(self) -> None:
        super().__init__("JSON", "code")

    def read(self) -> Json:
        return read_json(self.text()) if self.text() else UNSET

    def fill(self, value: Json) -> None:
        super().fill(value if value is UNSET else json.dumps(value, ensure_ascii=False, indent=2))


class FlagEditor(Editor):
    """A tick box for a boolean. If `optional`, it reads as UNSET while unticked."""

    def __init__(self, title: str, optional: bool) -> None:
        tick = CheckRow(title)
        self.box, self._optional, self._said_no = tick.box, optional, False
        super().__init__(self.box, row(tick))
        self.box.toggled.connect(self.changed)

    def read(self) -> Json:
        ticked = self.box.isChecked()
        return UNSET if self._optional and not ticked and not self._said_no else ticked

    def fill(self, value: Json) -> None:
        self._said_no = value is False
        self.box.setChecked(value is True)


class ChoiceEditor(Editor):
    def __init__(self, choices: list[tuple[str, Json]], blank: bool) -> None:
        choices = [(tr("Not set"), UNSET), *choices] if blank else choices
        self._values = [value for _, value in choices]
        self.menu = ComboBox((name, None) for name, _ in choices)
        super().__init__(self.menu)
        self.menu.currentIndexChanged.connect(self.changed)

    def read(self) -> Json:
        return self._values[self.menu.currentIndex()]

    def fill(self, value: Json) -> None:
        self.menu.setCurrentIndex(self._values.index(value) if value in self._values else 0)


class TicksEditor(Editor):
    """Tick boxes for a list of choices. If `optional`, it reads as UNSET with nothing ticked."""

    def __init__(self, choices: list[tuple[str, Json]], optional: bool) -> None:
        self._values, self._optional = [value for _, value in choices], optional
        ticks = self.ticks = TickList("", [name for name, _ in choices], most=9)
        self._count = Label("", "small", "muted")
        every = button(tr("All"), lambda: ticks.tick(ticks.rows), "link")
        none = button(tr("None"), lambda: ticks.tick(()), "link")
        card = frame(column(ticks, margins=4), "card")
        super().__init__(ticks, column(card, row(self._count, STRETCH, every, none), gap=4))
        ticks.changed.connect(self._ticked)
        self._ticked()

    def _ticked(self) -> None:
        count, total = len(self.ticks.ticked), len(self._values)
        self._count.setText(tr("{count} of {total} chosen", count=count, total=total))
        self.changed.emit()

    def read(self) -> Json:
        chosen = [self._values[at] for at in sorted(self.ticks.ticked)]
        return UNSET if self._optional and not chosen else chosen

    def fill(self, value: Json) -> None:
        wanted = set(map(as_text, value)) if isinstance(value, list) else set()
        self.ticks.tick(at for at, each in enumerate(self._values) if as_text(each) in wanted)


class PathEditor(LineEditor):
    """A file or folder, which can be typed, chosen or dropped."""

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
