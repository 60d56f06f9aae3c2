"""How many requests a provider gets at once, learnt from its refusals, and how it has been faring."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mimoflow_desktop.agents.models.base import Listener
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.slots import Slots

FIRST_WIDTH = 64
# While requests queue and none has been refused for CALM_S, the width doubles every RAMP_S.
RAMP_S = 0.05
CALM_S = 15.0
# After a refusal, this many full rounds must succeed before one more request is tried at once.
PATIENCE = 3


class Limiter:
    def __init__(self, title: str) -> None:
        self.successes = 0
        self.outage_seconds = 0.0  # spent failing since the last success
        self._title = title
        self._width = FIRST_WIDTH
        self._slots = Slots(FIRST_WIDTH)
        self._credit = 0
        self._queued = self._users = 0
        self._refused_at = self._held_until = -math.inf
        self._last_failure: tuple[float, float] | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def held_seconds(self) -> float:
        """How much longer the provider asked to be left alone."""
        return max(0.0, self._held_until - time.monotonic())

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Wraps a request and its retries. An outage is timed afresh once nobody is trying."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                self.outage_seconds, self._last_failure = 0.0, None

    async def acquire(self, listener: Listener) -> None:
        self._adjust()
        if not self._slots.full:
            return await self._slots.acquire()
        if time.monotonic() - self._refused_at < CALM_S or self.held_seconds:
            until = time.time() + self.held_seconds if self.held_seconds else None
            wait = Wait("rate-limited", tr("{title} is limiting requests", title=self._title), until)
        else:
            wait = Wait("queued", self._title)
        self._queued += 1
        self._timer = self._timer or asyncio.get_running_loop().call_later(RAMP_S, self._tick)
        acquired = False
        try:
            with listener.waiting(wait):
                await self._slots.acquire()
                acquired = True
        except BaseException:
            if acquired:
                self.release()
            raise
        finally:
            self._queued -= 1

    def release(self) -> None:
        self._slots.release()

    def succeeded(self) -> None:
        self.successes += 1
        self.outage_seconds, self._last_failure = 0.0, None
        if self._slots.taken >= self._width:
            self._credit += 1
            if self._credit > self._width // 2:
                self._width, self._credit = self._width + 1, 0
                self._adjust()

    def refused(self, seconds: float) -> None:
        """Narrows to the requests that the provider let through, and sends no more for `seconds`."""
        self._refused_at = time.monotonic()
        self._held_until = max(self._held_until, self._refused_at + seconds)
        self._width = max(1, min(self._width, self._slots.taken - 1))
        self._credit = -PATIENCE * self._width
        self._adjust()

    def failed(self, took: float, delay: float) -> None:
        """A try failed after `took` seconds, and the next comes in `delay`."""
        now = time.monotonic()
        if self._last_failure:
            then, waited = self._last_failure
            # Any longer gap was not spent trying: the machine slept.
            self.outage_seconds += min(now - then, waited + took + RAMP_S)
        self._last_failure = now, delay

    def _adjust(self) -> None:
        self._slots.resize(0 if self.held_seconds else self._width)

    def _tick(self) -> None:
        if self._queued and not self.held_seconds and time.monotonic() - self._refused_at > CALM_S:
            self._width = max(self._width, 2 * self._slots.taken)
        self._adjust()
        self._timer = asyncio.get_running_loop().call_later(RAMP_S, self._tick) if self._queued else None
