"""What users of similar tools suffered, where no test of a single part shows it impossible."""

import re
from pathlib import Path

from mimoflow_desktop.core.commands import Pick
from mimoflow_desktop.core.events import AgentBriefed
from mimoflow_desktop.ui.review.loading import card_for
from mimoflow_desktop.worktrees.diff import ChangedFile
from support.runner import reasons
from support.scripts import turns
from support.stage import Stage


def test_retrying_two_failures_repeats_no_sibling_and_no_isolated_agent(flow, model, home):
    body = """const made = await agent(P('w', W('f', 'f'), {value: {n: 1}}), {isolation: 'worktree', schema: N});
        await parallel([...Array(20).keys()].map((n) => agent(P('a' + n, {fail: n % 10 == 3 ? [400] : []}))));
        return made._worktree.directory"""
    view = flow.run(body)
    folder, asked = view.ended.result, len(model.log)
    assert view.summary().failed == 2 and Path(folder).is_relative_to(home)
    flow.resume(view, retry_failed=True)
    assert sorted(entry["id"] for entry in model.log[asked:]) == ["a13", "a3"]
    assert (view.ended.result, view.summary().failed) == (folder, 0)


def test_no_agent_starts_once_the_quota_has_run_out(flow, model):
    body = "return parallel([...Array(20).keys()].map((n) => agent(P('a' + n, {fail: n == 1 ? [402] : []}))))"
    view = flow.run(body, limits={"concurrency": 1})
    assert (view.status, view.ended.cause, reasons(view)) == ("paused", "quota", [])
    assert len(model.log) == 2
    assert (flow.resume(view).ended.result, len(model.log)) == (["ok"] * 20, 21)


def test_a_dry_run_flags_an_object_in_a_prompt(flow):
    (line,) = flow.run("await agent(`Study ${{}}`)", dry=True).transcript
    assert line.text.startswith("<inline>:2:7: warning") and "[object Object]" in line.text


def test_a_remark_is_no_result_and_a_follow_up_asks_for_the_whole_answer(flow, monkeypatch):
    call = {"index": 0, "id": "c", "function": {"name": "read", "arguments": '{"path": "a.txt"}'}}
    with Stage.serving() as stage:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{stage.url}/v1")
        remark = stage.chat({"content": "Let me look.", "tool_calls": [call]}, finish="stop")
        stage.answers = [remark, stage.says("alpha"), stage.says("ALPHA")]
        view = flow.run("return agent('x')")
        assert view.ended.result == "alpha"
        assert flow.resume(view, picks={1: Pick(note="In capitals.")}).ended.result == "ALPHA"
        assert "whole final answer" in stage.requests[-1].body["messages"][-1]["content"]


def test_the_result_tool_is_never_forced(flow, monkeypatch):
    with Stage.serving() as stage:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{stage.url}/v1")
        view = flow.run("return agent('x', {schema: N, tools: []})")
    assert reasons(view) == ["no-deliverable"]
    assert [request.body.get("tool_choice", "auto") for request in stage.requests] == ["auto"] * 3


def test_an_agent_busy_in_a_tool_has_not_stalled(flow, model):
    body = "return agent(P('a', B('sleep 1.2; echo slept'), {say: 'done'}), {stallMs: 1000})"
    view = flow.run(body, allow=["bash"])
    assert (view.ended.result, view.agents[1].attempt) == ("done", 1)
    assert "slept" in model.log[-1]["last"] and set(turns(model, "a")) == {0, 1}


def test_the_users_stash_is_out_of_an_isolated_agents_reach(flow, project, model):
    project.write("a.txt", "mine\n")
    project.git("stash", "-q")
    before = project.git("stash", "list", "--format=%H")
    steps = "B('git stash drop; git stash clear; echo x > a.txt; git stash; echo tried'), {}"
    flow.result(f"return agent(P('a', {steps}), {{isolation: 'worktree'}})", allow=["bash"])
    assert "tried" in model.log[-1]["last"] and project.git("stash", "list", "--format=%H") == before


def test_the_model_is_told_which_shell_it_has(flow):
    view = flow.run("return agent('x')")
    (briefed,) = [
        e for e in flow.service.store.runs.read(view.id, bodies=[AgentBriefed]) if isinstance(e, AgentBriefed)
    ]
    assert re.search(r"System: \w+, (Git )?[bB]ash\.", briefed.body.system)


def test_a_generated_file_starts_folded():
    files = [ChangedFile("a", "added", "text", None, None, 9, 0, generated) for generated in (False, True)]
    assert [card_for(file, viewed=False).folded for file in files] == [False, True]
