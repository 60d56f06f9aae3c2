"""A schedule's times, outcome and terms, in words."""

from datetime import datetime

from PySide6.QtCore import QDate, QLocale

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.schedules import MOST_FAILURES, ScheduleStatus
from mimoflow_desktop.ui.formatting import StatusStyle, compact, money, run_look


def short_time(when: datetime, now: datetime) -> str:
    """The time today, the day and time within a week, and else the date."""
    days, date = (when.date() - now.date()).days, QDate(when.year, when.month, when.day)
    if days >= 7:
        return QLocale().toString(date, tr("d MMM"))
    return f"{QLocale().toString(date, 'ddd')} {when:%H:%M}" if days else f"{when:%H:%M}"


def long_time(when: datetime) -> str:
    date = QLocale().toString(QDate(when.year, when.month, when.day), QLocale.FormatType.LongFormat)
    return tr("{date} at {time}", date=date, time=f"{when:%H:%M}")


def next_in_brief(status: ScheduleStatus, now: datetime) -> str:
    if status.is_held:
        return tr("Held")
    if status.next_time:
        return short_time(status.next_time, now)
    return tr("Stopped") if status.schedule.stopped else tr("Off")


def outcome_look(status: ScheduleStatus) -> StatusStyle:
    """How its last time went."""
    if status.schedule.stopped:
        return StatusStyle("cross", "bad", tr("Failed {n} times in a row", n=MOST_FAILURES))
    if status.schedule.refusal:
        return StatusStyle("cross", "bad", tr("Could not start"))
    if status.last_run:
        return run_look(status.last_run, status.aftermath)
    return StatusStyle("queued", "muted", tr("No run yet"))


def terms(options: RunOptions) -> list[str]:
    """What each of its runs may use, spend and do, as sentences."""
    lines = [tr("Model: {name}", name=options.model or tr("the script's own, or else your default"))]
    if dollars := options.limits.get("spend_usd"):
        lines.append(tr("Each run pauses at {cap}.", cap=money(dollars)))
    if tokens := options.limits.get("spend_tokens"):
        lines.append(tr("Each run pauses at {cap} tokens.", cap=compact(int(tokens))))
    if options.allow:
        lines.append(tr("Allowed without asking: {rules}", rules=", ".join(options.allow)))
    return lines
