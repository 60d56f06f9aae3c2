"""Loads the run that a route names, and holds its page."""

import asyncio
import time

from PySide6.QtGui import QHideEvent

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.run.page import RunPage
from mimoflow_desktop.ui.run.steering.control import RunController
from mimoflow_desktop.ui.widgets.basics import column, frame, keys_adrift
from mimoflow_desktop.ui.widgets.states import StateStack

HEAD_START_S = 0.2  # for a new run's first requests, which building its page would hold up


class RunScreen(StateStack):
    def __init__(self, app: AppContext) -> None:
        holder = column()
        super().__init__(frame(holder))
        self.app, self._holder = app, holder
        self.page: RunPage | None = None
        self._unsent: dict[tuple[str, int], str] = {}  # kept here, so that they outlive a page

    def open(self, route: ToRun) -> None:
        if self.page and self.page.view is self.app.service.history.views.get(route.run_id):
            self._show(self.page, route)
            return
        self.loading()
        self.app.start(self._load(route), replacing=self)
        if self.page:
            self.page.hide()
            self.page.deleteLater()  # actions under way, such as a resume, go on without it
            self.page = None

    def hideEvent(self, event: QHideEvent) -> None:
        """Goes back to loading, or the last run's page would be drawn on the way to the next."""
        if not event.spontaneous():
            self.app.cancel(self)
            self.loading()

    async def _load(self, route: ToRun) -> None:
        live = {view.id: view for view in self.app.service.live}
        if view := live.get(route.run_id):
            await asyncio.sleep(HEAD_START_S - abs(time.time() - view.started.time))
        else:
            try:
                view = await self.app.service.history.view(route.run_id)
            except Refused as refused:
                self.error(tr("This run could not be opened"), str(refused), lambda: self.open(route))
                return
        self.page = RunPage(RunController(self.app, view, self.window(), self._unsent))
        self._holder.addWidget(self.page)
        self.page.show()
        self._show(self.page, route)

    def _show(self, page: RunPage, route: ToRun) -> None:
        self.app.open_project_of(page.view.started.workspace)
        adrift = keys_adrift(self)
        self.ready()
        page.open(route)
        if adrift:
            page.take_keys()
