"""A second run pays only for what has changed, and never takes an answer that no longer holds."""

import datetime
import json
import os
import sys
import time
from pathlib import Path

import pytest

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core.commands import Pick
from mimoflow_desktop.core.conversation import Compacted, Prompt, ToolResult
from mimoflow_desktop.core.errors import Refused
from support.scripts import turns
from support.stage import Stage

SURVEY = """
const read = (path) => agent(P(path, R(path), {say: 'seen'}))
const notes = await parallel(['a.txt', 'b.txt'].map((path) => () => read(path)))
await agent(P('search', {tool: 'grep', input: {pattern: 'needle'}}, {}))
return agent(notes.join() + P('summary', {value: {n: 3}}), {schema: N})
"""
EVERYONE = {"a.txt", "b.txt", "search", "summary"}
confined = pytest.mark.skipif(not sandbox.confines_fully(), reason="needs a full sandbox")


@pytest.fixture
def again(flow, model):
    """Runs a script again, and gives the new run and the agents that went to the model."""

    def run(first, body, **options):
        model.log.clear()
        second = flow.run(body, **{"reuse": first.id, "allow": first.options.allow} | options)
        assert second.status == "completed" and second.id != first.id
        return second, {entry["id"] for entry in model.log}

    return run


@pytest.fixture
def next_day(monkeypatch):
    """The test starts in one time zone, and calling this moves it to one where the date is later."""

    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    if os.name == "nt":
        pytest.skip("needs tzset")
    move_to("WEST+12")
    yield lambda: move_to("EAST-12")
    monkeypatch.undo()
    time.tzset()


def said(view):
    return "\n".join(line.text for line in view.transcript)


@pytest.mark.parametrize(
    ("path", "text", "paid"),
    [
        ("unread.txt", "nobody looks\n", set()),
        ("b.txt", "changed\n", {"b.txt"}),
        ("deep/new.txt", "needle\n", {"search"}),
        ("AGENTS.md", "Answer in French.\n", EVERYONE),
    ],
)
def test_only_the_agents_that_a_changed_file_reaches_run_again(flow, project, again, path, text, paid):
    project.write("b.txt", "beta\n")
    first = flow.run(SURVEY)
    project.write(path, text)
    second, live = again(first, SURVEY)
    assert live == paid and second.ended.result == {"n": 3}
    assert second.reused == 4 - len(paid)
    assert second.saved.tokens + second.usage.tokens == first.usage.tokens
    assert {agent.reused_from for agent in second.agents.values() if not agent.usage.tokens} <= {first.id}
    assert ("`read b.txt` now gives another result" in said(second)) == (path == "b.txt")


@pytest.mark.parametrize("change", [{"model": "anthropic/scripted"}, {"effort": "high"}])
def test_another_model_or_effort_reuses_nothing(flow, again, change):
    second, live = again(flow.run(SURVEY), SURVEY, **change)
    assert live == EVERYONE and "have changed run again" in said(second)


def test_a_file_that_was_missing_and_is_now_there(flow, project, again):
    first = flow.run(SURVEY)
    assert again(first, SURVEY)[1] == set()
    project.write("b.txt", "beta\n")
    assert again(first, SURVEY)[1] == {"b.txt"}


def test_an_edited_skill(flow, project, again):
    def write_skill(word):
        plan = json.dumps({"id": "skill", "steps": [{"say": word}]})
        project.write(
            ".mimoflow/skills/greet/SKILL.md", f"---\nname: greet\ndescription: Hi\n---\n@@{plan}@@"
        )

    write_skill("hello")
    first = flow.run(body := "return skill('greet')")
    assert again(first, body)[1] == set()
    write_skill("hallo")
    assert again(first, body)[0].ended.result == "hallo"


def test_an_agent_that_wrote_or_failed_runs_again(flow, project, again):
    body = """await agent(P('writer', W('out.txt', 'made'), {}))
    await agent(P('failure', {say: 'prose'}), {schema: N})"""
    first = flow.run(body, allow=["edit"])
    (project.path / "out.txt").unlink()
    assert again(first, body)[1] == {"writer", "failure"}
    assert project.read("out.txt") == "made"


