"""Has a provider cache what sibling agents share, once, before the rest of them start.

A provider caches the beginning of a request, and can serve it only once the answer to that request has
begun. Siblings that start together would each pay for the same briefing, and for the diff or brief with
which their tasks open. So one goes first, and the others wait for its answer to begin.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from msgspec.structs import replace

from mimoflow_desktop.agents.models.base import Listener, Request
from mimoflow_desktop.agents.models.wires.events import encode
from mimoflow_desktop.agents.models.wires.history import Target
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import tr

SMALLEST_CACHED = 4096  # bytes: about 1,024 tokens
SHORTEST_OPENING, CUT_EVERY = 2048, 512  # characters
CACHE_LIFE_S, MEMORY_S = 270.0, 3600.0
# A sibling waits this long at most, and a second more for each so many characters that the model must read.
LONGEST_WAIT_S, READ_PER_S = 5.0, 20_000


@dataclass
class _Prefix:
    """The beginning of a request: its briefing, and the first `length` characters of its task."""

    length: int
    tasks: int = 0  # how many begin so
    used_at: float = 0.0
    written: asyncio.Event | None = None  # there once a request is sent to cache it, and set when it has

    @property
    def saving(self) -> float:
        """The characters that each of its tasks reads from the cache, on average."""
        return self.length if self.written else self.length * (self.tasks - 1) / self.tasks


class Warmup:
    """What one model has lately been sent. It keeps hashes, and no text."""

    def __init__(self, target: Target) -> None:
        # Elsewhere a briefing alone is cached for no fee, and is too small to be worth a wait.
        self._waits_for_briefing = target.marks_cache
        self._prefixes: dict[int, _Prefix] = {}
        # By task. A task keeps its opening, since another cut would lose its conversation's cache.
        self._chosen: dict[int, _Prefix] = {}
        self._swept_at = time.monotonic()

    @asynccontextmanager
    async def turn(
        self, request: Request, listener: Listener
    ) -> AsyncIterator[tuple[Request, Callable[[], None]]]:
        """Gives the request with its `opening`, and a function to call when the answer begins."""
        briefing = encode((request.briefing, request.effort))  # a provider keeps a cache for each effort
        prefix = await self._shared_prefix(hash(briefing), request.messages[0].text)
        request = replace(request, opening=prefix.length)
        now = time.monotonic()
        expired, prefix.used_at = now - prefix.used_at > CACHE_LIFE_S, now
        if prefix.written and not expired:
            size = len(briefing) + prefix.length
            if size >= SMALLEST_CACHED and (prefix.length or self._waits_for_briefing):
                await _wait_for(prefix.written, LONGEST_WAIT_S + size / READ_PER_S, listener)
            yield request, lambda: None
            return
        written = prefix.written = asyncio.Event()
        try:
            yield request, written.set
        finally:
            if not written.is_set():  # it was never answered, so the next request goes first
                prefix.written = None
                written.set()

    async def _shared_prefix(self, briefing: int, task: str) -> _Prefix:
        """The prefix of this task that saves most. It is the briefing alone if no other task opens alike."""
        self._forget_old()
        alone = self._prefixes.setdefault(briefing, _Prefix(0))
        if len(task) <= SHORTEST_OPENING:
            return alone
        whole = hash((briefing, task))
        if whole not in self._chosen:
            candidates = list(self._count(briefing, task))
            await asyncio.sleep(0)  # siblings that start at the same moment are counted too
            shared = (prefix for prefix in candidates if prefix.tasks > 1)
            self._chosen.setdefault(whole, max(shared, key=lambda prefix: prefix.saving, default=alone))
        return self._chosen[whole]

    def _count(self, briefing: int, task: str) -> Iterator[_Prefix]:
        """Counts the task under each of its prefixes, and gives those."""
        key, start, now = briefing, 0, time.monotonic()
        for cut in _cuts(task):
            key, start = hash((key, task[start:cut])), cut
            prefix = self._prefixes.setdefault(key, _Prefix(cut, used_at=now))
            prefix.tasks += 1
            yield prefix

    def _forget_old(self) -> None:
        now = time.monotonic()
        if now - self._swept_at > CACHE_LIFE_S:
            self._swept_at = now
            self._prefixes, self._chosen = (
                {key: prefix for key, prefix in known.items() if now - prefix.used_at < MEMORY_S}
                for known in (self._prefixes, self._chosen)
            )


def _cuts(task: str) -> Iterator[int]:
    """Where an opening may end: after a line, unless the line is very long, and with text on both sides.

    A cut depends only on the text before it, so tasks that open alike have the same cuts.
    """
    least, end = len(task) - len(task.lstrip()) + SHORTEST_OPENING, len(task.rstrip())
    while (cut := task.find("\n", least, least + CUT_EVERY) + 1 or least + CUT_EVERY) < end:
        yield cut
        least = cut + CUT_EVERY


async def _wait_for(written: asyncio.Event, seconds: float, listener: Listener) -> None:
    if not written.is_set():
        wait = Wait("queued", tr("A sibling is writing the prompt cache"))
        with listener.waiting(wait), suppress(TimeoutError):
            async with time_limit(seconds):
                await written.wait()
