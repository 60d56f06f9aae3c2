"""Flat lists whose rows a subclass paints and describes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QListView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from mimoflow_desktop.core.values import clip
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.ui.widgets.basics import BY_TAB, ENTER, tip
from mimoflow_desktop.ui.widgets.painting import RowState, row_state

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()
LONGEST_TIP = 800


class ListModel(QAbstractListModel, Generic[T]):
    def __init__(self, describe: Callable[[T], str] = str, *, tips: bool = True) -> None:
        super().__init__()
        self.rows: list[T] = []
        self._describe, self._tips = describe, tips

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self._describe(self.rows[index.row()])
        if role == Qt.ItemDataRole.ToolTipRole and self._tips:
            return tip(clip(self._describe(self.rows[index.row()]), LONGEST_TIP))
        return None

    def replace(self, rows: list[T]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def become(self, new: list[T]) -> range:
        """Changes to these rows, announcing only the stretch that differs. Gives the inserted ones."""
        old = self.rows
        start = len(old) if new[: len(old)] == old else _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        if start < len(old) - end:
            self.beginRemoveRows(TOP, start, len(old) - end - 1)
            del old[start : len(old) - end]
            self.endRemoveRows()
        inserted = range(start, len(new) - end)
        if inserted:
            self.beginInsertRows(TOP, start, inserted[-1])
            old[start:start] = new[start : inserted.stop]
            self.endInsertRows()
        return inserted


def _shared(one: list[Any], other: list[Any]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a is not b), min(len(one), len(other)))


class _Rows(Generic[T]):
    _model: ListModel[T]
    currentIndex: Callable[..., QModelIndex]

    def describe(self, item: T) -> str:
        """A row in words, for screen readers and the tooltip. A list with its own model needs none."""
        raise NotImplementedError

    def draw(self, painter: QPainter, rect: QRect, item: T, state: RowState) -> object:
        raise NotImplementedError

    @property
    def rows(self) -> list[T]:
        return self._model.rows

    @property
    def current(self) -> T | None:
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "PaintedList[Any] | RowList[Any]") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._view.draw(painter, option.rect, self._view.rows[index.row()], row_state(option.state))
        painter.restore()


class _SizingDelegate(_Delegate):
    _view: "PaintedList[Any]"

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.size_of(self._view.rows[index.row()])


class PaintedList(QListView, _Rows[T]):
    """A list with painted rows. With no `height` it measures every row; for many, use `RowList`."""

    def __init__(self, name: str, height: int = 0, model: ListModel[T] | None = None) -> None:
        super().__init__()
        self._model, self._height = model or ListModel(self.describe), height
        self._opener: Callable[[T], object] | None = None
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_SizingDelegate(self))
        self.setUniformItemSizes(bool(height))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        if not height:
            self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def size_of(self, item: T) -> QSize:
        return QSize(0, self._height)

    def set_rows(self, rows: list[T]) -> None:
        self._model.replace(rows)

    def show_rows(self, rows: list[T], current: int) -> None:
        """Replaces the rows without scrolling, and makes one of them current, or with -1 none."""
        scrolled = self.verticalScrollBar().value()
        self.set_rows(rows)
        self.doItemsLayout()
        self.go_to(current)
        self.verticalScrollBar().setValue(scrolled)

    def go_to(self, at: int) -> None:
        self.setCurrentIndex(self._model.index(at))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Tab lands on the first row if none is current, since only a row can show the focus."""
        super().focusInEvent(event)
        if event.reason() in BY_TAB and self.current is None:
            self.setCurrentIndex(self.moveCursor(self.CursorAction.MoveNext, Qt.KeyboardModifier.NoModifier))

    def open_rows_with(self, opener: Callable[[T], object]) -> None:
        """Makes a click, Enter and Space call `opener` with the row."""
        self._opener = opener
        self.clicked.connect(lambda index: opener(self.rows[index.row()]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._opener or event.key() not in (*ENTER, Qt.Key.Key_Space):
            super().keyPressEvent(event)
        elif self.current is not None:
            self._opener(self.current)


class RowList(QTableView, _Rows[T]):
    """A painted list that keeps the reader's place as rows come and go."""

    opened = Signal(object)  # by a click or Enter
    moved = Signal(object)  # the reader made this row the current one

    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self._model, self._changing = ListModel(self.describe), False
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(height)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView { selection-background-color: transparent; }")
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # a scroll paints only new rows
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(24)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(lambda index: self.opened.emit(self.rows[index.row()]))

    def size_rows(self, inserted: range) -> None:
        """Sets the heights of new rows. Override it if some are not as tall as the others."""

    def index_of(self, item: T | None) -> QModelIndex:
        if item is None or item not in self.rows:
            return TOP
        return self._model.index(self.rows.index(item))

    def show_rows(self, rows: list[T]) -> None:
        if rows != self.rows:
            with self._place_kept():
                inserted = self._model.become(rows)
                self.size_rows(inserted)
        self.viewport().update()

    @contextmanager
    def _place_kept(self) -> Iterator[None]:
        """The current row stays current, and the one at the top stays there."""
        current, first = self.current, self.rowAt(0)
        top = self.rows[first] if first > 0 else None
        offset = self.rowViewportPosition(first)
        self._changing = True
        self.setAutoScroll(False)
        yield
        if self.current is not current:
            self.setCurrentIndex(self.index_of(current))
        self.updateGeometries()
        if (index := self.index_of(top)).isValid():
            self.verticalScrollBar().setValue(self.verticalHeader().sectionPosition(index.row()) - offset)
        self.setAutoScroll(True)
        self._changing = False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colours().of("page"))
        super().paintEvent(event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._changing:
            self.moved.emit(self.current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.current
        if item is not None and event.key() in (*ENTER, Qt.Key.Key_Space):
            self.opened.emit(item)
        elif item is not None and event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self.describe(item))
        elif self.rows and event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            row = 0 if event.key() == Qt.Key.Key_Home else len(self.rows) - 1
            self.setCurrentIndex(self._model.index(row))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Does nothing, since Qt's own would put every row into words at each key."""


def matching(typed: str, items: Iterable[T], texts: Callable[[T], tuple[str, ...]]) -> list[T]:
    """The items whose texts hold every typed word. Those that hold them in their first text come first."""

    def holds(*parts: str) -> bool:
        return all(word in " ".join(parts).casefold() for word in typed.casefold().split())

    found = (item for item in items if holds(*texts(item)))
    return sorted(found, key=lambda item: not holds(texts(item)[0]))
