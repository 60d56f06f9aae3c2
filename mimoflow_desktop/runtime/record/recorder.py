"""Writes a run's events in grouped commits, and shows each only once it is stored."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from mimoflow_desktop.core.events import CallFinished, ChildEnded, Event, PassEnded, PassStarted, RunSummary
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.record.journal import Journal
from mimoflow_desktop.runtime.record.view import RunUpdate, RunView, fold
from mimoflow_desktop.store.database import StoreUnavailable
from mimoflow_desktop.store.runs import RunStore

logger = logging.getLogger(__name__)
T = TypeVar("T")
RETRY_S = 0.25
MOST_LOGGED = 50  # failures of one commit: a run past its agent limit fails thousands at once


class Recorder:
    """The one writer of a pass. Without a store, as in a dry run or a preview, events stay in `kept`."""

    def __init__(self, view: RunView, journal: Journal, store: RunStore | None) -> None:
        self.view, self.journal, self._store = view, journal, store
        self.announce: Callable[[RunUpdate], None] = lambda _: None  # for views
        self.on_stored: Callable[[list[Event]], None] = lambda _: None  # for the driver, before any view
        self.kept: list[Event] = []
        self.broken: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self.patience_s = 0.0  # how long a full or locked store is waited for
        self._hurried = False
        self._seq = view.seq
        self._pending: list[Event] = []
        self._stored = asyncio.Event()  # set once the newest event is stored, or never will be
        self._stored.set()
        self._summary: RunSummary | None = None
        self._flusher: asyncio.Task[None] | None = None

    def add(self, event: Event) -> None:
        self._seq += 1
        event.seq, event.time = self._seq, event.time or time.time()
        self.journal.apply(event)
        if self.broken.done():
            return
        if not self._pending:
            self._stored = asyncio.Event()
        self._pending.append(event)
        self.flush()

    def flush(self) -> None:
        """Starts storing new events, and the run's summary, which trails them by one commit."""
        idle = not self.broken.done() and (not self._flusher or self._flusher.done())
        if idle and (self._pending or self._summary != self.view.summary()):
            self._flusher = asyncio.create_task(self._flush())

    async def commit(self) -> None:
        """Returns once all that was added is on disk."""
        await self._stored.wait()
        if self.broken.done():
            raise self.broken.result()

    async def close(self) -> None:
        """As `commit`, and the list of runs is up to date too."""
        if self._flusher:
            await asyncio.shield(self._flusher)
        await self.commit()

    def hurry(self) -> None:
        """Gives up waiting for a full or locked store, because a person is waiting for the run to stop."""
        self.patience_s, self._hurried = 0, True

    async def patiently(self, write: Callable[[], Awaitable[T]]) -> T:
        """Keeps trying a write, so that a passing fault of the store loses nothing paid for."""
        began, told = time.monotonic(), False
        while True:
            try:
                return await write()
            except StoreUnavailable as error:
                if self.broken.done() or time.monotonic() - began >= self.patience_s:
                    raise
                if not told:
                    told = True
                    text = tr("{error} Waiting to save the run's work.", error=error)
                    self.announce(RunUpdate(self.view, [], [self.view.say_unsaved(text)]))
            await asyncio.sleep(RETRY_S)

    async def _flush(self) -> None:
        asked = True
        while self._pending or (
            (asked or self._summary_is_urgent()) and self._summary != self.view.summary()
        ):
            asked = False
            batch, self._pending, stored = self._pending, [], self._stored
            self._summary = self.view.summary()
            try:
                await self._write(self._summary, batch)
                self.on_stored(batch)
                self.announce(fold(self.view, batch))
            except Exception as error:
                self.broken.set_result(error)
                self._stored.set()
                return
            finally:
                stored.set()

    def _summary_is_urgent(self) -> bool:
        """Whether the run has ended or its questions have changed, which other processes learn from it."""
        return bool(self.view.ended or (self._summary and self._summary.asking != len(self.view.questions)))

    async def _write(self, summary: RunSummary, batch: list[Event]) -> None:
        if store := self._store:
            loop = asyncio.get_running_loop()
            append = partial(store.append, summary, batch, lambda: self._hurried)
            await self.patiently(lambda: loop.run_in_executor(store.committer, append))
            _log(summary.id, batch)
        else:
            self.kept += batch


def _log(run_id: str, events: list[Event]) -> None:
    """Writes a run's turning points to the log file."""
    failures = 0
    for event in events:
        match event:
            case CallFinished(failure=failure) if failure and (failures := failures + 1) <= MOST_LOGGED:
                logger.warning("Run %s: call %d failed (%s)", run_id, event.call, failure.reason)
            case PassStarted(options=options):
                logger.info(
                    "Run %s starts %s on %s, limits %s", run_id, event.name, options.model, options.limits
                )
            case ChildEnded(error=str()):
                logger.warning("Run %s: child workflow %d failed", run_id, event.script)
            case PassEnded():
                logger.info(
                    "Run %s is %s%s", run_id, event.status, f" ({event.cause})" if event.cause else ""
                )
