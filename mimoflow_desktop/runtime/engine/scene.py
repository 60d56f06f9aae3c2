"""What the calls of one pass share, and what all runs of a process share."""

from __future__ import annotations

import asyncio
import functools
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from mimoflow_desktop.agents.models.catalog import Models
from mimoflow_desktop.agents.permissions.requests import PermissionRequest
from mimoflow_desktop.agents.permissions.rules import Rules
from mimoflow_desktop.agents.tools.catalog import Tools
from mimoflow_desktop.core.conversation import Usage, Wait
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.events import (
    LineLogged,
    OptionsChanged,
    PassStarted,
    PauseRequested,
    RunOptions,
    WaitChanged,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings import Settings, save_setting
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.engine.spending import SpendingCap
from mimoflow_desktop.runtime.inbox import Inbox
from mimoflow_desktop.runtime.record.journal import CallRecord, Replay
from mimoflow_desktop.runtime.record.recorder import Recorder
from mimoflow_desktop.script.execution.protocol import Call
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.store.database import Database
from mimoflow_desktop.store.runs import RunStore
from mimoflow_desktop.store.worktrees import WorktreeStore

T = TypeVar("T")


class Shared:
    def __init__(self, settings: Settings, database: Database, inbox: Inbox | None) -> None:
        self.settings, self.database, self.inbox = settings, database, inbox
        self.runs, self.worktrees = RunStore(database), WorktreeStore(database)
        self.models, self.tools = Models(lambda: self.settings), Tools(lambda: self.settings)
        self.pool, self.checks = Slots(settings.limits.concurrency), Slots(settings.limits.checks)
        self._granting = asyncio.Lock()

    async def remember_grant(self, workspace: Path, rules: list[str]) -> None:
        async with self._granting:
            known = self.settings.project(workspace).allow
            if new := [rule for rule in rules if rule not in known]:
                place = ("projects", str(workspace), "allow")
                self.settings = await asyncio.to_thread(save_setting, place, [*known, *new])


@dataclass(frozen=True)
class Scope:
    """What a workflow, root or child, passes down to its calls."""

    number: int
    script: Script
    folder: Path
    model: str
    slots: tuple[Slots, ...] = ()  # from `maxConcurrentAgents`, innermost first


@dataclass
class Draft:
    """What an agent has streamed since its last stored message."""

    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    output: deque[str] = field(default_factory=lambda: deque(maxlen=200))

    def clear(self) -> None:
        for pieces in (self.text, self.reasoning, self.output):
            pieces.clear()


@dataclass(eq=False)
class Job:
    """A call that a script is waiting for."""

    record: CallRecord
    call: Call
    scope: Scope
    label: str
    model: str = ""
    task: asyncio.Task[None] | None = None
    draft: Draft | None = None
    left: Json = None  # the changed worktree it leaves, as its script sees it

    @property
    def options(self) -> dict[str, Json]:
        return self.call.args.get("options") or {}


class Scene:
    def __init__(self, shared: Shared, recorder: Recorder, started: PassStarted) -> None:
        self.shared, self.recorder, self.started = shared, recorder, started
        self.run_id, self.workspace = recorder.view.id, Path(started.workspace)
        self.replay = Replay(recorder.journal, recorder.add, started.epoch_ms, started.seed)
        self.options = started.options
        self.limits = shared.settings.limits.but(self.options.limits)
        self.slots, self.commands = Slots(self.limits.concurrency), Slots(self.limits.concurrency)
        self.cap = SpendingCap(self.limits, recorder.view.known_cost, recorder.view.unpriced_tokens)
        self.pausing: NeedsPerson | None = None
        self.failing = ""  # why the pause is to end as a failure
        self.live_tokens = 0  # for `budget`: output tokens of results reused, and of all live turns
        self._waiting: Counter[asyncio.Task[Any]] = Counter()
        self._once: dict[Hashable, asyncio.Future[Any]] = {}
        self._noted: set[str] = set()

    def adjust(self, options: RunOptions) -> None:
        self.limits = self.shared.settings.limits.but(options.limits)
        self.options = options
        for slots in (self.slots, self.commands):
            slots.resize(self.limits.concurrency)
        self.cap.adjust(self.limits)
        self.recorder.add(OptionsChanged(options))

    def spend(self, usage: Usage) -> None:
        self.live_tokens += usage.output
        self.cap.add(usage)

    def allows(self, need: PermissionRequest) -> bool:
        return rules_of(self.options, self.shared.settings, self.workspace).allows(need)

    def pause(self, need: NeedsPerson) -> None:
        """Requests and tools in flight go on to their end. Whatever merely waits stops now."""
        if not self.pausing:
            self.pausing = need
            self.recorder.add(PauseRequested(str(need)))
            for task in self._waiting:
                task.cancel()
        elif need.cause == "person":  # whose pause does not end by itself, as an outage's does
            self.pausing = need

    def wind_down(self, why: str) -> None:
        """Fails the run for a fault that is no call's, once what is in flight has been saved."""
        self.failing = self.failing or why
        self.pause(NeedsPerson("person", why))

    def require_workspace(self) -> None:
        """Without it, a call would record that files are missing, or make the folder anew."""
        if not self.workspace.is_dir():
            self.wind_down(
                tr(
                    "The workspace {workspace} is no longer there. Put it back, then resume.",
                    workspace=self.workspace,
                )
            )
            raise NeedsPerson("person", self.failing)

    def checkpoint(self, *, spending: bool = False) -> None:
        self.require_workspace()
        if spending and (reached := self.cap.reached()):
            self.pause(NeedsPerson("spending-cap", reached))
        if self.pausing:
            raise NeedsPerson(self.pausing.cause, str(self.pausing))

    @contextmanager
    def waiting(self, job: Job, wait: Wait | None = None) -> Iterator[None]:
        """Nothing is lost if the task is cancelled in here. Its card shows `wait`."""
        self.checkpoint()
        task = asyncio.current_task()
        assert task
        self._waiting[task] += 1
        if wait:
            self.recorder.add(WaitChanged(job.record.id, wait))
        try:
            yield
        finally:
            self._waiting[task] -= 1
            if not self._waiting[task]:
                del self._waiting[task]
            if wait:
                self.recorder.add(WaitChanged(job.record.id))

    async def once(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """Does `work` for the first call of the pass that asks, and shares the outcome."""
        if key not in self._once:
            self._once[key] = asyncio.ensure_future(work())
        result: T = await asyncio.shield(self._once[key])
        return result

    def note_once(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self.recorder.add(LineLogged(0, text))


def rules_of(options: RunOptions, settings: Settings, workspace: Path) -> Rules:
    return _rules((*options.allow, *settings.project(workspace).allow))


@functools.lru_cache(32)
def _rules(texts: tuple[str, ...]) -> Rules:
    return Rules(texts)
