"""What the owner of a run does for each command."""

import asyncio

from msgspec import UNSET
from msgspec.structs import replace

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core import commands
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from mimoflow_desktop.core.events import UserMessageQueued
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Approval
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.runtime.context.questions import check_answer, check_fit
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.engine.channel import NotRunning
from mimoflow_desktop.runtime.engine.choices import require_prices
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.engine.resume import discarded_worktrees, reopen
from mimoflow_desktop.runtime.primitives.agents import agent_failed, agent_finished
from mimoflow_desktop.runtime.record.history import stored_options


async def obey(driver: Driver, command: commands.Command) -> Json:
    """Raises Refused. A command that changes the run returns once that change is stored."""
    run = driver.run
    if driver.ending:
        raise NotRunning(run.id)
    match command:
        case commands.Cancel():
            driver.stop("cancelled")
        case commands.Pause(hand_over=True):
            driver.pause(NeedsPerson("hand-over", tr("It goes on in the background.")))
        case commands.Pause():
            driver.pause(NeedsPerson("person", tr("You paused it.")))
        case commands.ReadDraft():
            call = driver.scripts.find(command.call)
            return {"seq": run.recorder.view.seq, "draft": call and call.draft and call.draft.joined()}
        case _:
            await _change(driver, command)
            await run.recorder.commit()
    return None


async def _change(driver: Driver, command: commands.Command) -> None:
    run = driver.run
    match command:
        case commands.SetLimits():
            await require_prices(run.resources, replace(run.options, limits=command.limits))
            run.adjust(replace(run.options, limits=command.limits))
        case commands.Answer():
            await _answer(run, command)
        case commands.Tell():
            call = driver.at_work(command.call)
            if call.answered:
                raise Refused(tr("That agent is no longer at work."))
            if not command.text.strip():
                raise Refused(tr("The message is empty."))
            run.recorder.add(UserMessageQueued(call.id, well_formed(command.text)))
        case commands.Skip():
            call = await driver.interrupt(command.call)
            driver.finish(call, agent_failed(call, AgentFailed("skipped", tr("You skipped it."))))
        case commands.Restart():
            model = await _full_name(run, command.model)
            driver.restart(await driver.interrupt(command.call), model)
        case commands.GiveResult():
            check_fit(driver.at_work(command.call).options.get("schema"), command.value)
            driver.finish(await driver.interrupt(command.call), agent_finished(command.call, command.value))
        case commands.Retry():
            await _retry(driver, command.call, command.pick)


async def _answer(run: RunContext, answer: commands.Answer) -> None:
    item = run.questions.find(answer.item)
    check_answer(item, answer.value)
    if isinstance(item, Approval) and answer.value == "run":
        run.adjust(replace(run.options, allow=list(dict.fromkeys(run.options.allow + item.rules))))
    if isinstance(item, Approval) and answer.value == "always":
        await run.resources.grant(run.workspace, item.rules)
    run.questions.answer(item, answer.value)
    run.questions.release(run.rules.allows)


async def _retry(driver: Driver, call: int, pick: commands.Pick) -> None:
    run, store = driver.run, driver.run.resources.store
    pick = replace(pick, model=await _full_name(run, pick.model))
    if pick.value is not UNSET:
        options = await asyncio.to_thread(stored_options, store.runs, run.id, call)
        check_fit(options.get("schema"), pick.value)
    discarded = await asyncio.to_thread(discarded_worktrees, store, run.id)
    record = run.recorder.journal.records.get(call)
    if driver.ending:
        raise NotRunning(run.id)
    if not (record and record.is_agent and record.finished) or record.retired:
        raise Refused(tr("That agent is already at work again, or is no longer part of the run."))
    reopen(run.recorder, call, pick, discarded)
    driver.restart_scripts()


async def _full_name(run: RunContext, model: str) -> str:
    return model and (await run.resources.models.open(model)).name
