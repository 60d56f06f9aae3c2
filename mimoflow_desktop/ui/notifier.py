"""Tells a person who is looking elsewhere that a run needs them or has ended."""

import html
import logging
import sys

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from mimoflow_desktop.core.events import PassEnded
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import RunUpdate
from mimoflow_desktop.ui.formatting import joined, run_look, run_title
from mimoflow_desktop.ui.inbox.wording import asks, gist
from mimoflow_desktop.ui.theme.icons import icon_path
from mimoflow_desktop.ui.window import Window

logger = logging.getLogger(__name__)


class Notifier(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._app = window, window.app
        self._asking: set[str] = set()
        self._tray: QSystemTrayIcon | None = None
        self._app.inbox_changed.connect(self._inbox_changed)
        self._app.run_changed.connect(self._run_changed)

    def _inbox_changed(self) -> None:
        """One notification for a run, however many of its agents ask."""
        first = {item.run_id: item for item in reversed(self._app.inbox.items)}
        for run_id in first.keys() - self._asking:
            item = first[run_id]
            self._notify(tr("{name} needs you", name=item.run_name), joined(asks(item), gist(item)))
        self._asking = set(first)

    def _run_changed(self, change: RunUpdate) -> None:
        if change.view in self._app.working and any(isinstance(event, PassEnded) for event in change.events):
            run = change.view.summary()
            if run.status != "cancelled" and run.cause != "person":
                self._notify(joined(run_title(run), run_look(run).name), run.error or run.subject)

    def _notify(self, title: str, text: str) -> None:
        if QApplication.activeWindow():
            return
        QApplication.alert(self._window)
        title, text = one_line(title), one_line(text)
        if sys.platform == "linux":  # Qt's own way needs a tray, which GNOME lacks
            self._app.start(_notify_send(title, text))
        else:
            if not self._tray:
                self._tray = QSystemTrayIcon(self._window.windowIcon(), self)
                self._tray.messageClicked.connect(self._window.come_forward)
                self._tray.activated.connect(self._window.come_forward)
                self._tray.show()
            self._tray.showMessage(title, text)


async def _notify_send(title: str, text: str) -> None:
    body = html.escape(text, quote=False).replace("\\", "\\\\")  # it is read for markup and escapes
    argv = ["notify-send", "--app-name=MiMoFlow", f"--icon={icon_path('mimoflow')}", "--", title, body]
    try:
        async with child_process([word.replace("\0", "") for word in argv]) as process:
            await process.wait()
    except OSError as error:
        logger.warning("No notification could be sent: %r", error)
