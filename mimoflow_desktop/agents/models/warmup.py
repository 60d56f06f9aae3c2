"""Lets one agent write the prompt cache before its siblings, who would each pay to write it too."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from mimoflow_desktop.agents.models.base import Listener
from mimoflow_desktop.agents.models.wires.events import encode
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Briefing, Wait
from mimoflow_desktop.core.language import tr

SMALLEST_CACHED_BYTES = 4096  # about 1,024 tokens
CACHE_LIFE_S = 270.0
LONGEST_WAIT_S = 5.0


class Warmup:
    def __init__(self) -> None:
        self._prefixes: dict[int, tuple[asyncio.Event, float]] = {}

    @asynccontextmanager
    async def turn(self, briefing: Briefing, listener: Listener) -> AsyncIterator[Callable[[], None]]:
        """Gives a function to call when the answer begins."""
        prefix, now = encode(briefing), time.monotonic()
        self._prefixes = {key: entry for key, entry in self._prefixes.items() if entry[1] > now}
        known = self._prefixes.get(hash(prefix))
        warm = known[0] if known else asyncio.Event()
        self._prefixes[hash(prefix)] = warm, now + CACHE_LIFE_S
        if known and not warm.is_set() and len(prefix) >= SMALLEST_CACHED_BYTES:
            with (
                listener.waiting(Wait("queued", tr("A sibling is writing the prompt cache"))),
                suppress(TimeoutError),
            ):
                async with time_limit(LONGEST_WAIT_S):
                    await warm.wait()
        try:
            yield warm.set
        finally:
            warm.set()
