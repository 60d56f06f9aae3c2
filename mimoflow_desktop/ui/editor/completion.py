"""The list of names under the cursor."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QCompleter,
    QListView,
    QPlainTextEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.theme.tokens import GAP, colours
from mimoflow_desktop.ui.widgets.painting import Line
from mimoflow_desktop.ui.widgets.rows import Index

WIDTH, ROW = 520, 24


class Completion(QCompleter):
    def __init__(self, view: QPlainTextEdit) -> None:
        super().__init__(view)
        self._view, self._names, self._rows = view, QStringListModel(self), _CompletionList(self)
        self.list = QListView()
        self.list.setAccessibleName(tr("Completions"))
        self.setModel(self._names)
        self.setWidget(view)
        self.setPopup(self.list)
        self.list.setItemDelegate(self._rows)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setMaxVisibleItems(9)

    def offer(self, typed: str, names: Mapping[str, str]) -> None:
        self._rows.help = names
        self._names.setStringList(list(names))
        self.setCompletionPrefix(typed)
        if not self.completionCount() or typed in names:
            self.list.hide()
            return
        place = self._view.cursorRect().translated(self._view.viewport().pos())
        place.translate(-self._view.fontMetrics().horizontalAdvance(typed) - GAP, 2)
        place.setWidth(WIDTH)
        theme = colours()
        sheet = f"QListView {{ background: {theme.card}; border: 1px solid {theme.border}; padding: 2px }}"
        if sheet != self.list.styleSheet():
            self.list.setStyleSheet(sheet)
        self.complete(place)
        self.list.setCurrentIndex(self.completionModel().index(0, 0))


class _CompletionList(QStyledItemDelegate):
    help: Mapping[str, str]

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours().selected)
        line = Line(painter, option.rect.adjusted(GAP, 0, -GAP, 0))
        line.text(index.data(), "code", gap=2 * GAP)
        line.text(one_line(self.help.get(index.data(), "")).replace("`", ""), "small", "muted")
