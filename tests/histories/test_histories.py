"""What released versions stored still opens whole, and resumes with no request repeated.

A failure here means that users would lose a run or pay for it again. Mend the code, never the history.
"""

import json
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing

import msgspec
import pytest
from filelock import FileLock
from histories.record import HERE, ROOT, requests_of
from ruby.conftest import ruby_extra, ruby_folder  # noqa: F401

from mimoflow_desktop.core.events import Event
from support.project import Project

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="They were recorded on Linux"),
    pytest.mark.timeout(600),
]
NAMES = sorted(path.relative_to(HERE).with_suffix("").as_posix() for path in HERE.glob("*/*.json"))
# As version 1 wrote them. Only a window or a very long conversation leaves these.
RARE_EVENTS = [
    {"event": "Adjusted", "options": {"model": "m", "allow": ["bash"], "limits": {"turns": 5.0}, "wide": True}},
    {"event": "Told", "call": 1, "text": "Use tabs."},
    {"event": "Said", "call": 1, "heard": True, "repair": True, "refusal": "no", "body": {"type": "Compacted", "summary": "s"}},
    {"event": "Waited", "call": 1, "wait": {"why": "approval", "detail": "ls", "until": 1.5}},
    {"event": "Reopened", "call": 1, "keep": True, "retry": True, "model": "m"},
    {"event": "Billed", "call": 1, "usage": {"input": 3, "cached": 1, "cache_write": 1, "cost": None}},
    {"event": "Abandoned", "call": 1},
    {"event": "Retired", "calls": [1]},
    {"event": "ChildEnded", "script": 1, "error": "no"},
]  # fmt: skip


@pytest.fixture
def unpack(request, monkeypatch):
    """Gives the project of a history, and what the released version showed and did with it."""

    def unpacked(name):
        with tarfile.open(HERE / f"{name}.tar.xz") as archive:
            archive.extractall(ROOT, filter="tar")
        if "octo" in name:
            (ROOT / "data/ruby").symlink_to(request.getfixturevalue("ruby_folder"))
        monkeypatch.setenv("MIMOFLOW_HOME", str(ROOT / "data"))
        return Project.existing(ROOT / "project 项目"), json.loads((HERE / f"{name}.json").read_text())

    with FileLock(f"{ROOT}.lock"):
        shutil.rmtree(ROOT, ignore_errors=True)
        yield unpacked
        shutil.rmtree(ROOT)


def only_keys_of(old, new):
    """`new`, without the keys that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_keys_of(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_keys_of, old, new))
    return new


def assert_reads_whole(stored):
    read = msgspec.json.decode(msgspec.json.encode(msgspec.convert(stored, Event)))
    assert only_keys_of(stored, read) == stored


@pytest.mark.parametrize("name", NAMES)
def test_a_history_opens_whole_and_resumes_with_nothing_paid_twice(unpack, model, name):
    project, released = unpack(name)
    run = released["shown"]["runID"]
    assert only_keys_of(released["shown"], project.json("show", run)) == released["shown"]
    with closing(sqlite3.connect(ROOT / "data/store.sqlite")) as store:
        for data, body in store.execute("SELECT data, body FROM events"):
            assert_reads_whole(json.loads(data) | ({"body": json.loads(body)} if body else {}))
        assert all(json.loads(summary)["asked"] for (summary,) in store.execute("SELECT summary FROM runs"))

    resumed = json.loads(project.cli("resume", run, *released["flags"], "--json").stdout)
    assert (resumed["status"], resumed["result"]) == ("completed", released["result"])
    assert requests_of(model) == released["then"]
    assert [path.read_text() for path in ROOT.rglob("began.txt")] == ["once\n"] * ("interrupted" in name)


@pytest.mark.parametrize("stored", RARE_EVENTS, ids=lambda stored: stored["event"])
def test_rare_events_read_whole(stored):
    assert_reads_whole(stored)


def test_worktrees_of_version_1_can_be_decided_on(unpack):
    project, _ = unpack("1/claude_finished")
    assert project.cli("worktrees", "undo").returncode == 0
    assert not (project.path / "x.txt").exists()
    waiting = [each["id"] for each in project.json("worktrees", "list")]
    merged = project.cli("worktrees", "merge", *waiting)
    assert merged.returncode == 0, merged.stderr
    assert project.read("x.txt") + project.read("y.txt") == "xy"
