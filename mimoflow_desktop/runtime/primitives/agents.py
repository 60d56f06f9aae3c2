"""`agent()` and `skill()`: from its options to a working agent, and from there to a result."""

import asyncio
import random
from contextlib import AsyncExitStack, nullcontext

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
from mimoflow_desktop.agents.models.outside_agents import OutsideModel
from mimoflow_desktop.agents.outside.start import open_session
from mimoflow_desktop.agents.recordings.finding import recording_named
from mimoflow_desktop.agents.structured import Output
from mimoflow_desktop.agents.tools.builtin.today import today, with_today_tool
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Briefing, Prompt, Reply, Usage, Wait
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished, CallReopened, CallStarted, Failure, MessageRecorded
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.schemas import placeholder
from mimoflow_desktop.core.system import shell_title
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.runtime.context.call import CallContext, Scope
from mimoflow_desktop.runtime.context.permissions import CallToolContext
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.primitives.agent_recorder import AgentRecorder
from mimoflow_desktop.runtime.primitives.gist import fields_of, gist_of
from mimoflow_desktop.runtime.primitives.options import AgentOptions, read_options
from mimoflow_desktop.runtime.primitives.reuse import EarlierAnswer, EarlierRun, fingerprint
from mimoflow_desktop.runtime.primitives.worktrees import RunWorktrees, dry_reference
from mimoflow_desktop.runtime.record.ledger import EDITING_TOOLS
from mimoflow_desktop.store.database import StoreError

RETRIED = ("spawn-reject", "timeout", "actor-error")
# Nothing bounds an outside agent's work, so until one has finished this much is assumed, priced or not.
OUTSIDE_WORK = {True: Estimate(True, 0, 2.0), False: Estimate(False, 0, 2_000_000)}
SUSPECT = ("undefined", "[object Object]")  # in a prompt, these mean that a script passed the wrong thing


class BudgetSpent(AgentFailed):
    """The script's budget ran out while the agent was queued. Unlike other failures, it throws."""


def model_for(run: RunContext, scope: Scope, wanted: Json) -> str:
    """The full name of the model chosen for the phase, or that the script asks for, or its workflow's."""
    if scope.phase_model:
        return scope.phase_model
    if not wanted or wanted == "inherit":
        return scope.model
    name = run.resources.models.resolve(as_text(wanted))
    if not name:
        used = scope.model or tr("the default")
        run.note_once(
            tr("The model {wanted} is not set up, so {used} is used.", wanted=as_text(wanted), used=used)
        )
    return name or scope.model


def agent_finished(call_id: int, value: Json) -> CallFinished:
    return CallFinished(call_id, body=value, summary=gist_of(value), fields=fields_of(value))


def agent_failed(call: CallContext, failed: AgentFailed) -> CallFinished:
    throws = call.request.kind == "skill" or isinstance(failed, BudgetSpent)
    return CallFinished(call.id, failure=Failure(failed.reason, str(failed), throws))


async def _prepare(call: CallContext) -> tuple[AgentOptions, AgentType, str]:
    """Its options, type and task. A dry run checks these too."""
    run, args, workspace = call.run, call.args, call.run.workspace
    try:
        options = read_options(call.options, AgentOptions)
        name = options.agent_type
        kind = await run.once(("type", name), lambda: asyncio.to_thread(find_agent_type, name, workspace))
        if not kind:
            raise Refused(tr("There is no agent type {name!r} in any agents folder.", name=name))
        if call.request.kind == "agent":
            return options, kind, args["prompt"]
        skill_name = args["name"]
        skill = await asyncio.to_thread(skill_text, skill_name.removeprefix("md:"), workspace)
        if skill is None:
            raise Refused(tr("There is no skill {name!r} in any skills folder.", name=skill_name))
    except Refused as refused:
        raise AgentFailed("spawn-reject", str(refused)) from None
    return options, kind, prompts.USE_SKILL.format(skill=skill, params=as_text(args.get("params", "none")))


