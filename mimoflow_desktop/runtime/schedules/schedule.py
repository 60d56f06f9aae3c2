"""A schedule as it is stored, and how it stands at a given moment. Nothing here does I/O."""

from datetime import datetime
from typing import NamedTuple

from msgspec import UNSET, Struct
from msgspec.structs import replace

from mimoflow_desktop.core.events import RunOptions, RunSummary
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.record.aftermath import Aftermath
from mimoflow_desktop.runtime.schedules.timetable import next_time

MOST_FAILURES = 3  # in a row, after which a schedule stops


class Schedule(Struct, frozen=True, omit_defaults=True):
    """A launch and its timetable. This is a stored format."""

    id: str
    name: str  # of its workflow
    cron: str
    created: float
    since: float  # it is due at its timetable's first time after this
    workspace: str
    path: str  # of its script. A built-in's is relative, since the app's folder may move
    source: str  # the script as it was when the schedule was saved
    approved: list[str]  # for `RunOptions.approved`
    title: str = ""  # what its runs are asked to do
    args: Json = UNSET
    options: RunOptions = RunOptions()
    enabled: bool = True
    last_run: str = ""
    refusal: str = ""  # why no run could start the last time
    failures: int = 0  # in a row
    counted: bool = True  # whether `failures` takes in the end of `last_run`

    @property
    def shown_title(self) -> str:
        return self.title or self.name

    @property
    def tag(self) -> str:
        """The `RunOptions.tag` of its runs."""
        return f"schedule-{self.id}"

    @property
    def stopped(self) -> bool:
        """Whether it has failed too often to go on."""
        return self.failures >= MOST_FAILURES


class ScheduleStatus(NamedTuple):
    schedule: Schedule
    last_run: RunSummary | None
    next_time: datetime | None  # None while it is off or stopped; in the past while it is due
    aftermath: Aftermath | None = None  # of its last run

    @property
    def is_held(self) -> bool:
        """Whether it will skip its times until a person resumes or cancels its last run."""
        return bool(self.next_time and self.last_run and self.last_run.status == "paused")


def status_of(schedule: Schedule, last_run: RunSummary | None, now: datetime) -> ScheduleStatus:
    """How a schedule stands, with the end of its last run counted."""
    if last_run and not schedule.stopped:
        schedule = _counting(schedule, last_run)
    since = datetime.fromtimestamp(schedule.since, now.tzinfo)
    active = schedule.enabled and not schedule.stopped
    return ScheduleStatus(schedule, last_run, next_time(schedule.cron, since) if active else None)


def _counting(schedule: Schedule, run: RunSummary) -> Schedule:
    """Counts a run's end. One whose agents all failed is a failure, and a cancelled one does not count."""
    if run.status == "completed" and (run.succeeded or not run.failed):
        return replace(schedule, failures=0, counted=True)
    if schedule.counted or run.status in ("running", "paused", "cancelled"):
        return schedule
    return replace(schedule, failures=schedule.failures + 1, counted=True)