def test_an_agent_that_runs_again_has_not_read_what_was_only_compared(flow, project, model, again):
    body = "return agent(P('a', R('a.txt'), R('b.txt'), {say: 'seen'}))"
    first = flow.run(body)
    project.write("b.txt", "beta\n")
    second, _ = again(first, body)
    assert turns(model, "a") == [0, 1, 2]
    assert sum(isinstance(each, Prompt) for each in flow.messages(second)) == 1


@confined
@pytest.mark.parametrize(
    ("command", "options", "allow", "reused"),
    [
        ("git log --format=%s | head -1 && cat a.txt", "{}", [], True),
        ("touch made 2>/dev/null; echo done", "{}", [], False),
        ("sh -c 'sort a.txt' 2>&1", "{readOnly: true}", [], True),
        ("sh -c 'sort a.txt' 2>&1", "{readOnly: true}", ["web"], False),
        ("cat a.txt", "{readOnly: true}", ["web"], True),
        ("date +%N; echo $$ $TMPDIR", "{readOnly: true}", [], False),
    ],
)
def test_a_command_is_repeated_only_if_it_can_change_nothing(flow, again, command, options, allow, reused):
    body = f"return agent(P('a', B({json.dumps(command)}), {{}}), {options})"
    assert again(flow.run(body, allow=["bash", *allow]), body)[1] == (set() if reused else {"a"})


@confined
def test_a_command_with_other_output_or_no_permission(flow, project, again):
    body = "return agent(P('a', B('cat a.txt'), {}))"
    first = flow.run(body, allow=["bash"])
    assert again(first, body, allow=[])[1] == {"a"}
    project.write("a.txt", "changed\n")
    assert again(first, body)[1] == {"a"}


def test_a_page_is_fetched_again(flow, again):
    with Stage.serving() as site:
        site.pages["/price"] = (200, {"price": 1})
        body = f"return agent(P('a', {{tool: 'webfetch', input: {{url: '{site.url}/price'}}}}, {{}}))"
        first = flow.run(body, allow=["web", "external"])
        assert again(first, body)[1] == set() and len(site.everything) == 2
        site.pages["/price"] = (200, {"price": 2})
        assert again(first, body)[1] == {"a"}


def test_only_an_mcp_tool_that_says_it_reads_is_called_again(flow, project, again):
    server = Path(__file__).parents[1] / "tools" / "mcp_server.py"
    entry = {"command": sys.executable, "args": [str(server)]}
    project.write(".mcp.json", json.dumps({"mcpServers": {"small": entry}}))
    body = """await agent(P('reads', {tool: 'mcp__small__variable', input: {name: 'NONE'}}, {}))
    await agent(P('may write', {tool: 'mcp__small__divide', input: {a: 4, b: 2}}, {}))"""
    assert again(flow.run(body, allow=["mcp"]), body)[1] == {"may write"}


def test_calls_from_before_a_compaction_count_too(flow, project, again):
    with Stage.serving() as stage, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", f"{stage.url}/v1")
        read = {"index": 0, "id": "c", "function": {"name": "read", "arguments": '{"path": "a.txt"}'}}
        overflow = 400, {"error": {"message": "too long", "code": "context_length_exceeded"}}
        reads = stage.chat({"tool_calls": [read]}, finish="tool_calls")
        stage.answers = [reads, overflow, stage.says("Notes."), stage.says("done")]
        first = flow.run(body := "return agent('x')")
        assert any(isinstance(each, Compacted) for each in flow.messages(first))
        second, _ = again(first, body)
        assert (second.ended.result, second.saved, len(stage.requests)) == ("done", first.usage, 4)
        project.write("a.txt", "changed\n")
        assert again(first, body)[0].reused == 0


def test_an_agent_that_was_refused_something_runs_again(flow, project, again):
    project.write(".env", "SECRET=1\n")
    body = "return agent(P('a', R('.env'), {}))"
    assert again(flow.run(body), body)[1] == {"a"}


def test_a_check_runs_again_and_its_failure_goes_to_the_agent(flow, project, model, again):
    body = "return agent(P('a', {say: 'fine'}, W('ok', ''), {say: 'mended'}), {check: 'test -f ok'})"
    ok = project.write("ok", "")
    first = flow.run(body, allow=["bash", "edit"])
    assert again(first, body)[0].reused == 1
    ok.unlink()
    second, _ = again(first, body)
    assert (second.ended.result, second.reused, second.saved.tokens) == ("mended", 0, 0)
    assert turns(model, "a") == [1, 2]


