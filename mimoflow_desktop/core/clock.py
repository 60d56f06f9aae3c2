"""Time limits that count only the time the machine is awake."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

# A limit is spent in short steps, because qasync keeps a cancelled timer until it expires,
# and because a step that comes very late shows that the machine slept.
STEP_S = 1.0
ASLEEP_S = 2.0


class TimeLimit:
    def __init__(self, seconds: float, timeout: asyncio.Timeout) -> None:
        self._seconds = self._left = seconds
        self._timeout = timeout
        self._holds = 0
        self._arm()

    def restart(self) -> None:
        """Gives the whole time again. Cheap enough to call for every chunk of a stream."""
        self._left, self._counted = self._seconds, time.monotonic()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Time spent inside does not count."""
        self._count()
        self._holds += 1
        try:
            yield
        finally:
            self._count()
            self._holds -= 1

    def expired(self) -> bool:
        return self._timeout.expired()

    def close(self) -> None:
        self._timer.cancel()

    def _count(self) -> None:
        now = time.monotonic()
        if not self._holds and now - self._counted < STEP_S + ASLEEP_S:
            self._left -= now - self._counted
        self._counted = now

    def _arm(self) -> None:
        self._counted = time.monotonic()
        step = STEP_S if self._holds else min(self._left, STEP_S)
        self._timer = asyncio.get_running_loop().call_later(step, self._tick)

    def _tick(self) -> None:
        self._count()
        if self._left > 0:
            self._arm()
        else:
            self._timeout.reschedule(0)


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[TimeLimit]:
    """As `asyncio.timeout`: raises TimeoutError once `seconds` have passed awake."""
    async with asyncio.timeout(None) as timeout:
        limit = TimeLimit(seconds, timeout)
        try:
            yield limit
        finally:
            limit.close()
