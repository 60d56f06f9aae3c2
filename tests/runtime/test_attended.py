"""The inbox, and steering a live run."""

import asyncio

import pytest

from mimoflow_desktop.core.commands import GiveResult, Restart, SetLimits, Skip, Tell
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings import load_settings
from mimoflow_desktop.runtime.engine import live
from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree
from mimoflow_desktop.runtime.record.ledger import amend, entries
from support.runner import errors, reasons
from support.scripts import turns


def answer(flow, value, waiting=1):
    inbox = flow.service.inbox
    flow.until(lambda: len(inbox.items) >= waiting)
    item = inbox.items[0]
    flow.answer(item, value)
    flow.until(lambda: item not in inbox.items)
    return item


def test_others_carry_on_while_one_waits_and_its_clock_stands_still(attended, project, model):
    body = (
        "return parallel([agent(P('a', W('x', 'new'), {}), {timeoutMs: 1000}), agent(P('b', {delay: 1.2}))])"
    )
    view = attended.start(body, limits={"concurrency": 1})
    attended.until(lambda: view.root.counts["completed"])
    assert view.summary().asking == 1 and "+new" in answer(attended, "once").need.diff
    assert (attended.finish(view).ended.result, project.read("x")) == (["ok", "ok"], "new")


def test_one_answer_clears_identical_requests_and_once_means_once(attended):
    body = "await parallel([sh('true'), sh('true')]); return sh('true').catch((error) => error.message)"
    view = attended.start(body)
    answer(attended, "once", waiting=2)
    attended.until(lambda: [item.call for item in attended.service.inbox.items] == [3])
    answer(attended, "refuse")
    assert "refused" in attended.finish(view).ended.result


@pytest.mark.parametrize("verdict", ["run", "always"])
def test_a_grant_lasts_as_long_as_was_said(attended, project, verdict):
    view = attended.start("await sh('true'); return (await sh('true')).code")
    rules = answer(attended, verdict).rules
    assert attended.finish(view).ended.result == 0
    kept = {"run": view.options.allow, "always": load_settings().project(project.path).allow}
    assert (kept.pop(verdict), *kept.values()) == (rules, [])


def test_allow_once_is_not_asked_again_after_a_resume(attended, model):
    view = attended.start("return agent(P('a', {...R('a.txt'), gate: 'g'}, {}), {check: 'true'})")
    answer(attended, "once")
    attended.until(lambda: model.log)
    attended.wait(attended.service.pause(view.id))
    model.open("g")
    assert attended.finish(view).status == "paused"
    assert attended.resume(view).ended.result == "ok"


def test_once_does_not_cover_the_same_command_in_a_later_turn(attended):
    view = attended.start("return agent(P('a', B('true'), B('true'), {}))")
    assert answer(attended, "once").need == answer(attended, "once").need
    assert attended.finish(view).ended.result == "ok"


def test_a_refusal_reaches_the_model_and_the_transcript(attended, model):
    view = attended.start("return agent(P('a', B('touch x'), {}))")
    answer(attended, "refuse")
    assert "refused" in errors(attended.finish(view))[0] and "refused" in model.log[1]["last"]


def test_pausing_withdraws_a_question_and_resuming_asks_it_again(attended):
    view = attended.start("return ask('How many?', {schema: {type: 'integer'}, default: 1})")
    (question,) = attended.until(lambda: attended.service.inbox.items)
    with pytest.raises(Refused, match="integer"):
        attended.answer(question, "few")
    attended.wait(attended.service.pause(view.id))
    assert (attended.finish(view).status, attended.service.inbox.items) == ("paused", [])
    attended.wait(attended.service.resume(view.id))
    answer(attended, 4)
    assert attended.finish(view).ended.result == 4


@pytest.mark.parametrize(
    ("width", "asked", "status"),
    [("all", 12, "completed"), ("sample", 5, "completed"), ("stop", 0, "cancelled")],
)
def test_a_large_fan_out_asks_first(attended, model, width, asked, status):
    body = "await parallel([...Array(12).keys()].map((i) => agent(P('a' + i))))"
    view = attended.start(body, limits={"fan_out": 10})
    attended.until(lambda: view.summary().asking)
    assert not model.log and answer(attended, width).waiting == 12
    assert (attended.finish(view).status, len(model.log)) == (status, asked)
    assert reasons(view) == ["skipped"] * 7 * (width == "sample")


