"""Many agents wait for a model at once, while few commands and checkouts run at once."""

from mimoflow_desktop.core.events import RunOptions
from support.scripts import MODEL, script


def alone(folder):
    """A command that fails if another of its kind is running."""
    return f"mkdir {folder}/busy && sleep 0.05 && rmdir {folder}/busy"


def test_64_agents_work_at_once_by_default(flow, project, model):
    body = "await parallel(Array.from({length: 70}, (_, n) => () => agent(P('a' + n, {gate: 'go'}))))"
    view = flow.wait(flow.service.start(script(body), project.path, options=RunOptions(MODEL)))
    flow.until(lambda: len(model.log) == 64)
    model.open("go")
    assert flow.finish(view).status == "completed"
    assert max(entry["in_flight"] for entry in model.log) == 64


def test_the_commands_of_agents_and_of_the_script_share_one_limit(flow, project, model):
    steps = f"{{tool: 'bash', input: {{command: '{alone('.')}'}}}}, {{say: 'done'}}"
    body = f"""
        const agents = [...'abc'].map((id) => agent(P(id, {steps})));
        const done = await Promise.all([1, 2, 3].map(() => sh('{alone(".")}')));
        await Promise.all(agents);
        return done.map((each) => each.code);
    """
    assert flow.result(body, allow=["bash"], limits={"commands": 1}) == [0, 0, 0]
    assert [entry["last"] for entry in model.log if entry["turn"] == 1] == ["[Exit code 0]"] * 3


def test_worktrees_are_checked_out_under_that_limit_too(flow, project, tmp_path):
    project.write(".git/info/attributes", "a.txt filter=alone\n")
    project.git("config", "filter.alone.smudge", f"{alone(tmp_path)} || touch {tmp_path}/crowded; cat")
    body = "return parallel([...'abc'].map((id) => () => agent(id, {isolation: 'worktree'})))"
    assert flow.result(body, limits={"commands": 1}) == ["ok"] * 3
    assert not (tmp_path / "crowded").exists()


def test_a_pause_stops_queued_commands_and_checkouts_and_resume_does_each_once(flow, project, model):
    wait = "echo first >> log; until test -e go; do sleep 0.01; done"
    body = f"""
        const first = sh('{wait}');
        await agent(P('gate', {{gate: 'queue'}}));
        const second = agent(P('b', {{tool: 'bash', input: {{command: 'echo second >> log'}}}}, {{say: 'ok'}}));
        const third = agent('c', {{isolation: 'worktree'}});
        return [(await first).code, await second, await third];
    """
    view = flow.start(body, allow=["bash"], limits={"commands": 1})
    flow.until((project.path / "log").exists)
    model.open("queue")
    flow.until(lambda: sum(bool(agent.wait) for agent in view.agents.values()) == 2)
    flow.wait(flow.service.pause(view.id))
    project.write("go", "")
    assert (flow.finish(view).status, project.read("log")) == ("paused", "first\n")
    assert flow.resume(view).ended.result == [0, "ok", "ok"]
    assert project.read("log") == "first\nsecond\n"