async def run_agent(call: CallContext) -> CallFinished:
    """Runs an agent. Raises AgentFailed once its `retry` option allows no more attempts."""
    call.answered = False  # a person may have restarted it
    options, kind, task = await _prepare(call)
    retry = options.retry
    for tried in range(call.record.retries, retry.attempts - 1):
        try:
            return await _attempt(call, options, kind, task)
        except AgentFailed as failed:
            if failed.reason not in RETRIED:
                raise
            call.run.recorder.add(CallReopened(call.id, retry=True))
            with call.waiting(Wait("retrying", one_line(str(failed)))):
                longest = min(retry.max_ms, retry.base_ms * 2 ** min(tried, 30))
                await asyncio.sleep(random.uniform(0, longest) / 1000)
    return await _attempt(call, options, kind, task)


async def dry_agent(call: CallContext) -> CallFinished:
    if call.request.kind == "agent" and call.run.is_to_fail(call.scope.number, call.request.line):
        raise AgentFailed("actor-error", tr("This failure is only a rehearsal."))
    run, (options, kind, task) = call.run, await _prepare(call)
    run.recorder.add(CallStarted(call.id, _model_name(call, kind)))
    run.recorder.add(MessageRecorded(call.id, body=Prompt(task)))
    for word in SUSPECT:
        if word in task:
            where = call.scope.place_of(call.request)
            run.note_once(tr("{where}: warning: a prompt contains “{word}”", where=where, word=word))
    if options.isolated:
        call.changed_worktree = dry_reference(call) | {"changed": True}
    return agent_finished(call.id, "(dry run)" if options.schema is None else placeholder(options.schema))


async def run_skill(call: CallContext) -> CallFinished:
    """Replays the browser recording of that name, or else has an agent follow the skill."""
    name = await asyncio.to_thread(recording_named, call.args["name"], call.run.workspace)
    if name is None:
        return await (dry_agent if call.run.started.dry else run_agent)(call)
    from mimoflow_desktop.runtime.primitives.recordings import RecordingCall

    return agent_finished(call.id, await RecordingCall(call, name).play())


async def _attempt(call: CallContext, options: AgentOptions, kind: AgentType, task: str) -> CallFinished:
    run, model = call.run, await _open_model(call, kind)
    outside = model if isinstance(model, OutsideModel) else None
    seats = [model.seats] if model.seats else []
    slots = (*call.scope.slots, *seats, run.agent_slots, run.resources.agent_slots)
    async with call.leasing(*slots), AsyncExitStack() as stack:
        _record_start(call, model.name)
        try:
            workplace = await stack.enter_async_context(
                run.state(RunWorktrees).enter(call, options, kind.read_only)
            )
            workdir, names = workplace.workdir, kind.tools if options.tools is None else options.tools
            toolbox = await run.resources.tools.toolbox(
                workdir, names, run.limits, CallToolContext(call), model.name
            )
            stack.push_async_callback(toolbox.close)
            workplace.can_edit = not workdir.read_only and any(map(toolbox.has, EDITING_TOOLS))
            recorder = AgentRecorder(call, workplace, options.check)
            await recorder.approve_check()
            output = None if options.schema is None else Output(options.schema)
            briefing = await _briefing(run, kind, workdir, toolbox, output)
            if isinstance(model, OutsideModel):
                model = await open_session(model, toolbox, recorder, output)
                stack.push_async_callback(model.close)
        except StoreError:
            raise
        except (Refused, Denied) as refused:
            run.require_workspace()  # a project that has just moved is no fault of this agent
            raise AgentFailed("spawn-reject", str(refused)) from None
        for name in toolbox.unknown:
            run.note_once(tr("There is no tool named {name}, so agents go without it.", name=name))
        for problem in toolbox.problems:
            run.note_once(problem)
        effort, earlier = options.effort or run.options.effort or None, None
        if run.options.reuse and not outside:
            briefing, earlier = await _try_to_reuse(call, toolbox, model.name, effort, briefing, task)
        briefing = await recorder.open(briefing, Prompt(task), earlier.messages if earlier else ())
        limits = run.limits
        if options.stall_ms:
            limits = msgspec.structs.replace(limits, stall_seconds=options.stall_ms / 1000)
        agent = Agent(model, toolbox, briefing, recorder.messages, output, effort, limits, recorder)
        if outside:  # it tells its cost late, so its whole work is reserved as one request
            async with recorder.reserve(OUTSIDE_WORK[outside.priced]) as reserved:
                run.checkpoint(spending=True)
                value = await _work(call, agent, options)
                reserved.settle(sum((m.usage for m in recorder.messages if isinstance(m, Reply)), Usage()))
        else:
            value = await _work(call, agent, options)
        workplace.summary = as_text(value, indent=2)
        finished, messages = agent_finished(call.id, value), recorder.messages
        if not outside and all(each.model == model.name for each in messages if isinstance(each, Reply)):
            finished.fingerprint = fingerprint(model.name, effort, briefing, messages[0])
    if earlier and len(messages) == len(earlier.messages):  # or a failed check or a person had it go on
        earlier.record_as_used(call)
    return finished


