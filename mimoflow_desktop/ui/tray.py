"""The icon in the system tray. While a schedule is on, closing the window leaves the app there."""

import sys
from contextlib import suppress

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.notifications import notify
from mimoflow_desktop.runtime.schedules import Scheduler, local_now
from mimoflow_desktop.ui.widgets.menus import action
from mimoflow_desktop.ui.window import Window


class Tray(QSystemTrayIcon):
    def __init__(self, window: Window) -> None:
        super().__init__(window.windowIcon(), window)
        self._window, self._has_schedules = window, False
        menu = QMenu(window)
        action(menu, tr("Open MiMoFlow"), window.come_forward)
        action(menu, tr("Quit"), self._quit)
        self.setContextMenu(menu)
        self.setToolTip("MiMoFlow")
        self.messageClicked.connect(window.come_forward)
        self.activated.connect(self._activated)
        window.installEventFilter(self)
        refresh = window.app.coalesced(self._load)
        window.app.store_changed.connect(refresh)
        refresh()

    def notify(self, title: str, text: str) -> None:
        """A desktop notification. Outside Linux it is the icon's own, so that a click opens the window."""
        if sys.platform == "linux":  # Qt's way needs a tray, which GNOME lacks
            notify(title, text)
        else:
            self.show()
            self.showMessage(title, text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Only the window's own close button is spontaneous. Quit in a menu still quits."""
        closing = event.type() == QEvent.Type.Close and event.spontaneous()
        if not (closing and self._has_schedules and self.isSystemTrayAvailable()):
            return False
        event.ignore()
        self._window.put_away()
        self.notify(tr("MiMoFlow is still in the tray"), tr("Your schedules go on firing until you quit it."))
        return True

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self._window.come_forward()

    def _quit(self) -> None:
        self._window.come_forward()  # it may have to ask about live runs
        self._window.close()

    async def _load(self) -> None:
        with suppress(Refused):  # the sidebar says what is wrong with the store
            statuses = await Scheduler(self._window.app.service).statuses(local_now())
            if (has_schedules := any(each.next_time for each in statuses)) != self._has_schedules:
                self._has_schedules = has_schedules
                self.setVisible(has_schedules or self._window.isHidden())
