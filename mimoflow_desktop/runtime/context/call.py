"""One call that a script is waiting for, as its primitive sees it."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from mimoflow_desktop.core.clock import TimeLimit
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.events import CallFinished, WaitChanged
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.record.journal import CallRecord
from mimoflow_desktop.script.execution.protocol import Call
from mimoflow_desktop.script.source import Script


@dataclass(frozen=True)
class Scope:
    """What a workflow, root or child, passes down to its calls."""

    number: int
    script: Script
    folder: Path
    model: str
    slots: tuple[Slots, ...] = ()  # from `maxConcurrentAgents`, innermost first
    phase_model: str = ""  # the one that the user chose for the phase that it is in

    def place_of(self, request: Call) -> str:
        """Where its script made a call, as `file:line:column`."""
        return f"{self.script.file}:{request.line}:{request.column}"


@dataclass
class Draft:
    """What an agent has streamed since its last stored message."""

    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    output: deque[str] = field(default_factory=lambda: deque(maxlen=200))

    def clear(self) -> None:
        for pieces in (self.text, self.reasoning, self.output):
            pieces.clear()

    def joined(self) -> list[str]:
        """Its text, reasoning and output as three strings, to send to another process."""
        return ["".join(pieces) for pieces in (self.text, self.reasoning, self.output)]

    @classmethod
    def from_joined(cls, parts: list[str]) -> "Draft":
        text, reasoning, output = ([part] if part else [] for part in parts)
        return cls(text, reasoning, deque(output))


class ConcurrencyLease:
    """The slots that a working agent holds, one from each limit on agents at once."""

    def __init__(self, slots: Sequence[Slots] = ()) -> None:
        self._slots, self._held = slots, 0
        self._taking = asyncio.Lock()

    async def take(self) -> None:
        async with self._taking:
            for slots in self._slots[self._held :]:
                await slots.acquire()
                self._held += 1

    def release(self) -> None:
        while self._held and not self._taking.locked():
            self._held -= 1
            self._slots[self._held].release()


@dataclass(eq=False)
class CallContext:
    run: RunContext
    record: CallRecord
    request: Call  # as the script made it
    scope: Scope
    label: str
    model: str
    changes: bool  # whether its primitive may change anything
    task: asyncio.Task[None] | None = None
    draft: Draft | None = None
    lease: ConcurrencyLease = field(default_factory=ConcurrencyLease)
    time_limit: TimeLimit | None = None  # an agent's, which stands still while it waits
    answered: bool = False  # an agent has taken its last turn, and only its tidying up is left
    changed_worktree: Json = None  # the one that it leaves, as its script sees it

    @property
    def id(self) -> int:
        return self.record.id

    @property
    def args(self) -> dict[str, Json]:
        return self.request.args

    @property
    def options(self) -> dict[str, Json]:
        return self.args.get("options") or {}

    def result(self, value: Json = None) -> CallFinished:
        return CallFinished(self.id, body=value)

    def clock_stopped(self) -> AbstractContextManager[None]:
        """Time spent inside does not count towards its time limit."""
        return self.time_limit.held() if self.time_limit else nullcontext()

    @contextmanager
    def waiting(self, wait: Wait | None = None) -> Iterator[None]:
        """Marks a wait that a pause may cancel. The agent's card shows the reason, if one is given."""
        self.run.checkpoint()
        if wait:
            self.run.recorder.add(WaitChanged(self.id, wait))
        try:
            with self.run.gate.waiting(), self.clock_stopped():
                yield
        finally:
            if wait:
                self.run.recorder.add(WaitChanged(self.id))

    @asynccontextmanager
    async def holding(self, slots: Slots, purpose: str = "") -> AsyncIterator[None]:
        """Holds one of the slots. While it queues for that, the agent's card shows the purpose."""
        with self.waiting(Wait("queued", one_line(purpose)) if purpose and slots.full else None):
            await slots.acquire()
        try:
            yield
        finally:
            slots.release()

    @asynccontextmanager
    async def leasing(self, *slots: Slots) -> AsyncIterator[None]:
        """Holds one of each of these slots as its `lease`, which it gives up during a long wait."""
        self.lease = ConcurrencyLease(slots)
        try:
            with self.waiting():
                await self.lease.take()
            yield
        finally:
            self.lease.release()
