"""Resumes a run: reads its record, reopens what must run again, and sets up the next pass."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct

from mimoflow_desktop.agents.models.outside_agents import is_outside
from mimoflow_desktop.core.commands import Pick
from mimoflow_desktop.core.conversation import ToolStarted
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import (
    AgentBriefed,
    CallFinished,
    CallReopened,
    LineLogged,
    PassEnded,
    RunOptions,
    UserMessageQueued,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import as_text, well_formed
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.engine.channel import decline_waiting
from mimoflow_desktop.runtime.engine.choices import require_phases
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.engine.launch import start_script, started_event, take_ownership
from mimoflow_desktop.runtime.engine.workspace import current_workspace, moved_path, relocate_worktrees
from mimoflow_desktop.runtime.primitives.agents import agent_finished
from mimoflow_desktop.runtime.primitives.table import PRIMITIVES
from mimoflow_desktop.runtime.record.history import History, stored_conversation, stored_options, view_of
from mimoflow_desktop.runtime.record.journal import CallRecord, Journal
from mimoflow_desktop.runtime.record.ledger import entries, entries_of_run
from mimoflow_desktop.runtime.record.recorder import Recorder
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.script.arguments import prepare_args
from mimoflow_desktop.script.source import Script, read_script
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.worktrees.git import head_of

WORKSPACE_MOVED = "The project has moved from {old} to {new}. Use the new path, or relative ones."


class Resumption(Struct, frozen=True):
    """What changes for a resume. None keeps what the run had."""

    script: Script | None = None
    options: RunOptions | None = None
    retry_failed: bool = False
    picks: dict[int, Pick] = {}
    loose_ends: bool = True  # False for a run that only changes owner, and so repeats nothing
    after: int = 0  # the `seq` of the end to go on from, if the run must not have been touched since
    answer: str | None = None  # to the question that paused it
    workspace: Path | None = None  # where the person says that the workspace has moved to
    known_folders: list[Path] = []  # a moved workspace is looked for in and above these


async def next_pass(
    resources: Resources, stack: AsyncExitStack, run_id: str, how: Resumption, history: History | None
) -> Driver:
    """Sets up a resume. Without `history` it is a preview, which takes no lock and saves nothing."""
    if history:
        view = await history.view(run_id)
        status, passes = view.status, view.passes
        await take_ownership(stack, run_id)
        await history.catch_up(view)
        overtaken = how.after and not (view.ended and view.ended.seq == how.after)
        if overtaken or view.passes != passes or view.status not in (status, "interrupted"):
            raise Refused(tr("Run {run} was still running, and has ended since.", run=run_id))
        await asyncio.to_thread(decline_waiting, run_id)
    events = await asyncio.to_thread(resources.store.runs.read, run_id, bodies=[CallFinished, AgentBriefed])
    if not history:
        view = await asyncio.to_thread(view_of, run_id, events)
    last, options = view.started, how.options or view.options
    old = Path(last.workspace)
    workspace = await cancellable(current_workspace, last, how.workspace, how.known_folders)
    if workspace != old:  # what the user allowed in this project is stored under its old path
        allow = dict.fromkeys([*options.allow, *resources.settings.project(old).allow])
        options = msgspec.structs.replace(options, allow=list(allow))
    if history:
        await cancellable(relocate_worktrees, resources.store, run_id, options.follows, old, workspace)
    limits, path = resources.settings.limits.but(options.limits), moved_path(last.path, old, workspace)
    script = how.script or await asyncio.to_thread(read_script, last.source, path, limits)
    args = await asyncio.to_thread(prepare_args, script, last.args) if how.script else last.args
    if how.script and not options.model_chosen and resources.models.resolve(script.meta.model):
        options = msgspec.structs.replace(options, model="")
    require_phases(script, options.phase_models.keys() - view.options.phase_models.keys())
    root, options = await start_script(resources, stack, script, workspace, options, dry=not history)
    journal = await asyncio.to_thread(Journal, events)
    gone = await asyncio.to_thread(discarded_worktrees, resources.store, run_id)
    lost = await asyncio.to_thread(_agents_that_lost_work, resources, view, journal)

    started = started_event(script, workspace, args, options)
    started.epoch_ms, started.seed, started.attended = last.epoch_ms, last.seed, resources.attended
    started.head = await cancellable(head_of, workspace)
    again = view.status == "completed" and script.source == last.source and not how.picks
    recorder = Recorder(view, journal, resources.store.runs if history else None)
    if not view.ended:
        recorder.add(PassEnded("interrupted", time=view.updated))
    recorder.add(started)
    for call in lost:
        text = tr("{label} starts again, because its worktree folder vanished with its work in it.")
        recorder.add(LineLogged(0, text.format(label=view.agents[call].label)))
        recorder.add(CallReopened(call))
    if workspace != old:
        _tell_of_move(recorder, old, workspace)
    free = [name for name, primitive in PRIMITIVES.items() if primitive.free]
    for call in journal.to_reopen(how.picks, how.retry_failed or again, gone, free, how.loose_ends):
        reopen(recorder, call, how.picks.get(call, Pick()), gone)
    return Driver(RunContext(resources, recorder, started, how.answer), root)


def _tell_of_move(recorder: Recorder, old: Path, workspace: Path) -> None:
    """Tells the agents that continue of the new folder, since their system prompts may name the old one."""
    recorder.add(LineLogged(0, tr("The workspace has moved from {old} to {new}.", old=old, new=workspace)))
    for record in recorder.journal.records.values():
        if record.briefing and not (record.finished or record.worktree):
            recorder.add(UserMessageQueued(record.id, WORKSPACE_MOVED.format(old=old, new=workspace)))


def reopen(recorder: Recorder, call: int, pick: Pick, discarded: list[str]) -> None:
    """Records that a call is to run again, or what it gives instead."""
    record = recorder.journal.records[call]
    earlier, typed = record.finished, pick.value is not UNSET
    keep = typed or bool(pick.note and record.briefing and record.worktree not in discarded)
    recorder.add(CallReopened(call, keep, model=pick.model))
    if typed:
        finished = agent_finished(call, pick.value)
        finished.tokens, finished.worktree = record.tokens, earlier and earlier.worktree
        recorder.add(finished)
    elif pick.note:
        recorder.add(UserMessageQueued(call, well_formed(pick.note)))


def discarded_worktrees(store: Store, run_id: str) -> list[str]:
    """The ids of the run's worktrees that a person has discarded. Blocks."""
    return [entry.worktree.id for entry in entries(store.worktrees, ["discarded"], run=run_id)]


def _agents_that_lost_work(resources: Resources, view: RunView, journal: Journal) -> list[int]:
    """The unfinished agents that may have changed files in a worktree folder that has since vanished."""
    known = entries_of_run(resources.store.worktrees, view.id, view.options.follows)
    lost = [entry.worktree.id for entry in known if entry.lost_work]

    def worked_there(agent: CallRecord) -> bool:
        where = agent.worktree or as_text(stored_options(resources.store.runs, view.id, agent.id).get("cwd"))
        return any(id in where for id in lost)

    def changed_files(agent: CallRecord) -> bool:
        messages = stored_conversation(resources.store.runs, view.id, agent.id).messages
        return is_outside(view.agents[agent.id].model) or any(isinstance(m, ToolStarted) for m in messages)

    at_work = (each for each in journal.records.values() if each.briefing and not each.finished)
    return [agent.id for agent in at_work if lost and worked_there(agent) and changed_files(agent)]
