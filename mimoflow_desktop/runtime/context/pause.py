"""Pausing a run without losing paid work."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.events import PauseRequested
from mimoflow_desktop.runtime.record.recorder import Recorder


class PauseGate:
    """Once a pause is asked for, calls that merely wait are cancelled, and the rest stop at `check`."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.reason: NeedsPerson | None = None  # set while the run is pausing
        self.failure = ""  # set if the pause is to end as a failure
        self._waiting: Counter[asyncio.Task[Any]] = Counter()

    def pause(self, reason: NeedsPerson) -> None:
        if not self.reason:
            self.reason = reason
            self._recorder.add(PauseRequested(str(reason)))
            for task in self._waiting:
                task.cancel()
        elif reason.cause == "person":  # whose pause does not end by itself, as an outage's does
            self.reason = reason

    def fail(self, why: str) -> None:
        """Fails the run for a fault that is no call's, once what is in flight has been saved."""
        self.failure = self.failure or why
        self.pause(NeedsPerson("person", why))

    def check(self) -> None:
        if self.reason:
            raise NeedsPerson(self.reason.cause, str(self.reason))

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Marks a wait that a pause may cancel."""
        task = asyncio.current_task()
        assert task
        self._waiting[task] += 1
        try:
            yield
        finally:
            self._waiting[task] -= 1
            if not self._waiting[task]:
                del self._waiting[task]
