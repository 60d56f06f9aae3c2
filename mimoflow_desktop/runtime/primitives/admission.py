"""Whether one more agent may start: the agent cap, the budget, and the question before a large fan-out."""

import asyncio
from collections.abc import Callable

import msgspec

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.inbox import FanOut, Inbox, Width

SAMPLE = 5


class BudgetSpent(AgentFailed):
    """Throws in the script, as `agent()` would have if it were called now."""


class Admission:
    def __init__(self, scene: Scene, cancel_run: Callable[[], None]) -> None:
        self._scene, self._cancel_run = scene, cancel_run
        self._counted: set[Job] = set()
        self._held: list[Job] = []
        self._left_out: set[Job] = set()
        self._decision: asyncio.Task[None] | None = None

    def enrol(self, jobs: list[Job]) -> None:
        """Counts agents that go live together. One that is continuing is never turned away."""
        scene = self._scene
        for job in jobs:
            if job.record.began or len(self._counted) < scene.limits.agents:
                self._counted.add(job)
        inbox = None if scene.options.wide or scene.started.dry else scene.shared.inbox
        if inbox and len(self._counted) > scene.limits.fan_out:
            self._held += [job for job in jobs if job in self._counted and not job.record.began]
            if self._held and not self._decision:
                self._decision = asyncio.create_task(self._decide(inbox))

    async def admit(self, job: Job) -> None:
        if self._decision and job in self._counted and not job.record.began:
            with self._scene.waiting(job, Wait("question") if job is self._held[0] else None):
                await asyncio.shield(self._decision)
        if job in self._left_out:
            raise AgentFailed("skipped", tr("It was not in the sample."))
        if job not in self._counted:
            most = self._scene.limits.agents
            raise AgentFailed("over-cap", tr("The run has started {most} agents (limits.agents).", most=most))

    def check_budget(self, job: Job) -> None:
        total, spent = self._scene.options.budget_tokens, self._scene.live_tokens
        if total is not None and spent >= total and not job.record.began:
            raise BudgetSpent("over-cap", tr("The budget of {total} output tokens is spent.", total=total))

    def close(self) -> None:
        if self._decision:
            self._decision.cancel()

    async def _decide(self, inbox: Inbox) -> None:
        scene, first = self._scene, self._held[0]
        question = FanOut(
            run_id=scene.run_id,
            run_name=scene.started.name,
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
            scene.adjust(msgspec.structs.replace(scene.options, wide=True))
        else:
            self._left_out.update(self._held[SAMPLE:])
            self._counted -= self._left_out
        self._held, self._decision = [], None
