"""What a resume would do, found by running it until something would go live. Nothing is saved."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Literal

from mimoflow_desktop.agents.models.outside_agents import is_outside, reloadable_session
from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.engine.resume import Resumption, next_pass
from mimoflow_desktop.runtime.record.history import stored_conversation
from mimoflow_desktop.runtime.record.journal import CallRecord
from mimoflow_desktop.script.execution.protocol import Threw

# "restarts": an unfinished outside agent that cannot load its conversation, and is told what was done.
# "starts": it has not worked yet. "maybe": the script has not reached it, so it may be reused or run again.
Fate = Literal["reused", "continues", "restarts", "starts", "again", "maybe"]


@dataclass(frozen=True)
class Preview:
    """What becomes of each recorded agent, and what is kept."""

    fates: dict[int, Fate]  # by call
    new: int  # agents that the record does not have
    kept: Usage  # paid for, and not paid for again
    head_moved: bool  # since its last pass began
    error: str | None  # with which the script fails before anything runs


async def preview(resources: Resources, run_id: str, how: Resumption) -> Preview:
    async with AsyncExitStack() as stack:
        driver = await next_pass(resources, stack, run_id, how, None)
        stack.push_async_callback(driver.scripts.close)
        recorder, began = driver.run.recorder, driver.run.started.seq
        head_moved = recorder.view.started.head != driver.run.started.head
        await driver.replay()
        await recorder.close()
    records = recorder.journal.records.values()
    agents = [record for record in records if record.is_agent and not 0 < record.retired < began]
    fates = {record.id: _fate(record, began) for record in agents if record.first_issued < began}
    for call, fate in fates.items():
        model = recorder.journal.records[call].model or recorder.view.agents[call].model
        if fate == "continues" and is_outside(model):
            stored = await asyncio.to_thread(stored_conversation, resources.store.runs, run_id, call)
            fates[call] = fate if reloadable_session(stored.messages, model) else "restarts"
    kept = [
        recorder.view.agents[call].attempt_usage
        for call, fate in fates.items()
        if fate in ("reused", "continues")
    ]
    end = driver.scripts.end
    return Preview(
        fates,
        len(agents) - len(fates),
        sum(kept, Usage()),
        head_moved,
        end.text if isinstance(end, Threw) else None,
    )


def _fate(record: CallRecord, began: int) -> Fate:
    if record.last_issued < began:
        return "again" if record.retired or record.since > began else "maybe"
    if record.finished:
        return "reused"
    return "continues" if record.briefing else "again" if record.since > began else "starts"
