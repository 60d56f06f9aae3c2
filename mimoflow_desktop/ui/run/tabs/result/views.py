"""The parts that show each kind of result."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, clip
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.results import (
    Records,
    Result,
    agent_of_row,
    columns_of,
    read_result,
)
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.run.tabs.result.chart import ChartView, read_chart
from mimoflow_desktop.ui.run.tabs.result.findings import FindingsPanel
from mimoflow_desktop.ui.run.tabs.result.links import Linker
from mimoflow_desktop.ui.run.tabs.result.page_feed import PageFeed, Passage, WholePage
from mimoflow_desktop.ui.run.tabs.result.reader import (
    MOST_READ,
    Part,
    open_button,
    show_body,
    show_file,
    show_text,
)
from mimoflow_desktop.ui.run.tabs.result.saving import copy_and_save, saved_document
from mimoflow_desktop.ui.run.tabs.result.table import TablePanel, shown_cell
from mimoflow_desktop.ui.run.tabs.result.values import MOST_ROWS, ValueTree, key_in_words
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import Label, column, frame, row, rule
from mimoflow_desktop.ui.widgets.markdown import markdown_html, pieces, plain_html

SPARE = 32  # under a table that has the page, for one line of what follows


def titled(title: str, body: QWidget) -> QWidget:
    return frame(column(Label(title, "strong"), body, gap=4, margins=(0, GAP, 0, 0)))


class ResultViews(QObject):
    agent_opened = Signal(object)

    def __init__(self, app: AppContext, view: RunView, feed: PageFeed) -> None:
        super().__init__(feed)
        self._app, self._view, self._feed = app, view, feed
        self._folder = Path(view.started.workspace)

    def parts(self, result: Result, is_last: Callable[[], bool]) -> list[Part]:
        """`is_last` tells whether the page has nothing else."""
        details = result.details
        if chart := read_chart(result.chart):
            details = {name: value for name, value in details.items() if name != "chart"}
        charts: list[Part] = [functools.partial(ChartView, chart)] if chart else []
        folded: list[Part] = [functools.partial(self._folded, details)] if details else []
        match result.kind:
            case "nothing":
                return []
            case "table":
                return [lambda: self._whole_table(result, 0 if is_last() and not folded else SPARE), *folded]
            case "findings":
                prose, after = list(self._prose(result.prose)), [*charts, *folded]
                caption, above = ([], prose) if result.has_long_prose else (prose, [])
                return [*above, lambda: self._findings(result, caption, is_last() and not after), *after]
            case "report":
                tables = (functools.partial(self._short_table, *each) for each in result.tables.items())
                return [*self._prose(result.prose), *charts, *tables, *folded]
            case "data":
                return [*charts, *([functools.partial(self._tree, details)] if details else [])]

    def show_file(self, name: str) -> None:
        self._app.start(show_file(self._app, self._feed.window(), name, self._folder / name))

    def _prose(self, markdown: str) -> Iterator[Part]:
        linker = Linker(markdown, self._folder)
        for piece in pieces(markdown):
            yield functools.partial(self._passage, linker, markdown_html, piece)

    def _passage(self, linker: Linker, render: Callable[[str], str], text: str) -> QWidget:
        passage = Passage(linker.linked(render(clip(text, MOST_READ))))
        passage.file_wanted.connect(self.show_file)
        return passage

    def _panel(self, name: str, records: Records, result: Result) -> TablePanel:
        buttons = copy_and_save(self._app, self._view, result)
        panel = TablePanel(name or tr("Result"), records, *buttons, early=result.new_columns)
        panel.row_wanted.connect(lambda record: self._app.start(self._show_row(record)))
        panel.agent_wanted.connect(self._trace)
        return panel

    def _whole_table(self, result: Result, spare: int) -> QWidget:
        ((name, records),) = result.tables.items()
        panel = self._panel(name, records, result)
        caption = [part() for part in self._prose(result.prose)]
        if opener := open_button(self._app, saved_document(self._view)):
            words = frame(column(*caption, margins=(0, 7, 0, 0)))
            caption = [frame(row(words, *opener, grow=words))]
        return WholePage(self._feed, column(*caption, panel, grow=panel), spare)

    def _findings(self, result: Result, caption: list[Part], is_last: bool) -> QWidget:
        panel = FindingsPanel(self._app, self._view, result)
        panel.finding.agent_wanted.connect(self._trace)
        words = frame(column(*(part() for part in caption), margins=(0, 7, 0, 0)))
        head = row(words, *copy_and_save(self._app, self._view, result), grow=words)
        layout = column(head, GAP, rule(), panel, gap=0, grow=panel)
        return WholePage(self._feed, layout, 0 if is_last else SPARE)

    def _short_table(self, name: str, records: Records, *, in_words: bool = False) -> QWidget:
        """A titled table. With `in_words`, its name and those of its columns are shown as words."""
        panel = self._panel(name, records, read_result(records))
        if in_words:
            model = panel.table.records
            name, model.headings = key_in_words(name), list(map(key_in_words, model.columns))
        panel.table.fit_rows(MOST_ROWS)
        return titled(name, panel)

    def _tree(self, value: Json) -> QWidget:
        def show_whole(index: QModelIndex) -> None:
            self._app.start(
                show_text(self._feed.window(), tr("Details"), index.data(Qt.ItemDataRole.UserRole))
            )

        tree = ValueTree(tr("Details"), value)
        tree.activated.connect(show_whole)
        return tree

    def _folded(self, details: dict[str, Json]) -> QWidget:
        """The fold for a result's other data. Its content is made when it is first opened."""
        layout = column()

        def fill() -> None:
            if not layout.count():
                tables = {name: value for name, value in details.items() if columns_of(value)}
                parts = [self._short_table(*each, in_words=True) for each in tables.items()]
                if rest := {name: value for name, value in details.items() if name not in tables}:
                    parts.append(self._tree(rest))
                for part in parts:
                    layout.addWidget(part)
                    part.show()  # now, so that it is measured
            fold.adjustSize()
            self._feed.show_items(self._feed.items)
            self._feed.bring_into_sight(fold, fold.rect())

        fold = Fold(tr("Details"), layout, list)
        fold.opened.connect(fill)
        return fold

    def _trace(self, record: dict[str, Json]) -> None:
        self._app.start(self._open_agent(record), replacing=self)

    async def _open_agent(self, record: dict[str, Json]) -> None:
        if agent := await agent_of_row(self._app.service, self._view, record):
            self.agent_opened.emit(agent)
        else:
            self._app.told.emit(tr("This row cannot be traced to one agent."), False)

    async def _show_row(self, record: dict[str, Json]) -> None:
        linker, feed = Linker("", self._folder), PageFeed(tr("Row"))
        cells = {name: shown_cell(record[name]) for name in columns_of([record])}

        def field(name: str) -> QWidget:
            return titled(name, self._passage(linker, plain_html, cells[name]))

        feed.show_items([functools.partial(field, name) for name in cells])
        text = "\n".join(f"{name}: {cell}" for name, cell in cells.items())
        await show_body(self._feed.window(), tr("Row"), text, feed)