def test_skip_restart_tell_and_type(attended, model):
    steps = "{gate: 'g', say: 'first'}, {say: 'second'}"
    view = attended.start(f"return parallel([...'abcd'].map((id) => agent(P(id, {steps}))))")
    attended.until(lambda: len(model.log) == 4)
    for command in (
        Skip(1),
        Restart(2, "anthropic/other"),
        Tell(3, "Again, please."),
        GiveResult(4, "typed"),
    ):
        attended.steer(view, command)
    with pytest.raises(Refused, match="no longer"):
        attended.steer(view, Skip(1))
    model.open("g")
    assert (attended.finish(view).ended.result, reasons(view)) == (
        [None, "first", "second", "typed"],
        ["skipped"],
    )
    assert (view.agents[2].model, view.agents[2].attempt) == ("anthropic/other", 2)
    with pytest.raises(Refused, match="not running"):
        attended.steer(view, Skip(3))


def test_concurrency_changes_while_it_runs(attended, model):
    view = attended.start(
        "await parallel([...'abc'].map((id) => agent(P(id, {gate: 'g'}))))", limits={"concurrency": 1}
    )
    attended.until(lambda: model.log)
    attended.steer(view, SetLimits({"concurrency": 3}))
    assert attended.until(lambda: len(model.log) == 3) and view.options.limits


def test_a_run_paused_by_an_outage_carries_on_by_itself(attended, model, monkeypatch):
    monkeypatch.setattr(live, "OUTAGE_POLL_S", 0.05)
    view = attended.start("return agent(P('a', {fail: [503, 503, 503]}))", limits={"outage_seconds": 0.1})
    attended.until(lambda: view.status == "completed")
    assert view.passes > 1 and (view.ended.result, turns(model, "a")) == ("ok", [0] * 4)


def test_a_faulty_view_stops_no_run(attended, caplog):
    attended.service.listeners.append(lambda change: 1 / 0)
    assert attended.result("return agent('x')") == "ok" and "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("second", [Restart, Skip])
def test_of_two_steerings_at_once_one_is_refused(attended, model, second):
    view = attended.start("return agent(P('a', {gate: 'g'}))")
    attended.until(lambda: model.log)

    async def both():
        sent = (attended.service.steer(view.id, command(1)) for command in (Restart, second))
        return await asyncio.gather(*sent, return_exceptions=True)

    assert [type(outcome) for outcome in attended.wait(both())] == [type(None), Refused]
    model.open("g")
    assert (attended.finish(view).ended.result, len(model.log)) == ("ok", 2)


def test_an_unanswered_approval_holds_up_no_other_runs_check(attended):
    attended.start("return sh('echo hi', {check: true})", limits={"checks": 1})
    attended.until(lambda: attended.service.inbox.items)
    assert attended.result("return agent('x', {check: 'true'})", allow=["bash"], limits={"checks": 1}) == "ok"


def test_a_worktree_discarded_meanwhile_is_not_built_on(attended, model):
    body = """const r = await agent(P('a', W('f', 'x'), {value: {n: 1}}), {isolation: 'worktree', schema: N});
        await agent(P('b', {gate: 'g'})); return worktree(r._worktree).catch((error) => error.message)"""
    view, store = attended.start(body), attended.service.store.worktrees
    attended.until(lambda: turns(model, "b"))
    amend(store, entries(store)[0].worktree.id, ["kept"], state="discarded")
    model.open("g")
    assert "discarded" in attended.finish(view).ended.result
    assert [entry.state for entry in entries(store)] == ["discarded"]


def test_a_message_that_comes_too_late_to_be_read_is_refused(attended, monkeypatch):
    commit_work, committing, go_on = RunWorktree.commit_work, [], asyncio.Event()

    async def slowly(*arguments, **options):
        committing.append(True)
        await go_on.wait()
        await commit_work(*arguments, **options)

    monkeypatch.setattr(RunWorktree, "commit_work", slowly)
    view = attended.start("await agent(P('a'), {isolation: 'worktree'})")
    attended.until(lambda: committing)
    try:
        with pytest.raises(Refused, match="no longer at work"):
            attended.steer(view, Tell(1, "One more thing."))
    finally:
        attended.do(go_on.set)
    assert attended.finish(view).status == "completed"
