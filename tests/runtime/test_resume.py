"""Resume, pause and the preview, through the service."""

import asyncio

import pytest
from msgspec.structs import replace

from mimoflow_desktop.core.commands import Pick, Skip, Tell
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.followups import ask_agent
from mimoflow_desktop.runtime.record.ledger import entries, save_entry
from support.runner import reasons
from support.scripts import script, source, turns


def test_order_time_and_randomness_replay_through_children(flow, model):
    child = source(
        "await agent(P('c' + args, {delay: args / 20})); return [args, Math.random(), Date.now()]", "child"
    )
    body = f"""const seen = [];
        await parallel([2, 1, 0].map((n) => async () => seen.push(await workflow({child!r}, n))));
        await agent(JSON.stringify([seen, Math.random(), budget.spent()])); return seen"""
    view = flow.run(body)
    first = view.ended.result
    model.log.clear()
    assert (flow.resume(view).ended.result, view.reused, model.log) == (first, 4, [])
    assert len({draw for _, draw, _ in first}) == 3


def test_pause_waits_for_the_turn_in_flight_and_resume_continues_it(flow, model):
    body = "return parallel([agent(P('a', {...R('a.txt'), gate: 'g'}, {say: 'A'})), agent(P('b'))])"
    view = flow.start(body, limits={"concurrency": 1})
    flow.until(lambda: model.log)
    flow.wait(flow.service.pause(view.id))
    assert flow.until(lambda: view.agents[2].status == "stopped") and view.agents[1].status == "running"
    model.open("g")
    assert (flow.finish(view).status, view.ended.cause, view.usage.output) == ("paused", "person", 10)
    preview = flow.wait(flow.service.preview(view.id))
    assert (preview.fates, preview.kept.output, view.passes) == ({1: "continues", 2: "starts"}, 10, 1)
    assert flow.resume(view).ended.result == ["A", "ok"]
    assert turns(model, "a") == [0, 1] and "alpha" in model.log[1]["last"]


def test_the_preview_follows_an_edit_and_notices_a_new_commit(flow, project):
    body = "await parallel([agent(P('kept')), agent(P('%s')), agent(P('bad', {fail: [400]}))]); await agent('last')"
    view = flow.run(body % "old")
    project.write("b.txt", "")
    project.commit()
    preview = flow.wait(flow.service.preview(view.id, Resumption(script(body % "new"), retry_failed=True)))
    assert preview.fates == {1: "reused", 2: "maybe", 3: "again", 4: "maybe"}
    assert (preview.new, preview.head_moved, view.status) == (1, True, "completed")


def test_the_preview_leaves_out_what_an_earlier_resume_replaced(flow):
    body = "await agent(P('%s')); await writeFile('%s.txt', ''); return agent(P('last'))"
    view = flow.run(body % ("old", "old"))
    flow.resume(view, body % ("new", "new"))
    preview = flow.wait(flow.service.preview(view.id))
    assert (list(preview.fates.values()), preview.new) == (["reused", "reused"], 0)


def test_the_spending_cap_pauses_and_can_be_raised(flow, model):
    flow.wait(
        flow.service.set(("models", "prices", "openai-compatible/scripted"), {"input": 1e4, "output": 0})
    )
    view = flow.run("for (const id of 'abc') await agent(P(id)); return 1", limits={"spend_usd": 1.5})
    assert (view.status, view.ended.cause, view.usage.cost) == ("paused", "spending-cap", 2)
    flow.resume(view, options=replace(view.options, limits={"spend_usd": 5}))
    assert (view.ended.result, view.usage.cost, len(model.log)) == (1, 3, 3)
    assert flow.wait(flow.service.history.spent_today()).cost == 3


def test_an_unknown_price_is_capped_in_tokens_and_refuses_a_cap_in_dollars(flow):
    view = flow.run("for (;;) await agent('x')", limits={"spend_tokens": 200})
    assert (view.ended.cause, view.usage.tokens, view.usage.cost) == ("spending-cap", 220, None)
    with pytest.raises(Refused, match=r"price .* is unknown"):
        flow.start("return 1", limits={"spend_usd": 1})


def test_the_agent_cap_can_be_raised(flow, model):
    view = flow.run("return parallel(['a', 'b', 'c'].map((id) => () => agent(P(id))))", limits={"agents": 2})
    assert reasons(view) == ["over-cap"]
    assert (flow.resume(view).ended.result, len(model.log)) == (["ok"] * 3, 3)


def test_a_question_pauses_until_it_gets_an_answer_that_fits(flow):
    view = flow.run(
        "return [await ask('Go?', {default: 'yes'}), await ask('How many?', {schema: {type: 'integer'}})]"
    )
    assert (view.ended.cause, view.ended.error) == ("question", "The script asks: How many?")
    assert "does not fit" in flow.resume(view, answer="few").ended.error
    assert flow.resume(view, answer="3").ended.result == ["yes", 3]
    assert flow.resume(view).ended.result == ["yes", 3]


def test_an_edited_write_makes_what_followed_it_stale(flow, project, model):
    body = "await writeFile('a.txt', '%s'); return agent(P('verify', R('a.txt'), {}))"
    view = flow.run(body % "first")
    for content in ("second", "first"):
        flow.resume(view, body % content)
        assert content == project.read("a.txt") and content in model.log[-1]["last"]


