import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mimoflow_desktop.agents.models.wires import WIRES
from mimoflow_desktop.agents.models.wires.events import EventReader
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

TASK = Prompt("Go.")
CHAT, MESSAGES, RESPONSES = "openai-compatible/m", "anthropic/m", "openai/m"
all_wires = pytest.mark.parametrize("name", [CHAT, MESSAGES, RESPONSES])


def call(index=0, id="c1", name="read", arguments="{}", **more):
    return {
        "tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}} | more]
    }


def follow_up(client, stage, name, reply):
    stage.answers = [stage.ok]
    client.ask(name, TASK, reply, *(ToolResult(call.id, "done") for call in reply.calls))
    return stage.requests[-1].body


@all_wires
def test_an_uncontended_request_streams_and_never_waits(client, name):
    reply = client.ask(name)
    assert (reply.text, reply.stop, reply.model) == ("ok", "end", name)
    assert (client.heard.shown, client.heard.waits, client.heard.restarts) == ("ok", [], [])


@pytest.mark.parametrize(("name", "field"), [("mimo/m", "reasoning_content"), (CHAT, "reasoning")])
def test_chat_reasoning_goes_back_in_the_field_it_came_in(client, stage, name, field):
    pieces = call(arguments='{"path"'), call(id=None, name=None, arguments=': "a"}')
    stage.answers = [stage.chat({field: "Let me "}, {field: "look.", "content": None}, *pieces)]
    reply = client.ask(name)
    assert reply.reasoning == client.heard.thought == "Let me look."
    assert reply.calls == [ToolCall("c1", "read", '{"path": "a"}')]
    said = follow_up(client, stage, name, reply)["messages"][2]
    assert (said[field], said["content"]) == ("Let me look.", "")


def test_a_stripped_or_foreign_echo_is_not_sent(client, stage):
    stage.answers = [stage.chat({"reasoning_content": "Private."}, call())]
    reply = client.ask("mimo/m")
    for name, turn in [("mimo/m", replace(reply, echo=None)), ("mimo/other", reply)]:
        assert follow_up(client, stage, name, turn)["messages"][2]["reasoning_content"] == ""
    for name in (CHAT, MESSAGES, RESPONSES):
        assert "Private" not in json.dumps(follow_up(client, stage, name, reply))


def test_openrouter_details_are_joined_and_its_cost_is_believed(client, stage):
    text = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 1, "data": "xyz"}
    fragments = [
        text | {"text": "a", "signature": ""},
        text | {"text": "b"},
        text | {"signature": "sig"},
        sealed,
    ]
    deltas = [{"reasoning_details": [fragment]} for fragment in fragments]
    stage.answers = [[": waiting", *stage.chat(*deltas, call(arguments=""), cost=0.25)]]
    reply = client.ask("openrouter/anthropic/m")
    assert (reply.usage.cost, reply.calls[0].arguments) == (0.25, "{}")
    messages = follow_up(client, stage, "openrouter/anthropic/m", reply)["messages"]
    assert messages[2]["reasoning_details"] == [text | {"text": "ab", "signature": "sig"}, sealed]
    assert ["cache_control" in json.dumps(message) for message in messages] == [True, False, False, True]


def test_gemini_calls_without_id_or_index(client, stage):
    extra = {"google": {"thought_signature": "sig"}}
    first, second = (
        call(None, "", arguments='{"n":1}', extra_content=extra),
        call(None, "", arguments='{"n":2}'),
    )
    stage.answers = [stage.chat(first, second, total_tokens=1500)]
    reply = client.ask("gemini/m")
    assert [call.arguments for call in reply.calls] == ['{"n":1}', '{"n":2}']
    assert len({call.id for call in reply.calls} - {""}) == 2
    assert reply.usage.output == 500
    sent = follow_up(client, stage, "gemini/m", reply)["messages"][2]["tool_calls"]
    assert [call.get("extra_content") for call in sent] == [extra, None]


def test_an_id_from_an_earlier_turn_is_not_used_again(client, stage):
    stage.answers = [stage.chat(call())]
    first = client.ask(CHAT)
    assert client.ask(CHAT, TASK, first, ToolResult("c1", "x")).calls[0].id != "c1"


WHOLE_ANSWERS = {
    CHAT: {
        "choices": [
            {
                "finish_reason": "stop",
                "message": {"content": "hi", "reasoning": "Hm."} | call(arguments='{"n": 1}'),
            }
        ],
        "usage": {"prompt_tokens": 9, "completion_tokens": 3},
    },
    MESSAGES: {
        "type": "message",
        "content": [
            {"type": "thinking", "thinking": "Hm.", "signature": "s"},
            {"type": "text", "text": "hi"},
            {"type": "tool_use", "id": "c1", "name": "read", "input": {"n": 1}},
        ],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 9, "output_tokens": 3},
    },
    RESPONSES: {
        "status": "completed",
        "output": [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
            {"type": "message", "content": [{"type": "output_text", "text": "hi"}]},
            {"type": "function_call", "call_id": "c1", "name": "read", "arguments": '{"n": 1}'},
        ],
        "usage": {"input_tokens": 9, "output_tokens": 3},
    },
}