def test_in_a_worktree_only_a_reader_is_reused(flow, project, again):
    body = """const isolated = {isolation: 'worktree'}
    await agent(P('reader', R('a.txt'), {}), isolated)
    await agent(P('writer', W('new.txt', 'x'), {}), isolated)"""
    first = flow.run(body)
    second, live = again(first, body)
    assert live == {"writer"} and second.agents[2].changed
    project.write("a.txt", "changed\n")
    project.commit()
    assert again(first, body)[1] == {"reader", "writer"}


@pytest.mark.parametrize("pick", [Pick(note="Think again"), Pick(value="typed")])
def test_an_answer_that_a_person_shaped_is_not_reused(flow, again, pick):
    first = flow.run(body := "return agent(P('a', {say: 'the first answer'}))")
    flow.resume(first, picks={1: pick})
    assert again(first, body)[1] == {"a"}


def test_a_reused_agent_that_is_picked_runs_live_and_saves_nothing(flow, model, again):
    first = flow.run(body := "return agent(P('a', {}))")
    second, _ = again(first, body)
    flow.resume(second, picks={1: Pick()})
    assert turns(model, "a") == [0]
    assert (second.agents[1].reused_from, second.saved.tokens) == ("", 0)


def test_identical_calls_each_take_an_answer_of_their_own(flow, model, again):
    votes = "return parallel([...Array({})].map(() => () => agent(P('vote', {{}}))))"
    second, _ = again(flow.run(votes.format(2)), votes.format(5))
    assert (second.reused, len(model.log)) == (2, 3)


def test_reused_answers_count_toward_the_budget(flow, again):
    body = "let n = 0; while (budget.remaining() > 0) await agent(P('a' + n++, {})); return n"
    second, live = again(flow.run(body, budget_tokens=30), body, budget_tokens=30)
    assert (second.ended.result, live) == (3, set())


def test_an_answer_holds_on_another_day_only_if_it_did_not_know_the_date(flow, again, next_day):
    body = """await agent(P('timeless', R('a.txt'), {}))
    await agent(P('asks', {tool: 'today'}, {}))
    await agent(P('no tools', {}), {tools: []})"""
    told, untold = flow.run(body), flow.run(body, reuse="last", model="anthropic/scripted")
    next_day()
    second, live = again(told, body)
    assert live == {"timeless", "asks", "no tools"} and "another day's date" in said(second)
    second, live = again(untold, body, model="anthropic/scripted")
    assert live == {"asks", "no tools"}
    (date,) = (each.text for each in flow.messages(second, 2) if isinstance(each, ToolResult))
    assert date == str(datetime.date.today())


def test_a_run_that_stops_half_way_goes_on_reusing(flow, model):
    body = "await agent(P('vote', {})); await ask('Go on?'); return agent(P('vote', {}))"
    first = flow.resume(flow.run(body), answer="yes")
    model.log.clear()
    second = flow.run(body, reuse=first.id)
    assert (second.status, second.reused) == ("paused", 1)
    flow.resume(second, answer="yes")
    assert (second.status, second.reused, second.saved, model.log) == ("completed", 2, first.usage, [])


def test_the_new_run_is_whole_without_the_old_one(flow, project, model, again):
    first = flow.run(SURVEY)
    second, _ = again(first, SURVEY)
    conversation = flow.messages(first)
    flow.wait(flow.service.history.delete(first.id))
    assert flow.messages(second) == conversation
    third, live = again(second, SURVEY)
    assert live == set() and third.saved == first.usage
    flow.resume(second, "await agent(P('new', {}));" + SURVEY)
    assert {entry["id"] for entry in model.log} == {"new"} and "has been deleted" in said(second)


def test_last_is_this_workflows_latest_run_with_answers(flow):
    none_yet = flow.run(SURVEY, reuse="last")
    assert none_yet.status == "completed" and "no earlier run" in said(none_yet)
    flow.run("throw new Error('before any agent')")
    assert flow.run(SURVEY, reuse="last").options.reuse == none_yet.id
    assert flow.run(SURVEY).reused == 0
    with pytest.raises(Refused, match="There is no run 'nothing'"):
        flow.run(SURVEY, reuse="nothing")
