"""`run`, `resume`, `wait`, `pause` and `cancel`."""

import asyncio
import signal
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from mimoflow_desktop.cli import summaries
from mimoflow_desktop.cli.common import (
    CANCELLED,
    LocalPath,
    current_folder,
    json_option,
    say,
    say_json,
    together,
    warn,
    with_service,
    workspace_option,
)
from mimoflow_desktop.cli.inputs import ensure_downloaded, script_args, with_changes
from mimoflow_desktop.cli.progress import print_events, showing
from mimoflow_desktop.cli.steering import described
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.model_info import EFFORTS
from mimoflow_desktop.core.startup import settle
from mimoflow_desktop.core.system import LOOP_SIGNALS
from mimoflow_desktop.core.values import as_text, well_formed
from mimoflow_desktop.runtime import (
    NoModel,
    ResumeRun,
    Resumption,
    RunView,
    Service,
    StartRun,
    existing_folder,
)
from mimoflow_desktop.runtime.workflows import find_workflow, load_script

EXIT_CODES = {"completed": 0, "failed": 1, "interrupted": 1, "paused": 4, "cancelled": CANCELLED}
WITH_ERRORS = 3
POSITIVE = click.FloatRange(0, min_open=True)
run_options = together(
    click.option("--model", metavar="PROVIDER/MODEL", help="The model for agents that name none."),
    click.option("--phase-model", multiple=True, metavar="PHASE=MODEL", help="The model for all of a phase."),
    click.option(
        "--allow", multiple=True, metavar="RULE", help="A permission, such as edit or 'bash:pytest *'."
    ),
    click.option(
        "--max-concurrent", "concurrency", type=click.IntRange(1, 256), help="Agents at work at once."
    ),
    click.option("--max-agents", "agents", type=click.IntRange(1), help="Agents in the whole run."),
    click.option("--budget-tokens", type=click.IntRange(1), help="The script's `budget`, in output tokens."),
    click.option("--budget-usd", "spend_usd", type=POSITIVE, help="Pause at this much money."),
    click.option("--agent-timeout", "agent_seconds", type=POSITIVE, help="Seconds for each agent."),
    click.option("--limit", multiple=True, metavar="NAME=VALUE", help="Any other limit, such as turns=500."),
    click.option("--setup", metavar="COMMAND", help="Run this, with the network, in each new worktree."),
)
# With `run_options`, all that says what a new run is. `launch_from` reads them.
launch_options = together(
    click.argument("workflow", metavar="NAME|FILE"),
    click.option("--args", "args_json", metavar="JSON", help="The script's arguments."),
    click.option("--arg", multiple=True, metavar="KEY=VALUE", help="One argument."),
    workspace_option,
    click.option("--from-uncommitted", is_flag=True, help="Start worktrees from your uncommitted changes."),
    click.option("--reuse", metavar="RUN|last", help="Take that run's answers where they still hold."),
    click.option(
        "--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="For agents that name none."
    ),
    run_options,
)
following_options = together(
    click.option("--detach", is_flag=True, help="Return at once. The run goes on by itself."),
    click.option("--events", is_flag=True, help="Print progress as JSON lines."),
    json_option,
)


async def launch_from(service: Service, given: dict[str, Any], dry: bool = False) -> StartRun:
    """The run that the values of `launch_options` describe."""
    workspace, workflow = existing_folder(given["workspace"]), given["workflow"]
    chosen = RunOptions(
        effort=given["effort"] or "",
        reuse=well_formed(given["reuse"] or ""),
        from_uncommitted=given["from_uncommitted"],
    )
    options = with_changes(chosen, given)
    file = Path(workflow)
    reference = str(file.resolve()) if file.suffix and file.is_file() else workflow
    script = find_workflow(reference, workspace, service.settings.limits.but(options.limits))
    args = script_args(script, given["args_json"], given["arg"])
    if not dry:
        await ensure_downloaded(service, options.model or service.settings.models.default)
    return StartRun(script, workspace, args, options)


@click.command()
@launch_options
@click.option("--dry-run", is_flag=True, help="Run the script with no model, command or write.")
@following_options
@with_service
async def run(
    service: Service, dry_run: bool, detach: bool, events: bool, as_json: bool, **given: Any
) -> int:
    """Run a workflow. Progress goes to stderr and the result to stdout."""
    if detach and dry_run:
        raise Refused("A dry run is not stored, so it cannot be detached.")
    launch = await launch_from(service, given, dry_run)
    if events:
        service.listeners.append(print_events)
    try:
        if detach:
            return await _detach(service, launch, as_json)
        view = await service.start(launch.script, launch.workspace, launch.args, launch.options, dry_run)
    except NoModel:
        from mimoflow_desktop.runtime.setup import recommended_model

        offer = recommended_model()
        raise Refused(
            "No model is set up. With a key, set ANTHROPIC_API_KEY (or another provider's) and add "
            "--model provider/model.\n"
            f"With no account, add --model {offer.name}: a {offer.size / 1e9:.1f} GB download that runs here."
        ) from None
    code = await attend(service, view, events, as_json)
    if dry_run and not events and view.status != "cancelled":
        await _warn_of_crashes(service, launch, view)
    return code


