"""What the run gave: its answer, chart, tables and other data, and the files it wrote."""

import asyncio
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QRect, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QPainter
from PySide6.QtWidgets import QAbstractItemView, QApplication, QDialog, QPlainTextEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, clip
from mimoflow_desktop.runtime.view import RunView
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.run.agent.entries import pieces
from mimoflow_desktop.ui.run.tabs.result.chart import ChartView, read_chart
from mimoflow_desktop.ui.run.tabs.result.values import MOST_ROWS, RecordTable, ValueTree, columns_of
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, font
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import shown
from mimoflow_desktop.ui.widgets.feed import Feed
from mimoflow_desktop.ui.widgets.markdown import MarkdownView
from mimoflow_desktop.ui.widgets.painting import Line
from mimoflow_desktop.ui.widgets.rows import RowList, State, draw_ground
from mimoflow_desktop.ui.widgets.states import States

Part = Callable[[], QWidget]
WIDEST, FILE_ROW, MOST_READ = 960, 26, 300_000


def _prose(markdown: str) -> Iterator[Part]:
    return (functools.partial(MarkdownView, clip(piece, MOST_READ), fit=True) for piece in pieces(markdown))


def _feed(name: str) -> Feed[Part]:
    return Feed(name, lambda part: part(), MARGIN, WIDEST)


def _titled(title: str, body: QWidget) -> QWidget:
    return frame(column(Label(title, "strong"), body, gap=4, margins=(0, GAP, 0, 0)))


class _Files(RowList[str]):
    def describe(self, item: str) -> str:
        return item

    def draw(self, painter: QPainter, rect: QRect, item: str, state: State) -> None:
        draw_ground(painter, rect, state & ~State.State_Selected)
        Line(painter, rect.adjusted(GAP, 0, -GAP, 0)).text(item, "code", "accent")


class ResultTab(States):
    def __init__(self, desk: Desk, view: RunView) -> None:
        feed = _feed(tr("Result"))
        super().__init__(feed)
        self._desk, self._view, self.feed = desk, view, feed
        self._drawn: object = None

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
            parts.append(
                lambda: frame(
                    row(button(tr("Copy the result"), lambda: _copy(result)), STRETCH, margins=(0, GAP, 0, 0))
                )
            )
        if view.files:
            parts = [*(parts or [lambda: Label(f"{title}. {detail}", "body", "muted")]), self._files]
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
                    yield from _prose(rest.pop(name))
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
            yield from _prose(as_text(result))

    def _data(self, title: str, value: Json) -> QWidget:
        view: QAbstractItemView = RecordTable(title, value) if columns_of(value) else ValueTree(title, value)
        view.activated.connect(
            lambda index: self._desk.start(self._show_text(title, index.data(Qt.ItemDataRole.UserRole)))
        )
        return _titled(title, view)

    def _files(self) -> QWidget:
        dry = self._view.started.dry
        title = tr("Files it would write") if dry else tr("Files it wrote")
        files = _Files(title, FILE_ROW)
        files.show_rows(self._view.files)
        files.setFixedHeight(FILE_ROW * min(len(files.rows), MOST_ROWS))
        if not dry:
            files.opened.connect(lambda name: self._desk.start(self._show_file(name)))
        return _titled(title, files)

    async def _show_file(self, name: str) -> None:
        """Here, because the system might run a file that it was asked to open."""
        path = Path(self._view.started.workspace, name)
        await self._show_text(name, await asyncio.to_thread(_start_of, path), path)

    async def _show_text(self, title: str, text: str, path: Path | None = None) -> None:
        body: QWidget
        if path and path.suffix.lower() == ".md":
            body = feed = _feed(title)
            feed.show_items(list(_prose(text)))
        else:
            body = QPlainTextEdit(clip(text, MOST_READ), readOnly=True)
            body.setFont(font("code"))
        dialog = QDialog(self.window())
        buttons = row(button(tr("Copy"), lambda: _copy(text)), STRETCH, button(tr("Close"), dialog.reject))
        if path:
            folder = QUrl.fromLocalFile(path.parent)
            buttons.insertWidget(1, button(tr("Open its folder"), lambda: QDesktopServices.openUrl(folder)))
        dialog.setWindowTitle(title)
        dialog.setLayout(column(Label(title, "heading"), body, buttons, margins=MARGIN))
        dialog.resize(self.window().size() * 0.7)
        await shown(dialog)


def _copy(value: Json) -> None:
    QApplication.clipboard().setText(as_text(value, 2))


def _start_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            text = file.read(MOST_READ - 100)
            return text + "\n\n" + tr("[The file goes on.]") if file.read(1) else text
    except OSError as error:
        raise Refused(tr("{path} could not be read: {why}").format(path=path, why=error.strerror)) from None
