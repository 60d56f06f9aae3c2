"""The gallery: the workflows that can run here, the box for a task, and the launcher."""

import asyncio
from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import QEvent, QSignalBlocker
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import Scope
from mimoflow_desktop.runtime.workflows import Listing, list_workflows
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.gallery.cards import SCROLL_BAR, WorkflowCards, summary
from mimoflow_desktop.ui.gallery.launch_form import lacks_project
from mimoflow_desktop.ui.gallery.launcher import Launcher
from mimoflow_desktop.ui.gallery.task_box import TaskBox
from mimoflow_desktop.ui.routes import ToEditor, ToGallery
from mimoflow_desktop.ui.sidebar.buttons import open_folder
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, PANEL_WIDTH
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, keys_adrift, row, rule
from mimoflow_desktop.ui.widgets.header import Header
from mimoflow_desktop.ui.widgets.states import StateStack


class Welcome(QFrame):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        self.recent = ShortList(tr("Recent projects"), tr("Open"), most=4)
        self.recent.used.connect(app.switch_project)
        about = Note(tr("Most workflows work on a folder of code. Research needs none."), kind="body")
        choose = button(tr("Open a folder…"), lambda: app.start(open_folder(app, self)))
        self.setProperty("surface", "card")
        title = Label(tr("Open a project"), "heading")
        self.setLayout(column(title, about, self.recent, row(choose, STRETCH), margins=16))

    def refresh(self) -> None:
        self.setVisible(not self._app.project)
        if not self._app.project:
            self.recent.set_rows(
                [ListRow(each.name, str(each.parent), each) for each in self._app.recent_projects()]
            )


class GalleryScreen(QWidget):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self.app = app
        self._chosen: Path | None = None
        self._given: ToGallery | None = None  # a script from elsewhere, which stays until a card is chosen
        header = Header(tr("Workflows"), tr("Describe a task, or pick a workflow"))
        header.buttons.addWidget(button(tr("New script"), lambda: app.go(ToEditor())))
        self.welcome, self.mistake = Welcome(app), Note(tone="bad", kind="body")
        self.cards, self.launcher = WorkflowCards(), Launcher(app)
        self.task_box = TaskBox(app, self.launcher)
        self.states = StateStack(self.cards)
        self.states.loading()
        top = column(self.mistake, self.welcome, self.task_box, gap=12, margins=(0, 0, SCROLL_BAR + GAP, 0))
        left = column(top, self.states, gap=GAP, margins=(MARGIN, 12, 0, 0), grow=self.states)
        self.setLayout(column(header, rule(), row(left, rule(upright=True), self.launcher, gap=0), gap=0))
        self.cards.picked.connect(self._pick)
        self.cards.activated.connect(self._enter)
        self.launcher.ruby_ready.connect(self._rescan)
        app.project_changed.connect(self._project_changed)
        app.settings_changed.connect(self._settings_changed)

    def open(self, route: ToGallery) -> None:
        if route.script:
            self._given, self._chosen = route, None
        self.cards.setFocus()
        self.launcher.hold()
        self._rescan()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self._rescan()

    def hideEvent(self, event: QHideEvent) -> None:
        self.launcher.remember()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.launcher.setFixedWidth(min(PANEL_WIDTH, self.width() // 2 + MARGIN))

    def _enter(self) -> None:
        if self.launcher.page:
            self.launcher.page.focus_first()

    def _project_changed(self) -> None:
        self._given = None
        self.launcher.hold()
        if self.isVisible():
            self._rescan()

    def _settings_changed(self) -> None:
        if self.isVisible() and self.launcher.page:
            self.launcher.page.refresh()

    def _rescan(self) -> None:
        self.welcome.refresh()
        self.task_box.refresh()
        self.app.start(self._scan(), replacing=self)

    async def _scan(self) -> None:
        try:
            await self.app.reload_settings()
            self.mistake.say("")
        except Refused as error:
            self.mistake.say(str(error))
        try:
            listings = await asyncio.to_thread(
                list_workflows, self.app.workspace, self.app.service.settings.limits
            )
        except OSError as error:
            self.states.error(tr("The workflows cannot be listed"), str(error), self._rescan)
            return
        self.cards.show_all(listings)
        if listings:
            self.states.ready()
            if self.isVisible() and keys_adrift(self):
                self.cards.setFocus()
        else:
            self.states.empty(tr("No workflows yet"), tr("Describe a job, or start a new script."))
        self._restore(self.cards.listings)

    def _restore(self, listings: list[Listing]) -> None:
        given = self._given
        if given and given.script:
            listing = next((each for each in listings if each.script == given.script), None)
            scope: Scope = listing.scope if listing else "project"
            self.launcher.show_script(given.script, scope, given.args, given.reuse)
            self._given = None if listing else ToGallery(given.script, UNSET)
        else:
            chosen = [each for each in listings if each.path == self._chosen]
            listing = next(iter(chosen or filter(self._runs_here, listings)), None)
            if listing:
                self._pick(listing)
            else:
                self.launcher.show_hint()
        self._chosen = listing.path if listing else None
        with QSignalBlocker(self.cards):
            self.cards.select(self._chosen)

    def _runs_here(self, listing: Listing) -> bool:
        return listing.script is not None and not lacks_project(self.app, listing.script)

    def _pick(self, listing: Listing) -> None:
        self._given, self._chosen = None, listing.path
        if listing.script:
            self.launcher.show_script(listing.script, listing.scope)
        else:
            self.launcher.show_error(listing.name, summary(listing), listing.path)
