"""A short list in a form: a name and a line of detail in each row."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView

from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.theme.tokens import CONTROL_HEIGHT, CONTROL_RADIUS, GAP, Tone, colours
from mimoflow_desktop.ui.widgets.basics import column
from mimoflow_desktop.ui.widgets.menus import shortcut
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_box
from mimoflow_desktop.ui.widgets.rows import PaintedList

TWO_LINES = 44  # the height of a row whose detail is beneath its title


class ListRow(NamedTuple):
    title: str
    detail: str = ""
    value: Any = None
    tone: Tone = "muted"


def draw_two_lines(painter: QPainter, room: QRect, item: ListRow) -> None:
    """Draws a row's title, with its detail beneath."""
    upper = QRect(room.left(), room.top() + 4, room.width(), room.height() // 2 - 3)
    Line(painter, upper).text(item.title)
    Line(painter, upper.translated(0, upper.height() - 1)).text(item.detail, "small", item.tone)


class _TwoLineList(PaintedList[ListRow]):
    aside_used = Signal(object)  # a row's value

    def __init__(self, name: str, verb: str, height: int) -> None:
        super().__init__(name, height)
        self._verb, self.aside = verb, ""
        self._aside_span = range(0)  # from left to right, as last painted

    def describe(self, item: ListRow) -> str:
        return joined(item.title, item.detail)

    def draw(self, painter: QPainter, rect: QRect, item: ListRow, state: RowState) -> None:
        theme = colours()
        fill = theme.selected if state.chosen else theme.hover if state.hovered else theme.card
        draw_box(painter, rect, fill, theme.accent if state.focused else None, CONTROL_RADIUS)
        line = Line(painter, rect.adjusted(GAP, 0, -GAP, 0))
        line.text(self._verb, "body", "accent", right=True)
        if self.aside:
            line.take(GAP, right=True, gap=0)
            link = line.text(self.aside, "body", "accent", right=True)
            self._aside_span = range(link.left(), link.right() + 1)
        if rect.height() < TWO_LINES:
            line.text(item.title)
            line.text(item.detail, "small", item.tone)
        else:
            draw_two_lines(painter, line.room, item)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if at.x() in self._aside_span and (index := self.indexAt(at)).isValid():
            self.aside_used.emit(self.rows[index.row()].value)
        else:
            super().mouseReleaseEvent(event)


class ShortList(QFrame):
    """A list that hides while empty. With a `verb`, a click or Enter emits `used`; without, it selects."""

    used = Signal(object)  # a row's value
    moved = Signal()

    def __init__(self, name: str, verb: str = "", most: int = 8, row_height: int = CONTROL_HEIGHT) -> None:
        super().__init__()
        self.view, self._most, self._row_height = _TwoLineList(name, verb, row_height), most, row_height
        self.view.selectionModel().selectionChanged.connect(self.moved)
        if verb:
            self.view.setSelectionMode(QListView.SelectionMode.NoSelection)
            self.view.open_rows_with(lambda item: self.used.emit(item.value))
        self.setProperty("surface", "card")
        self.setLayout(column(self.view, margins=4))
        self.setFocusProxy(self.view)
        self.hide()

    def offer_aside(self, text: str, key: str, action: Callable[[Any], object]) -> None:
        """Puts a second link in each row. It, or `key`, calls `action` with the row's value."""
        view = self.view
        view.aside = text
        view.aside_used.connect(action)
        shortcut(view, key, lambda: view.aside_used.emit(view.current.value) if view.current else None)

    @property
    def current(self) -> Any:
        """The selected row's value, or None."""
        chosen = self.view.selectionModel().selectedIndexes()
        return self.view.rows[chosen[0].row()].value if chosen else None

    def set_rows(self, rows: Sequence[ListRow]) -> None:
        if rows != self.view.rows:
            kept = self.current
            self.view.set_rows(list(rows))
            self.select(kept)
            self.setFixedHeight(self._row_height * min(len(rows), self._most) + 10)
            self.setVisible(bool(rows))
            self.moved.emit()

    def select(self, value: object) -> None:
        for at, item in enumerate(self.view.rows):
            if value is not None and item.value == value:
                self.view.go_to(at)
