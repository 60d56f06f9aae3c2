"""Keeps the machine from falling asleep for idleness while this window has a run going."""

import asyncio
import ctypes
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from subprocess import DEVNULL

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.ui.app_context import AppContext

logger = logging.getLogger(__name__)
ES_CONTINUOUS, ES_SYSTEM_REQUIRED = 0x80000000, 0x1
CAFFEINATE = ("caffeinate", "-i")
INHIBIT = ("systemd-inhibit", "--what=idle", "--who=MiMoFlow")
DELAY_S = 1.0  # starting a process would hold up a run's first request


def keep_awake(app: AppContext) -> None:
    async def hold() -> None:
        await asyncio.sleep(DELAY_S)
        if app.working:
            async with _awake():
                while app.working:
                    await app.service.wait(app.working[0].id)

    request = app.coalesced(hold)
    app.run_changed.connect(lambda: request())


@asynccontextmanager
async def _awake() -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        if sys.platform == "win32":
            state = ctypes.windll.kernel32.SetThreadExecutionState
            state(ES_CONTINUOUS | ES_SYSTEM_REQUIRED)
            stack.callback(state, ES_CONTINUOUS)
        else:
            why = tr("A workflow is running")
            argv = CAFFEINATE if sys.platform == "darwin" else (*INHIBIT, f"--why={why}", "sleep", "inf")
            try:
                await stack.enter_async_context(child_process(argv, stdin=DEVNULL, stderr=DEVNULL))
            except OSError as error:
                logger.warning("The machine cannot be kept awake: %r", error)
        yield
