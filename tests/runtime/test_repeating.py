"""An agent that makes the same call again and again."""

from support.runner import reasons


def warned_turns(model):
    return [entry["turn"] for entry in model.log if "the same call" in entry["last"]]


def test_it_is_warned_twice_before_it_is_stopped(flow, model):
    view = flow.run("return agent(P('a', R('a.txt')))")
    assert (reasons(view), view.agents[1].tools, warned_turns(model)) == (["no-deliverable"], 5, [3, 4])


def test_one_that_heeds_the_warning_succeeds(flow, model):
    steps = "...Array(3).fill(R('a.txt')), R('.'), R('a.txt'), {say: 'done'}"
    assert (flow.result(f"return agent(P('a', {steps}))"), warned_turns(model)) == ("done", [3])
