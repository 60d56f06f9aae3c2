"""The runs of the open project, a page at a time, under the unfinished runs of every project.

A finished follow-up stands in its run's thread instead, and is listed only if a search finds it.
"""

import asyncio
import difflib
import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, Signal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassEnded, PassStarted, PauseRequested, RunSummary, Status
from mimoflow_desktop.runtime import Aftermath, RunUpdate, Service
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined, run_look
from mimoflow_desktop.ui.sidebar.rows import Heading, Row, RunRow, detail, grouped, time_left
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.rows import TOP, Index, ListModel

PAGE = 50
FORECAST_EVERY_S = 2  # a forecast walks over all of a run's agents
UNFINISHED: tuple[Status, ...] = ("running", "paused", "interrupted")


class RunsModel(ListModel[Row]):
    changing = Signal()
    loaded = Signal()
    failed = Signal(str)

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self.setParent(app)
        self._app = app
        self.search = ""
        self._limit, self._more = PAGE, False
        self._page: list[RunSummary] = []
        self._searched: object = None
        self._times_left: dict[str, str] = {}  # by run
        self._forecast_at = 0.0
        self._dismissed: dict[RunSummary, int] = {}  # how many of each run's findings
        self._counted: set[RunSummary] = set()  # since the dismissals last changed
        self._request, self._count = app.coalesced(self._load), app.coalesced(self._count_dismissed)
        app.dismissals_changed.connect(self._recount)
        app.store_changed.connect(self._request)
        app.run_changed.connect(self._run_changed)
        app.project_changed.connect(lambda: self.look_for(self.search))

    def look_for(self, search: str) -> None:
        self.search, self._limit = search, PAGE
        self.refresh()

    def refresh(self) -> None:
        self._searched = None
        self._request()

    def run_at(self, index: Index) -> RunSummary | None:
        row = self.rows[index.row()] if index.isValid() else None
        return row.run if isinstance(row, RunRow) else None

    def index_of(self, run_id: str | None) -> QModelIndex:
        return next((self.index(at) for at, row in enumerate(self.rows) if _key(row) == run_id), TOP)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) if self.run_at(index) else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row, roles = self.rows[index.row()], Qt.ItemDataRole
        if isinstance(row, Heading):
            return row.text if role in (roles.DisplayRole, roles.AccessibleTextRole) else None
        title, figures = row.run.shown_title, detail(row)
        if role == roles.AccessibleTextRole:
            return joined(title, run_look(row.run, row.aftermath).name, figures, row.elsewhere)
        if role == roles.ToolTipRole:
            lines = (title, row.run.workflow_title, figures, row.run.workspace if row.elsewhere else "")
            return tip("\n".join(filter(None, dict.fromkeys(lines))))
        return title if role == roles.DisplayRole else None

    def canFetchMore(self, parent: Index) -> bool:
        return self._more and not parent.isValid()

    def fetchMore(self, parent: Index) -> None:
        if self.canFetchMore(parent):
            self._limit, self._more = self._limit + PAGE, False
            self.refresh()

    def _run_changed(self, change: RunUpdate) -> None:
        if any(isinstance(event, PassStarted | PauseRequested | PassEnded) for event in change.events):
            self._request()

    async def _load(self) -> None:
        history, project, search = self._app.service.history, self._app.project, self.search
        try:
            unfinished = {run.id: run for run in await history.runs(statuses=UNFINISHED)}
            # A search reads whole conversations, so a live run's every commit does not repeat it.
            if not search or self._searched != unfinished.keys():
                self._searched = set(unfinished)
                parent = None if search else ""
                self._page = await history.runs(project, search=search, parent=parent, limit=self._limit)
            aftermaths = await self._app.service.aftermaths([*unfinished, *(run.id for run in self._page)])
        except Refused as error:
            self._searched = None
            self.failed.emit(str(error))
            return
        if (project, search) != (self._app.project, self.search):
            self._searched = None  # the page just read answers an older question
            return
        runs = {run.id: unfinished.get(run.id, run) for run in self._page}
        if not search:
            runs |= unfinished
        self._more = len(self._page) == self._limit
        self._forecast()
        self.changing.emit()
        newest_first = sorted(runs.values(), key=lambda run: -run.created)
        self._become(grouped([self._row(run, aftermaths[run.id]) for run in newest_first]))
        self.loaded.emit()
        self._count()

    def _recount(self) -> None:
        self._counted.clear()
        self._count()

    async def _count_dismissed(self) -> None:
        """Counts the listed runs' dismissed findings. It may read their code, so the list does not wait."""
        if runs := [run for run in self._page if run.findings and run not in self._counted]:
            self._counted.update(runs)
            counts = await asyncio.to_thread(_dismissed_in, self._app.service, runs)
            if any(count != self._dismissed.get(run, 0) for run, count in counts.items()):
                self._dismissed |= counts
                self._request()

    def _forecast(self) -> None:
        """Works out the time left for the runs whose views are at hand: this process's, and an open one."""
        if abs((now := time.time()) - self._forecast_at) >= FORECAST_EVERY_S:
            views = list(self._app.service.history.views.values())
            self._times_left, self._forecast_at = {view.id: time_left(view, now) for view in views}, now

    def _row(self, run: RunSummary, aftermath: Aftermath) -> RunRow:
        folder = Path(run.workspace)
        elsewhere = "" if folder == self._app.project else folder.name
        return RunRow(
            run, aftermath, elsewhere, self._times_left.get(run.id, ""), self._dismissed.get(run, 0)
        )

    def _become(self, rows: list[Row]) -> None:
        """Changes to these rows by insertions and removals, so that the reader keeps their place."""
        if rows == self.rows:
            return
        matcher = difflib.SequenceMatcher(None, list(map(_key, self.rows)), list(map(_key, rows)))
        for tag, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
            if tag in ("delete", "replace"):
                self.beginRemoveRows(TOP, start, end - 1)
                del self.rows[start:end]
                self.endRemoveRows()
            if tag in ("insert", "replace"):
                self.beginInsertRows(TOP, start, start + new_end - new_start - 1)
                self.rows[start:start] = rows[new_start:new_end]
                self.endInsertRows()
        for at, row in enumerate(rows):
            if row != self.rows[at]:
                self.rows[at] = row
                self.dataChanged.emit(self.index(at), self.index(at))


def _dismissed_in(service: Service, runs: list[RunSummary]) -> dict[RunSummary, int]:
    from mimoflow_desktop.runtime.results import count_dismissed  # too slow for start-up

    counts = {}
    for run in runs:
        with suppress(Refused):  # its Result tab says what is wrong
            counts[run] = count_dismissed(service, run)
    return counts


def _key(row: Row) -> object:
    return row if isinstance(row, Heading) else row.run.id
