"""Each built-in, and setup, stopped by signals and resumed, ends as an undisturbed run does or says why not.

`KILLS=300` gives the long version, and `SEED` other moments.
"""

import difflib
import json
import math
import os
import random
import re
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise

import pytest
from built_ins.jobs import JOBS, PAGE
from built_ins.test_daily_triage import gh, issue  # noqa: F401

from mimoflow_desktop.core.paths import erase, resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.engine.choices import wanted_rules
from mimoflow_desktop.script.lookup import find_workflow
from support.project import Project, until
from support.scripts import MODEL

KILLS_EACH = math.ceil(int(os.environ.get("KILLS", 1)) / len(JOBS))
KILLS_IN_A_RUN = 4
SIGNALS = (signal.SIGKILL, signal.SIGHUP, signal.SIGINT)
WIDTH = 3
REVIEWED = ("label", "state", "summary", "unfinished", "retried", "files", "check")
# The events that mark progress. The others are stored again by each resume.
PROGRESS = "kind IN ('Began', 'Placed', 'Said', 'Finished')"
# Dates, the names of folders that follow them, ids of commits and worktrees, and durations.
VARYING = re.compile(r"\d{4}-\d\d-\d\d(-\w{6}|T[\d:.]+Z?)?|[0-9a-f]{7,40}|durationMs.: \d+")


def plain(value):
    return VARYING.sub("*", json.dumps(value, ensure_ascii=False, sort_keys=True))


class Trial:
    """One run of a job, in a new project at the same place as the last."""

    def __init__(self, name, place, home, actors, site):
        self.home, self.actors, job = home, actors, JOBS[name](site)
        for old in (place, home / "worktrees", *home.glob("store.sqlite*")):
            erase(old)
        self.project = Project(place)
        for path, text in ({"deps.lock": ""} | job.files).items():
            self.project.write(path, text)
        self.project.commit()
        actors.parts = job.parts
        actors.log.clear()
        rules = [*wanted_rules(find_workflow(name, place, Limits())), f"external:{site}/*"]
        self._start = [
            "run",
            name,
            "--model",
            MODEL,
            "--max-concurrent",
            WIDTH,
            "--args",
            json.dumps(job.args),
        ]
        self._start += [f"--allow={rule}" for rule in rules] + [f"--setup={job.setup}"] * bool(job.setup)

    def stored(self, column, where):
        """From the run's events, as another process sees them."""
        try:
            with closing(
                sqlite3.connect(f"{(self.home / 'store.sqlite').as_uri()}?mode=ro", uri=True)
            ) as store:
                return [value for (value,) in store.execute(f"SELECT {column} FROM events WHERE {where}")]
        except sqlite3.OperationalError:  # it is still being made
            return []

    def passes(self):
        return self.stored("run", "kind = 'Started'")

    def command(self):
        return ["resume", runs[0]] if (runs := self.passes()) else self._start

    def stop(self, how, events, delay):
        """Signals the run's process group, as a terminal does. False if the run ended first."""
        passes = len(self.passes())
        process = self.project.spawn(*self.command(), start_new_session=True)

        def is_due():
            return len(self.passes()) > passes and len(self.stored("seq", PROGRESS)) >= events

        until(lambda: process.poll() is not None or is_due(), 100)
        time.sleep(delay)
        if process.poll() is None:
            os.killpg(process.pid, how)
        code = process.wait(60)
        assert code in (0, 3, 130, -how)
        return code not in (0, 3)

    def finish(self):
        """The run's report, and all that it left behind."""
        done = self.project.cli(*self.command(), "--json")
        assert done.stdout, done.stderr
        report, git = json.loads(done.stdout), self.project.git
        folders = sorted(plain(path.name) for path in self.home.glob("worktrees/*"))
        files = (path for path in self.project.path.rglob("*") if path.is_file() and ".git" not in path.parts)
        waiting = self.project.json("worktrees", "list")
        return report, {
            "exit": done.returncode,
            "errors": [line["text"] for line in report["transcript"] if line["kind"] == "error"],
            "result": plain([report["result"], report["error"]]),
            "files": sorted(plain([str(path), path.read_text()]) for path in files),
            "worktrees": sorted(plain(git("diff", "main", each["branch"])) for each in report["worktrees"]),
            "review": sorted(plain([each[field] for field in REVIEWED]) for each in waiting),
            # Of two that conflict, the one called for first merges cleanly, and a pipeline's calls race.
            "merge cleanly": [each["mergesCleanly"] for each in waiting].count(True),
            "branches": len(git("branch").splitlines()),
            "folders": folders,
            "replies": report["usage"]["outputTokens"],
            "requests": sorted(self.requests()),
        }

    def requests(self):
        """How often each turn of each prompt was paid for."""
        log = self.actors.log
        return Counter((plain(self.actors.prompts[entry["id"] - 1]), entry["turn"]) for entry in log)


