"""Processes, folders, descriptors, the provider and the clock fail under a run."""

import resource
import subprocess
import time
from contextlib import closing, contextmanager

import psutil
import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime import service
from support.model_server import ModelServer
from support.project import until
from support.runner import Runner, errors
from support.scripts import turns

FIRST = "const first = await agent(P('a', {gate: 'g', say: 'one'}));"


def script_processes():
    children = psutil.Process().children()
    return [child for child in children if any(word.endswith("child.py") for word in child.cmdline())]


@contextmanager
def no_descriptors():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_a_killed_script_fails_the_run_and_its_reply_is_kept(flow, model):
    view = flow.start(f"{FIRST} return first")
    flow.until(lambda: model.log)
    (process,) = script_processes()
    process.kill()
    model.open("g")
    assert flow.finish(view).status == "failed" and "process ended unexpectedly" in view.ended.error
    assert (flow.resume(view).ended.result, len(model.log)) == ("one", 1)


def test_a_killed_child_workflow_is_reported_and_its_reply_is_kept(flow, model):
    child = "`export const meta = {name: 'child', description: 'c'}; return agent(args)`"
    view = flow.start(f"return workflow({child}, P('a', {{gate: 'g', say: 'one'}}))")
    flow.until(lambda: model.log)
    max(script_processes(), key=lambda process: (process.create_time(), process.pid)).kill()
    model.open("g")
    assert flow.finish(view).ended.result is None and "process ended unexpectedly" in errors(view)[0]
    assert (flow.resume(view).ended.result, len(model.log)) == ("one", 1)


@pytest.mark.parametrize(
    ("body", "result"),
    [
        (f"{FIRST} return readFile('a.txt')", "alpha\n"),
        (f"{FIRST} await writeFile('b.txt', first); return glob('*.txt')", ["a.txt", "b.txt"]),
        (f"{FIRST} return (await sh('cat a.txt')).stdout", "alpha\n"),
        ("await agent(P('a', {...W('b.txt', 'b'), gate: 'g'}, {})); return readFile('b.txt')", "b"),
        (
            "return (await agent(P('a', W('b.txt', 'b'), {gate: 'g'}), {isolation: 'worktree', schema: N}))._worktree.changed",
            True,
        ),
    ],
    ids=["read", "write", "command", "tool", "worktree"],
)
def test_a_project_folder_that_vanishes_stops_the_run_and_is_not_made_anew(
    flow, project, model, body, result
):
    view = flow.start(body, allow=["edit", "bash"])
    flow.until(lambda: len(model.log) > ("isolation" in body))
    away = project.path.rename(project.path.with_name("away"))
    model.open("g")
    assert flow.finish(view).status == "failed" and f"{project.path} is no longer there" in view.ended.error
    with pytest.raises(Refused, match="does not exist"):
        flow.resume(view)
    away.rename(project.path)
    assert flow.resume(view).ended.result == result
    assert len(turns(model, "a")) == len(set(turns(model, "a")))


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("readFile('a.txt')", "alpha\n"),
        ("glob('*.txt')", ["a.txt"]),
        ("workflow(`export const meta = {name: 'child', description: 'c'}; return 1`)", 1),
    ],
    ids=["read", "glob", "child"],
)
def test_too_many_open_files_is_never_recorded_as_a_calls_result(flow, model, call, result):
    flow.result(f"return {call}")  # or the imports would be what fails
    view = flow.start(f"{FIRST} return {call}.catch(String)")
    flow.until(lambda: model.log)
    with no_descriptors():
        model.open("g")
        flow.finish(view)
        with pytest.raises(Refused, match="Too many open files"):
            flow.start("return 1")
    assert view.status in ("failed", "interrupted") and "Too many open files" in view.ended.error
    assert "fault in MiMoFlow" not in view.ended.error
    assert (flow.resume(view).ended.result, len(model.log)) == (result, 1)


