"""Starts a run: its lock, its script's process and its driver. What is wrong is refused before spending."""

import asyncio
import json
import secrets
import time
from contextlib import AsyncExitStack
from pathlib import Path
from random import getrandbits

from msgspec import UNSET, Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassStarted, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import Json, parse_json
from mimoflow_desktop.runtime.attachments import delete_attachments, keep_attachments
from mimoflow_desktop.runtime.context.call import Scope
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.engine.choices import checked_options, require_phases, with_run_to_reuse
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.engine.scripts import RunningScript
from mimoflow_desktop.runtime.engine.titling import launch_title, workflow_title
from mimoflow_desktop.runtime.engine.workspace import existing_folder, inode_of
from mimoflow_desktop.runtime.record.journal import Journal
from mimoflow_desktop.runtime.record.recorder import Recorder
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.script.arguments import COMMAND_FORMATS, prepare_args, properties_of_format
from mimoflow_desktop.script.execution.process import running_script
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.store.locks import own_run
from mimoflow_desktop.worktrees.git import head_of

# Whoever lists runs holds a dead run's lock for a moment.
LOCK_PATIENCE_S = 1.5


class StartRun(Struct, frozen=True):
    """All that says what a new run is. For another process, the workspace must be an absolute path."""

    script: Script
    workspace: Path
    args: Json = UNSET
    options: RunOptions = RunOptions()


async def first_pass(resources: Resources, stack: AsyncExitStack, job: StartRun, dry: bool) -> Driver:
    """Sets up a new run. What it opens goes on `stack`, to be closed when the pass ends."""
    root, started = await checked_launch(resources, stack, job, dry)
    run_id, workspace, schema = secrets.token_hex(5), Path(started.workspace), job.script.meta.args
    started.head = await cancellable(head_of, workspace)
    started.dry, started.attended = dry, resources.attended
    started.asked = await cancellable(launch_title, job.script, started.args, workspace)
    started.args = await asyncio.to_thread(keep_attachments, run_id, schema, started.args, workspace)
    if dry:
        stack.push_async_callback(asyncio.to_thread, delete_attachments, run_id)
    else:
        await take_ownership(stack, run_id)
    recorder = Recorder(RunView(run_id, started), Journal(), None if dry else resources.store.runs)
    recorder.add(started)
    return Driver(RunContext(resources, recorder, started), root)


async def checked_launch(
    resources: Resources, stack: AsyncExitStack, job: StartRun, dry: bool
) -> tuple[RunningScript, PassStarted]:
    """A new run's compiled script and first event, with nothing stored yet. Raises Refused."""
    script, workspace = job.script, await asyncio.to_thread(existing_folder, job.workspace)
    args = await asyncio.to_thread(lambda: prepare_args(script, _storable(job.args)))
    options = replace(job.options, model_chosen=bool(job.options.model))
    require_phases(script, options.phase_models)
    options = await with_run_to_reuse(resources.store.runs, options, script.meta.name, workspace)
    root, options = await start_script(resources, stack, script, workspace, options, dry)
    return root, started_event(script, workspace, args, options)


def started_event(script: Script, workspace: Path, args: Json, options: RunOptions) -> PassStarted:
    phases = [phase.title for phase in script.meta.phases]
    now = time.time()
    name, epoch_ms = script.meta.name, int(now * 1000)
    return PassStarted(
        name,
        script.source,
        script.path,
        str(workspace),
        options,
        epoch_ms,
        getrandbits(32),
        phases,
        args,
        inode=inode_of(workspace),
        commands=properties_of_format(script.meta.args, *COMMAND_FORMATS),
        passwords=properties_of_format(script.meta.args, "password"),
        workflow=workflow_title(script),
        time=now,
    )


async def start_script(
    resources: Resources,
    stack: AsyncExitStack,
    script: Script,
    workspace: Path,
    options: RunOptions,
    dry: bool,
) -> tuple[RunningScript, RunOptions]:
    """Compiles the run's script in its process, and checks the options against it."""
    if options.dialect and not script.meta.dialect:
        script = replace(script, dialect=options.dialect)
    closer = await stack.enter_async_context(AsyncExitStack())
    limits = resources.settings.limits.but(options.limits)
    process = await closer.enter_async_context(running_script(script, limits))
    options = await checked_options(resources, script, workspace, options, dry)
    return RunningScript(Scope(0, script, workspace, options.model), process, closer), options


async def take_ownership(stack: AsyncExitStack, run_id: str) -> None:
    """Takes the run's lock, so that no other process can run it."""
    if not (lock := await asyncio.to_thread(own_run, run_id, LOCK_PATIENCE_S)):
        raise Refused(tr("Run {run} is still running. Wait for it, or cancel it first.", run=run_id))
    stack.callback(lock.release)


def _storable(args: Json) -> Json:
    try:
        return args if args is UNSET else parse_json(json.dumps(args))
    except (ValueError, RecursionError) as error:
        raise Refused(tr("The arguments are not usable JSON: {error}.", error=error)) from None
