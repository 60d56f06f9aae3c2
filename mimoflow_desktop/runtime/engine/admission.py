"""Whether one more agent may start: the limit on agents, and the question before a large fan-out."""

import asyncio
from collections.abc import Callable

import msgspec

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.inbox import FanOut, Inbox, Width
from mimoflow_desktop.runtime.context.run import RunContext

SAMPLE = 5


class Admission:
    def __init__(self, run: RunContext, cancel_run: Callable[[], None]) -> None:
        self._run, self._cancel_run = run, cancel_run
        self._counted: set[CallContext] = set()
        self._held: list[CallContext] = []
        self._left_out: set[CallContext] = set()
        self._decision: asyncio.Task[None] | None = None

    def enrol(self, calls: list[CallContext]) -> None:
        """Counts agents that go live together. One that is continuing is never turned away."""
        run = self._run
        for call in calls:
            if call.record.began or len(self._counted) < run.limits.agents:
                self._counted.add(call)
        inbox = None if run.options.wide or run.started.dry else run.resources.inbox
        if inbox and len(self._counted) > run.limits.fan_out:
            self._held += [call for call in calls if call in self._counted and not call.record.began]
            if self._held and not self._decision:
                self._decision = asyncio.create_task(self._decide(inbox))

    async def admit(self, call: CallContext) -> None:
        if self._decision and call in self._counted and not call.record.began:
            with call.waiting(Wait("question") if call is self._held[0] else None):
                await asyncio.shield(self._decision)
        if call in self._left_out:
            raise AgentFailed("skipped", tr("It was not in the sample."))
        if call not in self._counted:
            most = self._run.limits.agents
            raise AgentFailed("over-cap", tr("The run has started {most} agents (limits.agents).", most=most))

    def close(self) -> None:
        if self._decision:
            self._decision.cancel()

    async def _decide(self, inbox: Inbox) -> None:
        run, first = self._run, self._held[0]
        question = FanOut(
            run_id=run.id,
            run_name=run.started.name,
            call=first.record.id,
            label=first.label,
            waiting=len(self._held),
            sample=min(SAMPLE, len(self._held)),
            model=first.model,
        )
        width: Width = await inbox.ask(question)
        if width == "stop":
            self._cancel_run()
            await asyncio.Future()  # the held agents wait until the run's end cancels them
        if width == "all":
            run.adjust(msgspec.structs.replace(run.options, wide=True))
        else:
            self._left_out.update(self._held[SAMPLE:])
            self._counted -= self._left_out
        self._held, self._decision = [], None
