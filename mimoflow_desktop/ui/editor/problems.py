"""The list of problems beneath the text."""

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.editor.text import Marked, ScriptEdit
from mimoflow_desktop.ui.theme.tokens import CONTROL_RADIUS, GAP, colours
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, column, row, tip
from mimoflow_desktop.ui.widgets.painting import Line, draw_box, metrics

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROW, FEWEST_ROWS, MOST_ROWS = 24, 2, 5
NO_PARENT = QModelIndex()


class Problems(QWidget):
    def __init__(self, text: ScriptEdit) -> None:
        super().__init__()
        self._text, self.model = text, _Model()
        self.list, self.count = _List(text, self.model), Label("", "small", "muted")
        head = row(Label(tr("Problems"), "strong"), self.count, STRETCH, margins=(GAP, 0, 0, 0))
        self.setLayout(column(head, self.list, gap=4, margins=GAP))
        self.refresh(None)

    def refresh(self, total: int | None) -> None:
        """From the text's marks. None while the first check is under way."""
        self.model.beginResetModel()
        self.model.rows = list(self._text.problems)
        self.model.endResetModel()
        self.count.setText(tr("Checking…") if total is None else str(total) if total else tr("None found"))
        self.list.setFixedHeight(ROW * max(FEWEST_ROWS, min(MOST_ROWS, len(self.model.rows))))
        self.list.setEnabled(bool(total))


class _Model(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Marked] = []

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        problem = self.rows[index.row()].problem
        said = f"{problem.line}:{problem.column} {problem.message}"
        return said if role == Role.DisplayRole else tip(said) if role == Role.ToolTipRole else None


class _List(QListView):
    def __init__(self, text: ScriptEdit, model: _Model) -> None:
        super().__init__()
        self._text, self._model = text, model
        self.setModel(model)
        self.setItemDelegate(_Rows(self, model))
        self.setUniformItemSizes(True)
        self.setAccessibleName(tr("Problems"))
        self.setAccessibleDescription(tr("Enter goes to a problem. Space applies its fix."))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        on_fix = point.x() >= self.viewport().width() - metrics("body").horizontalAdvance(tr("Fix")) - 2 * GAP
        self._act(self.indexAt(point), fix=on_fix)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._act(self.currentIndex(), fix=event.key() == Qt.Key.Key_Space)
        else:
            super().keyPressEvent(event)

    def _act(self, index: QModelIndex, *, fix: bool) -> None:
        if index.isValid():
            marked = self._model.rows[index.row()]
            (self._text.fix if fix and marked.fix else self._text.go_to)(marked)


class _Rows(QStyledItemDelegate):
    def __init__(self, parent: QWidget, model: _Model) -> None:
        super().__init__(parent)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        problem = self._model.rows[index.row()].problem
        if option.state & QStyle.StateFlag.State_HasFocus:
            draw_box(painter, option.rect, colours().selected, radius=CONTROL_RADIUS)
        line = Line(painter, option.rect.adjusted(GAP, 0, -GAP, 0))
        if problem.fix:
            line.text(tr("Fix"), tone="accent", right=True)
        line.text(f"{problem.line}:{problem.column}", tone="muted", right=True)
        if problem.severity == "error":
            line.icon("cross", "bad")
        else:
            line.icon("warning", "warn")
        line.text(one_line(problem.message, 400))
