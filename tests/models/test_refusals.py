"""What each provider's refusals mean, and how a request gets past one."""

import time

import pytest

from mimoflow_desktop.agents.models import ollama
from mimoflow_desktop.agents.models.base import ModelFailed, Overflow
from mimoflow_desktop.core.conversation import Briefing, ToolSpec
from mimoflow_desktop.core.errors import NeedsPerson

CHAT = "openai-compatible/m"


def error(status, message="no", **fields):
    return status, {"error": {"message": message} | fields}


def minimax(code, message):
    return 200, {"choices": None, "base_resp": {"status_code": code, "status_msg": message}}


@pytest.mark.parametrize(
    ("answer", "window"),
    [
        (error(400, "Invalid request: Your request exceeded model token limit: 9000"), 6000),
        (error(400, "Input token length too long"), None),
        (error(400, "Prompt 超长", code="1261"), None),
        (error(400, "Input prompt (9100 tokens) is too long and exceeds limit of 9000"), 6000),
        (error(400, "Range of input length should be [1, 9000]"), 6000),
        ((400, {"code": "x", "error": "This model's maximum prompt length is 9000 but…"}), 6000),
        ((400, {"message": "9500 tokens, too large for model with 9000 maximum context length"}), 6000),
        (error(400, "Please reduce the length of the messages or completion."), None),
        (minimax(2013, "invalid params, context window exceeds limit"), None),
    ],
)
def test_a_full_window_in_each_provider_s_words(client, stage, answer, window):
    stage.answers = [answer]
    with pytest.raises(Overflow):
        client.ask(CHAT)
    assert client.open(CHAT).window == window


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("openai/m", [{"type": "response.failed", "response": {"error": {"code": "bio_policy"}}}]),
        ("openai/m", [{"type": "error", "error": {"code": "cyber_policy"}}]),
        ("openai/m", [{"type": "error", "code": "misalignment_policy_violation"}]),
        (CHAT, [{"error": {"code": "500", "message": "Your request was flagged for possible risk"}}]),
        (CHAT, [{"error": {"code": "data_inspection_failed"}}]),
        (CHAT, [{"error": {"code": "1301", "message": "敏感内容"}}]),
        (CHAT, error(400, type="content_filter")),
        (CHAT, error(403, "This model requires moderation")),
        (CHAT, minimax(1026, "input new_sensitive")),
    ],
)
def test_a_policy_block_fails_its_agent_at_once(client, stage, name, answer):
    stage.answers = [answer]
    with pytest.raises(ModelFailed, match="under its policy"):
        client.ask(name, effort="high")
    assert len(stage.requests) == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(403, "Country, region, or territory not supported"), "forbidden"),
        (error(403, "Request not allowed", type="forbidden"), "forbidden"),
        ((400, [{"error": {"message": "User location is not supported for the API use."}}]), "forbidden"),
        ((403, b"<html><script>token = 1</script>Sorry</html>"), "forbidden"),
        (error(403, "Your API key does not have permission"), "bad-key"),
        ((400, {"code": "x", "error": "Incorrect API key provided"}), "bad-key"),
        (minimax(1004, "login fail"), "bad-key"),
        (minimax(1008, "insufficient balance"), "quota"),
        (error(429, "您的账户已欠费", code="1113"), "quota"),
        (error(429, type="exceeded_current_quota_error"), "quota"),
        (error(400, "Access denied", code="Arrearage"), "quota"),
    ],
)
def test_refusals_that_pause_the_run_name_their_cause(client, stage, answer, cause):
    stage.answers = [answer]
    with pytest.raises(NeedsPerson) as paused:
        client.ask(CHAT)
    assert (paused.value.cause, "API_KEY" in str(paused.value)) == (cause, cause == "bad-key")


