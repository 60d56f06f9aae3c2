import json
import os
import pty
import re

import pytest

from support.project import until
from support.scripts import MODEL


def test_run_show_runs_export_and_resume(project, model, tmp_path):
    body = """phase('Look'); log('<b>hi</b>\\x1b[2J');
        await agent(P('a', {fail: [400]}), {label: '<i>标签'}); return '# ' + args.n + typeof args.n + '![](http://127.0.0.1:1/x)'"""
    project.workflow(body, meta="args: {type: 'object', properties: {n: {type: 'integer'}}}")
    done = project.cli("run", "test", "--model", MODEL, "--arg", "n=3")
    assert (done.returncode, done.stdout[:9]) == (3, "# 3number")
    assert "== Look" in done.stderr and "completed with 1 error" in done.stderr and "\x1b" not in done.stderr

    (listed,) = project.json("runs")
    shown = project.json("show", listed["runID"])
    assert listed == {name: value for name, value in shown.items() if name not in ("nodes", "transcript")}
    assert [(node["type"], node["status"], node["reason"]) for node in shown["nodes"]] == [
        ("phase", "failed", None),
        ("agent", "failed", "actor-error"),
    ]
    assert "✗ <i>标签 (actor-error)" in project.cli("show", listed["runID"]).stdout
    assert "completed with 1 error" in project.cli("runs").stdout

    page = project.cli("export", listed["runID"]).stdout
    assert "&lt;i&gt;标签" in page and "Completed with errors" in page and "<h1>3number" in page
    assert not any(tag in page for tag in ("<b>", "<i>", "<img", "<script"))
    assert project.cli("export", listed["runID"], "-o", tmp_path / "run.JSON").returncode == 0
    exported = json.loads((tmp_path / "run.JSON").read_text())
    assert exported["conversations"]["agent-1"][0]["failure"]["reason"] == "actor-error"

    resumed = project.json("resume", listed["runID"])
    assert (resumed["succeeded"], resumed["usage"]["outputTokens"], resumed["usage"]["costUSD"]) == (
        1,
        10,
        None,
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["broken", "--model", MODEL], "broken.js:2:9: "),
        (["test", "--model", MODEL, "--args", "{n: 1}"], "--args is not JSON"),
        (["test", "--model", MODEL, "--args", "{}"], "target"),
        (["test", "--model", "nobody/x", "--arg", "target=x"], "nobody"),
        (["test", "--model", "deepseek/x", "--arg", "target=x"], "DEEPSEEK_API_KEY"),
        (["test", "--model", MODEL, "--workspace", "gone"], "gone does not exist"),
        (["test", "--model", MODEL, "--limit", "turnz=1"], "turnz"),
        (["test", "--model", MODEL, "--agent-timeout", "inf"], "limits.agent_seconds"),
        (["test", "--arg", "target=x"], "--model local/"),
    ],
)
def test_what_is_wrong_is_refused_before_anything_is_spent(project, model, home, flags, cause):
    project.workflow("await agent('x')", meta="args: {type: 'object', required: ['target']}")
    project.workflow("let a = ;", "broken")
    done = project.cli("run", *flags)
    assert (done.returncode, done.stdout, model.log) == (2, "", [])
    assert cause in done.stderr and len(done.stderr.splitlines()) <= 2
    assert not (home / "locks").exists()


def test_the_six_events(project, model):
    project.workflow("throw 1", "child")
    project.workflow("phase('P'); log('L'); await agent(P('a', {fail: [400]})); await workflow('child')")
    events = [
        json.loads(line)
        for line in project.cli("run", "test", "--model", MODEL, "--events").stderr.splitlines()
    ]
    kinds = ["started", "phase", "log", "agent_failed", "child_failed", "finished"]
    assert [event["type"] for event in events] == [f"workflow.{kind}" for kind in kinds]
    assert len({event["runID"] for event in events}) == 1 and events[3]["reason"] == "actor-error"


def test_a_terminal_shows_the_agents_at_work_and_another_process_can_pause(project, model):
    ours, theirs = pty.openpty()
    body = "await agent(P('a', {...R('a.txt'), gate: 'g'}, {}), {label: '[red]reader'})"
    process = project.start(body, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    screen = bytearray()
    until(lambda: screen.extend(os.read(ours, 4096)) or b"[red]reader  (thinking)" in screen)
    assert project.cli("pause", project.json("runs")[0]["runID"]).returncode == 0
    until(lambda: screen.extend(os.read(ours, 4096)) or b"Pausing" in screen)
    model.open("g")
    assert (process.wait(30), len(model.log)) == (4, 1)
    os.close(ours)
    os.close(theirs)


def test_workflows_check_and_a_dry_run(project):
    project.workflow("phase('One'); await agent('a'); await agent('b', {shema: N, model: 'anthropic/big'})")
    project.write(".claude/workflows/bad.js", "export const meta = {\n  name: f() }")
    listed = {each["name"]: each for each in project.json("workflows")}
    assert listed["parallel-understand"]["scope"] == "built-in" and "bad.js:2:" in listed["bad"]["error"]
    assert [problem["severity"] for problem in project.json("check", ".claude/workflows/bad.js", code=2)] == [
        "error"
    ]
    warned = project.cli("check", listed["test"]["path"])
    assert warned.returncode == 0 and "test.js:2:" in warned.stdout and "schema" in warned.stdout
    assert (
        "One: 1 agent on the default model, 1 agent on anthropic/big"
        in project.cli("run", "test", "--dry-run").stderr
    )


def test_a_dry_run_warns_of_the_line_that_a_failed_agent_would_crash(project):
    done = project.cli("run", project.workflow("return (await agent('a')).length"), "--dry-run")
    assert done.returncode == 0 and "warning: This crashes if the call on line 2 fails" in done.stderr


def test_a_plain_run_loads_neither_qt_nor_rich_nor_other_commands(project, model, monkeypatch):
    project.workflow("return agent('a')")
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    done = project.cli("run", "test", "--model", MODEL, "--json")
    loaded = set(re.findall(r"(?m)^import '([\w.]+)'", done.stderr))
    assert done.returncode == 0 and "mimoflow_desktop.cli.running" in loaded
    assert not loaded & {"PySide6", "rich", "mimoflow_desktop.cli.worktrees"}


def test_help_lists_the_commands_and_open_names_what_it_cannot_find(project):
    listed = project.cli("--help").stdout
    assert all(f"\n  {name} " in listed for name in ("run", "export", "serve", "setup-ruby"))
    assert "Did you mean 'run'?" in project.cli("rnu").stderr
    done = project.cli("open", "nowhere")
    assert done.returncode == 2 and done.stderr.startswith("There is no folder nowhere.")


def test_the_way_to_go_on_names_what_must_change(project, model):
    project.workflow("await agent('a'); await agent('b')")
    assert "--budget-tokens MORE" in project.cli("run", "test", "--model", MODEL, "--budget-tokens", 5).stderr
    assert "--limit agents=MORE" in project.cli("run", "test", "--model", MODEL, "--max-agents", 1).stderr
    project.workflow("throw new Error('(limits.mine) is undefined')")
    assert "--limit" not in project.cli("run", "test", "--model", MODEL).stderr
