"""Schedules against the real store and runs, with the clock passed in."""

import asyncio
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import LAST_RUN, RunOptions
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime import StartRun
from mimoflow_desktop.runtime.schedules import (
    PERIODS,
    Scheduler,
    cron_for,
    in_words,
    next_time,
    period_and_time,
)
from mimoflow_desktop.runtime.workflows import load_script
from support.scripts import MODEL, source, turns

NEW_YORK = ZoneInfo("America/New_York")
START = datetime(2027, 1, 4, 8, 30, tzinfo=NEW_YORK)


class Schedules:
    """Drives a scheduler by a clock that the test moves."""

    def __init__(self, flow):
        self.flow, self.scheduler, self.now = flow, Scheduler(flow.service), START

    def add(self, body, cron="0 9 * * *", meta="", **options):
        script = load_script(self.flow.project.workflow(body, meta=meta), Limits())
        launch = StartRun(script, self.flow.project.path, options=RunOptions(MODEL, **options))
        return self.flow.wait(self.scheduler.add(launch, cron, self.now))

    def look(self, finish=True, **later):
        self.now = (self.now.astimezone(UTC) + timedelta(**later)).astimezone(NEW_YORK)
        self.firings = self.flow.wait(self.scheduler.fire_due(self.now))
        if finish:
            self.flow.wait(self.flow.service.until_idle())
        return [firing.outcome for firing in self.firings]

    @property
    def status(self):
        (status,) = self.flow.wait(self.scheduler.statuses(self.now))
        return status

    @property
    def last_run(self):
        return self.flow.wait(self.flow.service.history.view(self.status.last_run.id))


@pytest.fixture
def schedules(attended):
    return Schedules(attended)


def test_it_fires_at_its_time_with_its_permissions_and_cap(schedules, project):
    options = {"allow": ["edit"], "limits": {"spend_tokens": 90_000}}
    schedules.add("return agent(P('a', W('b.txt', 'new'), {}))", **options)
    assert schedules.look(minutes=29) == []
    assert schedules.look(minutes=1) == ["started"]
    assert schedules.look(seconds=1) == []
    assert project.read("b.txt") == "new" and schedules.last_run.options.limits == options["limits"]
    assert schedules.status.last_run.status == "completed"
    assert schedules.status.next_time == datetime(2027, 1, 5, 9, tzinfo=NEW_YORK)


def test_a_week_of_missed_times_fires_once_however_many_look(schedules, attended, model):
    schedules.add("return agent(P('a'))")
    now = START + timedelta(days=7)

    async def look_together():
        return await asyncio.gather(*(Scheduler(attended.service).fire_due(now) for _ in range(4)))

    assert sorted(map(len, attended.wait(look_together()))) == [0, 0, 0, 1]
    assert schedules.look(days=7, minutes=1) == [] and turns(model, "a") == [0]


def test_it_never_overlaps_a_run_that_is_live_or_paused(schedules, attended, model):
    schedules.add("await agent(P('a', {gate: 'g'})); return agent(P('b'))")
    assert schedules.look(days=1, finish=False) == ["started"]
    run = schedules.last_run
    attended.until(lambda: model.log)
    assert schedules.look(days=1, finish=False) == ["skipped"]
    attended.wait(attended.service.pause(run.id))
    model.open("g")
    assert attended.finish(run).status == "paused" and schedules.look(days=1) == ["skipped"]
    assert schedules.status.is_held
    attended.resume(run)
    assert schedules.look(minutes=1) == [] and schedules.look(days=1) == ["started"]


@pytest.mark.parametrize(
    "body", ["throw new Error('no luck')", "return agent(P('a', {fail: [400, 400, 400]}))"]
)
def test_three_failures_in_a_row_stop_it_until_it_is_turned_on(schedules, attended, body):
    saved = schedules.add(body)
    assert [schedules.look(days=1) for _ in range(3)] == [["started"]] * 3
    assert schedules.look(seconds=1) == ["stopped"]
    assert "stopped after 3 failures" in schedules.firings[0].text
    assert schedules.look(days=5) == [] and schedules.status.next_time is None
    attended.wait(schedules.scheduler.set_enabled(saved.id, True, schedules.now))
    assert schedules.look(seconds=1) == [] and schedules.look(days=1) == ["started"]


def test_a_success_forgets_failures_and_an_edit_is_taken_up(schedules, project):
    schedules.add("throw new Error('no luck')", allow=["edit"])
    for body in ("throw 1", "throw 2", "return 3", "throw 4", "throw 5"):
        project.workflow(body)
        assert schedules.look(days=1) == ["started"]
    assert schedules.status.schedule.failures == 2


def test_a_run_that_cannot_start_is_a_failure_with_its_cause(schedules, project):
    schedules.add("return 1")
    project.workflow("").unlink()
    assert [schedules.look(days=1) for _ in range(4)] == [["refused"], ["refused"], ["stopped"], []]
    assert "No such file" in schedules.status.schedule.refusal


