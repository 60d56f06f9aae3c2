import asyncio
import json
import threading
import time

import pytest

from mimoflow_desktop.agents.models import connection, limiter
from mimoflow_desktop.agents.models.base import ModelFailed, Overflow
from mimoflow_desktop.core.conversation import (
    Briefing,
    Image,
    Prompt,
    Reply,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
)
from mimoflow_desktop.core.errors import NeedsPerson, Refused

CHAT = "openai-compatible/m"


def error(status, message="no", headers=(), **fields):
    return status, {"error": {"message": message} | fields}, headers


@pytest.mark.parametrize("name", [CHAT, "anthropic/m", "openai/m"])
def test_passing_faults_are_ridden_out_without_doubling_text(client, stage, name):
    def unclosed(request):
        return stage.ok(request)[: -3 if name == CHAT else -1]

    def overloaded(request):
        return [*unclosed(request), {"type": "error", "error": {"type": "overloaded_error"}}]

    def dropped(request):
        return 200, stage.sse(unclosed(request)), {"Content-Length": 10**6}

    stage.answers = [error(429), error(529), unclosed, overloaded, dropped, stage.ok]
    assert client.ask(name).text == client.heard.shown == "ok"
    assert (len(stage.requests), len(client.heard.restarts)) == (6, 3)
    assert [wait.why for wait in client.heard.waits][-4:] == ["retrying"] * 4


def test_a_reply_with_a_long_header_is_not_asked_for_again(client, stage):
    stage.answers = [(200, stage.sse(stage.says("first")), {"Set-Cookie": "a" * 20_000}), stage.ok]
    assert client.ask(CHAT).text == "first"


def test_a_silent_stream_is_tried_again(client, stage):
    stage.answers = [lambda _: stage.over.wait() and [], stage.ok]
    assert client.ask(CHAT, stall_seconds=0.5).text == "ok"
    assert "silent" in client.heard.waits[0].detail


def test_an_error_after_the_finish_voids_the_turn_and_reports_its_cost(client, stage):
    stage.answers = [[*stage.chat({"content": "half"}, cost=0.5)[:-1], {"error": {"code": 502}}], stage.ok]
    assert client.ask("openrouter/m").text == "ok"
    assert client.heard.restarts == [Usage(1000, 100, cost=0.5)]


def test_retry_after_holds_back_every_request(client, stage):
    stage.answers = [error(429, headers={"Retry-After": "3600"}), stage.ok]
    with pytest.raises(NeedsPerson, match="3,600 s"):
        client.ask(CHAT)
    with pytest.raises(TimeoutError):
        client.run(asyncio.wait_for(client.asking(CHAT), 0.2))
    assert len(stage.requests) == 1
    assert client.heard.waits[0].until > time.time() + 3000
    assert not client.run(client.models.reachable(CHAT))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(401), "bad-key"),
        ((400, [{"error": {"message": "API key not valid."}}]), "bad-key"),
        (error(402), "quota"),
        (error(429, type="insufficient_quota"), "quota"),
        (error(429, details=[{"quotaId": "RequestsPerDay"}]), "quota"),
        (error(400, "Your credit balance is too low"), "quota"),
        ([{"type": "error", "error": {"code": "insufficient_quota"}}], "quota"),
    ],
)
def test_faults_that_need_a_person(client, stage, answer, cause):
    stage.answers = [answer]
    with pytest.raises(NeedsPerson, match="resume") as raised:
        client.ask(CHAT)
    assert (raised.value.cause, len(stage.requests)) == (cause, 1)


@pytest.mark.parametrize(
    ("answer", "window"),
    [
        (error(400, "prompt is too long: 9500 tokens > 9000 maximum"), 6000),
        (error(400, type="exceed_context_size_error", n_ctx=600), 400),
        (error(400, "This model's maximum context length is 3000 tokens"), 2000),
        ([{"error": {"code": "context_length_exceeded"}}], None),
    ],
)
def test_overflow_teaches_the_window(client, stage, answer, window):
    stage.answers = [answer]
    with pytest.raises(Overflow):
        client.ask(CHAT)
    assert client.open(CHAT).window == window


def test_a_400_fails_at_once_and_does_not_quote_the_key(client, stage):
    stage.answers = [error(400, "odd header: Bearer key-of-openai")]
    with pytest.raises(ModelFailed, match=r"odd header: Bearer \[key\]"):
        client.ask(CHAT, effort="high")
    assert len(stage.requests) == 1


def test_a_refused_list_of_models_quotes_no_part_of_a_key(client, stage):
    stage.pages["/v1/models"] = error(401, "Incorrect key sk-abcd****wxyz at http://me:word@proxy")
    with pytest.raises(Refused, match=r"Incorrect key \[key\] at http://\[key\]@proxy"):
        client.run(client.models.discovery.models_of("openai"))


