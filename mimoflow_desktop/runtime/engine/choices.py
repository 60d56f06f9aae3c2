"""Checks the choices for a run before anything is spent: its models, permissions and the run to reuse."""

import asyncio
import shlex
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.agents.permissions.rules import declared_rules
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import LAST_RUN, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.run import rules_of
from mimoflow_desktop.runtime.record.history import find_run
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.store.runs import RunStore


class NoModel(Refused):
    """Front ends answer this with their own way to set one up."""


async def checked_options(
    resources: Resources, script: Script, workspace: Path, options: RunOptions, dry: bool
) -> RunOptions:
    """The options, with the full name of each model, which is proved usable unless the run is dry."""
    models, rules = resources.models, rules_of(options, resources.settings, workspace)
    usual = (models.resolve(script.meta.model), resources.settings.models.default)
    names = [options.model] if options.model else [name for name in usual if name]
    if dry:
        return replace(options, model=next(iter(names), ""))
    lacking = [] if resources.attended else [rule for rule in wanted_rules(script) if not rules.covers(rule)]
    if lacking:
        flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in lacking)
        raise Refused(
            f"{script.meta.name} needs permissions that were not given. To give them, add:\n  {flags}"
        )
    if not names:
        raise NoModel(tr("No model is set up."))
    try:
        model = await models.open(names[0])
    except Refused:
        model = await models.open(names[-1])
    by_phase = {title: (await models.open(name)).name for title, name in options.phase_models.items()}
    options = replace(options, model=model.name, phase_models=by_phase)
    await require_prices(resources, options)
    return options


def wanted_rules(script: Script) -> list[str]:
    """`meta.permissions` as rules."""
    declared = (declared_rules(each.permission, each.patterns) for each in script.meta.permissions)
    return list(dict.fromkeys(rule for rules in declared for rule in rules))


async def require_prices(resources: Resources, options: RunOptions) -> None:
    """Refuses a cap in dollars if the price of the run's model, or of a phase's, is unknown."""
    for name in (options.model, *options.phase_models.values()):
        if "spend_usd" in options.limits and not (await resources.models.open(name)).priced:
            text = tr(
                "The price of {name} is unknown, so a cap in dollars cannot be kept. Enter its price "
                "under [models.prices] in the settings, or cap limits.spend_tokens."
            )
            raise Refused(text.format(name=name))


async def with_run_to_reuse(store: RunStore, options: RunOptions, name: str, workspace: Path) -> RunOptions:
    """The options, with `reuse` as a whole id. `LAST_RUN` stays if the workflow has not run here before."""
    if not options.reuse:
        return options
    if options.reuse.strip().lower() != LAST_RUN:
        return replace(options, reuse=await asyncio.to_thread(find_run, store, options.reuse))
    runs = await asyncio.to_thread(store.summaries, workspace=str(workspace), parent="")
    with_answers = (run.id for run in runs if run.name == name and run.status != "running" and run.succeeded)
    return replace(options, reuse=next(with_answers, LAST_RUN))


def require_phases(script: Script, titles: Iterable[str]) -> None:
    """Refuses a model for a phase that is in neither `meta` nor the source, since it would go unused."""
    declared = [phase.title for phase in script.meta.phases]
    for title in titles:
        if title not in declared and not any(f"{mark}{title}{mark}" in script.source for mark in "\"'`"):
            text = tr("{name} has no phase {title!r}. Its phases are: {phases}.")
            raise Refused(text.format(name=script.meta.name, title=title, phases=", ".join(declared) or "-"))
