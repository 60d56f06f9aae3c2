import json
import sqlite3
import sys
from contextlib import closing

import pytest

from support.project import until
from support.scripts import MODEL, turns


def add(project, *flags, body="return agent(P('a'))", meta=""):
    return project.cli("schedule", "add", project.workflow(body, meta=meta), "--model", MODEL, *flags)


def let_days_pass(home):
    with closing(sqlite3.connect(home / "store.sqlite", timeout=30)) as store, store:
        store.execute("UPDATE schedules SET data = json_set(data, '$.since', data ->> 'since' - 9 * 86400)")


def test_processes_that_look_at_once_start_one_run(project, model, home):
    id = add(project, "--every", "weekday", "--at", "7:30 am").stdout.strip()
    assert "Every weekday at 07:30" in project.cli("schedule", "list").stdout
    let_days_pass(home)
    assert [each.wait() for each in [project.spawn("schedule", "due") for _ in range(3)]] == [0, 0, 0]
    (listed,) = until(lambda: [s for s in project.json("schedule", "list") if s["lastStatus"] == "completed"])
    assert (listed["id"], listed["cron"], listed["state"]) == (id, "30 7 * * 1-5", "on")
    assert project.cli("schedule", "remove", id).returncode == 0 and project.json("schedule", "list") == []
    assert [run["runID"] for run in project.json("runs")] == [listed["lastRunID"]]
    assert turns(model, "a") == [0]


def test_due_says_why_a_run_could_not_start(project, model, home):
    add(project, "--cron", "0 7 * * *")
    project.workflow("return (")
    let_days_pass(home)
    done = project.cli("schedule", "due")
    assert done.returncode == 1 and "could not start" in done.stderr and "test.js:" in done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--every", "day"], "Say when"),
        (["--cron", "61 * * * *"], "Bad minute"),
        (["--every", "hour"], "--allow edit"),
    ],
)
def test_a_mistake_is_refused_when_it_is_saved(project, model, flags, cause):
    done = add(project, *flags, meta="permissions: [{permission: 'edit'}]")
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not read TZ")
@pytest.mark.parametrize("zone", ["Asia/Shanghai", "CST-8"])
def test_times_are_local(project, model, monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    saved = add(project, "--every", "day", "--at", "7", "--json")
    assert json.loads(saved.stdout)["next"].endswith("T07:00:00+08:00")
