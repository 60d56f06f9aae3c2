"""The rows of the run list, and their order."""

import math
from typing import NamedTuple

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.errors import without_file
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import Aftermath, RunView, forecast_of
from mimoflow_desktop.ui.formatting import (
    agent_count,
    clock,
    day,
    duration,
    joined,
    money,
    run_look,
    token_count,
    trouble_in,
)
from mimoflow_desktop.ui.language import shown_phase


class Heading(NamedTuple):
    text: str


class RunRow(NamedTuple):
    run: RunSummary
    aftermath: Aftermath
    elsewhere: str  # the name of its project, unless that is the open one
    time_left: str = ""
    dismissed: int = 0  # of its findings


Row = Heading | RunRow


def grouped(runs: list[RunRow]) -> list[Row]:
    """`runs` are newest first."""
    groups: dict[str, list[RunRow]] = {tr("Needs you"): [], tr("Pausing"): [], tr("Running"): []}
    for row in runs:
        groups.setdefault(_group(row), []).append(row)
    groups[tr("Needs you")].sort(key=lambda row: row.run.status != "running")
    rows: list[Row] = []
    for name, members in groups.items():
        if members:
            rows += [Heading(name), *members]
    return rows


def _group(row: RunRow) -> str:
    if row.run.status in ("paused", "interrupted"):
        return tr("Needs you")
    if row.run.status != "running":
        return day(row.run.created)
    if row.run.pausing:
        return tr("Pausing")
    return tr("Needs you") if row.run.asking else tr("Running")


def when(run: RunSummary, now: float) -> str:
    """For how long it has been running, or has been waiting, or else when it began."""
    minutes = int(now - run.updated) // 60
    if run.status == "running":
        if minutes >= 60:
            return duration(60 * minutes)
        return tr("{m}m", m=minutes) if minutes > 0 else tr("now")
    if run.status in ("paused", "interrupted"):
        days = minutes // (24 * 60)
        return tr("{days}d", days=days) if days > 0 else clock(run.updated)
    return clock(run.created)


def detail(row: RunRow) -> str:
    """Failures come early in the line, where they are not cut off."""
    run, aftermath = row.run, row.aftermath
    failed = tr("{n} failed", n=run.failed) if run.failed else ""
    skipped = tr("{n} skipped", n=run.skipped) if run.skipped else ""
    done = tr("{done} of {all} done", done=run.succeeded, all=run.agents) if run.agents else ""
    if run.status == "failed":
        return one_line(without_file(run.error or tr("Failed")))
    if run.status == "completed":
        errors = plural(run.problems, tr("1 error"), tr("{n} errors")) if run.problems else ""
        usage = aftermath.total_usage(run)
        cost = token_count(usage.tokens) if usage.cost is None or usage == Usage() else money(usage.cost)
        return joined(trouble_in(aftermath), failed or errors, done if skipped else _outcome(row), cost)
    if run.status == "running" and not run.asking and not run.pausing:
        so_far = tr("{done} of {all}", done=run.succeeded, all=run.agents)
        if run.phase and done:  # the phase's own count, in the run's header, is another
            done = so_far = tr("{done} of {all} overall", done=run.succeeded, all=run.agents)
        if row.time_left:
            return joined(failed, so_far, row.time_left, skipped)
        return joined(failed, one_line(shown_phase(run.phase, run.path)), done, skipped) or tr("Running")
    if run.succeeded == run.agents:  # which would read as if the run were done
        done = ""
    return joined(_pause_cause(run) or run_look(run).name, failed, done, skipped)


def time_left(view: RunView, now: float) -> str:
    """A forecast covers only the agents asked for so far, so it names its phase if another is to follow."""
    if not (forecast := forecast_of(view, now)):
        return ""
    left = (
        tr("{m}m", m=math.ceil(forecast.seconds / 60))
        if forecast.seconds < 3600
        else duration(forecast.seconds)
    )
    phase = view.root.current.label if view.root.current else ""
    if phase and [phase] != view.started.phases[-1:]:
        return tr("{time} left in {phase}", time=left, phase=one_line(shown_phase(phase, view.started.path)))
    return tr("about {time} left", time=left)


def _outcome(row: RunRow) -> str:
    """What a completed run has to show: findings, attempts at one task, or else just its agents."""
    run, aftermath = row.run, row.aftermath
    if run.findings is not None and run.succeeded:
        return plural(run.findings - row.dismissed, tr("1 finding"), tr("{n} findings"))
    tasks = [entry.task for entry in aftermath.worktrees if entry.task]
    if len(tasks) == run.agents > 1 and len(set(tasks)) == 1:
        return plural(run.agents, tr("1 attempt"), tr("{n} attempts"))
    return agent_count(run.agents)


def _pause_cause(run: RunSummary) -> str:
    causes = {
        "spending-cap": tr("At its spending cap"),
        "login": tr("Not logged in"),
        "bad-key": tr("Key refused"),
        "forbidden": tr("Access denied"),
        "quota": tr("Out of quota"),
        "outage": tr("Provider not answering"),
        "search": tr("Search not working"),
        "question": tr("Has a question"),
    }
    return causes.get(run.cause or "", "") if run.status == "paused" else ""
