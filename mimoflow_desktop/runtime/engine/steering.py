"""What a person can do to a run that is live in this process."""

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import UserMessageQueued
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.runtime.context.call import CallContext, Draft
from mimoflow_desktop.runtime.context.inbox import check_answer
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.primitives.agents import agent_failed, agent_finished


class Steering:
    """Each method raises Refused if that agent has finished meanwhile."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def draft(self, call_id: int) -> Draft | None:
        call = self._driver.scripts.calls.get(call_id)
        return call.draft if call else None

    def tell(self, call_id: int, text: str) -> None:
        """The agent reads it before its next turn."""
        if text.strip():
            self._driver.run.recorder.add(UserMessageQueued(self._call(call_id).record.id, well_formed(text)))

    async def skip(self, call_id: int) -> None:
        call = await self._driver.interrupt(call_id)
        self._driver.finish(call, agent_failed(call, AgentFailed("skipped", tr("You skipped it."))))

    async def restart(self, call_id: int, model: str = "") -> None:
        if model:
            model = (await self._driver.run.resources.models.open(model)).name
        self._driver.restart(await self._driver.interrupt(call_id), model)

    async def give_result(self, call_id: int, value: Json) -> None:
        check_answer(self._call(call_id).options.get("schema"), value)
        self._driver.finish(await self._driver.interrupt(call_id), agent_finished(call_id, value))

    def _call(self, call_id: int) -> CallContext:
        call = self._driver.scripts.calls.get(call_id)
        if not call or call.record.finished or self._driver.ending:
            raise Refused(tr("That agent is no longer at work."))
        return call