@all_wires
def test_an_answer_that_is_not_streamed_is_paid_for_once(client, stage, name):
    stage.answers = [(200, WHOLE_ANSWERS[name])]
    reply = client.ask(name)
    assert (reply.text, reply.reasoning, reply.calls) == ("hi", "Hm.", [ToolCall("c1", "read", '{"n": 1}')])
    assert (reply.usage, len(stage.requests)) == (Usage(9, 3, cost=None), 1)


def test_cut_off_calls_and_refusals(client, stage):
    stage.answers = [stage.chat(call(arguments=""), call(1, "c2", arguments=""), finish="length")]
    reply = client.ask(CHAT)
    assert (reply.stop, [call.arguments for call in reply.calls]) == ("length", ["{}", ""])
    for name, answer in [
        (CHAT, stage.chat({"refusal": "No."})),
        (MESSAGES, stage.messages([{"type": "text", "text": "No."}], stop="refusal")),
        (RESPONSES, stage.responses({"type": "response.refusal.delta", "delta": "No."})),
    ]:
        stage.answers = [answer]
        reply = client.ask(name)
        assert (reply.stop, reply.text) == ("refusal", "No.")


def test_messages_blocks_go_back_in_order(client, stage):
    thinking, sealed = {"type": "thinking", "thinking": ""}, {"type": "redacted_thinking", "data": "xyz"}
    use = {"type": "tool_use", "id": "t1", "name": "read", "input": {}}
    blocks = (
        [thinking, {"thinking": "Hm"}, {"thinking": "m."}, {"signature": "sig"}],
        [sealed],
        [{"type": "text", "text": ""}, {"text": "Reading."}],
        [thinking, {"signature": "empty"}],
        [use, {"partial_json": '{"path":'}, {"partial_json": '"a"}'}],
    )
    stage.answers = [stage.messages(*blocks, cache_read_input_tokens=100, cache_creation_input_tokens=30)]
    reply = client.ask(MESSAGES)
    assert (reply.reasoning, reply.usage) == ("Hmm.", Usage(140, 5, 100, 30, None))
    body = follow_up(client, stage, MESSAGES, reply)
    assert body["messages"][1]["content"] == [
        thinking | {"thinking": "Hmm.", "signature": "sig"},
        sealed,
        {"type": "text", "text": "Reading."},
        thinking | {"signature": "empty"},
        use | {"input": {"path": "a"}},
    ]
    assert json.dumps(body).count("cache_control") == 3
    assert "cache_control" in body["system"][0]
    assert "cache_control" in body["messages"][-1]["content"][-1]


def test_responses_items_go_back_in_order(client, stage):
    thought = {"type": "reasoning", "id": "r1", "encrypted_content": "xyz", "summary": []}
    use = {"type": "function_call", "id": "f1", "call_id": "c1", "name": "read", "arguments": '{"n": 1}'}
    stage.answers = [stage.responses(thought, use)]
    reply = client.ask("openai/gpt-9-test")
    assert reply.usage == Usage(50, 7, 20, 0, None)
    body = follow_up(client, stage, "openai/gpt-9-test", reply)
    assert body["input"][2:] == [
        thought,
        use,
        {"type": "function_call_output", "call_id": "c1", "output": "done"},
    ]
    assert (body["store"], body["tools"][0]["strict"]) == (False, False)
    assert body["prompt_cache_key"] == stage.requests[0].body["prompt_cache_key"]
    assert "prompt_cache_breakpoint" in body["input"][0]["content"][0]


def test_reasoning_that_was_cut_off_is_not_sent_back(client, stage):
    thought = {"type": "reasoning", "id": "r1", "encrypted_content": "halfway"}
    for name, answer in [
        (MESSAGES, stage.messages([{"type": "thinking", "thinking": "halfway"}], stop="max_tokens")),
        (RESPONSES, stage.responses(thought, ending="incomplete")),
    ]:
        stage.answers = [answer]
        reply = client.ask(name)
        assert reply.stop == "length"
        assert "halfway" not in json.dumps(follow_up(client, stage, name, reply))


UNTIDY = [
    TASK,
    Prompt(" "),
    Reply(),
    Prompt("Again."),
    Reply(calls=[ToolCall("x.y:0", "no name!", '{"a": '), ToolCall("b", "read", "[]")], stop="length"),
    Prompt("Hurry."),
    ToolResult("b", "", images=[Image("image/png", "cGl4")]),
]


