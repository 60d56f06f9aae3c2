"""A list of tick boxes that stays quick however long it is."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from mimoflow_desktop.ui.theme.tokens import GAP, ICON, colours
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_box, draw_tick
from mimoflow_desktop.ui.widgets.rows import Index, ListModel, PaintedList

ROW = 26


class _Model(ListModel[int]):
    def __init__(self, describe: Callable[[int], str], tips: bool) -> None:
        super().__init__(describe, tips=tips)
        self.ticked: set[int] = set()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if index.row() in self.ticked else Qt.CheckState.Unchecked
        return super().data(index, role)


class TickList(PaintedList[int]):
    """A list of tick boxes, one for each of `names`. It shows `most` of them, and scrolls beyond that."""

    changed = Signal()

    def __init__(self, name: str, names: Sequence[str], most: int, *, tips: bool = False) -> None:
        self.names, self._ticks = names, _Model(self.describe, tips)
        super().__init__(name, ROW, self._ticks)
        self.set_rows(list(range(len(names))))
        self.setFixedHeight(ROW * min(len(names), most))
        self.clicked.connect(self._toggle)
        self.doubleClicked.connect(self._toggle)

    @property
    def ticked(self) -> set[int]:
        return self._ticks.ticked

    def tick(self, rows: Iterable[int]) -> None:
        self._ticks.ticked = set(rows)
        self._ticks.dataChanged.emit(self._ticks.index(0), self._ticks.index(len(self.rows) - 1))
        self.changed.emit()

    def describe(self, item: int) -> str:
        return self.names[item]

    def draw(self, painter: QPainter, rect: QRect, item: int, state: RowState) -> None:
        if state.focused:
            draw_box(painter, rect, colours().selected, radius=4)
        line = Line(painter, rect.adjusted(GAP, 0, -GAP, 0))
        draw_tick(painter, line.take(ICON + 2), item in self.ticked)
        line.text(self.names[item])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self.tick(self.ticked ^ {index.row()})
