"""Saves schedules, and starts the ones that are due. Any number of processes may do so at once."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused, without_file
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import is_built_in, resource
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.engine.approval import approvals_for, require_approved, with_named_scripts
from mimoflow_desktop.runtime.engine.launch import StartRun, checked_launch
from mimoflow_desktop.runtime.engine.titling import launch_title
from mimoflow_desktop.runtime.record.aftermath import read_aftermath
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.schedules.schedule import MOST_FAILURES, Schedule, ScheduleStatus, status_of
from mimoflow_desktop.runtime.schedules.timetable import next_time
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.source import Script, load_script, read_script
from mimoflow_desktop.store.locks import own_run

LOCK_PATIENCE_S = 60.0
Starter = Callable[[StartRun], Awaitable[RunView]]


class Firing(NamedTuple):
    """What became of a schedule when it was looked at."""

    schedule: Schedule
    outcome: Literal["started", "skipped", "refused", "stopped"]
    text: str  # the same, as a sentence

    @property
    def is_failure(self) -> bool:
        return self.outcome in ("refused", "stopped")


class Scheduler:
    """The schedules of every project. `now` carries the time zone in which timetables are read."""

    def __init__(self, service: Service, start: Starter | None = None) -> None:
        """Runs start in this process, unless `start` starts them in another way."""
        self._service, self._store = service, service.store.schedules
        self._start = start or (lambda job: service.start(job.script, job.workspace, job.args, job.options))

    async def statuses(self, now: datetime) -> list[ScheduleStatus]:
        """Oldest first."""
        return [status for _, status in await self._read(now)]

    async def add(self, launch: StartRun, cron: str, now: datetime) -> Schedule:
        """Saves a launch as a schedule. It refuses whatever starting the run now would refuse."""
        next_time(cron, now)
        script = launch.script
        async with AsyncExitStack() as stack:
            _, started = await checked_launch(self._service.resources, stack, launch, dry=False)
        limits, workspace = self._service.settings.limits.but(launch.options.limits), Path(started.workspace)
        schedule = Schedule(
            id=secrets.token_hex(3),
            name=script.meta.name,
            cron=" ".join(cron.split()),
            created=now.timestamp(),
            since=now.timestamp(),
            workspace=started.workspace,
            path=str(Path(script.path).relative_to(resource())) if is_built_in(script.path) else script.path,
            source=script.source,
            approved=await asyncio.to_thread(approvals_for, script, started.args, workspace, limits),
            title=launch_title(script, started.args, workspace, later=True),
            args=launch.args,
            options=launch.options,
        )
        await self._save(schedule)
        return schedule

    async def change(self, id: str, cron: str, options: RunOptions, now: datetime) -> None:
        """Gives it a new timetable and options."""
        next_time(cron, now)
        async with self._editing(id, now) as schedule:
            cron = " ".join(cron.split())
            await self._save(replace(schedule, cron=cron, options=options, since=now.timestamp()))

    async def set_enabled(self, id: str, enabled: bool, now: datetime) -> None:
        """Turns a schedule on or off, which forgets its failures and the times that it missed."""
        async with self._editing(id, now) as schedule:
            await self._save(replace(schedule, enabled=enabled, failures=0, since=now.timestamp()))

    async def remove(self, id: str, now: datetime) -> None:
        """Removes a schedule. Its runs stay."""
        async with self._editing(id, now) as schedule:
            await asyncio.to_thread(self._store.delete, schedule.id)

    async def fire(self, id: str, now: datetime) -> Firing:
        """Starts a run of it now, whatever its timetable says."""
        async with self._editing(id, now) as schedule:
            return await self._fire(schedule, now)

    async def fire_due(self, now: datetime) -> list[Firing]:
        """Starts one run of each schedule whose time has come, however many times it has missed."""
        if not any(_is_due(status, now) or status.schedule != old for old, status in await self._read(now)):
            return []
        firings = []
        async with _lock():
            for stored, status in await self._read(now):  # again, as another process may have been first
                if _is_due(status, now):
                    firings.append(await self._fire(status.schedule, now))
                elif status.schedule != stored:
                    await self._save(status.schedule)
                    if status.schedule.stopped and status.last_run:
                        firings.append(_stopped(status.schedule, status.last_run.error))
        return firings

    async def _fire(self, schedule: Schedule, now: datetime) -> Firing:
        """Starts a schedule's run. Its time is stored as used first, so a crash cannot pay for it twice."""
        name = schedule.name
        await self._save(schedule := replace(schedule, since=now.timestamp()))
        if earlier := await self._service.history.runs(statuses=("running", "paused"), tag=schedule.tag):
            text = tr("{name} was skipped, because its run {run} has not ended.")
            return Firing(schedule, "skipped", text.format(name=name, run=earlier[0].id))
        try:
            await self._service.reload_settings()
            options = replace(schedule.options, tag=schedule.tag, approved=schedule.approved)
            script = await asyncio.to_thread(self._script_of, schedule, options)
            view = await self._start(StartRun(script, Path(schedule.workspace), schedule.args, options))
        except Refused as refused:
            why = str(refused)
            schedule = replace(schedule, last_run="", refusal=why, failures=schedule.failures + 1)
            await self._save(schedule)
            text = tr("The schedule of {name} could not start it: {why}", name=name, why=why)
            return _stopped(schedule, why) if schedule.stopped else Firing(schedule, "refused", text)
        await self._save(schedule := replace(schedule, last_run=view.id, refusal="", counted=False))
        return Firing(schedule, "started", tr("{name} has started as run {run}.", name=name, run=view.id))

    def _script_of(self, schedule: Schedule, options: RunOptions) -> Script:
        """The script as its file now stands. Blocks.

        The files that it names are checked now, because it may read one and pass `workflow()` the text.
        """
        limits = self._service.settings.limits.but(options.limits)
        if schedule.path:
            script = load_script(resource() / schedule.path, limits)
        else:
            script = read_script(schedule.source, "", limits)
        for each in with_named_scripts([script], schedule.args, Path(schedule.workspace), limits):
            require_approved(each, options)
        return script

    async def _read(self, now: datetime) -> list[tuple[Schedule, ScheduleStatus]]:
        """Each schedule as it is stored, and how it stands."""

        def with_status(schedule: Schedule) -> tuple[Schedule, ScheduleStatus]:
            last = self._service.store.runs.summary(schedule.last_run)
            aftermath = read_aftermath(self._service.store, last.id) if last else None
            return schedule, status_of(schedule, last, now)._replace(aftermath=aftermath)

        if not (schedules := await asyncio.to_thread(self._store.read, Schedule)):
            return []
        await self._service.history.close_dead_runs()
        return await asyncio.to_thread(lambda: list(map(with_status, schedules)))

    @asynccontextmanager
    async def _editing(self, id: str, now: datetime) -> AsyncIterator[Schedule]:
        """The schedule with that id, which no other process changes or fires meanwhile."""
        async with _lock():
            found = [each.schedule for each in await self.statuses(now) if each.schedule.id == id]
            if not found:
                raise Refused(tr("There is no schedule {id!r}. `mimoflow schedule list` lists them.", id=id))
            yield found[0]

    async def _save(self, schedule: Schedule) -> None:
        await asyncio.to_thread(self._store.save, schedule.id, schedule.created, schedule)


@asynccontextmanager
async def _lock() -> AsyncIterator[None]:
    if not (lock := await asyncio.to_thread(own_run, "schedules", LOCK_PATIENCE_S)):
        raise Refused(tr("Another process is busy with the schedules. Try again in a moment."))
    try:
        yield
    finally:
        lock.release()


def _is_due(status: ScheduleStatus, now: datetime) -> bool:
    return status.next_time is not None and status.next_time.timestamp() <= now.timestamp()


def _stopped(schedule: Schedule, why: str | None) -> Firing:
    text = tr("The schedule of {name} has stopped after {n} failures in a row. {why}")
    text = text.format(name=schedule.name, n=MOST_FAILURES, why=one_line(without_file(why or ""), 300))
    return Firing(schedule, "stopped", text.strip())