def test_a_command_caught_running_is_not_repeated(flow, project):
    view = flow.start("return (await sh('echo once >> count; sleep 30')).code", allow=["bash"])
    flow.until(lambda: (project.path / "count").exists() and project.read("count"))
    flow.wait(flow.service.cancel(view.id))
    assert (flow.resume(view).status, view.ended.result, project.read("count")) == (
        "completed",
        None,
        "once\n",
    )


def test_a_mended_test_and_a_supplied_file_are_looked_at_again(flow, project, model):
    body = """await agent(P('a'));
        if ((await sh('test -e mended', {readOnly: true})).code) throw new Error('red');
        return (await readFile('later')).trim()"""
    view = flow.run(body, allow=["bash"])
    project.write("mended", "")
    assert "red" not in flow.resume(view).ended.error
    project.write("later", "here\n")
    assert (flow.resume(view).ended.result, turns(model, "a")) == ("here", [0])


def test_a_person_can_have_only_the_formatting_redone_or_type_the_result(flow, model):
    miss = "{say: 'prose'}"
    body = f"return parallel(['a', 'b'].map((id) => agent(P(id, {miss}, {miss}, {miss}, {{value: {{n: 1}}}}), {{schema: N}})))"
    view = flow.run(body)
    flow.resume(view, picks={1: Pick(note="Call the tool."), 2: Pick(value={"n": 2})})
    assert (view.ended.result, view.problems) == ([{"n": 1}, {"n": 2}], 0)
    assert (turns(model, "a"), turns(model, "b")) == ([0, 1, 2, 3], [0, 1, 2])


def test_a_discarded_worktree_is_made_again(flow, model):
    view = flow.run("return agent(P('a', W('x', 'x'), {value: {n: 1}}), {schema: N, isolation: 'worktree'})")
    first, store = view.ended.result["_worktree"], flow.service.store.worktrees
    save_entry(store, replace(entries(store)[0], state="discarded"))
    assert flow.resume(view).ended.result["_worktree"] != first and turns(model, "a") == [0, 1, 0, 1]


def test_a_reviewers_comment_continues_the_same_conversation_in_the_same_worktree(flow, project, model):
    steps = "W('x', 'one'), {say: 'first'}, W('x', 'two'), {say: 'second'}"
    flow.run(f"await agent(P('a', {steps}), {{isolation: 'worktree', check: 'cat x'}})", allow=["bash"])
    store = flow.service.store.worktrees
    follow_up = flow.finish(flow.wait(ask_agent(flow.service, entries(store)[0], "Make it two.")))
    (entry,) = entries(store)
    assert (follow_up.ended.result, follow_up.usage.output, turns(model, "a")) == ("second", 20, [0, 1, 2, 3])
    assert (entry.state, entry.summary, entry.author) == ("kept", "second", (follow_up.id, 1))
    assert project.git("show", f"{entry.worktree.branch}:x") == "two" and "two" in entry.check.output
    assert entry.check.commit == project.git("rev-parse", entry.worktree.branch).strip()


def test_a_note_to_a_finished_isolated_agent_makes_the_tests_of_its_worktree_stale(flow):
    steps = "W('f', 'good'), {value: {n: 1}}, W('f', 'bad'), {value: {n: 1}}"
    body = f"""const r = await agent(P('a', {steps}), {{isolation: 'worktree', schema: N}});
        return (await sh('grep -q good f', {{cwd: r._worktree}})).code"""
    view = flow.run(body, allow=["all"])
    assert view.ended.result == 0
    assert flow.resume(view, picks={1: Pick(note="Change it.")}).ended.result == 1


def test_a_note_and_a_skip_outlast_a_pause(flow, model):
    view = flow.start("return parallel([...'ab'].map((id) => agent(P(id, {...R('a.txt'), gate: 'g'}, {}))))")
    flow.until(lambda: len(model.log) == 2)
    flow.steer(view, Skip(1))
    flow.steer(view, Tell(2, "Mind the gap."))
    flow.wait(flow.service.pause(view.id))
    model.open("g")
    assert flow.resume(flow.finish(view)).ended.result == [None, "ok"]
    assert turns(model, "a") == [0] and "Mind the gap." in model.log[-1]["last"]


def test_retries_and_their_tokens_are_counted_across_a_pause(flow, model):
    body = "await agent(P('a', {...R('a.txt'), tokens: 1000}, {fail: [400, 400, 400]}), {retry: %s}); return budget.spent()"
    view = flow.start(body % "{attempts: 2, baseMs: 1e9, maxMs: 1e9}")
    flow.until(lambda: view.agents and view.agents[1].wait)
    flow.wait(flow.service.pause(view.id))
    assert flow.resume(flow.finish(view), body % "{attempts: 2, baseMs: 1}").ended.result == 2000
    assert turns(model, "a") == [0, 1, 0, 1]


def test_an_edit_of_the_scripts_own_model_takes_effect(flow):
    view = flow.run("throw 1", meta="model: 'openai-compatible/old'", model="")
    flow.wait(
        flow.service.resume(
            view.id, Resumption(script("await agent('x')", meta="model: 'openai-compatible/new'"))
        )
    )
    assert flow.finish(view).agents[1].model == "openai-compatible/new"


def test_of_two_resumes_at_once_one_is_refused(flow, model):
    view = flow.run("return agent(P('a', {fail: [400, 400, 400]}))")

    async def twice():
        return await asyncio.gather(*(flow.service.resume(view.id) for _ in range(2)), return_exceptions=True)

    assert sum(isinstance(outcome, Refused) for outcome in flow.wait(twice())) == 1
    assert (flow.finish(view).passes, len(model.log)) == (2, 2)