async def _try_to_reuse(
    call: CallContext, toolbox: Toolbox, model: str, effort: str | None, dated: Briefing, task: str
) -> tuple[Briefing, EarlierAnswer | None]:
    """The briefing to start with, and the earlier run's answer if that holds."""
    own = dated
    if toolbox.specs:  # an agent that is to have no tools keeps the date in its briefing
        own, toolbox.tools[today.spec.name] = with_today_tool(dated), today
    briefings = {fingerprint(model, effort, each, Prompt(task)): each for each in (own, dated)}
    earlier = await call.run.state(EarlierRun).answer_for(call, briefings, toolbox)
    return earlier.briefing if earlier else own, earlier


def _record_start(call: CallContext, model: str) -> None:
    """Records that it is at work. One that has only now got its turn may find the cap or the budget spent."""
    run = call.run
    run.checkpoint(spending=not call.record.began)
    total = run.options.budget_tokens
    if total is not None and run.cap.output_tokens >= total and not call.record.began:
        raise BudgetSpent("over-cap", tr("The budget of {total} output tokens is spent.", total=total))
    run.recorder.add(CallStarted(call.id, model))


async def _work(call: CallContext, agent: Agent, options: AgentOptions) -> Json:
    seconds, call.time_limit = options.timeout_ms / 1000 or call.run.limits.agent_seconds, None
    try:
        async with time_limit(seconds) if seconds else nullcontext() as call.time_limit:
            value = await agent.run()
            call.answered = True
            return value
    except ModelFailed as failed:
        raise AgentFailed("actor-error", str(failed)) from None
    except TimeoutError:
        if not (call.time_limit and call.time_limit.expired()):
            raise
        source = "timeoutMs" if options.timeout_ms else "limits.agent_seconds"
        text = tr("Timed out after {seconds:g} s ({source}).", seconds=seconds, source=source)
        raise AgentFailed("timeout", text) from None


def _model_name(call: CallContext, kind: AgentType) -> str:
    return call.record.model or model_for(call.run, call.scope, call.options.get("model") or kind.model)


async def _open_model(call: CallContext, kind: AgentType) -> Model | OutsideModel:
    """The model that it asks for, or the run's if that one cannot be used."""
    run = call.run

    async def opened(name: str) -> Model | OutsideModel:
        return await run.once(("model", name), lambda: run.resources.models.open(name))

    name = _model_name(call, kind)
    try:
        return await opened(name)
    except Refused as refused:
        text = tr("{name} cannot be used, so {model} is. {refused}")
        run.note_once(text.format(name=name, model=run.options.model, refused=refused))
        return await opened(run.options.model)


async def _briefing(
    run: RunContext, kind: AgentType, workdir: WorkDir, toolbox: Toolbox, output: Output | None
) -> Briefing:
    project = workdir.project
    instructions, skills = await run.once(
        "knowledge", lambda: asyncio.to_thread(lambda: (project_instructions(project), list_skills(project)))
    )
    system = prompts.system_prompt(
        role=kind.prompt,
        workdir=workdir,
        shell=shell_title(),
        instructions=instructions,
        skills=skills if any(spec.name == "skill" for spec in toolbox.specs) else [],
        structured=output is not None,
    )
    return Briefing(system, [*toolbox.specs, output.spec()] if output else toolbox.specs)
