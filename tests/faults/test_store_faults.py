"""A store that is full, locked, read-only or damaged under a run."""

import errno
import resource
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from mimoflow_desktop.runtime.engine import driver
from mimoflow_desktop.runtime.record.ledger import entries
from mimoflow_desktop.store.database import StoreError
from support.project import COMMAND, until
from support.runner import Runner
from support.scripts import MODEL, turns

TWO = "return [await agent(P('a', {say: 'one'})), await agent(P('b', {gate: 'g', say: 'two'}))]"


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "store.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        yield "keeps it locked"


@contextmanager
def full(home):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield "File too large"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def mounted(mount, *command):
    """A command that alone sees this mount on the data folder. Root is bound by it too."""
    if subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode:
        pytest.skip("This system has no user namespaces")
    return ["unshare", "-rm", "sh", "-c", f'{mount} "$MIMOFLOW_HOME" && exec "$@"', "-", COMMAND, *command]


def at_second_agent(flow, model):
    view = flow.start(TWO)
    flow.until(lambda: turns(model, "b") and view.agents.get(2) and view.agents[2].status == "running")
    return view


def waits_for(cause, view):
    return any(cause in line.text and "Waiting" in line.text for line in view.transcript)


@pytest.mark.parametrize("fault", [locked, full])
def test_a_paid_reply_outlasts_a_passing_fault(flow, model, home, fault):
    view = at_second_agent(flow, model)
    with fault(home) as cause:
        model.open("g")
        flow.until(lambda: waits_for(cause, view))
        assert (view.status, view.summary().succeeded) == ("running", 1)
    assert (flow.finish(view).ended.result, len(model.log)) == (["one", "two"], 2)


@pytest.mark.parametrize("fault", [locked, full])
def test_a_lasting_fault_interrupts_the_run_and_refuses_new_ones_unpaid(
    flow, model, home, fault, monkeypatch
):
    monkeypatch.setattr(driver, "UNATTENDED_PATIENCE_S", 0.1)
    view = at_second_agent(flow, model)
    with fault(home) as cause:
        model.open("g")
        assert flow.finish(view).status == "interrupted" and cause in view.ended.error
        assert [run.status for run in flow.wait(flow.service.history.runs())] == ["interrupted"]
        with pytest.raises(StoreError, match=cause):
            flow.start("return agent(P('new'))")
        with pytest.raises(StoreError, match=cause):
            flow.resume(view)
    assert flow.resume(view).ended.result == ["one", "two"]
    assert [entry["id"] for entry in model.log] == ["a", "b", "b"]


def test_a_worktree_that_is_committed_while_the_store_is_locked_is_kept_for_review(flow, home):
    check = "echo work >> a.txt; touch waiting; until [ -e go ]; do sleep 0.02; done"
    body = f"return agent('x', {{isolation: 'worktree', schema: N, check: '{check}'}})"
    view = flow.start(body, allow=["bash"])
    waiting = flow.until(
        lambda: (
            view.agents and view.agents[1].tool == "check" and next(home.glob("worktrees/**/waiting"), None)
        )
    )
    with locked(home) as cause:
        waiting.with_name("go").touch()
        flow.until(lambda: waits_for(cause, view))
    assert flow.finish(view).ended.result["_worktree"]["changed"] and not view.problems
    assert [entry.state for entry in entries(flow.service.store.worktrees, run=view.id)] == ["kept"]


def test_a_cancel_does_not_wait_for_the_store(flow, model, home, monkeypatch):
    monkeypatch.setattr(driver, "UNATTENDED_PATIENCE_S", 1e6)
    view = at_second_agent(flow, model)
    with locked(home) as cause:
        model.open("g")
        flow.until(lambda: waits_for(cause, view))
        flow.wait(flow.service.cancel(view.id))
    assert view.status == "interrupted" and cause in view.ended.error


@pytest.mark.parametrize("then", ["freed", "cancelled", "quit"])
def test_a_pause_in_the_windows_endless_wait_still_ends(project, model, home, monkeypatch, then):
    monkeypatch.setattr("mimoflow_desktop.store.database.BUSY_SECONDS", 0.05)
    with closing(Runner(project, attended=True)) as flow:
        view = at_second_agent(flow, model)
        with locked(home) as cause:
            model.open("g")
            flow.until(lambda: waits_for(cause, view))
            flow.wait(flow.service.pause(view.id))
            if then == "cancelled":
                flow.wait(flow.service.cancel(view.id))
            elif then == "quit":
                flow.wait(flow.service._close())
        assert flow.finish(view).summary().succeeded == (2 if then == "freed" else 1)


def test_a_real_disk_fills_and_is_cleared(project, model, home):
    home.mkdir()
    body = "return (await agent(P('a', {gate: 'g', say: 'x'.repeat(50000)}))).length"
    command = mounted("mount -t tmpfs -o size=2m none", "run", project.workflow(body), "--model", MODEL)
    process = subprocess.Popen(command, cwd=project.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    project.processes.append(process)
    until(lambda: model.log)
    filler = Path(f"/proc/{process.pid}/root{home}/filler")
    with pytest.raises(OSError) as filled:
        filler.write_bytes(bytes(3 << 20))
    assert filled.value.errno == errno.ENOSPC
    model.open("g")
    assert any(b"the disk is full" in line for line in process.stderr)
    filler.unlink()
    assert (process.communicate()[0], process.returncode, len(model.log)) == (b"50000\n", 0, 1)


def test_a_read_only_data_folder_is_named_and_nothing_is_spent(project, model):
    with closing(Runner(project)) as flow:
        view = at_second_agent(flow, model)
    command = mounted('mount --bind -o ro "$MIMOFLOW_HOME"', "resume", view.id)
    done = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    assert (done.returncode, len(model.log)) == (2, 2)
    assert "Read-only file system" in done.stderr and "Traceback" not in done.stderr
    model.open("g")
    with closing(Runner(project)) as flow:
        view = flow.wait(flow.service.history.view(view.id))
        assert (flow.resume(view).ended.result, turns(model, "a")) == (["one", "two"], [0])


def test_damaged_pages_stop_a_resume_and_a_restored_copy_resumes(project, model, home):
    with closing(Runner(project)) as flow:
        run_id = at_second_agent(flow, model).id
    path = home / "store.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'events'").fetchone()
    sound = path.read_bytes()
    damaged = sound[: (page - 1) * 4096] + b"?" * 4096 + sound[page * 4096 :]
    path.write_bytes(damaged)
    with closing(Runner(project)) as flow, pytest.raises(StoreError, match="is damaged"):
        flow.wait(flow.service.resume(run_id))
    assert path.read_bytes() == damaged
    path.write_bytes(sound)
    model.open("g")
    with closing(Runner(project)) as flow:
        view = flow.wait(flow.service.history.view(run_id))
        assert (flow.resume(view).ended.result, turns(model, "a")) == (["one", "two"], [0])


def test_a_record_with_a_hole_is_called_damaged(flow, home):
    run_id = flow.run("return agent('x')").id
    with closing(sqlite3.connect(home / "store.sqlite")) as connection, connection:
        connection.execute("DELETE FROM events WHERE kind = 'Issued'")
    with pytest.raises(StoreError, match="damaged record"):
        flow.wait(flow.service.preview(run_id))
