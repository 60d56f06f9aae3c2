"""What a person can do to a run that is live in this process."""

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import UserMessageQueued
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.engine.scene import Draft, Job
from mimoflow_desktop.runtime.inbox import check_answer
from mimoflow_desktop.runtime.primitives.agent import agent_failed, agent_finished


class Steering:
    """Each method raises Refused if that agent has finished meanwhile."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def draft(self, call: int) -> Draft | None:
        job = self._driver.scripts.jobs.get(call)
        return job.draft if job else None

    def tell(self, call: int, text: str) -> None:
        """The agent reads it before its next turn."""
        if text.strip():
            self._driver.scene.recorder.add(UserMessageQueued(self._job(call).record.id, well_formed(text)))

    async def skip(self, call: int) -> None:
        job = await self._driver.interrupt(call)
        self._driver.finish(job, agent_failed(job, AgentFailed("skipped", tr("You skipped it."))))

    async def restart(self, call: int, model: str = "") -> None:
        if model:
            model = (await self._driver.scene.shared.models.open(model)).name
        self._driver.restart(await self._driver.interrupt(call), model)

    async def give_result(self, call: int, value: Json) -> None:
        check_answer(self._job(call).options.get("schema"), value)
        self._driver.finish(await self._driver.interrupt(call), agent_finished(call, value))

    def _job(self, call: int) -> Job:
        job = self._driver.scripts.jobs.get(call)
        if not job or job.record.finished or self._driver.ending:
            raise Refused(tr("That agent is no longer at work."))
        return job
