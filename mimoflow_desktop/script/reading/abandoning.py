"""Lets a cancelled task stop the threads that read syntax for it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Abandoned(Exception):
    """Ends a thread whose result nobody waits for."""


given_up: ContextVar[Callable[[], int]] = ContextVar("given_up", default=lambda: 0)


@contextmanager
def abandonable() -> Iterator[None]:
    """Threads started in here stop reading syntax as soon as the task is cancelled.

    A thread that went on would take turns with the window, and slow the very key that made it pointless.
    """
    task = asyncio.current_task()
    assert task
    token = given_up.set(task.cancelling)
    try:
        yield
    finally:
        given_up.reset(token)


def stop_if_given_up() -> None:
    if given_up.get()():
        raise Abandoned
