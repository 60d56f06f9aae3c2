"""Slow blocking work, such as git's, on threads of its own.

`asyncio.to_thread` is for quick work such as reading the store, which must never queue behind a checkout.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_pool = ThreadPoolExecutor(32, "slow")


class Cancelled(BaseException):
    """Raised in the thread of `cancellable` work whose caller was cancelled."""


class _Cancellation:
    """What `cancellable` shares with its thread: whether to stop, and how."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.requested = False
        self.stops: list[Callable[[], None]] = []

    def request(self) -> None:
        with self.lock:
            self.requested = True
            while self.stops:
                self.stops.pop()()


_cancellation = contextvars.ContextVar[_Cancellation | None]("cancellation", default=None)


async def cancellable(work: Callable[P, T], /, *args: P.args, **options: P.kwargs) -> T:
    """Runs `work` on a thread. Cancelling ends the program that it is running, and waits for the thread."""
    cancellation, context = _Cancellation(), contextvars.copy_context()
    context.run(_cancellation.set, cancellation)
    submitted = _pool.submit(lambda: context.run(work, *args, **options))

    def stop() -> None:
        submitted.cancel()  # if it has not begun
        cancellation.request()

    return await outcome(asyncio.wrap_future(submitted), stop)


async def to_the_end(work: Callable[P, T], /, *args: P.args, **options: P.kwargs) -> T:
    """Runs `work` on a thread. A cancelled caller still waits for all of it."""
    context = contextvars.copy_context()
    return await outcome(asyncio.wrap_future(_pool.submit(lambda: context.run(work, *args, **options))))


@contextmanager
def on_cancel(stop: Callable[[], None]) -> Iterator[None]:
    """In `cancellable` work, has a cancellation call `stop`, which must not block, and raise Cancelled."""
    cancellation = _cancellation.get() or _Cancellation()
    with cancellation.lock:
        if cancellation.requested:
            stop()
        else:
            cancellation.stops.append(stop)
    try:
        yield
    finally:
        with cancellation.lock, suppress(ValueError):
            cancellation.stops.remove(stop)
    stop_if_cancelled()


def stop_if_cancelled() -> None:
    """In `cancellable` work, raises Cancelled once its caller has been cancelled."""
    if (cancellation := _cancellation.get()) and cancellation.requested:
        raise Cancelled


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A step of `cancellable` work that a cancellation does not stop."""
    token = _cancellation.set(None)
    try:
        yield
    finally:
        _cancellation.reset(token)


async def outcome(running: asyncio.Future[T], stop: Callable[[], None] = lambda: None) -> T:
    """The work's result. A cancellation calls `stop`, and is raised only once the work has ended."""
    try:
        await asyncio.wait([running])
    except asyncio.CancelledError:
        stop()
        while not running.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([running])
        if not running.cancelled():
            running.exception()  # or asyncio would report that nobody looked at it
        raise
    return running.result()
