"""Formats durations, counts, costs, dates and statuses for every screen."""

import datetime
import re
from typing import NamedTuple

from PySide6.QtCore import QDate, QLocale

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.events import RunSummary, Status
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import Aftermath, NodeStatus
from mimoflow_desktop.ui.theme.tokens import Tone


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def unmarked(markdown: str) -> str:
    """One line, without the marks of headings, bold text and code."""
    return re.sub(r"(?<!\S)#{1,6} |`+|\*\*(\w[^*]*|\$[^*]+)\*\*", r"\1", one_line(markdown))


def duration(seconds: float) -> str:
    minutes, s = divmod(max(0, int(seconds)), 60)
    h, m = divmod(minutes, 60)
    if h:
        return tr("{h}h {m}m", h=h, m=m)
    if m:
        return tr("{m}m {s}s", m=m, s=s)
    return tr("{s}s", s=s)


def compact(number: int) -> str:
    if number < 1000:
        return str(number)
    if number < 9950:
        return f"{number / 1e3:.1f}k"
    if number < 999_500:
        return f"{number / 1e3:.0f}k"
    return f"{number / 1e6:.1f}M"


def agent_count(count: int) -> str:
    return plural(count, tr("1 agent"), tr("{n} agents"))


def money(cost: float | None) -> str:
    if cost is None:
        return tr("price unknown")
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def token_count(count: int) -> str:
    return tr("{count} tokens", count=compact(count))


def cost_or_tokens(usage: Usage) -> str:
    return money(usage.cost) if usage.cost else token_count(usage.tokens)


def spending(usage: Usage) -> str:
    """Tokens and cost. A cost of zero is left out, since an outside agent may not have reported it yet."""
    cost = "" if usage.cost == 0 else money(usage.cost)
    return joined(token_count(usage.tokens), cost)


def saving(saved: Usage) -> str:
    """What reusing an earlier run's answers saved: in money, or in tokens if no price is known."""
    return tr("saved {amount} by reuse", amount=cost_or_tokens(saved)) if saved.tokens else ""


def clock(when: float) -> str:
    return datetime.datetime.fromtimestamp(when).strftime("%H:%M")


def day(when: float) -> str:
    date = datetime.date.fromtimestamp(when)
    named = {0: tr("Today"), 1: tr("Yesterday")}.get((datetime.date.today() - date).days)
    return named or QLocale().toString(QDate(date.year, date.month, date.day), QLocale.FormatType.LongFormat)


def day_and_time(when: float) -> str:
    return f"{day(when)} {clock(when)}"


class StatusStyle(NamedTuple):
    icon: str
    tone: Tone
    name: str


def trouble_in(aftermath: Aftermath) -> str:
    """What is wrong with a run's worktrees now, in a few words, or "" if nothing is."""
    if failing := len(aftermath.failing):
        return plural(failing, tr("Check fails"), tr("{n} checks fail"))
    return tr("Follow-up unfinished") if aftermath.half_changed else ""


def run_look(run: RunSummary, aftermath: Aftermath | None = None) -> StatusStyle:
    """How a run's status is drawn, everywhere. One that completed with failures never looks like success."""
    if run.status == "running" and run.pausing:
        return StatusStyle("pause", "warn", tr("Pausing…"))
    if run.status == "running" and run.asking:
        return StatusStyle("question", "warn", tr("Waiting for you"))
    if run.status == "completed" and run.problems:
        return StatusStyle("warning", "warn", tr("Completed with errors"))
    if run.status == "completed" and aftermath and (trouble := trouble_in(aftermath)):
        return StatusStyle("warning", "warn", trouble)
    if run.status == "completed" and run.skipped:
        return StatusStyle("check", "muted", tr("Completed in part"))
    return status_look(run.status)


def status_look(status: Status) -> StatusStyle:
    return {
        "running": StatusStyle("running", "accent", tr("Running")),
        "paused": StatusStyle("pause", "warn", tr("Paused")),
        "completed": StatusStyle("check", "good", tr("Completed")),
        "failed": StatusStyle("cross", "bad", tr("Failed")),
        "cancelled": StatusStyle("stopped", "muted", tr("Stopped")),
        "interrupted": StatusStyle("resume", "warn", tr("Interrupted")),
    }[status]


def node_look(status: NodeStatus) -> StatusStyle:
    return {
        "pending": StatusStyle("queued", "muted", tr("Not started")),
        "queued": StatusStyle("queued", "muted", tr("Queued")),
        "running": StatusStyle("running", "accent", tr("Running")),
        "completed": StatusStyle("check", "good", tr("Done")),
        "failed": StatusStyle("cross", "bad", tr("Failed")),
        "skipped": StatusStyle("stopped", "muted", tr("Skipped")),
        "stopped": StatusStyle("resume", "warn", tr("Unfinished")),
    }[status]
