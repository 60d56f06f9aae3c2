"""What Ollama needs beyond its wire: its real window, and patience while it works in silence."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.models.base import Listener
from mimoflow_desktop.agents.models.context_window import context_of, entries
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Wait

if TYPE_CHECKING:
    from mimoflow_desktop.agents.models.connection import Connection

SMALLEST_CONTEXT = 4096
LONGEST_WORK_S = 3600.0


def is_in_cloud(model: str) -> bool:
    """Whether Ollama passes this model's requests on to its paid service."""
    return model.endswith((":cloud", "-cloud"))


async def loaded_context(connection: "Connection", model: str, listener: Listener) -> int | None:
    """The window that Ollama gives a model now. It tells only once it is loaded. Raises Fault."""
    if is_in_cloud(model):
        return None
    root = connection.address.removesuffix("/v1")

    async def loaded() -> int | None:
        names = (model.lower(), f"{model.lower()}:latest")
        running = entries(await connection.fetch(f"{root}/api/ps"), "models")
        return next((context_of(entry) for entry in running if str(entry.get("name")).lower() in names), None)

    if context := await loaded():
        return context
    with listener.waiting(Wait("loading", model)):
        await connection.fetch(f"{root}/api/generate", {"model": model, "stream": False})
    return await loaded() or SMALLEST_CONTEXT


@asynccontextmanager
async def watched(connection: "Connection", every_s: float, alive: Callable[[], None]) -> AsyncIterator[None]:
    """Calls `alive` whenever the server answers another request, so its silence is not taken for a stall.

    That stops after LONGEST_WORK_S, since a server can answer while its model hangs.
    """

    async def watch() -> None:
        with suppress(TimeoutError):
            async with time_limit(LONGEST_WORK_S):
                while True:
                    await asyncio.sleep(every_s)
                    with suppress(Fault):
                        await connection.fetch("/models")
                        alive()

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()