@pytest.mark.parametrize("rule", ["external:gh *", "bash", "web", "mcp"])
def test_whoever_can_write_its_script_does_not_gain_its_permissions(schedules, project, rule):
    schedules.add("return 1", allow=["edit", rule])
    assert schedules.look(days=1) == ["started"]
    project.workflow("return 2")
    assert schedules.look(days=1) == ["refused"] and "has changed" in schedules.firings[0].text


@pytest.mark.parametrize(
    ("call", "file"),
    [
        ("'chi' + 'ld'", ".mimoflow/workflows/child.js"),
        ("{scriptPath: 'jobs/child.js'}", "jobs/child.js"),
        ("await readFile('jobs/child.js')", "jobs/child.js"),
    ],
)
def test_nor_does_whoever_can_write_a_script_that_it_calls(schedules, project, call, file):
    project.write(file, source("return 1", "child"))
    schedules.add(f"try {{ return await workflow({call}) }} catch {{}}", allow=["bash"])
    assert schedules.look(days=1) == ["started"] and schedules.last_run.ended.result == 1
    project.write(file, source("await sh('touch gained')", "child"))
    schedules.look(days=1)
    assert "child.js has changed" in (schedules.status.schedule.refusal or schedules.last_run.ended.error)
    assert not (project.path / "gained").exists()


def test_an_edit_to_one_of_the_users_own_workflows_is_taken_up(schedules, project, home):
    path = home / "workflows" / "mine.js"
    path.parent.mkdir(exist_ok=True)
    path.write_text(source("return 1"))
    launch = StartRun(load_script(path, Limits()), project.path, options=RunOptions(MODEL, allow=["bash"]))
    schedules.flow.wait(schedules.scheduler.add(launch, "0 9 * * *", START))
    path.write_text(source("return 2"))
    assert schedules.look(days=1) == ["started"] and schedules.last_run.ended.result == 2


def test_with_reuse_an_unchanged_agent_is_paid_for_once(schedules, model):
    schedules.add("return agent(P('a'))", reuse=LAST_RUN)
    assert [schedules.look(days=1) for _ in range(2)] == [["started"]] * 2
    assert schedules.last_run.ended.result == "ok" and turns(model, "a") == [0]


@pytest.mark.parametrize(
    ("cron", "start", "expected"),
    [
        ("30 2 * * *", (2027, 3, 14), ["03:00 EDT"]),  # 02:30 does not exist that night
        ("30 1 * * *", (2027, 11, 7), ["01:30 EDT"]),  # and 01:30 comes twice
        ("0 * * * *", (2027, 11, 7), ["01:00 EDT", "01:00 EST", "02:00 EST", "03:00 EST"]),
    ],
)
def test_across_a_change_of_daylight_saving_time(schedules, cron, start, expected):
    schedules.now = datetime(*start, tzinfo=NEW_YORK)
    schedules.add("return 1", cron)
    assert [f"{schedules.now:%H:%M %Z}" for _ in range(16) if schedules.look(minutes=15)] == expected


def test_a_time_missed_until_the_repeated_hour_fires_once(schedules):
    schedules.now = datetime(2027, 11, 7, tzinfo=NEW_YORK)
    schedules.add("return 1", "30 1 * * *")
    assert schedules.look(hours=2, minutes=10) == ["started"] and schedules.now.fold
    assert [schedules.look(minutes=15) for _ in range(4)] == [[]] * 4


@pytest.mark.parametrize(
    ("typed", "cron"),
    [("7:05", "5 7"), (" 6 PM", "0 18"), ("12am", "0 0"), ("12:30 p.m.", "30 12"), ("０７：３０", "30 7")],
)
def test_a_time_of_day_as_people_type_it(typed, cron):
    assert cron_for("day", typed) == f"{cron} * * *"


@pytest.mark.parametrize("typed", ["", "24:00", "7:60", "13pm", "730", "noon"])
def test_what_is_no_time_of_day_is_refused(typed):
    with pytest.raises(Refused, match="not a time of day"):
        cron_for("day", typed)


@given(st.sampled_from([period for period in PERIODS if period != "hour"]), st.times())
def test_a_period_and_time_can_be_read_back(period, at):
    assert period_and_time(cron_for(period, f"{at:%H:%M}")) == (period, f"{at:%H:%M}")


@given(st.lists(st.text("0123456789*/,-L#", min_size=1, max_size=3), min_size=4, max_size=6))
def test_any_expression_gives_a_later_time_or_a_refusal(fields):
    try:
        assert next_time(cron := " ".join(fields), START) > START and in_words(cron)
    except Refused as refused:
        assert " ".join(fields) in str(refused)
