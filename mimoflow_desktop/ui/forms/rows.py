"""A short list in a form: a name and a line of detail in each row."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mimoflow_desktop.ui.theme.tokens import CONTROL_HEIGHT, CONTROL_RADIUS, GAP, Tone, colours
from mimoflow_desktop.ui.widgets.basics import column, tip
from mimoflow_desktop.ui.widgets.painting import Line, draw_box
from mimoflow_desktop.ui.widgets.rows import TOP, Index
from mimoflow_desktop.ui.words import joined

T = TypeVar("T")


class Row(NamedTuple):
    title: str
    detail: str = ""
    value: Any = None
    tone: Tone = "muted"


class ListModel(QAbstractListModel, Generic[T]):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[T] = []

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def replace(self, rows: Sequence[T]) -> None:
        self.beginResetModel()
        self.rows = list(rows)
        self.endResetModel()


class RowModel(ListModel[Row]):
    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        item = self.rows[index.row()]
        text = joined(item.title, item.detail)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(text)
        return text if role == Qt.ItemDataRole.DisplayRole else None


class RowDelegate(QStyledItemDelegate):
    def __init__(self, owner: "ShortList", verb: str) -> None:
        super().__init__(owner)
        self._model, self._verb = owner.model, verb

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, CONTROL_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, item, state = colours(), self._model.rows[index.row()], option.state
        edge = theme.accent if state & QStyle.StateFlag.State_HasFocus else None
        hovered = theme.hover if state & QStyle.StateFlag.State_MouseOver else theme.card
        fill = theme.selected if state & QStyle.StateFlag.State_Selected else hovered
        draw_box(painter, option.rect, fill, edge, CONTROL_RADIUS)
        line = Line(painter, option.rect.adjusted(GAP, 0, -GAP, 0))
        line.text(self._verb, "body", "accent", right=True)
        line.text(item.title)
        line.text(item.detail, "small", item.tone)


class ShortList(QFrame):
    """Hidden while empty. With a `verb`, a click or Enter on a row is `used`; without, rows are selected."""

    used = Signal(object)  # a row's value
    moved = Signal()

    def __init__(self, name: str, verb: str = "", most: int = 8) -> None:
        super().__init__()
        self.model, self.view, self._most = RowModel(), QListView(), most
        self.view.setModel(self.model)
        self.view.setItemDelegate(RowDelegate(self, verb))
        self.view.setUniformItemSizes(True)
        self.view.setAccessibleName(name)
        self.view.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.view.selectionModel().selectionChanged.connect(self.moved)
        if verb:
            self.view.setSelectionMode(QListView.SelectionMode.NoSelection)
            self.view.clicked.connect(self._use)
            self.view.installEventFilter(self)
        self.setProperty("surface", "card")
        self.setLayout(column(self.view, margins=4))
        self.setFocusProxy(self.view)
        self.hide()

    @property
    def current(self) -> Any:
        """The selected row's value, or None."""
        chosen = self.view.selectionModel().selectedIndexes()
        return self.model.rows[chosen[0].row()].value if chosen else None

    def set_rows(self, rows: Sequence[Row]) -> None:
        if rows != self.model.rows:
            kept = self.current
            self.model.replace(rows)
            self.select(kept)
            self.setFixedHeight(CONTROL_HEIGHT * min(len(rows), self._most) + 10)
            self.setVisible(bool(rows))
            self.moved.emit()

    def select(self, value: object) -> None:
        for at, item in enumerate(self.model.rows):
            if value is not None and item.value == value:
                self.view.setCurrentIndex(self.model.index(at))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.text() in ("\r", " ")
        ):
            self._use(self.view.currentIndex())
            return True
        return False

    def _use(self, index: QModelIndex) -> None:
        if index.isValid():
            self.used.emit(self.model.rows[index.row()].value)
