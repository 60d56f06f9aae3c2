"""Public API for schedules: saved launches that start by themselves, at the times of a timetable."""

from mimoflow_desktop.runtime.schedules.schedule import MOST_FAILURES, Schedule, ScheduleStatus
from mimoflow_desktop.runtime.schedules.scheduler import Firing, Scheduler
from mimoflow_desktop.runtime.schedules.timetable import (
    PERIODS,
    cron_for,
    in_words,
    local_now,
    next_time,
    period_and_time,
    period_names,
)

__all__ = [
    "MOST_FAILURES",
    "PERIODS",
    "Firing",
    "Schedule",
    "ScheduleStatus",
    "Scheduler",
    "cron_for",
    "in_words",
    "local_now",
    "next_time",
    "period_and_time",
    "period_names",
]
