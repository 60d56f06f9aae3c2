"""A run belongs to no front end: it goes on alone, and any process can steer it."""

import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from mimoflow_desktop.store.locks import is_owned
from support.project import until
from support.scripts import MODEL, turns

HELD = "P('held', {gate: 'go'})"


@pytest.fixture(autouse=True)
def leave_nothing_running(project, model, home):
    yield
    for lock in home.glob("locks/*"):
        if lock.is_file() and is_owned(lock.name):
            project.cli("cancel", lock.name)


def detach(project, body, *flags):
    run = project.json(
        "run", project.workflow(body), "--model", MODEL, "--max-concurrent", 8, "--detach", *flags
    )
    assert run["status"] == "running"
    return run["runID"]


def refusal(project, *arguments):
    done = project.cli(*arguments)
    assert done.returncode == 2, done.stderr
    return done.stderr


def test_a_detached_run_waits_for_answers_from_a_shell(project, model):
    body = """const {n} = await ask('How many?', {schema: N})
        await agent(P('a', B('echo $((40 + 1))'), {})); return [n, await ask('Shift?', {schema: {type: 'integer'}})]"""
    run = detach(project, body)
    (question,) = until(lambda: project.json("inbox"))
    assert (question["runID"], question["text"]) == (run, "How many?")
    assert "does not fit" in refusal(project, "answer", question["id"], '{"n": "three"}')
    assert project.cli("answer", question["id"], '{"n": 3}').returncode == 0
    assert "mimoflow inbox" in refusal(project, "answer", question["id"], '{"n": 4}')

    (approval,) = until(lambda: project.json("inbox"))
    assert "echo $((40 + 1))" in approval["text"]
    until(lambda: "waiting for you" in project.cli("runs").stdout)
    assert "once, run, always, refuse" in refusal(project, "answer", approval["id"], "yes")
    assert project.cli("answer", approval["id"], " Once").returncode == 0
    (last,) = until(lambda: project.json("inbox"))
    assert project.cli("answer", last["id"], "-2").returncode == 0
    assert project.json("wait", run)["result"] == [3, -2]
    assert "41" in model.log[1]["last"]


def test_agents_of_a_plain_run_are_steered_by_label_or_id(project, model):
    body = """const held = (id, label) => agent(P(id, {...R('a.txt'), gate: 'go'}, {}), {label})
        return parallel([held('a', '慢的'), held('b', 'twin'), held('c', 'twin')])"""
    process = project.start(body, "--max-concurrent", 8)
    until(lambda: len(model.log) == 3)
    run = project.json("runs")[0]["runID"]
    assert "agent-2, agent-3" in refusal(project, "steer", run, "twin", "--skip")
    for arguments in (("慢的", "--skip"), ("agent-2", "--say", "mark-7"), ("agent-3", "--result", "typed")):
        assert project.cli("steer", run, *arguments).returncode == 0
    assert "no longer at work" in refusal(project, "steer", run, "慢的", "--skip")
    model.open("go")
    assert process.wait() == 3
    assert project.json("wait", run, code=3)["result"] == [None, "ok", "typed"]
    assert "mark-7" in model.log[-1]["last"]


def test_retrying_an_agent_of_an_ended_run_repeats_no_other_failure(project, model):
    body = "return parallel([...'ab'].map((id) => agent(P(id, {fail: [400]}), {label: id})))"
    run = project.json("run", project.workflow(body), "--model", MODEL, code=3)["runID"]
    assert "is not running" in refusal(project, "steer", run, "--limit", "agents=5")
    assert project.cli("steer", run, "a", "--retry").returncode == 0
    assert project.json("wait", run, code=3)["result"] == ["ok", None]
    assert (turns(model, "a"), turns(model, "b")) == ([0, 0], [0])


def test_a_paused_run_is_resumed_detached(project, model):
    paused = project.json("run", project.workflow("return ask('Go?')"), "--model", MODEL, code=4)
    run = project.cli("resume", paused["runID"], "--detach").stdout.strip()
    (question,) = until(lambda: project.json("inbox"))
    assert "still running" in refusal(project, "resume", run, "--detach")
    project.cli("answer", question["id"], "yes")
    assert project.cli("wait", run).stdout == "yes\n"


def test_a_detached_run_is_refused_as_a_plain_one_is(project):
    assert "No model is set up. With a key" in refusal(
        project, "run", project.workflow("return 1"), "--detach"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="It signals a process")
def test_leaving_wait_leaves_the_run_going(project, model):
    run = detach(project, f"log('up'); return agent({HELD})")
    waiting = project.spawn("wait", run, stderr=-1)
    assert b"up" in waiting.stderr.readline()
    waiting.send_signal(signal.SIGINT)
    waiting.communicate()
    model.open("go")
    assert (waiting.returncode, project.json("wait", run)["result"], turns(model, "held")) == (130, "ok", [0])


def test_cancel_stops_a_run_while_the_store_is_locked(project, model, home):
    run = detach(project, f"return agent({HELD})")
    until(lambda: model.log)
    with closing(sqlite3.connect(home / "store.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "has stopped" in refusal(project, "cancel", run)
        assert not is_owned(run)
    assert project.json("show", run)["status"] == "interrupted"
