"""Keeps the machine from falling asleep for idleness."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process

logger = logging.getLogger(__name__)
DELAY_S = 1.0  # starting a process would hold up a run's first request


async def stay_awake() -> None:
    """Keeps the machine awake until it is cancelled. Any number may be under way at once."""
    await asyncio.sleep(DELAY_S)
    async with _awake():
        await asyncio.Future()


if sys.platform == "win32":
    import ctypes

    ES_CONTINUOUS, ES_SYSTEM_REQUIRED = 0x80000000, 0x1
    _holders = 0  # Windows keeps one flag for the thread, and does not count

    @asynccontextmanager
    async def _awake() -> AsyncIterator[None]:
        global _holders
        set_state = ctypes.windll.kernel32.SetThreadExecutionState
        _holders += 1
        set_state(ES_CONTINUOUS | ES_SYSTEM_REQUIRED)
        try:
            yield
        finally:
            _holders -= 1
            if not _holders:
                set_state(ES_CONTINUOUS)

else:
    CAFFEINATE = ("caffeinate", "-i")
    INHIBIT = ("systemd-inhibit", "--what=idle", "--who=MiMoFlow")

    @asynccontextmanager
    async def _awake() -> AsyncIterator[None]:
        why = tr("A workflow is running")
        argv = CAFFEINATE if sys.platform == "darwin" else (*INHIBIT, f"--why={why}", "sleep", "inf")
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(child_process(argv))
            except OSError as error:
                logger.warning("The machine cannot be kept awake: %r", error)
            yield
