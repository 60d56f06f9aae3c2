"""A live `agent()` or `skill()`: from its options to a working agent, and from there to a result."""

import asyncio
import random
from contextlib import AsyncExitStack

import msgspec

from mimoflow_desktop.agents import prompts
from mimoflow_desktop.agents.definitions import (
    AgentType,
    find_agent_type,
    list_skills,
    project_instructions,
    skill_text,
)
from mimoflow_desktop.agents.loop import Agent, AgentFailed
from mimoflow_desktop.agents.models.base import Estimate, Model, ModelFailed
from mimoflow_desktop.agents.outside.model import OutsideModel
from mimoflow_desktop.agents.permissions.requests import Denied
from mimoflow_desktop.agents.structured import Output
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Briefing, Prompt, Reply, Usage, Wait
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished, CallReopened, CallStarted, Failure
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.system import shell_title
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.runtime.engine.scene import Job, Scene, Scope
from mimoflow_desktop.runtime.primitives.admission import Admission, BudgetSpent
from mimoflow_desktop.runtime.primitives.agent_host import RecordedAgent
from mimoflow_desktop.runtime.primitives.hosts import Host, Seat
from mimoflow_desktop.runtime.primitives.isolation import Isolation
from mimoflow_desktop.runtime.primitives.options import AgentOptions, read_options
from mimoflow_desktop.runtime.record.ledger import EDITING_TOOLS
from mimoflow_desktop.store.database import StoreError

RETRIED = ("spawn-reject", "timeout", "actor-error")
# Nothing bounds an outside agent's work, so until one has finished this much is assumed, priced or not.
OUTSIDE_WORK = {True: Estimate(True, 0, 2.0), False: Estimate(False, 0, 2_000_000)}


def model_for(scene: Scene, scope: Scope, wanted: Json) -> str:
    if not wanted or wanted == "inherit":
        return scope.model
    name = scene.shared.models.resolve(as_text(wanted))
    if not name:
        used = scope.model or tr("the default")
        scene.note_once(
            tr("The model {wanted} is not set up, so {used} is used.", wanted=as_text(wanted), used=used)
        )
    return name or scope.model


def agent_finished(call: int, value: Json) -> CallFinished:
    """With one line for its card: the text, or an object's own summary."""
    texts = [value.get(name) for name in ("summary", "purpose")] if isinstance(value, dict) else []
    gist = next((text for text in texts if isinstance(text, str)), None) or as_text(value)
    return CallFinished(call, body=value, summary=one_line(gist))


def agent_failed(job: Job, failed: AgentFailed) -> CallFinished:
    throws = job.call.kind == "skill" or isinstance(failed, BudgetSpent)
    return CallFinished(job.record.id, failure=Failure(failed.reason, str(failed), throws))


async def prepare(scene: Scene, job: Job) -> tuple[AgentOptions, AgentType, str]:
    """Its options, type and task. A dry run checks these too."""
    args, workspace = job.call.args, scene.workspace
    try:
        options = read_options(job.options, AgentOptions)
        name = options.agent_type
        kind = await scene.once(("type", name), lambda: asyncio.to_thread(find_agent_type, name, workspace))
        if not kind:
            raise Refused(tr("There is no agent type {name!r} in any agents folder.", name=name))
        if job.call.kind == "agent":
            return options, kind, args["prompt"]
        skill_name = args["name"]
        skill = await asyncio.to_thread(skill_text, skill_name.removeprefix("md:"), workspace)
        if skill is None:
            raise Refused(tr("There is no skill {name!r} in any skills folder.", name=skill_name))
    except Refused as refused:
        raise AgentFailed("spawn-reject", str(refused)) from None
    return options, kind, prompts.USE_SKILL.format(skill=skill, params=as_text(args.get("params", "none")))


