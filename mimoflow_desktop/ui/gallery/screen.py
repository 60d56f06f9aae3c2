"""Start: the box for a task over the workflows that can run here, or in their place the launcher."""

import asyncio
import pkgutil
from functools import partial
from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import QEvent, QModelIndex, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from mimoflow_desktop import ui
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import Scope
from mimoflow_desktop.runtime.setup import command_rules
from mimoflow_desktop.runtime.workflows import Listing, Script, list_workflows
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.layout import centred, scrolled
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.gallery.cards import WorkflowCards, grouped, summary
from mimoflow_desktop.ui.gallery.launcher import Launcher
from mimoflow_desktop.ui.gallery.task_box import TaskBox, task_path
from mimoflow_desktop.ui.routes import ToEditor, ToGallery, ToRun
from mimoflow_desktop.ui.sidebar.buttons import open_folder
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, frame, row
from mimoflow_desktop.ui.widgets.header import help_button
from mimoflow_desktop.ui.widgets.states import StateStack

WIDEST, WIDEST_FORM = 1044, 680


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


class GalleryScreen(QStackedWidget):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self.app = app
        self._chosen: Path | None = None  # the workflow whose form is open
        self._given: ToGallery | None = None  # or a script from elsewhere
        self._form_stays = False  # it was waiting for the project that has just been opened
        self.welcome, self.mistake = Welcome(app), Note(tone="bad", kind="body")
        self.cards, self.launcher = WorkflowCards(), Launcher(app)
        self.task_box = TaskBox(app, self.launcher)
        self.states = StateStack(self.cards)
        self.states.loading()
        top = column(self.mistake, self.welcome, self.task_box, gap=16, margins=(0, 0, GAP, 0))
        margins = (MARGIN, MARGIN + 4, MARGIN - GAP, MARGIN)
        self._home = scrolled(centred(frame(column(top, self.states, STRETCH, margins=margins)), WIDEST))
        self._back = button(tr("Start"), self._go_home, "link")
        self._back.setIcon(icon("chevron-left"))
        self._back.setAccessibleName(tr("Back to Start"))
        form = column(
            row(self._back, STRETCH, help_button(self), margins=(MARGIN, 16, MARGIN, 0)), self.launcher, gap=0
        )
        self._form = frame(centred(frame(form), WIDEST_FORM))
        self.addWidget(self._home)
        self.addWidget(self._form)
        self.cards.picked.connect(self._pick)
        self.cards.selectionModel().currentChanged.connect(self._keep_in_sight)
        self.launcher.ruby_ready.connect(self._rescan)
        self.launcher.wanted.connect(lambda: self.setCurrentWidget(self._form))
        self.launcher.left.connect(self._go_home)
        self.launcher.currentChanged.connect(self._offer_way_back)
        app.project_changed.connect(self._project_changed)
        app.settings_changed.connect(self._settings_changed)

    def open(self, route: ToGallery) -> None:
        self.launcher.hold()
        if route.script:
            self._given, self._chosen = route, None
            self._open_form(route.script)
        elif not self._form_stays:
            self._go_home()
            self.task_box.edit.setFocus()
        self._form_stays = False
        self._rescan()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._form.isVisible():
            self._go_home()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self._rescan()

    def hideEvent(self, event: QHideEvent) -> None:
        self.launcher.remember()

    def _go_home(self) -> None:
        keys = self.cards if self._chosen not in (None, task_path()) else self.task_box.edit
        self._given = self._chosen = None
        self.launcher.hold()
        self.setCurrentWidget(self._home)
        self.task_box.refresh()
        keys.setFocus()

    def _open_form(self, script: Script | None) -> None:
        self.launcher.await_form(script)
        self.setCurrentWidget(self._form)

    def _offer_way_back(self) -> None:
        """Hides the link to Start during the model set-up, which has its own."""
        self._back.setVisible(self.launcher.currentWidget() is not self.launcher.setup)

    def _keep_in_sight(self, index: QModelIndex) -> None:
        """Scrolls to the card that the keys have reached, but never under a pressed mouse button."""
        if self.cards.hasFocus() and not QGuiApplication.mouseButtons():
            card = self.cards.visualRect(index)
            middle = self.cards.mapTo(self._home.viewport(), card.center())
            self._home.ensureVisible(0, middle.y() + self._home.verticalScrollBar().value(), 0, card.height())

    def _project_changed(self) -> None:
        page = self.launcher.page
        self._form_stays = bool(page and page.isVisible() and page.lacks_project)
        self.launcher.hold()
        if not self._form_stays:
            self._given = self._chosen = None
            self.setCurrentWidget(self._home)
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
            listings = []
        else:
            shown = [each for each in listings if each.path != task_path()]  # the task box stands for that
            self.cards.show_all(grouped(shown, has_project=bool(self.app.project)))
            self.states.ready()
        self._restore(listings)
        await asyncio.to_thread(_load_ahead)

    def _restore(self, listings: list[Listing]) -> None:
        """Brings the open form up to date with its file."""
        given = self._given
        if given and given.script:
            listing = next((each for each in listings if each.script == given.script), None)
            scope: Scope = listing.scope if listing else "project"
            self.launcher.show_script(given.script, scope, given.args, given.reuse)
            self._given = None if listing else ToGallery(given.script, UNSET)
            self._chosen = listing.path if listing else None
        elif listing := next((each for each in listings if each.path == self._chosen), None):
            self._show(listing)
        elif self._chosen:
            self._go_home()

    def _pick(self, listing: Listing | None) -> None:
        if listing:
            self._given, self._chosen = None, listing.path
            self._ignore_second_click()
            self._open_form(listing.script)
            self._show(listing)
        else:
            self.app.go(ToEditor())

    def _ignore_second_click(self) -> None:
        """Keeps a double click's second half off the form, where it could tick a permission or press Run."""
        ignore = partial(self._form.setAttribute, Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        ignore(True)
        QTimer.singleShot(
            QGuiApplication.styleHints().mouseDoubleClickInterval(), self, lambda: ignore(False)
        )

    def _show(self, listing: Listing) -> None:
        if listing.script:
            self.launcher.show_script(listing.script, listing.scope)
        else:
            self.launcher.show_error(listing.name, summary(listing), listing.path)


def _load_ahead() -> None:
    """What a click on Run would otherwise wait for: the run's screen, and the shell's grammar."""
    pkgutil.resolve_name(f"{ui.__name__}.{ToRun.screen}")
    command_rules(["true"])
