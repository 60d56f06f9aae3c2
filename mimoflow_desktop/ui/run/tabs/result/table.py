"""A list of like objects as a table that sorts and filters. It draws only the rows in sight."""

import functools
import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import Json, clip, one_line
from mimoflow_desktop.runtime.results import Records, Table, cell_text, columns_of
from mimoflow_desktop.ui.run.tabs.result.saving import copy_cells
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.ui.widgets.basics import (
    ENTER,
    STRETCH,
    Label,
    button,
    column,
    line_field,
    row,
    stack_if,
    tip,
)
from mimoflow_desktop.ui.widgets.rows import LONGEST_TIP, TOP, Index

Role = Qt.ItemDataRole
ROW, WIDEST_COLUMN, MEASURED_ROWS = 30, 360, 30
NARROW = 640  # below this width, the buttons go under the filter
NUMBER = re.compile(r"-?\d{1,300}(\.\d+)?")


def shown_cell(value: Json) -> str:
    """A cell's text, with "yes" and "no" as on the agents' cards."""
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    return cell_text(value)


def _sort_key(value: Json) -> tuple[int, float, str]:
    """Numbers by size, also where they are written as text, and then the rest by letter."""
    if isinstance(value, int | float) or (isinstance(value, str) and NUMBER.fullmatch(value)):
        return 0, float(value), ""
    return 1, 0, cell_text(value).casefold()


class RecordModel(QAbstractTableModel):
    def __init__(self, records: Records, early: Sequence[str] = ()) -> None:
        """The `early` columns come straight after the first, so that they are in sight in a wide table."""
        super().__init__()
        columns = columns_of(records)
        self.records, self.columns = records, list(dict.fromkeys([*columns[:1], *early, *columns]))
        self.headings = self.columns
        self.shown = self._order = list(range(len(records)))  # indexes into `records`
        self._words: list[str] = []

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self.headings[section] if role == Role.DisplayRole and across else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in SHOWN_ROLES:
            return None
        record = self.record(index.row())
        if role == Role.ForegroundRole:
            return colours().of("bad") if record is None else None
        text = "null" if record is None else shown_cell(record.get(self.columns[index.column()]))
        return one_line(text[:1000], 300) if role == Role.DisplayRole else tip(clip(text, LONGEST_TIP))

    def record(self, row: int) -> dict[str, Json] | None:
        return self.records[self.shown[row]]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Empty cells come last either way. Column -1 is the script's own order."""
        self._order = list(range(len(self.records)))
        if column >= 0:
            cells = [(record or {}).get(self.columns[column]) for record in self.records]
            filled = [at for at in self._order if cells[at] not in (None, "")]
            filled.sort(key=lambda at: _sort_key(cells[at]), reverse=order == Qt.SortOrder.DescendingOrder)
            self._order = filled + [at for at in self._order if cells[at] in (None, "")]
        self._update()

    def filter(self, text: str) -> None:
        """Keeps the rows that hold every word."""
        self._words = text.casefold().split()
        self._update()

    @functools.cached_property
    def _texts(self) -> list[str]:
        rows = (map(each.get, self.columns) if each else ["null"] for each in self.records)
        return ["\n".join(map(shown_cell, cells)).casefold() for cells in rows]

    def _update(self) -> None:
        self.beginResetModel()
        self.shown = self._order
        for word in self._words:
            self.shown = [at for at in self.shown if word in self._texts[at]]
        self.endResetModel()


SHOWN_ROLES = frozenset(map(int, (Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole)))


class RecordTable(QTableView):
    """The table view. Space shows a row whole, S sorts by the current column, and Ctrl+C copies."""

    row_wanted = Signal()
    agent_wanted = Signal()

    def __init__(self, name: str, records: Records, early: Sequence[str] = ()) -> None:
        super().__init__()
        self.records = RecordModel(records, early)
        self.setAccessibleName(name)
        self.setModel(self.records)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(MEASURED_ROWS)
        for at in range(header.count()):
            wanted = max(header.sectionSizeHint(at), self.sizeHintForColumn(at)) + 24
            self.setColumnWidth(at, min(WIDEST_COLUMN, wanted))
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        self.doubleClicked.connect(self.agent_wanted)

    def fit_rows(self, most: int) -> None:
        """Makes it as tall as its header and rows, up to `most` of them."""
        self.setFixedHeight(ROW * (min(self.records.rowCount(), most) + 1) + 14)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy_selection()
        elif event.key() in ENTER:
            self.agent_wanted.emit()
        elif event.key() == Qt.Key.Key_Space:
            self.row_wanted.emit()
        elif event.text().lower() == "s":
            self._sort_by_current_column()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row at each letter. The filter does that job."""

    def _sort_by_current_column(self) -> None:
        header, at = self.horizontalHeader(), max(self.currentIndex().column(), 0)
        up, down = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
        is_up = header.sortIndicatorSection() == at and header.sortIndicatorOrder() == up
        self.sortByColumn(at, down if is_up else up)
        self.setCurrentIndex(self.records.index(0, at))

    def _copy_selection(self) -> None:
        if not self.selectionModel().hasSelection():
            return
        area = self.selectionModel().selection().first()
        names = self.records.columns[area.left() : area.right() + 1]
        records = (self.records.record(at) or {} for at in range(area.top(), area.bottom() + 1))
        copy_cells(Table(names, [[record.get(name) for name in names] for record in records]))


class TablePanel(QWidget):
    """A table under its filter, with buttons for the chosen row. Its signals carry that row's object."""

    row_wanted = Signal(object)
    agent_wanted = Signal(object)

    def __init__(
        self, name: str, records: Records, *more_buttons: QWidget, early: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.table, self.search = RecordTable(name, records, early), line_field(tr("Filter rows"))
        self._count = Label("", "small", "muted")
        self._row_buttons = (
            button(tr("Show the row"), self._want_row, "quiet"),
            button(tr("Its agent"), self._want_agent, "quiet"),
        )
        self.search.setClearButtonEnabled(True)
        self.search.setMaximumWidth(260)
        self.search.textChanged.connect(self.table.records.filter)
        self.search.returnPressed.connect(self.table.setFocus)
        self.table.row_wanted.connect(self._want_row)
        self.table.agent_wanted.connect(self._want_agent)
        self.table.records.modelReset.connect(self._refresh)
        self.table.selectionModel().currentChanged.connect(self._refresh)
        search = row(self.search, self._count, STRETCH)
        self._bar = row(search, row(STRETCH, *self._row_buttons, *more_buttons), grow=search)
        self.setLayout(column(self._bar, self.table, grow=self.table))
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        stack_if(self.width() < NARROW, self._bar)

    def _chosen(self) -> dict[str, Json] | None:
        index = self.table.currentIndex()
        return self.table.records.record(index.row()) if index.isValid() else None

    def _want_row(self) -> None:
        if record := self._chosen():
            self.row_wanted.emit(record)

    def _want_agent(self) -> None:
        if record := self._chosen():
            self.agent_wanted.emit(record)

    def _refresh(self) -> None:
        shown, total = len(self.table.records.shown), len(self.table.records.records)
        whole = plural(total, tr("1 row"), tr("{n} rows"))
        self._count.say(whole if shown == total else tr("{n} of {rows}", n=f"{shown:,}", rows=whole))
        for each in self._row_buttons:
            each.setEnabled(bool(self._chosen()))