def test_an_untidy_history_on_chat(client, stage):
    client.ask(CHAT, *UNTIDY)
    *_, empty, _, said, first, second, last = stage.requests[0].body["messages"]
    assert empty["content"] and first["content"] and second["content"]
    assert [call["id"] for call in said["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert [call["function"]["arguments"] for call in said["tool_calls"]] == ["{}", "{}"]
    assert last["content"][0]["image_url"]["url"] == "data:image/png;base64,cGl4"
    assert last["content"][1]["text"] == "Hurry."


def test_an_untidy_history_on_messages(client, stage):
    client.ask(MESSAGES, *UNTIDY)
    messages = stage.requests[0].body["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"] * 2 + ["user"]
    assert all(block["text"].strip() for message in messages[:3] for block in message["content"])
    uses, (first, second, text) = messages[3]["content"], messages[4]["content"]
    assert [use["id"] for use in uses] == [first["tool_use_id"], second["tool_use_id"]]
    assert uses[0]["id"].isidentifier() and uses[0]["name"].isidentifier() and uses[0]["input"] == {}
    assert (first["is_error"], second["content"][1]["source"]["data"], text["text"]) == (
        True,
        "cGl4",
        "Hurry.",
    )


def test_an_untidy_history_on_responses(client, stage):
    client.ask(RESPONSES, *UNTIDY)
    *_, one, two, first, second, text = stage.requests[0].body["input"]
    assert [one["call_id"], two["call_id"]] == [first["call_id"], second["call_id"]]
    assert (one["arguments"], text["content"]) == ("{}", "Hurry.")
    assert second["output"][1] == {"type": "input_image", "image_url": "data:image/png;base64,cGl4"}


@all_wires
def test_the_same_history_makes_the_same_request(client, stage, name):
    client.ask(name, *UNTIDY)
    client.run(client.models.close())
    client.ask(name, *UNTIDY)
    assert stage.requests[0].raw == stage.requests[1].raw


@pytest.mark.parametrize(
    ("name", "effort", "expected"),
    [
        ("deepseek/m", " Medium", {"reasoning_effort": "high"}),
        ("mimo/m", "none", {"thinking": {"type": "disabled"}}),
        ("openrouter/m", "max", {"reasoning": {"effort": "xhigh"}}),
        (RESPONSES, "low", {"reasoning": {"effort": "low"}}),
        (MESSAGES, "max", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}}),
        ("anthropic/claude-haiku-4-5", "low", {"thinking": {"type": "enabled", "budget_tokens": 2000}}),
    ],
)
def test_effort_in_each_dialect(client, stage, name, effort, expected):
    client.ask(name, effort=effort)
    assert {field: stage.requests[0].body[field] for field in expected} == expected


@all_wires
def test_a_constrained_request_offers_no_tools(client, stage, name):
    client.ask(name, constrain_to={"const": "only-this"})
    assert "tools" not in stage.requests[0].body
    assert b"only-this" in stage.requests[0].raw


def test_any_chunking_of_a_stream_reads_the_same(client, stage):
    pieces = ["项目 ", "\ud83d", "\ude00", " data: x\n\n", "\ud83d", "!"]
    whole = "项目 😀 data: x\n\n\ufffd!"
    streams = {
        "chat": stage.chat(*({"content": piece} for piece in pieces)),
        "messages": stage.messages([{"type": "text", "text": ""}, *({"text": piece} for piece in pieces)]),
        "responses": stage.responses(*({"type": "response.output_text.delta", "delta": p} for p in pieces)),
    }

    @given(st.sampled_from(list(streams)), st.sampled_from([b"\n", b"\r\n"]), st.data())
    def check(wire, line_end, data):
        raw = stage.sse(streams[wire]).replace(b"\n", line_end).replace(rb"\u9879", "项".encode())
        cuts = sorted(data.draw(st.sets(st.integers(0, len(raw)), max_size=60)))
        client.heard.restart(None)
        turn, reader = WIRES[wire].turn(client.heard), EventReader()
        for start, end in zip([0, *cuts], [*cuts, len(raw)], strict=True):
            turn.take_all(reader.feed(raw[start:end]))
        assert turn.closed
        assert turn.reply(wire, set()).text == client.heard.shown == whole

    check()


@all_wires
def test_half_a_surrogate_pair_never_reaches_a_provider(client, stage, name):
    briefing = Briefing("Be brief \ud83d", [ToolSpec("read", "Reads \ud83d", {"type": "object"})])
    client.ask(name, TASK, Reply(calls=[ToolCall("c", "read", r'{"a": "\ud83d"}')]), briefing=briefing)
    assert "Be brief \ufffd" in stage.requests[0].raw.decode()
    assert b"ud83d" not in stage.requests[0].raw
