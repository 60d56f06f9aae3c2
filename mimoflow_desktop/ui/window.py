"""The main window: the sidebar, whichever screen the route names, and the inbox beneath it."""

import asyncio
import logging
import pkgutil
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QMimeData, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.layout import scroll_to
from mimoflow_desktop.ui.inbox.panel import InboxPanel
from mimoflow_desktop.ui.routes import Route
from mimoflow_desktop.ui.shell.menus import add_menus
from mimoflow_desktop.ui.shell.messages import Messages
from mimoflow_desktop.ui.shell.quitting import settle_runs
from mimoflow_desktop.ui.sidebar.sidebar import Sidebar
from mimoflow_desktop.ui.widgets.basics import column, frame, row, rule
from mimoflow_desktop.ui.widgets.drops import local_paths
from mimoflow_desktop.ui.widgets.states import StateStack

logger = logging.getLogger(__name__)
TITLE_BAR = 40
LOWEST_STAGE = 100  # the screen gives way to an open inbox
LOWEST_SCREEN = 400  # on a lower stage its foot is hidden, since squeezed text would overlap


class Window(QMainWindow):
    closed = Signal()  # the person has agreed to quit

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self.app = app
        self.sidebar, self.screens, self.inbox = Sidebar(app), QStackedWidget(), InboxPanel(app)
        self._made: dict[str, Any] = {}
        self._broken = StateStack(QWidget())
        self._quitting: asyncio.Task[None] | None = None
        self.screens.addWidget(self._broken)
        stage = frame(column(self.screens))
        stage.setMinimumHeight(LOWEST_STAGE)
        self.screens.setMinimumHeight(LOWEST_SCREEN)
        self.messages = Messages(stage)
        right = column(stage, self.inbox, gap=0, grow=stage)
        self.setCentralWidget(frame(row(self.sidebar, rule(upright=True), right, gap=0)))
        add_menus(self, app, self.sidebar, self.inbox, self.messages)
        self.setAcceptDrops(True)
        self.setMinimumSize(900, 560)
        room = self.screen().availableSize()
        self.resize(min(1440, room.width()), min(900, room.height() - TITLE_BAR))
        if isinstance(geometry := app.memory.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._retitle()
        self.screens.setFocus()
        app.went.connect(self._show)
        app.project_changed.connect(self._retitle)
        app.inbox_changed.connect(self._retitle)
        app.told.connect(self.messages.tell, Qt.ConnectionType.QueuedConnection)  # it may come mid-paint
        app.told_of_elsewhere.connect(self.messages.tell)

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def put_away(self) -> None:
        self.app.memory.setValue("geometry", self.saveGeometry())
        self.hide()

    def focusNextPrevChild(self, next: bool) -> bool:
        """Qt scrolls to where Tab went only if it came from inside the same scroll area."""
        moved = super().focusNextPrevChild(next)
        if focused := self.focusWidget():
            scroll_to(focused)
        return moved

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        if not self._quitting or self._quitting.done():
            self._quitting = self.app.start(self._quit())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _folder_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if folder := _folder_in(event.mimeData()):
            self.app.switch_project(folder)

    def _show(self, route: Route) -> None:
        """A screen is imported and made when it is first wanted."""
        try:
            if route.screen not in self._made:
                self._made[route.screen] = pkgutil.resolve_name(f"{__package__}.{route.screen}")(self.app)
                self.screens.addWidget(self._made[route.screen])
            self.screens.setCurrentWidget(self._made[route.screen])
            self._made[route.screen].open(route)
        except Exception as error:
            logger.error("A screen could not be opened", exc_info=error)
            cause = tr("No run is affected. {error}", error=repr(error))
            self._broken.error(tr("This screen could not be opened"), cause, lambda: self.app.go(route))
            self.screens.setCurrentWidget(self._broken)

    def _retitle(self) -> None:
        project, waiting = self.app.project, len(self.app.inbox.items)
        title = f"{project.name} – MiMoFlow" if project else "MiMoFlow"
        if waiting:
            title = f"({waiting}) {title}"
        self.setWindowTitle(title.replace("[*]", "[*][*]"))  # Qt reads it as the mark of unsaved changes

    async def _quit(self) -> None:
        for screen in list(self._made.values()):
            if hasattr(screen, "may_leave") and not await screen.may_leave():
                return
        if await settle_runs(self.app, self):
            self.closed.emit()


def _folder_in(dragged: QMimeData) -> Path | None:
    return next((path.resolve() for path in local_paths(dragged) if path.is_dir()), None)