def test_a_command_that_found_no_descriptors_says_so_and_runs_on_resume(flow, model):
    view = flow.start(f"await sh('true'); {FIRST} return sh('echo hi')", allow=["bash"])
    flow.until(lambda: model.log)
    with no_descriptors():
        model.open("g")
        flow.finish(view)
    assert view.status in ("failed", "interrupted") and "Too many open files" in view.ended.error
    assert (flow.resume(view).ended.result["stdout"], len(model.log)) == ("hi\n", 1)


@pytest.mark.parametrize("lasting", [False, True])
def test_a_provider_that_goes_away_is_waited_for_and_then_pauses_the_run(flow, monkeypatch, lasting):
    with closing(ModelServer()) as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
        body = "return agent(P('a', R('a.txt'), {gate: 'g', say: 'one'}))"
        view = flow.start(body, limits={"outage_seconds": 0.1} if lasting else {})
        flow.until(lambda: len(provider.log) == 2)
    if lasting:
        assert (flow.finish(view).status, view.ended.cause) == ("paused", "outage")
        assert provider.url in view.ended.error and "the connection failed" in view.ended.error
    else:
        assert flow.until(lambda: view.agents[1].wait).why == "retrying"
    with closing(ModelServer(int(provider.url.rpartition(":")[2]))) as provider:
        provider.open("g")
        (flow.resume if lasting else flow.finish)(view)
        assert (view.ended.result, turns(provider, "a"), view.problems) == ("one", [1], 0)


@pytest.mark.parametrize("hours", [9, -9])
def test_a_wall_clock_that_jumps_trips_no_limit_and_replays(flow, model, monkeypatch, hours):
    body = (
        "const at = Date.now(); await agent(P('a', {gate: 'g'}), {timeoutMs: 60000}); return Date.now() - at"
    )
    view = flow.start(body, limits={"script_seconds": 60})
    flow.until(lambda: model.log)
    true_ns = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: true_ns() + hours * 3600 * 10**9)
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9)
    model.open("g")
    passed = flow.finish(view).ended.result
    assert (view.status, view.problems, passed // 3_600_000) == ("completed", 0, max(0, hours))
    assert view.seconds(time.time()) >= 0
    assert (flow.resume(view).ended.result, len(model.log)) == (passed, 1)


def test_two_windows_and_a_shell_write_at_once_and_see_the_same(project, model, monkeypatch):
    monkeypatch.setattr(service, "FOLLOW_POLL_S", 0.02)
    body = "return (await parallel([1, 2, 3, 4].map((n) => agent(P('a' + n, {gate: 'g'}))))).length"
    shell = project.start(body)
    with closing(Runner(project, attended=True)) as one, closing(Runner(project, attended=True)) as two:
        own = [one.start(body), two.start(body)]
        until(
            lambda: [each.wait(each.service.history.runs()) for each in (one, two)] and len(model.log) == 12
        )
        runs = one.wait(one.service.history.runs())
        assert [run.status for run in runs] == ["running"] * 3
        seen = [[each.wait(each.service.history.view(run.id)) for run in runs] for each in (one, two)]
        with pytest.raises(Refused, match="still running"):
            two.resume(own[0])
        model.open("g")
        assert [one.finish(own[0]).ended.result, two.finish(own[1]).ended.result, shell.wait(30)] == [4, 4, 0]
        one.until(lambda: all(view.ended for view in seen[0]))
        two.until(lambda: all(view.ended for view in seen[1]))
        assert [view.summary() for view in seen[0]] == [view.summary() for view in seen[1]]
        assert [view.summary().succeeded for view in seen[0]] == [4] * 3 and len(model.log) == 12


def test_of_two_processes_that_resume_one_run_one_is_refused(project, model):
    with closing(Runner(project)) as flow:
        run_id = flow.start(f"await agent(P('done')); {FIRST} return first").id
        flow.until(lambda: turns(model, "a"))
    both = [project.spawn("resume", run_id, stderr=subprocess.PIPE) for _ in range(2)]
    refused = until(lambda: next((process for process in both if process.poll() is not None), None))
    assert b"still running" in refused.stderr.read()
    model.open("g")
    assert sorted(process.wait(30) for process in both) == [0, 2]
    assert [entry["id"] for entry in model.log] == ["done", "a", "a"]
