"""Loads the run that a route names, and holds its page."""

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.run.page import RunPage
from mimoflow_desktop.ui.widgets.basics import column, frame
from mimoflow_desktop.ui.widgets.states import States


class RunScreen(States):
    def __init__(self, desk: Desk) -> None:
        holder = column()
        super().__init__(frame(holder))
        self.desk, self._holder = desk, holder
        self.page: RunPage | None = None
        self._unsent: dict[str, dict[int, str]] = {}  # by run, so that they outlive its page

    def open(self, route: ToRun) -> None:
        if self.page and self.page.view is self.desk.service.history.views.get(route.run_id):
            self.page.open(route)
            return
        self.desk.start(self._load(route), replacing=RunScreen)
        self.loading()
        if self.page:
            self.page.retire()
            self.page = None

    async def _load(self, route: ToRun) -> None:
        try:
            view = await self.desk.service.history.view(route.run_id)
        except Refused as refused:
            self.error(tr("This run could not be opened"), str(refused), lambda: self.open(route))
            return
        self.page = RunPage(self.desk, view, self.window())
        self.page.control.unsent = self._unsent.setdefault(view.id, {})
        self._holder.addWidget(self.page)
        self.page.show()
        self.ready()
        self.page.open(route)
