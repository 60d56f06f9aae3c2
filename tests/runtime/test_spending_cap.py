"""A run ends at its spending cap, however wide it is."""

import pytest

from mimoflow_desktop.core.settings import save_setting
from support.runner import errors
from support.scripts import MODEL

WIDE = {"concurrency": 128}


@pytest.fixture(autouse=True)
def priced(home):
    """A thousand tokens of output cost one cent, so the longest reply costs $0.32."""
    save_setting(("models", "prices", MODEL), {"input": 0, "output": 10})


def fan_out(count, steps):
    return f"await parallel(Array.from({{length: {count}}}, (_, n) => () => agent(P('a' + n, {steps}))));"


@pytest.mark.parametrize(
    "body",
    [
        fan_out(200, "{tokens: 4000, delay: 0.02}"),
        fan_out(200, "{tokens: 100 + (n * 7919) % 9000, delay: (n % 5) / 100}"),
        fan_out(20, "{tokens: 5}") + fan_out(100, "{tokens: 8000, delay: 0.02}"),
        fan_out(100, "{...R('a.txt'), tokens: 5}, {tokens: 8000, delay: 0.02}"),
        fan_out(200, "n < 100 ? {tokens: 5} : {tokens: 8000, delay: 0.2}"),
    ],
    ids=[
        "alike",
        "unlike",
        "a dear phase after a cheap one",
        "a dear turn after a cheap one",
        "dear agents after cheap ones",
    ],
)
def test_a_wide_run_pauses_within_five_percent_of_its_cap(flow, body):
    view = flow.run(body, limits=WIDE | {"spend_usd": 2})
    assert (view.status, view.ended.cause) == ("paused", "spending-cap")
    assert 1.999 <= view.known_cost <= 2.1
    assert f"${view.known_cost:.2f} of its cap of $2.00" in view.ended.error


def test_the_cap_in_tokens_holds_too(flow):
    body = fan_out(200, "{tokens: 3900, delay: 0.02}")
    view = flow.run(body, model="anthropic/scripted", limits=WIDE | {"spend_tokens": 200_000})
    assert view.ended.cause == "spending-cap" and 200_000 <= view.unpriced_tokens <= 210_000


def test_a_request_that_waits_behind_a_refusal_is_not_sent_past_the_cap(flow, model):
    steps = "n ? {tokens: 300000, fail: [429]} : {tokens: 300000, delay: 0.1}"
    view = flow.run(fan_out(4, steps), limits={"spend_usd": 2})
    assert (view.status, view.known_cost) == ("paused", 3)


def test_a_run_that_completes_past_its_cap_says_so(flow):
    view = flow.run(fan_out(1, "{tokens: 30000}"), limits={"spend_usd": 0.1})
    assert view.status == "completed"
    assert errors(view) == ["The run has spent $0.30 of its cap of $0.10 (limits.spend_usd)."]


def test_a_run_far_from_its_cap_sends_all_its_requests_at_once(flow, model):
    view = flow.start(fan_out(30, "{gate: 'go'}"), limits=WIDE)
    flow.until(lambda: len(model.log) == 30)
    model.open("go")
    assert flow.finish(view).status == "completed" and not view.transcript
