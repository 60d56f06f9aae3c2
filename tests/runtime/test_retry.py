"""Retry in place: one agent and what depends on it run again, and all others carry on."""

import os
import random
from collections import Counter

import pytest

from mimoflow_desktop.core.commands import Answer, Pick, Retry
from mimoflow_desktop.core.errors import Refused
from support.scripts import turns

HELD = "agent(P('held', {gate: 'go'}), {label: 'held'})"


def agent(view, label):
    return next((each for each in reversed(view.agents.values()) if each.label == label), None)


def reaches(flow, view, label, status):
    return flow.until(lambda: (found := agent(view, label)) and found.status == status and found)


def retry(flow, view, label, status="failed", **pick):
    flow.steer(view, Retry(reaches(flow, view, label, status).call, Pick(**pick)))


def asked(model):
    return Counter(entry["id"] for entry in model.log)


def test_only_the_agent_and_its_dependants_are_sent(flow, model):
    body = f"""log('begun')
        const chain = async (id) => {{
          const first = await agent(P(id, {{fail: [400]}}), {{label: id}})
          return agent(first + P('after ' + id), {{label: 'after ' + id}})
        }}
        return parallel([chain('picked'), chain('left'), {HELD}])"""
    view = flow.start(body)
    reaches(flow, view, "after left", "completed")
    before = reaches(flow, view, "after picked", "completed")
    retry(flow, view, "picked")
    flow.until(lambda: agent(view, "after picked") is not before)
    assert (agent(view, "held").status, view.passes, view.reused) == ("running", 1, 0)
    model.open("go")
    assert flow.finish(view).ended.result == ["ok"] * 3
    assert asked(model) == {"picked": 2, "after picked": 2, "left": 1, "after left": 1, "held": 1}
    assert (view.problems, view.summary().agents) == (1, 5)
    lines = Counter(line.text.partition(" (")[0] for line in view.log)
    assert lines == {"begun": 1, "picked failed": 1, "left failed": 1, "picked runs again.": 1}

    model.log.clear()
    assert flow.resume(view, loose_ends=False, picks={1: Pick(value="ok")}).status == "completed"
    assert not model.log and "begun" in [line.text for line in view.log[: view.log_start]]


def test_a_later_agent_in_flight_carries_on_and_is_taken_up_again(flow, model):
    view = flow.start(f"return [await agent(P('a', {{fail: [400]}}), {{label: 'a'}}), await {HELD}]")
    flow.until(lambda: turns(model, "held"))
    retry(flow, view, "a")
    reaches(flow, view, "a", "completed")
    model.open("go")
    assert (flow.finish(view).ended.result, asked(model)) == (["ok", "ok"], {"a": 2, "held": 1})


def test_a_later_agent_in_flight_stops_once_the_retry_changes_files(flow, model):
    first = "agent(P('a', {...W('x', 'new'), fail: [400]}, {}), {label: 'a'})"
    view = flow.start(f"await {first}; return {HELD}", allow=["edit"])
    stale = reaches(flow, view, "held", "running")
    flow.until(lambda: turns(model, "held"))
    retry(flow, view, "a")
    flow.until(lambda: len(turns(model, "held")) == 2)
    assert stale.status == "stopped"
    model.open("go")
    assert flow.finish(view).ended.result == "ok"


def test_questions_stay_open_unless_they_followed_from_the_old_result(attended):
    body = """const chain = async () => ask('After ' + await agent(P('a', {fail: [400]}), {label: 'a'}))
        return parallel([chain, () => ask('Beside')])"""
    view = attended.start(body)
    inbox = attended.service.inbox
    beside, _ = attended.until(lambda: len(inbox.items) == 2 and inbox.items)
    retry(attended, view, "a")
    attended.until(lambda: [item.text for item in inbox.items] == ["Beside", "After ok"])
    for item in (beside, inbox.items[1]):
        attended.steer(view, Answer(item.id, item.text))
    assert attended.finish(view).ended.result == ["After ok", "Beside"]


def test_a_typed_result_must_fit_and_a_retry_is_not_one_more_agent(flow, model):
    body = f"return parallel([agent(P('a', {{fail: [400, 400]}}), {{label: 'a', schema: N}}), {HELD}])"
    view = flow.start(body, limits={"agents": 2})
    retry(flow, view, "a")
    flow.until(lambda: len(turns(model, "a")) == 2)
    with pytest.raises(Refused, match="does not fit"):
        retry(flow, view, "a", value="three")
    assert [line.text.startswith("a failed") for line in view.log].count(True) == 2
    retry(flow, view, "a", value={"n": 3})
    with pytest.raises(Refused, match="at work"):
        retry(flow, view, "held", "running")
    model.open("go")
    assert flow.finish(view).ended.result == [{"n": 3}, "ok"]


def test_a_childs_limit_on_agents_holds_across_a_retry(flow, project, model):
    body = "return parallel([...'ab'].map((id) => agent(P(id, {gate: id, fail: id == 'a' ? [400] : []}), {label: id})))"
    project.workflow(body, "child")
    model.open("a")
    view = flow.start("return workflow('child', null, {maxConcurrentAgents: 1})")
    flow.until(lambda: turns(model, "b"))
    retry(flow, view, "a")
    flow.until(
        lambda: view.root.counts.total() == 2 and view.root.counts["queued"] and len(view.workflows) == 2
    )
    flow.wait(flow.service.pause(view.id))
    model.open("b")
    assert (flow.finish(view).status, asked(model)) == ("paused", {"a": 1, "b": 1})
    assert flow.resume(view).ended.result == ["ok", "ok"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RETRIES", 4))))
def test_retries_at_random_moments_send_nothing_else_twice(flow, model, seed):
    """Six chains of two agents. A second agent's prompt holds the first one's result."""
    chance = random.Random(seed)
    failing = sorted(chance.sample(range(6), 3))
    delays = [round(chance.uniform(0, 0.15), 3) for _ in range(12)]
    body = f"""const delays = {delays}, failing = {failing}
        const chain = async (n) => {{
          const fail = failing.includes(n) ? [400] : []
          const first = await agent(P('a' + n, {{fail, delay: delays[n]}}), {{label: 'a' + n}})
          return first + await agent(P(`b${{n}} ${{first}}`, {{...R('a.txt'), delay: delays[6 + n]}}, {{}}))
        }}
        return parallel([...[0, 1, 2, 3, 4, 5].map(chain), {HELD}])"""
    view = flow.start(body, limits={"concurrency": chance.choice([3, 16])})
    picked = chance.sample(failing, 2)
    for n in picked:
        retry(flow, view, f"a{n}")
    model.open("go")
    expected = ["nullok" if n in failing and n not in picked else "okok" for n in range(6)]
    assert flow.finish(view).ended.result == [*expected, "ok"]
    sent = Counter((entry["id"], entry["turn"]) for entry in model.log)
    assert {request: count for request, count in sent.items() if count > 1} == {
        (f"a{n}", 0): 2 for n in picked
    }
    model.log.clear()
    flow.resume(view, body + "\n// edited", loose_ends=False)
    assert (view.ended.result, model.log) == ([*expected, "ok"], [])
