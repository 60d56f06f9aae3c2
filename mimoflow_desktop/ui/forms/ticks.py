"""A list of tick boxes that stays quick however long it is."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QModelIndex, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, colours
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.painting import Line, draw_box
from mimoflow_desktop.ui.widgets.rows import Index

ROW = 26
MOST_ROWS = 9


class TickModel(QStringListModel):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names)
        self.ticked: set[int] = set()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if index.row() in self.ticked else Qt.CheckState.Unchecked
        return super().data(index, role)


class TickDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, model = colours(), index.model()
        assert isinstance(model, TickModel)
        if option.state & QStyle.StateFlag.State_HasFocus:
            draw_box(painter, option.rect, theme.selected, radius=4)
        line = Line(painter, option.rect.adjusted(GAP, 0, -GAP, 0))
        inset = (ROW - ICON - 2) // 2
        box = line.take(ICON + 2).adjusted(0, inset, 0, -inset)
        if index.row() in model.ticked:
            draw_box(painter, box, theme.accent, radius=4)
            icon("ticked").paint(painter, box.adjusted(1, 1, -1, -1))
        else:
            draw_box(painter, box, theme.card, theme.muted, radius=4)
        line.text(index.data())


class TickList(QWidget):
    changed = Signal()

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.model, self.view = TickModel(names), QListView()
        self.view.setModel(self.model)
        self.view.setItemDelegate(TickDelegate(self))
        self.view.setUniformItemSizes(True)
        self.view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.view.setFixedHeight(ROW * min(len(names), MOST_ROWS))
        self.view.clicked.connect(self._toggle)
        self.view.doubleClicked.connect(self._toggle)
        self.view.installEventFilter(self)
        self.setFocusProxy(self.view)
        self.count = Label("", "small", "muted")
        every = button(tr("All"), lambda: self.tick(range(len(names))), "link")
        none = button(tr("None"), lambda: self.tick(()), "link")
        card = frame(column(self.view, margins=4), "card")
        self.setLayout(column(card, row(self.count, STRETCH, every, none), gap=4))
        self.tick(())

    def tick(self, rows: Iterable[int]) -> None:
        self.model.ticked, total = set(rows), self.model.rowCount()
        self.model.dataChanged.emit(self.model.index(0), self.model.index(total - 1))
        self.count.setText(tr("{count} of {total} chosen", count=len(self.model.ticked), total=total))
        self.changed.emit()

    def eventFilter(self, watched: object, event: object) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QKeyEvent.Type.KeyPress and event.text() == " ":
            self._toggle(self.view.currentIndex())
            return True
        return False

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self.tick(self.model.ticked ^ {index.row()})
