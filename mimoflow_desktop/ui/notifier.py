"""Tells a person who is looking elsewhere that a run, of any process or project, needs them or has ended."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.inbox.wording import asks, gist
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.tray import Tray
from mimoflow_desktop.ui.window import Window


class Notifier(QObject):
    def __init__(self, window: Window, tray: Tray) -> None:
        super().__init__(window)
        self._window, self._tray, self._app = window, tray, window.app
        look = self._app.coalesced(self._look)
        self._app.store_changed.connect(look)
        look()

    def tell_of_failure(self, text: str) -> None:
        self._app.told.emit(text, True)
        self._notify("MiMoFlow", text)

    async def _look(self) -> None:
        with suppress(Refused):  # the sidebar says what is wrong with the store
            for run, title, text in await self._app.service.alerts.look():
                if asked := next((item for item in self._app.inbox.items if item.run_id == run.id), None):
                    text = joined(asks(asked), gist(asked))
                self._notify(title, text)
                # One that has ended in another project leaves the sidebar, so a message stands in for it.
                on_screen = isinstance(self._app.route, ToRun) and self._app.route.run_id == run.id
                if run.status != "running" and Path(run.workspace) != self._app.workspace and not on_screen:
                    bad = run.status != "completed" or bool(run.problems)
                    said = joined(title, text if run.error else "")
                    self._app.told_of_elsewhere.emit(said, bad, partial(self._app.go, ToRun(run.id)))

    def _notify(self, title: str, text: str) -> None:
        if not QApplication.activeWindow():
            QApplication.alert(self._window)
            self._tray.notify(one_line(title), one_line(text))
