"""JSON as a table of records or as a tree. Neither reads more of it than is in sight."""

import functools
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QTreeView

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import Json, as_text, clip, one_line
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.rows import LONGEST_TIP, TOP, Index

Role = Qt.ItemDataRole
ROW, MOST_ROWS, WIDEST_COLUMN, MOST_COLUMNS = 30, 14, 360, 40


def columns_of(value: Json) -> list[str]:
    """Those of a list of records, in which a failed agent may have left a null. Otherwise none."""
    if not isinstance(value, list) or not all(each is None or isinstance(each, dict) for each in value):
        return []
    names = list(dict.fromkeys(name for record in value if record for name in record))
    return names if len(names) <= MOST_COLUMNS else []


def _cell(value: Json, role: int) -> str | None:
    if role == Role.DisplayRole:
        return one_line(as_text(value), 300)
    if role == Role.ToolTipRole:
        return tip(clip(as_text(value, 2), LONGEST_TIP))
    return as_text(value, 2) if role == Role.UserRole else None


class _Records(QAbstractTableModel):
    def __init__(self, records: list[dict[str, Json] | None]) -> None:
        super().__init__()
        self._records, self._columns = records, columns_of(records)

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self._records)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self._columns[section] if across and role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        record, name = self._records[index.row()], self._columns[index.column()]
        if record is None:
            return colours().of("bad") if role == Role.ForegroundRole else _cell(None, role)
        return _cell(record.get(name, ""), role)


class _Branch:
    def __init__(self, parent: "_Branch | None", row: int, name: str, value: Json) -> None:
        self.parent, self.row, self.name, self.value = parent, row, name, value
        self.size = len(value) if isinstance(value, dict | list) else 0
        self._children: dict[int, _Branch] = {}

    @functools.cached_property
    def _keys(self) -> Any:
        return list(self.value) if isinstance(self.value, dict) else range(self.size)

    def child(self, row: int) -> "_Branch":
        if row not in self._children:
            self._children[row] = _Branch(self, row, str(self._keys[row]), self.value[self._keys[row]])
        return self._children[row]


class _Branches(QAbstractItemModel):
    def __init__(self, value: Json) -> None:
        super().__init__()
        self._root = _Branch(None, 0, "", value)

    def _branch(self, index: Index) -> _Branch:
        branch: _Branch = index.internalPointer() if index.isValid() else self._root
        return branch

    def index(self, row: int, column: int, parent: Index = TOP) -> QModelIndex:
        branch = self._branch(parent)
        return self.createIndex(row, column, branch.child(row)) if 0 <= row < branch.size else TOP

    def parent(self, child: Index = TOP) -> QModelIndex:  # type: ignore[override]
        above = self._branch(child).parent
        return self.createIndex(above.row, 0, above) if above and above.parent else TOP

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.column() > 0 else self._branch(parent).size

    def columnCount(self, parent: Index = TOP) -> int:
        return 2

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        branch = self._branch(index)
        if role == Role.ForegroundRole:
            return colours().of("text" if index.column() and not branch.size else "muted")
        if role == Role.DisplayRole and not index.column():
            return one_line(branch.name)
        if role == Role.DisplayRole and branch.size:
            return plural(branch.size, tr("1 item"), tr("{n} items"))
        return _cell(branch.value, role)


class RecordTable(QTableView):
    """An index's UserRole holds its whole text, here and in the tree."""

    def __init__(self, name: str, records: list[dict[str, Json] | None]) -> None:
        super().__init__()
        self._records = _Records(records)
        self.setAccessibleName(name)
        self.setModel(self._records)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(MOST_ROWS)
        for column in range(header.count()):
            wanted = max(header.sectionSizeHint(column), self.sizeHintForColumn(column)) + 24
            self.setColumnWidth(column, min(WIDEST_COLUMN, wanted))
        header.setStretchLastSection(True)
        self.setFixedHeight(ROW * (min(len(records), MOST_ROWS) + 1) + 14)


class ValueTree(QTreeView):
    def __init__(self, name: str, value: dict[str, Json] | list[Json]) -> None:
        super().__init__()
        self._branches = _Branches(value)
        self.setAccessibleName(name)
        self.setModel(self._branches)
        self.setUniformRowHeights(True)
        self.setHeaderHidden(True)
        self.setStyleSheet("QTreeView::item { padding: 4px 0; }")
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(0, 220)
        rows = len(value)
        for row in range(min(len(value), MOST_ROWS)):
            index = self._branches.index(row, 0)
            if rows + (size := self._branches.rowCount(index)) <= MOST_ROWS:
                self.expand(index)
            rows += size
        self.setFixedHeight((self.fontMetrics().height() + 10) * min(rows, MOST_ROWS) + 4)
