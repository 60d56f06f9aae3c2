"""Sets up one pass of a run: its lock, its script's process, its recorder and its driver."""

import asyncio
import json
import secrets
from contextlib import AsyncExitStack
from pathlib import Path

import msgspec

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import (
    AgentBriefed,
    CallFinished,
    CallReopened,
    Event,
    LineLogged,
    PassEnded,
    RunOptions,
    UserMessageQueued,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import Json, parse_json
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.engine.launch import (
    Resumption,
    checked_options,
    existing_folder,
    head_of,
    reopen,
    started_event,
)
from mimoflow_desktop.runtime.engine.recovery import (
    agents_that_lost_work,
    current_workspace,
    moved_path,
    relocate_worktrees,
)
from mimoflow_desktop.runtime.engine.scene import Scene, Scope, Shared
from mimoflow_desktop.runtime.engine.scripts import Frame
from mimoflow_desktop.runtime.record.history import History, view_of
from mimoflow_desktop.runtime.record.journal import Journal
from mimoflow_desktop.runtime.record.ledger import entries
from mimoflow_desktop.runtime.record.recorder import Recorder
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.script.arguments import prepare_args
from mimoflow_desktop.script.execution.process import running_script
from mimoflow_desktop.script.source import Script, read_script
from mimoflow_desktop.store.locks import own_run

# Whoever lists runs holds a dead run's lock for a moment.
LOCK_PATIENCE_S = 1.5
WORKSPACE_MOVED = "The project has moved from {old} to {new}. Use the new path, or relative ones."


async def first_pass(
    shared: Shared,
    stack: AsyncExitStack,
    script: Script,
    workspace: Path,
    args: Json,
    options: RunOptions,
    dry: bool,
) -> Driver:
    workspace = await asyncio.to_thread(existing_folder, workspace)
    args = await asyncio.to_thread(lambda: prepare_args(script, _storable(args)))
    options = msgspec.structs.replace(options, model_chosen=bool(options.model))
    root, options = await _root(shared, stack, script, workspace, options, dry)
    started = started_event(script, workspace, args, options)
    started.head, started.dry = await cancellable(head_of, workspace), dry
    view = RunView(secrets.token_hex(5), started)
    if not dry:
        await _own(stack, view.id)
    recorder = Recorder(view, Journal(), None if dry else shared.runs)
    recorder.add(started)
    return Driver(Scene(shared, recorder, started), root)


async def next_pass(
    shared: Shared, stack: AsyncExitStack, run_id: str, how: Resumption, history: History | None
) -> Driver:
    """Without `history`, this is a preview: it has a view of its own, takes no lock and saves nothing."""
    if history:
        view = await history.view(run_id)
        was_live, passes = view.status == "running", view.passes
        await _own(stack, run_id)
        await history.catch_up(view)
        if view.passes != passes or (was_live and view.status not in ("running", "interrupted")):
            raise Refused(tr("Run {run} was still running, and has ended since.", run=run_id))
        await asyncio.to_thread(shared.runs.request, run_id, None)
    events = await asyncio.to_thread(shared.runs.read, run_id, bodies=[CallFinished, AgentBriefed])
    if not history:
        view = await asyncio.to_thread(view_of, run_id, events)
    last, options = view.started, how.options or view.options
    old, workspace = Path(last.workspace), await cancellable(current_workspace, last, how)
    if workspace != old:  # what the user allowed in this project is stored under its old path
        allow = dict.fromkeys([*options.allow, *shared.settings.project(old).allow])
        options = msgspec.structs.replace(options, allow=list(allow))
    if history:
        await cancellable(relocate_worktrees, shared, run_id, options.follows, old, workspace)
    limits, path = shared.settings.limits.but(options.limits), moved_path(last.path, old, workspace)
    script = how.script or await asyncio.to_thread(read_script, last.source, path, limits)
    args = await asyncio.to_thread(prepare_args, script, last.args) if how.script else last.args
    if how.script and not options.model_chosen and shared.models.resolve(script.meta.model):
        options = msgspec.structs.replace(options, model="")
    root, options = await _root(shared, stack, script, workspace, options, dry=not history)
    journal = await asyncio.to_thread(_journal_of, events)
    gone = await asyncio.to_thread(entries, shared.worktrees, ["discarded"], run=run_id)
    lost = await asyncio.to_thread(agents_that_lost_work, shared, view, journal)

    started = started_event(script, workspace, args, options)
    started.epoch_ms, started.seed = last.epoch_ms, last.seed
    started.head = await cancellable(head_of, workspace)
    again = view.status == "completed" and script.source == last.source and not how.picks
    recorder = Recorder(view, journal, shared.runs if history else None)
    if not view.ended:
        recorder.add(PassEnded("interrupted", time=view.updated))
    recorder.add(started)
    for call in lost:
        text = tr("{label} starts again, because its worktree folder vanished with its work in it.")
        recorder.add(LineLogged(0, text.format(label=view.agents[call].label)))
        recorder.add(CallReopened(call))
    if workspace != old:
        _tell_of_move(recorder, old, workspace)
    reopen(recorder, how, how.retry_failed or again, [entry.worktree.id for entry in gone])
    return Driver(Scene(shared, recorder, started), root, how.answer)


def _tell_of_move(recorder: Recorder, old: Path, workspace: Path) -> None:
    """The system prompt of an agent that continues cannot change, and may name the old folder."""
    recorder.add(LineLogged(0, tr("The workspace has moved from {old} to {new}.", old=old, new=workspace)))
    for record in recorder.journal.records.values():
        if record.briefing and not (record.finished or record.worktree):
            recorder.add(UserMessageQueued(record.id, WORKSPACE_MOVED.format(old=old, new=workspace)))


async def _root(
    shared: Shared, stack: AsyncExitStack, script: Script, workspace: Path, options: RunOptions, dry: bool
) -> tuple[Frame, RunOptions]:
    closer = await stack.enter_async_context(AsyncExitStack())
    process = await closer.enter_async_context(
        running_script(script, shared.settings.limits.but(options.limits))
    )
    options = await checked_options(shared, script, workspace, options, dry)
    return Frame(Scope(0, script, workspace, options.model), process, closer), options


async def _own(stack: AsyncExitStack, run_id: str) -> None:
    if not (lock := await asyncio.to_thread(own_run, run_id, LOCK_PATIENCE_S)):
        raise Refused(tr("Run {run} is still running. Wait for it, or cancel it first.", run=run_id))
    stack.callback(lock.release)


def _storable(args: Json) -> Json:
    try:
        return args if args is msgspec.UNSET else parse_json(json.dumps(args))
    except (ValueError, RecursionError) as error:
        raise Refused(tr("The arguments are not usable JSON: {error}.", error=error)) from None


def _journal_of(events: list[Event]) -> Journal:
    journal = Journal()
    for event in events:
        journal.apply(event)
    return journal