class AgentCall:
    def __init__(self, scene: Scene, job: Job, admission: Admission, isolation: Isolation) -> None:
        self._scene, self._job, self._admission, self._isolation = scene, job, admission, isolation

    async def run(self) -> CallFinished:
        scene, job = self._scene, self._job
        try:
            await self._admission.admit(job)
            options, kind, task = await prepare(scene, job)
            retry = options.retry
            for tried in range(job.record.retries, retry.attempts - 1):
                try:
                    return await self._attempt(options, kind, task)
                except AgentFailed as failed:
                    if failed.reason not in RETRIED:
                        raise
                    scene.recorder.add(CallReopened(job.record.id, retry=True))
                    with scene.waiting(job, Wait("retrying", one_line(str(failed)))):
                        longest = min(retry.max_ms, retry.base_ms * 2 ** min(tried, 30))
                        await asyncio.sleep(random.uniform(0, longest) / 1000)
            return await self._attempt(options, kind, task)
        except AgentFailed as failed:
            return agent_failed(job, failed)

    async def _attempt(self, options: AgentOptions, kind: AgentType, task: str) -> CallFinished:
        scene, job = self._scene, self._job
        model = await self._model(kind)
        outside = model if isinstance(model, OutsideModel) else None
        seats = [model.seats] if model.seats else []
        seat = Seat(scene, job, [*job.scope.slots, *seats, scene.slots, scene.shared.pool])
        async with AsyncExitStack() as stack:
            stack.callback(seat.leave)
            await seat.take()
            scene.checkpoint(spending=not job.record.began)
            self._admission.check_budget(job)
            scene.recorder.add(CallStarted(job.record.id, model.name))
            try:
                site = await stack.enter_async_context(self._isolation.site(seat, options, kind.read_only))
                names = kind.tools if options.tools is None else options.tools
                toolbox = await scene.shared.tools.toolbox(
                    site.place, names, scene.limits, Host(seat), model.name
                )
                site.can_edit = not site.place.read_only and any(map(toolbox.has, EDITING_TOOLS))
                stack.push_async_callback(toolbox.close)
                host = RecordedAgent(seat, site, options.check)
                await host.approve_check()
                output = None if options.schema is None else Output(options.schema)
                briefing = await self._briefing(kind, site.place, toolbox, output)
                if isinstance(model, OutsideModel):
                    model = await model.session(toolbox, host, output)
                    stack.push_async_callback(model.close)
            except StoreError:
                raise
            except (Refused, Denied) as refused:
                scene.require_workspace()  # a project that has just moved is no fault of this agent
                raise AgentFailed("spawn-reject", str(refused)) from None
            for name in toolbox.unknown:
                scene.note_once(tr("There is no tool named {name}, so agents go without it.", name=name))
            for problem in toolbox.problems:
                scene.note_once(problem)
            briefing = await host.open(briefing, Prompt(task))
            limits = scene.limits
            if options.stall_ms:
                limits = msgspec.structs.replace(limits, stall_seconds=options.stall_ms / 1000)
            agent = Agent(model, toolbox, briefing, host.messages, output, options.effort, limits, host)
            if outside:  # it tells its cost late, so its whole work is reserved as one request
                async with host.reserve(OUTSIDE_WORK[outside.priced]) as reserved:
                    scene.checkpoint(spending=True)
                    value = await self._work(agent, seat, options)
                    reserved.settle(sum((m.usage for m in host.messages if isinstance(m, Reply)), Usage()))
            else:
                value = await self._work(agent, seat, options)
            finished = agent_finished(job.record.id, value)
            site.summary = as_text(finished.body, indent=2)
            return finished

    async def _work(self, agent: Agent, seat: Seat, options: AgentOptions) -> Json:
        seconds = options.timeout_ms / 1000 or self._scene.limits.agent_seconds
        try:
            if not seconds:
                return await agent.run()
            async with time_limit(seconds) as seat.limit:
                return await agent.run()
        except ModelFailed as failed:
            raise AgentFailed("actor-error", str(failed)) from None
        except TimeoutError:
            if not (seat.limit and seat.limit.expired()):
                raise
            source = "timeoutMs" if options.timeout_ms else "limits.agent_seconds"
            raise AgentFailed(
                "timeout",
                tr("Timed out after {seconds:g} s ({source}).", seconds=seconds, source=source),
            ) from None

    async def _model(self, kind: AgentType) -> Model | OutsideModel:
        scene, job = self._scene, self._job
        name = job.record.model or model_for(scene, job.scope, job.options.get("model") or kind.model)
        try:
            return await _opened(scene, name)
        except Refused as refused:
            scene.note_once(
                tr(
                    "{name} cannot be used, so {model} is. {refused}",
                    name=name,
                    model=scene.options.model,
                    refused=refused,
                )
            )
            return await _opened(scene, scene.options.model)

    async def _briefing(
        self, kind: AgentType, place: WorkDir, toolbox: Toolbox, output: Output | None
    ) -> Briefing:
        scene = self._scene
        instructions, skills = await scene.once(
            "knowledge",
            lambda: asyncio.to_thread(
                lambda: (project_instructions(place.project), list_skills(place.project))
            ),
        )
        system = prompts.system_prompt(
            role=kind.prompt,
            place=place,
            shell=shell_title(),
            instructions=instructions,
            skills=skills if any(spec.name == "skill" for spec in toolbox.specs) else [],
            structured=output is not None,
        )
        return Briefing(system, [*toolbox.specs, output.spec()] if output else toolbox.specs)


async def _opened(scene: Scene, name: str) -> Model | OutsideModel:
    return await scene.once(("model", name), lambda: scene.shared.models.open(name))