def test_qwen_s_limit_on_tokens_a_minute_is_no_empty_balance(client, stage):
    stage.answers = [error(429, "Allocated quota exceeded", code="insufficient_quota"), stage.ok]
    assert client.ask("qwen/m").text == "ok"


def test_mimo_s_reason_is_shown(client, stage):
    stage.answers = [error(400, "Param Incorrect", param="`text` is not present", code="400")]
    with pytest.raises(ModelFailed, match="Param Incorrect: `text` is not present"):
        client.ask("mimo/m")


@pytest.mark.parametrize(
    ("asked", "taken", "tried"),
    [
        ("max", {"high", "low"}, ["max", "xhigh", "high"]),
        ("none", {"low", "high"}, ["none", "low"]),
        ("medium", {"none"}, ["medium", "low", None]),
    ],
)
def test_a_refused_effort_gives_way_to_the_next_level_once(client, stage, asked, taken, tried):
    def effort(request):
        return request.body.get("reasoning", {}).get("effort")

    refusal = error(400, "Unsupported value", param="reasoning.effort")
    stage.answers = [lambda request: stage.ok(request) if effort(request) in {None, *taken} else refusal]
    for _ in range(2):
        client.ask("openai/m", effort=asked)
    assert list(map(effort, stage.requests)) == [*tried, tried[-1]]


def test_a_refusal_that_was_not_about_the_effort_is_not_remembered(client, stage):
    stage.answers = [error(400, "reasoning_content must be passed back")]
    with pytest.raises(ModelFailed):
        client.ask(CHAT, effort="high")
    stage.answers = [stage.ok]
    client.ask(CHAT, effort="high")
    assert stage.requests[-1].body["reasoning_effort"] == "high"


def test_a_gateway_that_refuses_stream_options_is_sent_them_once(client, stage):
    stage.answers = [error(400, "Unrecognized request argument supplied: stream_options"), stage.ok]
    for _ in range(2):
        client.ask(CHAT)
    assert ["stream_options" in request.body for request in stage.requests] == [True, False, False]


def test_types_are_spelled_out_for_a_provider_that_wants_them(client, stage):
    fields = {"type": {"enum": ["a", "b"]}, "n": {"enum": [1, 2.5]}, "tags": {"type": "array"}, "any": {}}
    stage.answers = [error(400, "at properties.n: type is not defined"), stage.ok]
    client.ask("kimi/m", briefing=Briefing("", [ToolSpec("pick", "", {"properties": fields})]))
    sent = stage.requests[1].body["tools"][0]["function"]["parameters"]["properties"]
    assert [field["type"] for field in sent.values()] == ["string", "number", "array", "string"]
    assert sent["tags"]["items"] == {"type": "string"}


@pytest.mark.parametrize(
    ("lives", "longest_s", "requests"),
    [(True, 60, 1), (False, 60, 2), (True, 0.1, 2)],
    ids=["busy", "gone", "hung"],
)
def test_ollama_may_be_silent_while_it_shows_that_it_lives(
    client, stage, monkeypatch, lives, longest_s, requests
):
    monkeypatch.setattr(ollama, "LONGEST_WORK_S", longest_s)
    stage.pages["/v1/models"] = (200, {"data": []}) if lives else lambda _: stage.over.wait() and []
    stage.pages["/api/ps"] = 200, {"models": [{"name": "m", "context_length": 9000}]}
    stage.answers = [lambda request: time.sleep(1.2) or stage.ok(request), stage.ok]
    assert client.ask("ollama/m", stall_seconds=0.6).text == "ok"
    assert len(stage.requests) == requests


def test_ollama_may_take_long_to_load_a_model(client, stage):
    loads = []
    stage.pages |= {"/v1/models": (200, {"data": []}), "/api/ps": (200, {"models": []})}
    stage.pages["/api/generate"] = lambda _: (loads.append(1), time.sleep(1.2)) and (200, {})
    assert (client.ask("ollama/m", stall_seconds=0.6).text, loads) == ("ok", [1])
