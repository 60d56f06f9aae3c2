"""A dry run's calls: no model, no command, no network and no write. File reads are real."""

import asyncio
import time
from pathlib import Path

from msgspec import UNSET

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.conversation import Prompt
from mimoflow_desktop.core.events import CallFinished, CallStarted, MessageRecorded
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas import placeholder
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.primitives.agent import agent_failed, agent_finished, model_for, prepare
from mimoflow_desktop.runtime.primitives.files import Files
from mimoflow_desktop.runtime.primitives.hosts import ScriptHost
from mimoflow_desktop.runtime.primitives.live import LiveCalls

SUSPECT = ("undefined", "[object Object]")
TIMER_SPEED = 1000


class DryCalls(LiveCalls):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene, lambda: None)
        self._memory: dict[Path, str] = {}
        self._skipped_ms = 0

    async def perform(self, job: Job) -> CallFinished:
        finished = await super().perform(job)
        finished.at_ms = time.time_ns() // 1_000_000 + self._skipped_ms
        return finished

    async def agent(self, job: Job) -> CallFinished:
        scene, call = self.scene, job.record.id
        try:
            await self.admission.admit(job)
            options, kind, task = await prepare(scene, job)
        except AgentFailed as failed:
            return agent_failed(job, failed)
        scene.recorder.add(
            CallStarted(call, model_for(scene, job.scope, job.options.get("model") or kind.model))
        )
        scene.recorder.add(MessageRecorded(call, body=Prompt(task)))
        for word in SUSPECT:
            if word in task:
                where = f"{job.scope.script.file}:{job.call.line}:{job.call.column}"
                scene.note_once(tr("{where}: warning: a prompt contains “{word}”", where=where, word=word))
        if options.isolated:
            job.left = self._worktree(job) | {"changed": True}
        return agent_finished(call, "(dry run)" if options.schema is None else placeholder(options.schema))

    async def command(self, job: Job) -> CallFinished:
        return CallFinished(job.record.id, body={"code": 0, "stdout": "", "stderr": ""})

    async def web(self, job: Job) -> CallFinished:
        return CallFinished(job.record.id, body="(dry run)")

    async def ask(self, job: Job) -> CallFinished:
        value = job.options.get("default", UNSET)
        schema = job.options.get("schema") or {"type": "string"}
        return CallFinished(job.record.id, body=placeholder(schema) if value is UNSET else value)

    async def timer(self, job: Job) -> CallFinished:
        """Sped up, so that timers keep their order and a long one still loses a race against an agent."""
        ms, due = job.call.args["ms"], self._skipped_ms + int(job.call.args["ms"])
        await asyncio.sleep(ms / 1000 / TIMER_SPEED)
        self._skipped_ms = max(self._skipped_ms, due)
        return CallFinished(job.record.id)

    async def worktree(self, job: Job) -> CallFinished:
        return CallFinished(job.record.id, body=self._worktree(job) | {"conflicts": []})

    def files(self, job: Job) -> Files:
        return Files(job.scope.folder, [], self.scene.limits.value_mb, self._memory)

    def file_host(self, job: Job) -> ScriptHost:
        return ScriptHost(self.scene, job, changes=False)

    def _worktree(self, job: Job) -> dict[str, Json]:
        """It stands for the workspace itself, so that file calls in it find the project's files."""
        return {"branch": f"mimoflow/dry-run-{job.record.id}/work", "directory": str(job.scope.folder)}