def aims(chance, times, count):
    """Each is a number of events to wait for, and a delay. Long steps, such as git and setup, get more."""
    gaps = [later - earlier for earlier, later in pairwise(times)]
    weights = [gap + sum(gaps) / len(gaps) for gap in gaps]
    steps = sorted(chance.choices(range(len(gaps)), weights, k=count))
    return [(step, chance.uniform(0, gaps[step])) for step in steps]


def test_every_built_in_has_a_job():
    assert {path.stem for path in resource("workflows").glob("*.js")} <= JOBS.keys()


@pytest.mark.timeout(120 + 30 * KILLS_EACH)
@pytest.mark.parametrize("name", JOBS)
def test_a_stopped_run_ends_as_an_undisturbed_one(name, tmp_path, home, actors, web, gh):  # noqa: F811
    web.pages["/water"] = PAGE
    (gh / "issue-list").write_text(json.dumps([issue(1, "first"), issue(2, "second")]))
    place = tmp_path / "my project 项目"
    undisturbed = Trial(name, place, home, actors, web.url)
    _, expected = undisturbed.finish()
    assert (expected["exit"], expected["errors"]) == (0, []), expected["result"]
    times = undisturbed.stored("data ->> 'time'", f"kind IN ('Started', 'Ended') OR {PROGRESS}")
    needed = undisturbed.requests().total()

    chance, kills = random.Random(name + os.environ.get("SEED", "")), 0
    while kills < KILLS_EACH:
        trial, made = Trial(name, place, home, actors, web.url), []
        with closing(trial.project):
            for events, delay in aims(chance, times, min(KILLS_IN_A_RUN, KILLS_EACH - kills)):
                how = chance.choice(SIGNALS)
                if not trial.stop(how, events, delay):
                    break
                made.append((how.name, events, round(delay, 3)))
                if chance.random() < 0.25:  # as opening the window does, this commits what a dead run left
                    trial.project.json("worktrees", "list")
            report, outcome = trial.finish()
        kills += len(made)
        print(name, made)
        if any("is unknown" in line["text"] for line in report["transcript"]):
            assert name == "with-setup", "the built-ins' commands can all be repeated"
            assert all("log.txt" in error for error in outcome["errors"])
            assert_same(without_the_log(outcome) | {"exit": 0, "errors": []}, without_the_log(expected))
        else:
            assert_same(outcome, expected)
        assert trial.requests().total() <= needed + WIDTH * len(made)  # only those in flight are repeated


def assert_same(outcome, expected):
    lines = (
        json.dumps(each, indent=0, ensure_ascii=False).replace(", ", "\n") for each in (expected, outcome)
    )
    assert outcome == expected, "\n".join(difflib.unified_diff(*(each.split("\n") for each in lines)))


def without_the_log(outcome):
    """Leaves out the one file that the commands which were reported as cut short may have written."""
    files = [each for each in outcome["files"] if '/log.txt"' not in each]
    return outcome | {"files": files, "result": outcome["result"].replace(', "log.txt"', "")}
