"""An outside agent is a model like any other."""

import subprocess
import sys
from pathlib import Path

import pytest

from mimoflow_desktop.core.conversation import Reply, ToolResult, ToolStarted
from mimoflow_desktop.core.errors import Refused
from support.runner import reasons


def test_a_result_is_validated_repaired_and_billed(flow):
    flow.configure(reports_cost=True)
    steps = "{say: 'seven', cost: 0.25}, O({n: 'x'}), O({n: 7}), {say: '', cost: 1}"
    view = flow.run(f"return agent(P('a', {steps}), {{schema: N}})")
    assert (view.ended.result, view.agents[1].repairs) == ({"n": 7}, 2)
    assert (view.usage.cost, view.usage.input, view.usage.output) == (1, 200, 20)


@pytest.mark.parametrize("step", ["{say: 'ok'}", "{say: 'ok', cost: 0}"])
def test_a_cost_that_is_not_reported_is_unknown(flow, step):
    view = flow.run(f"return agent(P('a', {step}))")
    assert (view.ended.result, view.usage.cost) == ("ok", None)


def test_its_answer_is_never_reused_since_its_own_tools_cannot_be_repeated(flow):
    body = "return agent(P('a', {say: 'ok'}))"
    second = flow.run(body, reuse=flow.run(body).id)
    assert (second.ended.result, second.reused, second.usage.output) == ("ok", 0, 10)


def test_it_edits_a_worktree_until_its_check_passes(flow, project):
    steps = "E('x.txt'), {say: 'early'}, B('cp x.txt y.txt'), {say: 'done'}"
    options = "{isolation: 'worktree', check: 'test -f y.txt'}"
    view = flow.run(f"return agent(P('a', {steps}), {options})", allow=["bash"])
    assert (view.ended.result, view.agents[1].changed, view.agents[1].tools) == ("done", True, 2)
    assert project.git("show", f"mimoflow/{view.agents[1].worktree}/work:y.txt") == "new"
    assert project.git("status", "--short") == ""
    reply, started, result = flow.messages(view)[1:4]
    assert (type(reply), reply.text, reply.calls[0].name) == (Reply, "Let me see.", "edit")
    assert started == ToolStarted(reply.calls[0].id)
    assert type(result) is ToolResult and "+new" in result.diff


def test_a_timeout_is_retried_in_a_new_process_and_each_is_ended(flow):
    view = flow.run("return agent(P('a', {hang: 1}), {timeoutMs: 300, retry: {attempts: 2, baseMs: 1}})")
    assert (reasons(view), len(flow.wait(flow.service.history.conversation(view, 1)).attempts)) == (
        ["timeout"],
        2,
    )
    flow.until(lambda: not flow.connected)


def test_a_result_nested_too_deep_goes_back_for_repair(flow):
    deep = "O({n: JSON.parse('['.repeat(120) + ']'.repeat(120))})"
    view = flow.run(f"return agent(P('a', {deep}, O({{n: 7}}), {{say: ''}}), {{schema: N}})")
    assert (view.ended.result, view.agents[1].repairs) == ({"n": 7}, 1)


@pytest.mark.parametrize("end", ["{hang: 1}", "{error: [-32603, 'Broken']}"])
def test_an_accepted_result_outlasts_a_turn_that_does_not_end_well(flow, end):
    flow.configure(reports_cost=True)
    view = flow.start(f"return agent(P('a', O({{n: 7}}), {end}), {{schema: N}})")
    flow.until(lambda: view.ended or flow.hangs())
    flow.lose_patience()
    assert (flow.finish(view).ended.result, view.usage.cost) == ({"n": 7}, None)


def test_silence_in_an_approved_edit_is_a_stall(flow):
    view = flow.hanging(
        "return agent(P('a', {own: {kind: 'edit', path: 'x', content: '', hangs: true}}))", allow=["edit"]
    )
    flow.lose_patience()
    assert "was silent" in flow.finish(view).agents[1].failure.detail


def test_one_that_repeats_itself_is_stopped(flow):
    view = flow.run("return agent(P('a', ...Array(9).fill({own: {kind: 'read', path: 'a.txt'}})))")
    assert (reasons(view), view.agents[1].tools) == (["no-deliverable"], 5)


@pytest.mark.parametrize(
    ("error", "cause", "cure"),
    [
        ("-32000, 'No'", "login", "`scripted login`"),
        ("-32603, 'You have hit your usage limit'", "quota", "reset"),
    ],
)
def test_a_missing_login_or_a_usage_limit_pauses_the_run(flow, error, cause, cure):
    view = flow.run(f"return agent(P('a', {{error: [{error}]}}))")
    assert (view.status, view.ended.cause) == ("paused", cause) and cure in view.ended.error


def test_a_process_that_dies_fails_its_agent_with_its_last_words(flow):
    flow.configure(command=["sh", "-c", "echo out of order >&2"])
    failure = flow.run("return agent('a')").agents[1].failure
    assert failure.reason == "actor-error" and "out of order" in failure.detail


def test_a_message_that_breaks_the_protocol_fails_its_agent(flow):
    replies = "; ".join(
        f"""read line; echo '{{"jsonrpc": "2.0", "id": {id}, "result": {{}}}}'""" for id in (0, 1)
    )
    flow.configure(command=["sh", "-c", f"{replies}; cat"])
    assert (
        "breaks the protocol (KeyError('sessionId'))"
        in flow.run("return agent('a')").agents[1].failure.detail
    )


def test_installed_agents_are_offered_without_being_run(flow, tmp_path, monkeypatch):
    for name in ("opencode", "claude", "npx"):
        (tmp_path / name).write_text(f"#!/bin/sh\n: > {tmp_path}/ran\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    models = flow.service.models
    assert flow.wait(models.choices()) == ["acp/claude", "acp/opencode", "acp/scripted"]
    claude = flow.wait(models.open("ACP/Claude"))
    assert (Path(claude.command[0]).name, claude.seats.size) == ("npx", 3)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(Refused, match="npm install -g @agentclientprotocol/codex-acp"):
        flow.wait(models.open("acp/codex"))


def test_the_protocol_is_not_loaded_until_it_is_used():
    code = "import sys, mimoflow_desktop.runtime.service; print({'acp', 'mcp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
