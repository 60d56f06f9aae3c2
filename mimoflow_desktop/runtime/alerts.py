"""Notices when a run ends or comes to need a person, once for each time that it does.

An open window tells of the runs of every process. With none open, each process tells of its own.
"""

import asyncio
import time
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from mimoflow_desktop.core.errors import without_file
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.notifications import notify
from mimoflow_desktop.core.paths import window_lock_path
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.store.database import BUSY_SECONDS
from mimoflow_desktop.store.runs import RunStore

BRIEF_RUN_S = 5.0  # whoever typed the command is still looking at a run that ends sooner


class Alert(NamedTuple):
    run: RunSummary
    title: str  # names the run and its project, and says what happened
    text: str


class Alerts:
    def __init__(self, store: RunStore) -> None:
        self._store, self._opened = store, time.time()
        self._looked: float | None = None
        self._told: dict[str, tuple[str, float] | None] = {}  # by run, the title and time of its alert

    async def look(self) -> list[Alert]:
        """For the window: what has happened since its last look, in any process."""
        first, now = self._looked is None, time.time()
        # A run's row is dated before its writer waits for the store.
        runs = await asyncio.to_thread(self._store.summaries, since=(self._looked or now) - 2 * BUSY_SECONDS)
        self._looked = now
        alerts = [alert for run in reversed(runs) if (alert := self._new_alert(run))]
        return [alert for alert in alerts if not first or alert.run.updated >= self._opened]

    def update(self, view: RunView) -> None:
        """For a process that is not the window: notifies the desktop of a change in a run that it owns."""
        if self._looked or not view.owned or view.started.dry:
            return
        if not (view.ended or view.questions):
            self._told.pop(view.id, None)
        elif alert := self._new_alert(view.summary()):
            watched = not view.started.attended and time.time() - view.started.time < BRIEF_RUN_S
            if not (watched or _window_is_open()):
                notify(alert.title, alert.text)

    def _new_alert(self, run: RunSummary) -> Alert | None:
        alert, before = _alert_for(run), self._told.get(run.id)
        self._told[run.id] = (alert.title, run.updated) if alert else None
        return alert if self._told[run.id] != before else None


def _alert_for(run: RunSummary) -> Alert | None:
    """What to tell of a run. None while it works or changes owner, or if a person stopped it."""
    stopped = run.status == "cancelled" or run.cause in ("person", "hand-over")
    if stopped or (run.status == "running" and not run.asking):
        return None
    title = {
        "running": tr("{name} needs you in {project}"),
        "paused": tr("{name} has paused in {project}"),
        "interrupted": tr("{name} was interrupted in {project}"),
        "failed": tr("{name} failed in {project}"),
        "completed": tr("{name} completed with errors in {project}")
        if run.problems
        else tr("{name} completed in part in {project}")
        if run.skipped
        else tr("{name} completed in {project}"),
    }[run.status].format(name=f"“{one_line(run.shown_title, 50)}”", project=Path(run.workspace).name)
    if run.status == "running":
        return Alert(run, title, tr("It waits for an answer."))
    return Alert(run, title, one_line(without_file(run.error or "") or run.workflow_title, 200))


def _window_is_open() -> bool:
    try:
        with FileLock(window_lock_path(), timeout=0.05):  # another process may be asking the same
            return False
    except Timeout:
        return True
