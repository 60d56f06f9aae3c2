"""Starts a run: its lock, its script's process and its driver. What is wrong is refused before spending."""

import asyncio
import json
import secrets
import shlex
import time
from contextlib import AsyncExitStack
from pathlib import Path
from random import getrandbits

import msgspec

from mimoflow_desktop.agents.permissions.rules import declared_rules
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassStarted, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import Json, parse_json
from mimoflow_desktop.runtime.attachments import delete_attachments, keep_attachments
from mimoflow_desktop.runtime.context.call import Scope
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.run import RunContext, rules_of
from mimoflow_desktop.runtime.engine.choices import require_phases, with_phase_models, with_run_to_reuse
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


class NoModel(Refused):
    """Front ends answer this with their own way to set one up."""


async def first_pass(
    resources: Resources,
    stack: AsyncExitStack,
    script: Script,
    workspace: Path,
    args: Json,
    options: RunOptions,
    dry: bool,
) -> Driver:
    """Sets up a new run. What it opens goes on `stack`, to be closed when the pass ends."""
    root, started = await checked_launch(resources, stack, script, workspace, args, options, dry)
    run_id, workspace = secrets.token_hex(5), Path(started.workspace)
    started.head, started.dry = await cancellable(head_of, workspace), dry
    started.asked = await cancellable(launch_title, script, started.args, workspace)
    started.args = await asyncio.to_thread(
        keep_attachments, run_id, script.meta.args, started.args, workspace
    )
    if dry:
        stack.push_async_callback(asyncio.to_thread, delete_attachments, run_id)
    started.attended = resources.attended
    view = RunView(run_id, started)
    if not dry:
        await take_ownership(stack, view.id)
    recorder = Recorder(view, Journal(), None if dry else resources.store.runs)
    recorder.add(started)
    return Driver(RunContext(resources, recorder, started), root)


async def checked_launch(
    resources: Resources,
    stack: AsyncExitStack,
    script: Script,
    workspace: Path,
    args: Json,
    options: RunOptions,
    dry: bool,
) -> tuple[RunningScript, PassStarted]:
    """A new run's compiled script and first event, with nothing stored yet. Raises Refused."""
    workspace = await asyncio.to_thread(existing_folder, workspace)
    args = await asyncio.to_thread(lambda: prepare_args(script, _storable(args)))
    options = msgspec.structs.replace(options, model_chosen=bool(options.model))
    require_phases(script, options)
    options = await with_run_to_reuse(resources.store.runs, options, script.meta.name, workspace)
    root, options = await start_script(resources, stack, script, workspace, options, dry)
    return root, started_event(script, workspace, args, options)


def wanted_rules(script: Script) -> list[str]:
    """`meta.permissions` as rules."""
    declared = (declared_rules(each.permission, each.patterns) for each in script.meta.permissions)
    return list(dict.fromkeys(rule for rules in declared for rule in rules))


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
        workflow=workflow_title(script),
        time=now,
    )


async def checked_options(
    resources: Resources, script: Script, workspace: Path, options: RunOptions, dry: bool
) -> RunOptions:
    """The options, with the run's model filled in and proved usable."""
    resources.settings.limits.but(options.limits)
    rules = rules_of(options, resources.settings, workspace)
    own, default = resources.models.resolve(script.meta.model), resources.settings.models.default
    names = [options.model] if options.model else [name for name in (own, default) if name]
    if dry:
        return msgspec.structs.replace(options, model=next(iter(names), ""))
    if not resources.attended and (
        lacking := [rule for rule in wanted_rules(script) if not rules.covers(rule)]
    ):
        flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in lacking)
        raise Refused(
            f"{script.meta.name} needs permissions that were not given. To give them, add:\n  {flags}"
        )
    if not names:
        raise NoModel(tr("No model is set up."))
    try:
        model = await resources.models.open(names[0])
    except Refused:
        model = await resources.models.open(names[-1])
    if "spend_usd" in options.limits:
        require_price(model.name, model.priced)
    return msgspec.structs.replace(options, model=model.name)


def require_price(model: str, priced: bool) -> None:
    """For a run that is given a cap in dollars."""
    if not priced:
        raise Refused(
            tr(
                "The price of {name} is unknown, so a cap in dollars cannot be kept. Enter its price "
                "under [models.prices] in the settings, or cap limits.spend_tokens.",
                name=model,
            )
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
        script = msgspec.structs.replace(script, dialect=options.dialect)
    closer = await stack.enter_async_context(AsyncExitStack())
    process = await closer.enter_async_context(
        running_script(script, resources.settings.limits.but(options.limits))
    )
    options = await checked_options(resources, script, workspace, options, dry)
    options = await with_phase_models(resources, options, dry)
    return RunningScript(Scope(0, script, workspace, options.model), process, closer), options


async def take_ownership(stack: AsyncExitStack, run_id: str) -> None:
    """Takes the run's lock, so that no other process can run it."""
    if not (lock := await asyncio.to_thread(own_run, run_id, LOCK_PATIENCE_S)):
        raise Refused(tr("Run {run} is still running. Wait for it, or cancel it first.", run=run_id))
    stack.callback(lock.release)


def _storable(args: Json) -> Json:
    try:
        return args if args is msgspec.UNSET else parse_json(json.dumps(args))
    except (ValueError, RecursionError) as error:
        raise Refused(tr("The arguments are not usable JSON: {error}.", error=error)) from None
