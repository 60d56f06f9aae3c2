"""What an outside agent reports during a turn is billed once, and a cap holds by it."""

import pytest
from msgspec.structs import replace

from mimoflow_desktop.cli import summaries
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.ui import formatting


def spending(step, totals):
    return ", ".join(f"{{...{step.replace('NAME', f'file{total}')}, cost: {total}}}" for total in totals)


@pytest.mark.parametrize("step", ["E('NAME')", "B('printf new >> NAME')"], ids=["own", "borrowed"])
def test_the_cap_pauses_it_between_calls_and_it_carries_on(flow, project, step):
    flow.configure(reports_cost=True)
    # It waits for leave before the third call, so it has not begun that one when it is stopped.
    body = f"return agent(P('a', {spending(step, [1, 3, 4])}, {{say: 'done', cost: 5}}))"
    view = flow.run(body, allow=["all"], limits={"spend_usd": 2})
    assert (view.status, view.ended.cause, view.usage.cost) == ("paused", "spending-cap", None)
    assert view.known_cost == 3
    assert [message.failed for message in flow.messages(view) if isinstance(message, ToolResult)] == [
        False
    ] * 2
    assert not (project.path / "file4").exists()

    flow.until(lambda: not flow.connected)
    flow.resume(view, options=replace(view.options, limits={"spend_usd": 20}))
    assert (view.ended.result, len(flow.sessions)) == ("done", 1)
    assert (project.read("file1"), project.read("file3")) == ("new", "new")


def test_the_cap_on_tokens_holds_one_without_a_price(flow):
    steps = ", ".join(f"{{...E('file{n}'), cost: 0}}" for n in range(4))
    view = flow.run(
        f"return agent(P('a', {steps}, {{say: 'done'}}))", allow=["edit"], limits={"spend_tokens": 200}
    )
    assert (view.ended.cause, view.files) == ("spending-cap", ["file0", "file1"])


@pytest.mark.parametrize("usage", ["undefined", "{inputTokens: 300, outputTokens: 30, totalTokens: 330}"])
def test_what_was_billed_during_a_turn_is_not_billed_at_its_end(flow, usage):
    flow.configure(reports_cost=True)
    steps = spending("E('NAME')", [1, 3])
    view = flow.run(
        f"return agent(P('a', {steps}, {{say: 'done', cost: 4, usage: {usage}}}))", allow=["edit"]
    )
    assert (view.usage.cost, view.usage.input, view.usage.output) == (4, 300, 30)


def test_a_reloaded_conversations_totals_are_not_billed_again(flow):
    flow.configure(reports_cost=True)
    before, after = spending("E('NAME')", [1, 2]), spending("E('NAME')", [3])
    body = f"return agent(P('a', {before}, {{hang: 1}}, {after}, {{say: 'done', cost: 5}}))"
    view = flow.hanging(body, allow=["edit"])
    flow.wait(flow.service.cancel(view.id))
    flow.resume(view)
    # The first report after the load, of one more dollar, only shows where the counting starts.
    assert (view.known_cost, view.usage.output, view.usage.cost) == (4, 30, None)


def test_a_cost_that_is_still_to_be_reported_does_not_read_as_free(flow):
    flow.configure(reports_cost=True)
    view = flow.hanging("return agent(P('a', {...E('file'), cost: 0}, {hang: 1}))", allow=["edit"])
    flow.until(lambda: view.usage.tokens)
    assert "$" not in formatting.spending(view.usage) + summaries.spending(view.usage)