def test_extras_that_a_model_refuses_are_left_out(client, stage):
    complaints = [
        *["reasoning_effort is unsupported"] * 3,
        "image input is unsupported",
        "unknown response_format",
    ]
    stage.answers = [*(error(400, complaint) for complaint in complaints), stage.ok]
    seen = ToolResult("c", "a picture", images=[Image("image/png", "cGl4")])
    history = Prompt("Go."), Reply(calls=[ToolCall("c", "read", "{}")]), seen
    assert client.ask(CHAT, *history, effort="high", constrain_to={}).text == "ok"
    last = stage.requests[-1].body
    assert not {"reasoning_effort", "response_format", "tools"} & set(last)
    assert "left out" in last["messages"][-1]["content"]


def test_schema_keywords_that_gemini_refuses_are_left_out(client, stage):
    complaint = (
        """Unknown name "const" at 'tools[0].function_declarations[0].parameters': Cannot find field."""
    )
    schema = {"type": "object", "properties": {"const": {"anyOf": [{"type": "string", "const": "x"}]}}}
    briefing = Briefing("", [ToolSpec("pick", "Picks.", schema)])
    stage.answers = [error(400, complaint), stage.ok]
    assert client.ask("gemini/m", briefing=briefing).text == "ok"
    sent = stage.requests[1].body["tools"][0]["function"]["parameters"]
    assert sent["properties"] == {"const": {"anyOf": [{"type": "string"}]}}

    stage.answers = [error(400, complaint)]
    with pytest.raises(ModelFailed, match="Unknown name"):
        client.ask("gemini/m", briefing=briefing)


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_pauses_every_request_and_a_probe_sees_it_end(client, stage, monkeypatch, status):
    monkeypatch.setattr(limiter, "RAMP_S", 0.02)
    stage.answers, stage.pages["/v1/models"] = [error(status)], error(503)
    outcomes = client.together(*(client.asking(CHAT, outage_seconds=0.2) for _ in range(3)))
    assert [outcome.cause for outcome in outcomes] == ["outage"] * 3
    assert not client.run(client.models.reachable(CHAT))

    stage.answers, stage.pages["/v1/models"] = [error(status), stage.ok], (200, {"data": []})
    assert client.ask(CHAT).text == "ok"
    assert client.run(client.models.reachable(CHAT))


def test_a_request_that_fails_while_others_succeed_fails_alone(client, stage):
    stage.answers = [lambda request: error(500) if b"cursed" in request.raw else stage.ok(request)]

    async def scene():
        cursed = asyncio.create_task(client.asking(CHAT, Prompt("cursed")))
        while not cursed.done():
            await client.asking(CHAT)
        await cursed

    with pytest.raises(ModelFailed, match="failed this request"):
        client.run(scene())


def test_a_crowd_gets_through_a_narrow_door(client, stage):
    door = threading.Semaphore(5)

    def answer(request):
        if not door.acquire(blocking=False):
            return error(429, headers={"Retry-After": "0.05"})
        time.sleep(0.03)
        door.release()
        return stage.ok(request)

    stage.answers = [answer]
    replies = client.together(*(client.asking(CHAT) for _ in range(200)))
    assert [reply.text for reply in replies] == ["ok"] * 200
    assert 200 < len(stage.requests) < 260


def test_the_limiter_widens_again_after_a_refusal(client, stage):
    stage.answers = [error(429), stage.ok]
    client.ask(CHAT)
    inside, crowds = [], []

    def answer(request):
        inside.append(request)
        crowds.append(len(inside))
        time.sleep(0.02)
        inside.pop()
        return stage.ok(request)

    stage.answers = [answer]
    client.together(*(client.asking(CHAT) for _ in range(40)))
    assert crowds[:3] == [1, 1, 1]
    assert max(crowds) > 2


def test_a_provider_that_refuses_nothing_gets_every_request_at_once(client, stage):
    everyone = threading.Barrier(70, timeout=20)
    stage.answers = [lambda request: (everyone.wait(), stage.ok(request))[1]]
    assert {reply.text for reply in client.together(*(client.asking(CHAT) for _ in range(70)))} == {"ok"}


@pytest.mark.parametrize("name", [CHAT, "anthropic/m"])
def test_a_fast_stream_arrives_whole_in_fewer_pieces(client, model, monkeypatch, name):
    monkeypatch.setattr(connection, "BURST", 0)
    pieces = []
    monkeypatch.setattr(client.heard, "text", pieces.append)
    steps = [{"chunks": 200, "gap": 0.001, "fail": ["cut"]}]
    assert client.ask(name, Prompt(f"@@{json.dumps({'steps': steps})}@@")).text == "word " * 200
    assert len(client.heard.restarts) == 1
    assert len(pieces) < 200
