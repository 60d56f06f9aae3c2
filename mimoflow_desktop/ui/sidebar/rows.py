"""What the list of runs says, and in which order."""

import re
from typing import NamedTuple

from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.words import clock, compact, day, joined, money, run_look

PLACED = re.compile(r".*?:(\d+):\d+: ")


class Heading(NamedTuple):
    text: str


Row = Heading | RunSummary


def needs_you(run: RunSummary) -> bool:
    return run.status in ("paused", "interrupted") or (run.status == "running" and run.asking > 0)


def grouped(runs: list[RunSummary]) -> list[Row]:
    """`runs` are newest first."""
    groups: dict[str, list[RunSummary]] = {tr("Needs you"): [], tr("Running"): []}
    for run in runs:
        live = tr("Needs you") if needs_you(run) else tr("Running") if run.status == "running" else ""
        groups.setdefault(live or day(run.created), []).append(run)
    groups[tr("Needs you")].sort(key=lambda run: run.status != "running")
    rows: list[Row] = []
    for name, members in groups.items():
        if members:
            rows += [Heading(name), *members]
    return rows


def when(run: RunSummary, now: float) -> str:
    if run.status == "running":
        h, m = divmod(int(now - run.updated) // 60, 60)
        return (tr("{h}h {m}m") if h > 0 else tr("{m}m") if h == 0 and m else tr("now")).format(h=h, m=m)
    if needs_you(run):
        days = int(now - run.updated) // 86_400
        return tr("{days}d").format(days=days) if days > 0 else clock(run.updated)
    return clock(run.created)


def detail(run: RunSummary) -> str:
    """Failures come early in the line, where they are not cut off."""
    failed = tr("{n} failed").format(n=run.failed) if run.failed else ""
    done = tr("{done} of {all} done").format(done=run.succeeded, all=run.agents) if run.agents else ""
    if run.status == "failed":
        error = run.error or tr("Failed")
        at = PLACED.match(error)
        return one_line(
            tr("Line {line}: {error}").format(line=at[1], error=error[at.end() :]) if at else error
        )
    if run.status == "completed":
        errors = failed or (plural(run.problems, tr("1 error"), tr("{n} errors")) if run.problems else "")
        tokens = tr("{count} tokens").format(count=compact(run.usage.tokens))
        cost = tokens if run.usage.cost is None else money(run.usage.cost)
        return joined(errors, plural(run.agents, tr("1 agent"), tr("{n} agents")), cost)
    if run.status == "running" and not run.asking:
        return joined(failed, one_line(run.phase), done) or tr("Running")
    causes = {
        "spending-cap": tr("At its spending cap"),
        "login": tr("Not logged in"),
        "bad-key": tr("Key refused"),
        "quota": tr("Out of quota"),
        "outage": tr("Provider not answering"),
        "search": tr("Search not working"),
        "question": tr("Has a question"),
    }
    why = causes.get(run.cause or "") if run.status == "paused" else None
    return joined(why or run_look(run).name, failed, done)
