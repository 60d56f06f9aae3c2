"""Lays the sidebar out, and keeps its counts current."""

from contextlib import suppress

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.runtime.setup import checkout_of
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import agent_count, compact, joined, money, spending, token_count
from mimoflow_desktop.ui.routes import Route, ToEditor, ToGallery, ToReview, ToSettings
from mimoflow_desktop.ui.schedules.sidebar_list import ScheduleSection
from mimoflow_desktop.ui.sidebar.buttons import NavButton, ProjectButton
from mimoflow_desktop.ui.sidebar.runs import RunList
from mimoflow_desktop.ui.theme.tokens import GAP, SIDEBAR_WIDTH, font
from mimoflow_desktop.ui.widgets.basics import (
    ENTER,
    STRETCH,
    Label,
    button,
    column,
    icon_button,
    line_field,
    row,
    tip,
)
from mimoflow_desktop.ui.widgets.states import StateStack

TYPING_MS = 200


class Sidebar(QFrame):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app, self._repository = app, ""
        self.project = ProjectButton(app)
        self.menu = icon_button("menu", tr("Menu"))
        self.start = NavButton(tr("Start"), lambda: app.go(ToGallery()))
        self.review = NavButton(tr("Review"), lambda: app.go(ToReview()))
        self.search = line_field(tr("Search runs"))
        self.list = RunList(app)
        self.states = StateStack(self.list)
        self.states.title.setFont(font("strong"))
        self.schedules = ScheduleSection(app)
        self.totals = Label("", "small", "muted")
        self.settings = button(tr("Settings"), lambda: app.go(ToSettings()), "quiet")
        self.settings.setFont(font("small"))
        self.settings.setCheckable(True)
        places = (row(self.project, self.menu, 2, gap=2), self.start, self.review, GAP, self.search)
        head = column(*places, gap=2, margins=(GAP, 13, GAP, 0))
        foot = row(self.totals, STRETCH, self.settings, gap=0, margins=(2 * GAP, GAP, 11, 14))
        self.setLayout(column(head, 4, self.states, self.schedules, foot, gap=0, grow=self.states))
        self.setProperty("surface", "side")
        self.setFixedWidth(SIDEBAR_WIDTH)

        typing = QTimer(self, interval=TYPING_MS, singleShot=True)
        typing.timeout.connect(lambda: self.list.runs.look_for(self.search.text().strip()))
        self.search.textChanged.connect(lambda: typing.start())
        self.list.runs.loaded.connect(self._listed)
        self.list.runs.failed.connect(self._failed)
        self._count, self._locate = app.coalesced(self._load_counts), app.coalesced(self._load_project)
        app.store_changed.connect(self._count)
        app.project_changed.connect(self._project_changed)
        app.went.connect(self._went)
        self.states.loading()
        self.list.runs.refresh()
        self._project_changed()

    def find_runs(self) -> None:
        self.search.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """These come from the search field, which has no use for them."""
        if event.key() == Qt.Key.Key_Escape:
            self.search.clear()
        elif self.search.hasFocus() and event.key() in (Qt.Key.Key_Down, *ENTER):
            self.list.take_keys()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:  # the branch, or the day, may have changed meanwhile
            self._locate()
            self.list.runs.refresh()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() == Qt.Key.Key_Escape and bool(self.search.text()))
            return True
        return super().event(event)

    def _went(self, route: Route) -> None:
        self.start.mark(isinstance(route, ToGallery | ToEditor))
        self.review.mark(isinstance(route, ToReview))
        self.settings.setChecked(isinstance(route, ToSettings))

    def _listed(self) -> None:
        if self.list.runs.rows:
            self.states.ready()
        elif self.list.runs.search:
            self.states.empty(tr("No run matches"), action=(tr("Clear the search"), self.search.clear))
        else:
            self.states.empty(tr("No runs yet"), tr("Describe a task, or pick a workflow."))

    def _failed(self, cause: str) -> None:
        self.states.error(tr("The runs cannot be read"), cause, self.list.runs.refresh)

    def _project_changed(self) -> None:
        folder = self._app.project
        self.project.say((folder.name or str(folder)) if folder else tr("No project"))
        self.project.setToolTip(tip(str(folder or "")))
        self._repository = ""
        self._locate()
        self._count()

    async def _load_project(self) -> None:
        folder = self._app.project
        repository, branch = await cancellable(checkout_of, folder)
        if folder == self._app.project:
            self._repository = repository
            self.project.say(self.project.name, branch)
            self._count()

    async def _load_counts(self) -> None:
        service = self._app.service
        with suppress(Refused):  # the list says what is wrong with the store
            waiting = await service.waiting_for_review(self._repository)
            self.review.say(tr("Review"), tr("{n} waiting", n=waiting) if waiting else "")
            self._show_totals(await service.history.spent_today())

    def _show_totals(self, today: Usage) -> None:
        busy = self._app.service.agents_at_work
        agents = agent_count(busy) if busy else ""
        spent = ""
        if today.cost:
            spent = tr("{spent} today", spent=money(today.cost))
        elif today.tokens:  # their price may be unknown, which is not zero
            words = tr("{count} tokens") if busy else tr("{count} tokens today")
            spent = words.format(count=compact(today.tokens))
        self.totals.setText(joined(agents, spent))
        note = tr("Today, in all projects: {spending}. The cost leaves out models with no known price.")
        known = spending(today) if today.cost else token_count(today.tokens)
        self.totals.setToolTip(tip(note.format(spending=known)))