async def _warn_of_crashes(service: Service, launch: StartRun, dry_run: RunView) -> None:
    from mimoflow_desktop.runtime.authoring import rehearse_failures

    found = await rehearse_failures(service, launch.script, dry_run, launch.args)
    for crash in found.crashes:
        warn(f"{launch.script.file}:{crash.line}:{crash.column}: warning: {crash.message}")
    if found.tried < found.calls:
        warn(f"There was time to rehearse the failure of only {found.tried} of {found.calls} calls.")


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("--script", "path", type=LocalPath(), help="An edited script to go on with.")
@click.option("--retry-failed", is_flag=True, help="Run every failed agent again.")
@click.option("--workspace", type=LocalPath(), help="Where the project folder has moved to.")
@click.option("--answer", help="The answer to the question that paused it, as text or JSON.")
@run_options
@following_options
@with_service
async def resume(
    service: Service,
    run_id: str,
    path: Path | None,
    retry_failed: bool,
    workspace: Path | None,
    answer: str | None,
    detach: bool,
    events: bool,
    as_json: bool,
    **changes: Any,
) -> int:
    """Go on with a run, reusing all of its work that still holds."""
    view = await service.history.view(await service.history.find(run_id))
    options = with_changes(view.options, changes)
    limits = service.settings.limits.but(options.limits)
    script = load_script(path.resolve(), limits) if path else None
    with suppress(Refused):
        if not path and load_script(Path(view.started.path), limits).source != view.started.source:
            warn(f"{view.started.path} has changed. Resuming the version that ran; see --script.")
    await ensure_downloaded(service, options.model)
    if events:
        service.listeners.append(print_events)
    answer, here = answer and well_formed(answer), current_folder()
    known = [here] if here else []
    how = Resumption(script, options, retry_failed, answer=answer, workspace=workspace, known_folders=known)
    if detach:
        how = replace(how, workspace=workspace and workspace.expanduser().absolute())
        return await _detach(service, ResumeRun(view.id, how), as_json)
    await service.resume(view.id, how)
    return await attend(service, view, events, as_json)


@click.command()
@click.argument("run_id", metavar="RUN")
@json_option
@with_service
async def wait(service: Service, run_id: str, as_json: bool) -> int:
    """Follow a run to its end, then print and exit as `run` does. Ctrl+C leaves it running."""
    view = await service.history.view(await service.history.find(run_id))
    settle()
    shown: set[str] = set()

    def show_questions(*_: object) -> None:
        for item in view.questions.values():
            if item.id not in shown:
                shown.add(item.id)
                warn(described(item))

    show_questions()
    service.listeners.append(show_questions)
    async with showing(view):
        await service.follow(view)
    return await _conclude(service, view, as_json)


@click.command()
@click.argument("run_id", metavar="RUN")
@with_service
async def pause(service: Service, run_id: str) -> None:
    """Ask a run to stop once its requests in flight have ended."""
    view = await service.history.view(await service.history.find(run_id))
    if not await service.pause(view.id):
        raise Refused(f"Run {view.id} is {view.status}, not running.")


@click.command()
@click.argument("run_id", metavar="RUN")
@with_service
async def cancel(service: Service, run_id: str) -> None:
    """End a run, whichever process has it. Its finished work stays."""
    view = await service.history.view(await service.history.find(run_id))
    await service.cancel(view.id)
    outcome = "is cancelled" if view.status == "cancelled" else f"had already {view.status}"
    warn(f"Run {view.id} {outcome}.")


async def attend(service: Service, view: RunView, events: bool, as_json: bool) -> int:
    """Shows a run until it ends, and gives its exit code."""
    settle()
    loop = asyncio.get_running_loop()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: asyncio.run_coroutine_threadsafe(service.cancel(view.id), loop))
    async with nullcontext() if events else showing(view):
        await service.wait(view.id)
    for late in LOOP_SIGNALS:  # the run has ended, so there is nothing left to stop
        signal.signal(late, signal.SIG_IGN)
    return await _conclude(service, view, as_json, quiet=events)


async def _detach(service: Service, job: StartRun | ResumeRun, as_json: bool) -> int:
    view = await service.detach(job)
    if as_json:
        say_json(await service.report(view))
    else:
        say(view.id)
    warn(f"Run {view.id} of {view.started.name} goes on by itself. To follow it: mimoflow wait {view.id}")
    return 0


async def _conclude(service: Service, view: RunView, as_json: bool, quiet: bool = False) -> int:
    """Prints how a run ended, and gives its exit code."""
    if as_json:
        say_json(await service.report(view))
    elif view.ended and view.status == "completed" and view.ended.result is not None:
        say(as_text(view.ended.result, indent=2))
    if not quiet:
        warn(summaries.closing(view))
    has_gaps = view.summary().counts_for_programs()["problems"]
    return WITH_ERRORS if view.status == "completed" and has_gaps else EXIT_CODES[view.status]
