"""JSON as a tree, which reads no more of it than is in sight."""

import functools
import re
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTreeView

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.titles import readable
from mimoflow_desktop.core.values import Json, as_text, clip, one_line
from mimoflow_desktop.ui.run.tabs.result.table import shown_cell
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.rows import LONGEST_TIP, TOP, Index

Role = Qt.ItemDataRole
MOST_ROWS = 14
IDENTIFIER = re.compile(r"[a-z][a-zA-Z_]*")


def key_in_words(key: str) -> str:
    """`stopReason` reads "Stop reason". A key that is data, such as a path, stays as it is."""
    return readable(key) if IDENTIFIER.fullmatch(key) else key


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
            return one_line(key_in_words(branch.name))
        if role == Role.DisplayRole and branch.size:
            return plural(branch.size, tr("1 item"), tr("{n} items"))
        if role == Role.DisplayRole:
            text = shown_cell(branch.value) if isinstance(branch.value, bool) else as_text(branch.value)
            return one_line(text, 300)
        if role == Role.ToolTipRole:
            return tip(clip(as_text(branch.value, 2) if index.column() else branch.name, LONGEST_TIP))
        return as_text(branch.value, 2) if role == Role.UserRole else None


class ValueTree(QTreeView):
    """A tree view of JSON. An index's UserRole holds its whole text."""

    def __init__(self, name: str, value: dict[str, Json] | list[Json]) -> None:
        super().__init__()
        self._branches = _Branches(value)
        self.setAccessibleName(name)
        self.setModel(self._branches)
        self.setUniformRowHeights(True)
        self.setHeaderHidden(True)
        self.setStyleSheet("QTreeView::item { padding: 4px 0; }")
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        only_numbered = isinstance(value, list) and not any(isinstance(each, dict | list) for each in value)
        self.setColumnWidth(0, 80 if only_numbered else 220)
        rows = len(value)
        for row in range(min(len(value), MOST_ROWS)):
            index = self._branches.index(row, 0)
            if rows + (size := self._branches.rowCount(index)) <= MOST_ROWS:
                self.expand(index)
            rows += size
        self.setFixedHeight((self.fontMetrics().height() + 10) * min(rows, MOST_ROWS) + 4)
