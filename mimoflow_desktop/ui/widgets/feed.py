"""A long column of widgets of any height, of which only those in sight exist."""

import bisect
import itertools
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from mimoflow_desktop.ui.theme.tokens import GAP, colours
from mimoflow_desktop.ui.widgets.basics import BY_TAB

T = TypeVar("T")
GUESS = 64  # the height of an item that has never been in sight


class Feed(QAbstractScrollArea, Generic[T]):
    """A virtual list of widgets. While `following`, it stays at the end for a reader who is there."""

    def __init__(self, name: str, make: Callable[[T], QWidget], margin: int, widest: int = 10_000) -> None:
        super().__init__()
        self.items: Sequence[T] = []
        self.widgets: dict[int, QWidget] = {}
        self.following = False
        self._make, self._margin, self.widest = make, margin, widest
        self._heights: list[int] = []
        self._arranging = self._ringed = False
        self.setAccessibleName(name)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setViewportMargins(0, 12, 0, 0)
        self.verticalScrollBar().setSingleStep(24)

    def show_items(self, items: Sequence[T]) -> None:
        """Shows these items. An item that is equal to the one before keeps its widget."""
        for at in [at for at in self.widgets if at >= len(items) or items[at] != self.items[at]]:
            self._drop(at)
        self.items = items
        self._heights = self._heights[: len(items)] + [GUESS] * (len(items) - len(self._heights))
        self._arrange()

    def reveal(self, at: int, below: int = 0) -> None:
        """Scrolls to that many pixels below the top of an item."""
        self.following = False
        self._arrange((at, -below))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if not self._arranging:
            self.following = self.verticalScrollBar().value() == self.verticalScrollBar().maximum()
            self._arrange()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self._arrange()
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.following = event.key() == Qt.Key.Key_End
            self._arrange(None if self.following else (0, 0))
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._ringed = event.reason() in BY_TAB
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._ringed = False
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._ringed:
            with QPainter(self.viewport()) as painter:
                painter.fillRect(4, 0, 2, self.viewport().height(), colours().of("accent"))

    def _anchor(self) -> tuple[int, int]:
        """An item and where its top belongs. One in sight stays put as guesses above it are mended."""
        room, value = self.viewport().height(), self.verticalScrollBar().value()
        if self.following:
            return len(self.items), room
        tops = [0, *itertools.accumulate(self._heights)]
        first = bisect.bisect_right(tops, value) - 1
        in_sight = [at for at in self.widgets if at >= first and tops[at] < value + room]
        at = min(in_sight) if in_sight and value else first
        return at, tops[at] - value

    def _arrange(self, anchor: tuple[int, int] | None = None) -> None:
        if self._arranging or not self.isVisible():
            return
        self._arranging = True
        try:
            self._place(*(anchor or self._anchor()))
        finally:
            self._arranging = False

    def _place(self, anchor: int, y: int) -> None:
        room, width = self.viewport().height(), min(self.widest, self.width() - 2 * self._margin)
        first, top = self._first_in_sight(anchor, y, width)
        at, y = first, top
        while at < len(self.items) and y < room:
            height = self._measure(at, width)
            self.widgets[at].setGeometry(self._margin, y, width, height - GAP)
            self.widgets[at].show()
            at, y = at + 1, y + height
        for gone in self.widgets.keys() - range(first, at):
            self._drop(gone)
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, sum(self._heights) - room))
        bar.setPageStep(room)
        bar.setValue(sum(self._heights[:first]) - top)

    def _first_in_sight(self, anchor: int, y: int, width: int) -> tuple[int, int]:
        """That item and its top, with the anchor as near to `y` as leaves no gap at either end."""
        room, last, bottom = self.viewport().height(), anchor, y
        while last < len(self.items) and bottom < room:
            bottom += self._measure(last, width)
            last += 1
        first, top = anchor, y + max(0, room - bottom)
        while first and top > 0:
            first -= 1
            top -= self._measure(first, width)
        return first, min(top, 0)

    def _measure(self, at: int, width: int) -> int:
        if not (widget := self.widgets.get(at)):
            widget = self.widgets[at] = self._make(self.items[at])
            widget.setParent(self.viewport())
            widget.ensurePolished()
        height = widget.heightForWidth(width) if widget.hasHeightForWidth() else widget.sizeHint().height()
        self._heights[at] = GAP + max(widget.minimumHeight(), min(height, widget.maximumHeight()))
        return self._heights[at]

    def _drop(self, at: int) -> None:
        widget = self.widgets.pop(at)
        if (focused := self.window().focusWidget()) and widget.isAncestorOf(focused):
            self.setFocus()
        widget.hide()
        widget.deleteLater()
