"""What the run gave: its answer, chart, tables and other data, and the files it wrote."""

import functools
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QModelIndex, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.run.tabs.result.chart import ChartView, read_chart
from mimoflow_desktop.ui.run.tabs.result.reader import Part, feed_of_parts, prose, show_file, show_text
from mimoflow_desktop.ui.run.tabs.result.values import MOST_ROWS, RecordTable, ValueTree, columns_of
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground
from mimoflow_desktop.ui.widgets.rows import RowList
from mimoflow_desktop.ui.widgets.states import States

FILE_ROW = 26


def _titled(title: str, body: QWidget) -> QWidget:
    return frame(column(Label(title, "strong"), body, gap=4, margins=(0, GAP, 0, 0)))


class _Files(RowList[str]):
    def describe(self, item: str) -> str:
        return item

    def draw(self, painter: QPainter, rect: QRect, item: str, state: RowState) -> None:
        draw_ground(painter, rect, state._replace(chosen=False))
        Line(painter, rect.adjusted(GAP, 0, -GAP, 0)).text(item, "code", "accent")


class ResultTab(States):
    def __init__(self, desk: Desk, view: RunView) -> None:
        feed = feed_of_parts(tr("Result"))
        super().__init__(feed)
        self._desk, self._view, self.feed = desk, view, feed
        self._drawn: object = None
        self.takes_keys = feed

    def refresh(self) -> None:
        view = self._view
        if self._drawn == (now := (view.passes, view.status, len(view.files))):
            return
        self._drawn = now
        result = view.ended.result if view.ended and view.status == "completed" else None
        if view.status == "completed":
            title, detail = tr("No result"), tr("The script returned nothing.")
        else:
            title, detail = tr("No result yet"), tr("It appears here when the run completes.")
        parts = list(self._parts(result))
        if parts:
            parts.append(functools.partial(_copier, result))
        elif view.files:
            parts.append(lambda: _titled(title, Label(detail, "body", "muted")))
        if view.files:
            parts.append(self._files)
        self.feed.show_items(parts)
        if parts:
            self.ready()
        else:
            self.empty(title, detail)

    def _parts(self, result: Json) -> Iterator[Part]:
        if isinstance(result, dict) and result:
            rest = dict(result)
            for name in ("answer", "summary"):
                if isinstance(rest.get(name), str):
                    yield from prose(rest.pop(name))
            if chart := read_chart(rest.get("chart")):
                del rest["chart"]
                yield functools.partial(ChartView, chart)
            for name in [name for name, value in rest.items() if columns_of(value)]:
                yield functools.partial(self._data, name, rest.pop(name))
            if rest:
                yield functools.partial(self._data, tr("Details"), rest)
        elif isinstance(result, list) and result:
            yield functools.partial(self._data, tr("Result"), result)
        elif result is not None:
            yield from prose(as_text(result))

    def _data(self, title: str, value: Json) -> QWidget:
        view: QAbstractItemView = RecordTable(title, value) if columns_of(value) else ValueTree(title, value)

        def show_whole(index: QModelIndex) -> None:
            self._desk.start(show_text(self.window(), title, index.data(Qt.ItemDataRole.UserRole)))

        view.activated.connect(show_whole)
        return _titled(title, view)

    def _files(self) -> QWidget:
        dry = self._view.started.dry
        title = tr("Files it would write") if dry else tr("Files it wrote")
        files = _Files(title, FILE_ROW)
        files.show_rows(self._view.files)
        files.setFixedHeight(FILE_ROW * min(len(files.rows), MOST_ROWS))
        if not dry:
            files.opened.connect(self._show_file)
        return _titled(title, files)

    def _show_file(self, name: str) -> None:
        self._desk.start(show_file(self.window(), name, Path(self._view.started.workspace, name)))


def _copier(result: Json) -> QWidget:
    copy = button(tr("Copy the result"), lambda: QApplication.clipboard().setText(as_text(result, 2)))
    return frame(row(copy, STRETCH, margins=(0, GAP, 0, 0)))
