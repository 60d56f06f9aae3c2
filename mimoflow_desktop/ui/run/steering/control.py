"""The actions on the run on screen, and the choices made for its next resume."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.commands import Command, GiveResult, Pick, Restart, Retry, SetLimits, Skip, Tell
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassEnded, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime import AgentNode, NodeStatus, NotRunning, Preview, Resumption, RunView
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.run.steering import forms
from mimoflow_desktop.ui.widgets.dialogs import confirm

REFORMAT = (
    "Your result did not fit the schema. Do no more work: give the same result again, in the right form."
)


def at_work(agent: AgentNode) -> bool:
    return agent.status in ("queued", "running")


class RunController(QObject):
    changed = Signal()

    def __init__(
        self, app: AppContext, view: RunView, window: QWidget, unsent: dict[tuple[str, int], str]
    ) -> None:
        super().__init__()
        self.app, self.view, self._window, self._service = app, view, window, app.service
        self.plan = Resumption()
        self.preview: Preview | None = None
        self.problem = ""  # why there is no preview
        self.resuming = False
        self.unsent = unsent  # messages half typed, by run and call
        self._picking = asyncio.Lock()
        self._ended: PassEnded | None = None

    @property
    def steerable(self) -> bool:
        return not self.view.started.dry

    @property
    def resumable(self) -> bool:
        """Whether Resume is on offer. For a completed run it is only once its script has been edited."""
        view = self.view
        return bool(view.ended and not view.started.dry and (view.status != "completed" or self.plan.script))

    @property
    def options(self) -> RunOptions:
        return self.plan.options or self.view.options

    @property
    def limits(self) -> Limits:
        return self._service.settings.limits.but(self.options.limits)

    def follow(self) -> None:
        """Call it when the run may have ended, or begun again."""
        if self.view.ended is not self._ended:
            self._ended = self.view.ended
            self.replan(self.plan if self._ended else Resumption())

    def replan(self, plan: Resumption) -> None:
        self.plan, self.preview, self.problem = plan, None, ""
        self.app.start(self._look_ahead(), replacing=self)
        self.changed.emit()

    async def _look_ahead(self) -> None:
        if self.resumable and not self.resuming:
            try:
                self.preview = await self._service.preview(
                    self.view.id, replace(self.plan, known_folders=self.app.recent_projects())
                )
            except Refused as refused:
                self.problem = str(refused)
            self.changed.emit()

    async def pause(self) -> None:
        await self._service.pause(self.view.id)

    async def cancel(self) -> None:
        text = tr("Agents at work stop now. Finished work is kept, and you can resume later.")
        title, way_out = tr("Stop this run?"), tr("Don't stop")
        if await confirm(self._window, title, text, tr("Stop the run"), danger=True, way_out=way_out):
            await self._service.cancel(self.view.id)

    async def resume(self, plan: Resumption) -> None:
        if self.resuming:
            return
        self.resuming = True
        self.changed.emit()
        try:
            await self._service.wait(self.view.id)  # it may still be closing
            how = replace(plan, known_folders=self.app.recent_projects())
            workspace = self.view.started.workspace
            await self._service.resume(self.view.id, how)
            if self.view.started.workspace != workspace:  # it has moved
                self.app.open_project_of(self.view.started.workspace)
        finally:
            self.resuming = False
            self.replan(self.plan)

    async def run_the_rest(self) -> None:
        """The skipped agents. Asking for them answers the question before a large fan-out."""
        options = replace(self.options, wide=self.options.wide or self.view.sampled)
        await self.resume(replace(self.plan, picks=self._picks("skipped"), options=options))

    async def retry_failures(self) -> None:
        if self.view.root.counts["skipped"]:  # which `retry_failed` would run as well
            await self.resume(replace(self.plan, picks=self._picks("failed")))
        else:
            await self.resume(replace(self.plan, retry_failed=True))

    def _picks(self, status: NodeStatus) -> dict[int, Pick]:
        agents = (node for node in self.view.root.walk() if isinstance(node, AgentNode))
        return {agent.call: Pick() for agent in agents if agent.status == status}

    async def change_options(self) -> None:
        if chosen := await forms.ask_options(self.app, self._window, self.options, not self.view.ended):
            if self.view.ended:
                self.replan(replace(self.plan, options=chosen))
            else:
                await self._steer(SetLimits(chosen.limits))

    async def skip(self, agent: AgentNode) -> None:
        if await self._gives_up(agent, tr("Skip")):
            await self._steer(Skip(agent.call))

    async def retry(self, agent: AgentNode, model: str = "") -> None:
        if at_work(agent):
            if await self._gives_up(agent, tr("Restart")):
                await self._steer(Restart(agent.call, model))
        else:
            await self._pick(agent, Pick(model=model))

    async def retry_elsewhere(self, agent: AgentNode) -> None:
        if model := await forms.ask_model(self.app, self._window, agent.label, agent.model):
            await self.retry(agent, model)

    async def reformat(self, agent: AgentNode) -> None:
        await self._pick(agent, Pick(note=REFORMAT))

    async def type_result(self, agent: AgentNode) -> None:
        schema = await self._service.history.schema_of(self.view, agent.call)
        if not (typed := await forms.ask_result(self.app, self._window, agent.label, schema)):
            return
        if at_work(agent):
            await self._steer(GiveResult(agent.call, typed[0]))
        else:
            await self._pick(agent, Pick(value=typed[0]))

    async def tell(self, agent: AgentNode, text: str) -> bool:
        if at_work(agent):
            await self._steer(Tell(agent.call, text))
            return True
        return await self._pick(agent, Pick(note=text))

    async def _steer(self, command: Command) -> None:
        await self._service.steer(self.view.id, command)

    async def _gives_up(self, agent: AgentNode, verb: str) -> bool:
        """Asks first if any of its work has been paid for."""
        text = tr("{agent} has begun, and its work so far will not be used.", agent=agent.label)
        return not agent.turns or await confirm(
            self._window,
            tr("Give up this agent's work?"),
            text,
            verb,
            danger=True,
            way_out=tr("Keep its work"),
        )

    async def _pick(self, agent: AgentNode, pick: Pick) -> bool:
        """Asks first, unless this only mends a failure."""
        if self.view.status in ("paused", "cancelled", "interrupted"):
            title = tr("Resume the run?")
            text = tr("This resumes the whole run, not only {agent}. All its unfinished work goes on.")
        elif not agent.failure:
            title = tr("Run again from this agent?")
            text = tr(
                "The run resumes from {agent}. Steps that depend on it may run, and be paid for, again."
            )
        else:
            title = text = ""
        if title and not await confirm(self._window, title, text.format(agent=agent.label), tr("Resume")):
            return False
        async with self._picking:  # the first pick may resume the run, and the next finds it live
            if not self.view.ended:
                with suppress(NotRunning):
                    await self._steer(Retry(agent.call, pick))
                    return True
                await self._service.follow(self.view)
                if self.view.status not in ("completed", "failed"):  # somebody has stopped it meanwhile
                    return False
            await self.resume(replace(self.plan, picks={agent.call: pick}))
        return True
