"""The list of runs. The filled row is the run on screen; the outlined one is where the keys are."""

import time
from collections.abc import Callable, Coroutine
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import run_look
from mimoflow_desktop.ui.routes import Route, ToRun
from mimoflow_desktop.ui.sidebar import actions
from mimoflow_desktop.ui.sidebar.model import RunsModel
from mimoflow_desktop.ui.sidebar.rows import Heading, Row, RunRow, detail, when
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.menus import Keys, action, passing_menu
from mimoflow_desktop.ui.widgets.painting import Line, RowState
from mimoflow_desktop.ui.widgets.rows import PaintedList
from mimoflow_desktop.ui.widgets.side_row import LINE_HEIGHT, ROW_HEIGHT, draw_side_row, first_line

HEADING_HEIGHT = 34
TICK_MS = 20_000
RunAction = Callable[[AppContext, QWidget, RunSummary], Coroutine[None, None, None]]


class RunList(PaintedList[Row]):
    def __init__(self, app: AppContext) -> None:
        self._app, self.runs = app, RunsModel(app)
        super().__init__(tr("Runs"), model=self.runs)
        self.open_id: str | None = None
        self._current_id: str | None = None
        self.verticalScrollBar().setSingleStep(LINE_HEIGHT)
        self._offer(tr("Rename…"), actions.rename, "F2")
        self._offer(tr("Run again…"), actions.run_again, "Ctrl+D")
        self._offer(tr("Run what changed…"), partial(actions.run_again, reusing=True), "Ctrl+Shift+D")
        self._offer(tr("Export as HTML…"), partial(actions.export, "html"), "Ctrl+E")
        self._offer(tr("Export as JSON…"), partial(actions.export, "json"), "Ctrl+Shift+E")
        self._offer(tr("Delete…"), actions.delete, QKeySequence.StandardKey.Delete, "Ctrl+Backspace")
        self._ticker = QTimer(self, interval=TICK_MS)
        self._ticker.timeout.connect(self.viewport().update)
        self.open_rows_with(lambda row: app.go(ToRun(row.run.id)) if isinstance(row, RunRow) else None)
        self.runs.changing.connect(self._changing)
        self.runs.loaded.connect(self._loaded)
        app.went.connect(self._went)

    def take_keys(self) -> None:
        if not self.runs.run_at(self.currentIndex()):
            self.go_to(1)
        self.setFocus()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.currentIndex() if by_key else self.indexAt(event.pos())
        if self.runs.run_at(index):
            self.setCurrentIndex(index)
            menu = passing_menu(self)
            menu.addActions(self.actions())
            middle = self.viewport().mapToGlobal(self.visualRect(index).center())
            menu.popup(middle if by_key else event.globalPos())

    def _offer(self, text: str, work: RunAction, *keys: Keys) -> None:
        async def act(run: RunSummary) -> None:
            await work(self._app, self, run)
            self.runs.refresh()

        def chosen() -> None:
            if run := self.runs.run_at(self.currentIndex()):
                self._app.start(act(run))

        action(self, text, chosen, *keys).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def _went(self, route: Route) -> None:
        self.open_id = route.run_id if isinstance(route, ToRun) else None
        self.setCurrentIndex(self.runs.index_of(self.open_id))
        self.viewport().update()

    def _changing(self) -> None:
        """The keys stay with their run when it moves to another group, and the list does not scroll."""
        run = self.runs.run_at(self.currentIndex())
        self._current_id = run.id if run else self.open_id
        self.setAutoScroll(False)

    def _loaded(self) -> None:
        if (index := self.runs.index_of(self._current_id)).isValid():
            self.setCurrentIndex(index)
        self.setAutoScroll(True)
        if not any(isinstance(row, RunRow) and row.run.status == "running" for row in self.runs.rows):
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()

    def size_of(self, row: Row) -> QSize:
        return QSize(0, HEADING_HEIGHT if isinstance(row, Heading) else ROW_HEIGHT)

    def draw(self, painter: QPainter, rect: QRect, row: Row, state: RowState) -> None:
        box = rect.adjusted(GAP, 1, self.width() - rect.width() - GAP, -1)
        box.setRight(min(box.right(), rect.right()))
        if isinstance(row, Heading):
            Line(painter, first_line(box).translated(0, 5)).text(row.text, "caption", "muted")
            return
        draw_side_row(
            painter,
            box,
            state._replace(chosen=row.run.id == self.open_id),
            run_look(row.run, row.aftermath),
            title=row.run.shown_title,
            when=when(row.run, time.time()),
            detail=detail(row),
            project=row.elsewhere,
        )
