"""What the calls of one pass share."""

import asyncio
import functools
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Hashable
from pathlib import Path
from typing import Any, TypeVar

from mimoflow_desktop.agents.permissions.rules import Rules
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.events import LineLogged, OptionsChanged, PassStarted, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.runtime.context.pause import PauseGate
from mimoflow_desktop.runtime.context.questions import OpenQuestions
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.spending import SpendingCap
from mimoflow_desktop.runtime.record.journal import Replay
from mimoflow_desktop.runtime.record.recorder import Recorder

T = TypeVar("T")


class RunContext:
    def __init__(
        self, resources: Resources, recorder: Recorder, started: PassStarted, answer: str | None = None
    ) -> None:
        """`answer` is for the first `ask()` that comes up."""
        self.resources, self.recorder, self.started, self.answer = resources, recorder, started, answer
        self.id, self.workspace, self.options = recorder.view.id, Path(started.workspace), started.options
        self.limits = resources.settings.limits.but(self.options.limits)
        self.replay = self.new_replay()
        self.gate, self.questions = PauseGate(recorder), OpenQuestions(recorder)
        self.cap = SpendingCap(self.limits, recorder.view.known_cost, recorder.view.unpriced_tokens)
        self.agent_slots = Slots(self.limits.concurrency)
        self.call_slots = Slots(self.limits.concurrency)  # for a script's own `sh` and web calls
        self.skipped_ms = 0  # how far a dry run's timers have put its clock ahead
        self._calls_on: Counter[int] = Counter()  # by line
        self._memo: dict[Hashable, Any] = {}

    @property
    def rules(self) -> Rules:
        return rules_of(self.options, self.resources.settings, self.workspace)

    def new_replay(self, in_flight: Collection[int] = ()) -> Replay:
        started = self.started
        return Replay(self.recorder.journal, self.recorder.add, started.epoch_ms, started.seed, in_flight)

    def adjust(self, options: RunOptions) -> None:
        """Takes new limits or permissions."""
        self.limits, self.options = self.resources.settings.limits.but(options.limits), options
        for slots in (self.agent_slots, self.call_slots):
            slots.resize(self.limits.concurrency)
        self.cap.adjust(self.limits)
        self.recorder.add(OptionsChanged(options))

    def checkpoint(self, *, spending: bool = False) -> None:
        """Raises NeedsPerson if the run is to stop here. With `spending`, a request comes next."""
        self.require_workspace()
        if spending and (reached := self.cap.reached()):
            self.gate.pause(NeedsPerson("spending-cap", reached))
        self.gate.check()

    def require_workspace(self) -> None:
        """Fails the run if its folder is gone, so that no call records that its files are missing."""
        if not self.workspace.is_dir():
            text = tr("The workspace {workspace} is no longer there. Put it back, then resume.")
            self.gate.fail(text.format(workspace=self.workspace))
            self.gate.check()

    def is_to_fail(self, script: int, line: int) -> bool:
        """Whether this `agent()` or `workflow()` is the one whose failure a dry run rehearses. Ask once."""
        if script or not self.options.failing:
            return False
        self._calls_on[line] += 1
        return (line, self._calls_on[line]) == self.options.failing

    def state(self, kind: Callable[["RunContext"], T]) -> T:
        """What a family of primitives keeps between its calls. It is made on first use."""
        if kind not in self._memo:
            self._memo[kind] = kind(self)
        made: T = self._memo[kind]
        return made

    async def once(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """Does `work` for the first call of the pass that asks, and shares the outcome."""
        if key not in self._memo:
            self._memo[key] = asyncio.ensure_future(work())
        result: T = await asyncio.shield(self._memo[key])
        return result

    def note_once(self, text: str) -> None:
        """Adds a line to the transcript, unless this pass has added it already."""
        if ("note", text) not in self._memo:
            self._memo["note", text] = True
            self.recorder.add(LineLogged(0, text))


def rules_of(options: RunOptions, settings: Settings, workspace: Path) -> Rules:
    """The permissions of a run: its own, and those of its project."""
    return _rules((*options.allow, *settings.project(workspace).allow))


@functools.lru_cache(32)
def _rules(texts: tuple[str, ...]) -> Rules:
    return Rules(texts)
