"""Dry runs that end within seconds, and the crashes that one failed agent would cause."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.events import CallIssued, ChildStarted, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.analysis.lint import Problem
from mimoflow_desktop.script.source import Script

DRY_LIMITS = {"script_seconds": 4.0, "step_seconds": 0.1}
FAILURES_S = 5.0  # for all the rehearsals of failure together
# The errors that JavaScript itself raises. A script that throws an error of its own means to stop.
CRASH = r":(\d+):(\d+): ((?:Type|Range|Reference|Syntax)Error: .*)"


class Failures(Struct):
    """What came of letting each place that calls `agent()` or `workflow()` give null in turn."""

    calls: int
    tried: int  # fewer than `calls` if time ran out
    crashes: list[Problem]


async def rehearse(
    service: Service, script: Script, workspace: Path, args: Json, options: RunOptions | None = None
) -> RunView:
    """A dry run that ends within seconds. Cancelling this ends it too."""
    chosen = options or RunOptions()
    limited = replace(chosen, limits=chosen.limits | DRY_LIMITS)
    view = await service.start(script, workspace, args, limited, dry=True)
    try:
        await service.wait(view.id)
    finally:
        if view.owned:
            await service.cancel(view.id)
    return view


async def rehearse_failures(service: Service, script: Script, dry_run: RunView, args: Json) -> Failures:
    """Repeats a finished dry run of `script` with one failed call each time, for `FAILURES_S` at most."""
    calls = list(_calls_to_fail(service, dry_run)) if script.language == "javascript" else []
    found, workspace = Failures(len(calls), 0, []), Path(dry_run.started.workspace)
    known = {place[:2] for place in [_crash(script, dry_run)] if place}
    with suppress(TimeoutError):
        async with time_limit(FAILURES_S):
            for line, nth in calls:
                options = replace(dry_run.options, failing=(line, nth))
                crash = _crash(script, await rehearse(service, script, workspace, args, options))
                found.tried += 1
                if crash and crash[:2] not in known:
                    known.add(crash[:2])
                    text = tr("This crashes if the call on line {line} fails and gives null. {error}")
                    found.crashes.append(
                        Problem(crash[0], crash[1], "warning", text.format(line=line, error=crash[2]))
                    )
    return found


def _calls_to_fail(service: Service, dry_run: RunView) -> Iterator[tuple[int, int]]:
    """The first call on each line, as `RunOptions.failing` names it.

    One line may be a helper that serves the whole script, so each phase and schema has a turn there.
    """
    made: Counter[int] = Counter()
    seen = set()
    for event in service.history.unsaved[dry_run]:
        if isinstance(event, CallIssued) and event.kind == "agent" and not event.script:
            kind = repr((event.body.get("options") or {}).get("schema"))
        elif isinstance(event, ChildStarted) and not event.parent:
            kind = event.name
        else:
            continue
        made[event.line] += 1
        if (event.line, event.phase, kind) not in seen:
            seen.add((event.line, event.phase, kind))
            yield event.line, made[event.line]


def _crash(script: Script, view: RunView) -> tuple[int, int, str] | None:
    """The line, column and error with which a run crashed."""
    found = re.match(re.escape(script.file) + CRASH, (view.ended and view.ended.error) or "")
    return (int(found[1]), int(found[2]), found[3]) if found else None
