"""Fires schedules for as long as the app is open."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QObject, Signal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime.schedules import Scheduler, local_now
from mimoflow_desktop.ui.app_context import AppContext

logger = logging.getLogger(__name__)


class ScheduleTimer(QObject):
    """Fires what is due: at once, each minute, and when the store changes, since a run may have failed."""

    failed = Signal(str)  # a schedule could not start, or has stopped

    def __init__(self, app: AppContext, clock: Callable[[], datetime] = local_now) -> None:
        super().__init__(app)
        self._scheduler, self._clock = Scheduler(app.service), clock
        self.look = app.coalesced(self._fire_due)
        app.store_changed.connect(self.look)
        app.start(self._look_every_minute())

    async def _look_every_minute(self) -> None:
        while True:
            self.look()
            await asyncio.sleep(60 - self._clock().timestamp() % 60)

    async def _fire_due(self) -> None:
        try:
            firings = await self._scheduler.fire_due(self._clock())
        except Refused as refused:  # the sidebar says what is wrong with the store
            logger.warning("The schedules could not be looked at: %s", refused)
            return
        for firing in firings:
            if firing.is_failure:
                self.failed.emit(firing.text)
