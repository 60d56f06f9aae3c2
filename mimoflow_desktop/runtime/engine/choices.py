"""Checks two choices for a run before anything is spent: the run to reuse, and a model for each phase."""

import asyncio
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import LAST_RUN, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.record.history import find_run
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.store.runs import RunStore


async def with_run_to_reuse(store: RunStore, options: RunOptions, name: str, workspace: Path) -> RunOptions:
    """With that run's whole id. `LAST_RUN` stays if the workflow has not run here before."""
    if not options.reuse:
        return options
    if options.reuse.strip().lower() != LAST_RUN:
        return replace(options, reuse=await asyncio.to_thread(find_run, store, options.reuse))
    runs = await asyncio.to_thread(store.summaries, workspace=str(workspace), parent="")
    with_answers = (run.id for run in runs if run.name == name and run.status != "running" and run.succeeded)
    return replace(options, reuse=next(with_answers, LAST_RUN))


async def with_phase_models(resources: Resources, options: RunOptions, dry: bool) -> RunOptions:
    """With the full name of each phase's model, which is proved usable."""
    if dry:
        return options
    models = resources.models
    named = {title: (await models.open(name)).name for title, name in options.phase_models.items()}
    return replace(options, phase_models=named)


def require_phases(script: Script, options: RunOptions) -> None:
    """A mistyped phase would silently run on another model. One that `meta` omits is still in the source."""
    declared = [phase.title for phase in script.meta.phases]
    for title in options.phase_models:
        if title not in declared and not any(f"{mark}{title}{mark}" in script.source for mark in "\"'`"):
            text = tr("{name} has no phase {title!r}. Its phases are: {phases}.")
            raise Refused(text.format(name=script.meta.name, title=title, phases=", ".join(declared) or "-"))
