"""Whether one more agent may start: the limit on agents, and the question before a large fan-out."""

import asyncio
from collections.abc import Callable

import msgspec

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import FanOut
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.run import RunContext

SAMPLE = 5


class Admission:
    def __init__(self, run: RunContext, cancel_run: Callable[[], None]) -> None:
        self._run, self._cancel_run = run, cancel_run
        self._counted: set[int] = set()  # by call id, as are the next two
        self._held: dict[int, CallContext] = {}
        self._left_out: set[int] = set()
        self._decision: asyncio.Task[None] | None = None

    def enrol(self, calls: list[CallContext]) -> None:
        """Counts agents that go live together, and asks if they are many. One that continues is let in."""
        run = self._run
        for call in calls:
            if call.record.began or len(self._counted) < run.limits.agents:
                self._counted.add(call.id)
        asks = run.started.attended and not (run.options.wide or run.started.dry)
        if asks and len(self._counted) > run.limits.fan_out:
            self._held |= {
                call.id: call for call in calls if call.id in self._counted and not call.record.began
            }
            if self._held and not self._decision:
                self._decision = asyncio.create_task(self._decide())

    async def admit(self, call: CallContext) -> None:
        """Returns once the agent may start. Raises AgentFailed."""
        if self._decision and call.id in self._counted and not call.record.began:
            with call.waiting(Wait("question") if call.id == next(iter(self._held)) else None):
                await asyncio.shield(self._decision)
        if call.id in self._left_out:
            self._left_out.remove(call.id)  # so that a person can retry it
            raise AgentFailed("skipped", tr("It was not in the sample."))
        if call.id not in self._counted:
            most = self._run.limits.agents
            raise AgentFailed("over-cap", tr("The run has started {most} agents (limits.agents).", most=most))

    async def close(self) -> None:
        if self._decision:
            self._decision.cancel()
            await asyncio.wait([self._decision])

    async def _decide(self) -> None:
        run, first = self._run, next(iter(self._held.values()))
        question = FanOut(
            call=first.record.id,
            label=first.label,
            waiting=len(self._held),
            sample=min(SAMPLE, len(self._held)),
            model=first.model,
        )
        width = await run.questions.ask(question)
        if width == "stop":
            self._cancel_run()
            await asyncio.Future()  # the held agents wait until the run's end cancels them
        if width == "all":
            run.adjust(msgspec.structs.replace(run.options, wide=True))
        else:
            self._left_out.update(list(self._held)[SAMPLE:])
            self._counted -= self._left_out
        self._held, self._decision = {}, None
