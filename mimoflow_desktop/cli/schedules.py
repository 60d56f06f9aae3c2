"""`mimoflow schedule`: saves runs to start by themselves, and starts those that are due."""

from pathlib import Path
from typing import Any

import click

from mimoflow_desktop.cli import summaries
from mimoflow_desktop.cli.common import json_option, say, say_json, say_table, warn, with_service
from mimoflow_desktop.cli.running import launch_from, launch_options
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.login import adopt_login_path
from mimoflow_desktop.core.notifications import notify
from mimoflow_desktop.core.values import Json, one_line, well_formed
from mimoflow_desktop.runtime import RunView, Service, StartRun
from mimoflow_desktop.runtime.schedules import (
    MOST_FAILURES,
    PERIODS,
    Scheduler,
    ScheduleStatus,
    cron_for,
    in_words,
    local_now,
    next_time,
)

MINUTE = "%Y-%m-%d %H:%M"


@click.group()
def schedule() -> None:
    """Start workflows by a timetable."""


@schedule.command()
@click.option("--every", type=click.Choice(list(PERIODS), case_sensitive=False), help="How often.")
@click.option("--at", metavar="TIME", help="The time of day for --every, such as 07:30.")
@click.option("--cron", metavar="EXPR", help="Any timetable, such as '0 7 * * 1-5'.")
@launch_options
@json_option
@with_service
async def add(
    service: Service, every: str | None, at: str | None, cron: str | None, as_json: bool, **given: Any
) -> None:
    """Save a run, with the options of `run`, as a schedule."""
    if bool(every) == bool(cron) or bool(at) != (every not in (None, "hour")):
        raise Refused("Say when: --every day --at 07:30, --every hour, or --cron EXPR.")
    cron, now = cron_for(every, at or "") if every else well_formed(cron or ""), local_now()
    first = next_time(cron, now)
    saved = await Scheduler(service).add(await launch_from(service, given), cron, now)
    if as_json:
        say_json(_report(ScheduleStatus(saved, None, first)))
    else:
        say(saved.id)
    warn(
        f"{saved.name} first runs at {first:{MINUTE}}, if the app is open or `mimoflow schedule due` is run."
    )


@schedule.command("list")
@json_option
@with_service
async def list_schedules(service: Service, as_json: bool) -> None:
    """List schedules, each with its next time and last outcome."""
    statuses = await Scheduler(service).statuses(local_now())
    if as_json:
        say_json(list(map(_report, statuses)))
    elif statuses:
        say_table(list(map(_row, statuses)))
    else:
        warn("No schedules yet. `mimoflow schedule add` saves one.")


@schedule.command()
@click.argument("id")
@with_service
async def remove(service: Service, id: str) -> None:
    """Remove a schedule. Its runs stay."""
    await Scheduler(service).remove(id.strip().lower(), local_now())


@schedule.command()
@click.argument("id")
@with_service
async def enable(service: Service, id: str) -> None:
    """Turn on a schedule that is off, or that stopped after failures."""
    await Scheduler(service).set_enabled(id.strip().lower(), True, local_now())


@schedule.command()
@with_service
async def due(service: Service) -> int:
    """Start whatever is due, detached, and print the runs' ids. It suits cron."""

    async def detach(job: StartRun) -> RunView:
        await adopt_login_path()  # cron gives next to no PATH
        return await service.detach(job)

    firings = await Scheduler(service, detach).fire_due(local_now())
    for firing in firings:
        if firing.outcome == "started":
            say(firing.schedule.last_run)
        else:
            warn(firing.text)
        if firing.is_failure:
            notify("MiMoFlow", firing.text)
    return int(any(firing.is_failure for firing in firings))


def _row(status: ScheduleStatus) -> list[str]:
    saved, last, upcoming, _ = status
    state = f"stopped after {MOST_FAILURES} failures" if saved.stopped else "off"
    outcome = f"could not start: {one_line(saved.refusal, 200)}" if saved.refusal else "no run yet"
    return [
        saved.id,
        one_line(saved.name, 32),
        one_line(Path(saved.workspace).name, 32),
        in_words(saved.cron),
        f"next {upcoming:{MINUTE}}" if upcoming else state,
        f"last run {last.id} {summaries.status_of(last)}" if last else outcome,
    ]


def _report(status: ScheduleStatus) -> dict[str, Json]:
    saved, last, upcoming, _ = status
    return {
        "id": saved.id,
        "name": saved.name,
        "workspace": saved.workspace,
        "cron": saved.cron,
        "state": "on" if upcoming else "stopped" if saved.stopped else "off",
        "next": upcoming and upcoming.isoformat(),
        "failures": saved.failures,
        "lastRunID": last and last.id,
        "lastStatus": last and last.status,
        "lastError": last.error if last else saved.refusal or None,
    }
