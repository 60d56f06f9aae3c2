"""Replies that real models and gateways give, which must not become a wrong result."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimoflow_desktop.agents.models.wires.think_tags import ThinkTags
from mimoflow_desktop.agents.written_calls import is_written_call
from mimoflow_desktop.core.conversation import Prompt, ToolSpec, Usage

CHAT = "openai-compatible/m"
TOOLS = [ToolSpec("read", "", {})]
REPORT = "The parser dropped the last row. I changed its loop, and added a test for empty input."


def calling(name, arguments):
    return {"tool_calls": [{"index": 0, "id": "c1", "function": {"name": name, "arguments": arguments}}]}


def said_back(client, stage, name, reply):
    stage.answers = [stage.ok]
    client.ask(name, Prompt("Go."), reply, Prompt("More."))
    return stage.requests[-1].body["messages"][2]["content"]


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "read", "arguments": {"path": "a"}}\n</tool_call>',
        "I will look.\n\n<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>",
        "<tool_call>read<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>",
        '<minimax:tool_call>\n<invoke name="read">',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{}",
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0",
        '[TOOL_CALLS]read[ARGS]{"path": "a"}',
        '```json\n{"name": "read", "arguments": {"path": "a"}}\n```',
    ],
)
def test_a_call_written_as_text_is_recognised(text):
    assert is_written_call(text, TOOLS)


@pytest.mark.parametrize(
    "text",
    [
        'Qwen writes:\n```\n<tool_call>\n{"name": "read", "arguments": {}}\n</tool_call>\n```',
        "The parser misses `<function=read>`.",
        "The <tool_call> tag is never read by the parser.",
        '{"name": "weather", "arguments": {}}',
    ],
)
def test_an_answer_about_calls_is_not_one(text):
    assert not is_written_call(text, TOOLS)


def test_a_call_written_as_text_is_asked_for_again_and_then_fails(play, stage):
    written = stage.says('<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>')
    assert play(written, stage.says("Done."))["result"] == "Done."
    run = play(written)
    assert run["result"] is None and "parser for tool calls" in str(run)


@pytest.mark.parametrize("last", [REPORT, "Fixed"])
def test_a_bare_fixed_does_not_replace_the_report_unasked(play, stage, last):
    mend = stage.chat(calling("write", '{"path": "mended", "content": "x"}'))
    replies = stage.says(REPORT), mend, stage.says("Fixed"), stage.says(last)
    run = play(*replies, body="return agent('Go', {check: 'test -e mended'})", allow=("edit", "bash"))
    assert (run["result"], len(stage.requests)) == (last, 4)


@given(st.text("ab<>/ \nthin"), st.text("ab<>/ \nthin"), st.integers(1, 9))
def test_think_tags_split_alike_however_the_stream_is_cut(thought, answer, size):
    def split(content):
        text, thinking = [], []
        tags = ThinkTags(text.append, thinking.append)
        for at in range(0, len(content), size):
            tags.feed(content[at : at + size])
        tags.finish()
        return "".join(thinking), "".join(text)

    assert split(f"\n<think>{thought}</think>\n{answer}") == (thought, answer.lstrip())
    assert split(f"<think>{thought}") == (thought, "")
    assert split(f"{answer}.<think>") == ("", f"{answer}.<think>")
    assert split(answer) == ("", answer)


def test_thinking_in_the_content_is_kept_apart_and_sent_back(client, stage):
    stage.answers = [stage.chat(*({"content": piece} for piece in ("<thi", "nk>Lyon?</th", "ink>\n\nParis")))]
    reply = client.ask(CHAT)
    assert (reply.text, client.heard.shown, reply.reasoning) == ("Paris", "Paris", "Lyon?")
    assert said_back(client, stage, CHAT, reply) == "<think>Lyon?</think>\n\nParis"


def test_thinking_that_the_template_opened(client, stage):
    stage.answers = [stage.says("Lyon? No.\n</think>\n\nParis")]
    assert client.ask(CHAT).text == "Paris"


def test_content_as_parts_goes_back_as_parts(client, stage):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Lyon?"}]}
    parts = [thought], [{"type": "text", "text": "Par"}], "is"
    stage.answers = [stage.chat(*({"content": part} for part in parts))]
    reply = client.ask(CHAT)
    assert (reply.text, reply.reasoning) == ("Paris", "Lyon?")
    assert said_back(client, stage, CHAT, reply) == [thought, {"type": "text", "text": "Paris"}]


def test_without_a_finish_reason_the_usage_shows_that_a_stream_is_whole(client, stage):
    stage.answers = [[stage.says("cut")[0], "data: [DONE]"], stage.chat({"content": "whole"}, finish=None)]
    assert client.ask(CHAT).text == "whole"


def test_usage_inside_the_choice(client, stage):
    usage = {"prompt_tokens": 9, "completion_tokens": 3, "cached_tokens": 4}
    last = {"choices": [{"delta": {"content": "ok"}, "finish_reason": "stop", "usage": usage}]}
    stage.answers = [[last, "data: [DONE]"]]
    assert client.ask(CHAT).usage == Usage(9, 3, 4, cost=None)


@pytest.mark.parametrize(
    ("finish", "stop", "requests"),
    [
        ("sensitive", "refusal", 1),
        ("content_filter: RECITATION", "refusal", 1),
        ("model_length", "length", 1),
        ("repetition_truncation", "length", 1),
        ("network_error", "end", 2),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "end", 2),
    ],
)
def test_a_reply_that_was_broken_off_is_not_whole(client, stage, finish, stop, requests):
    stage.answers = [stage.chat({"content": "First,"}, finish=finish), stage.ok]
    assert (client.ask(CHAT).stop, len(stage.requests)) == (stop, requests)


def test_calls_in_a_filtered_turn_are_not_run(play, stage, project):
    filtered = stage.chat(calling("write", '{"path": "new", "content": "x"}'), finish="content_filter")
    assert play(filtered, stage.ok, allow=("edit",))["result"] is None
    assert not (project.path / "new").exists()


@pytest.mark.parametrize(
    ("phases", "text"), [(("commentary", "final_answer"), "Paris"), ((None, None), "Looking.\n\nParis")]
)
def test_commentary_is_not_part_of_the_answer(client, stage, phases, text):
    steps = []
    for phase, words in zip(phases, ("Looking.", "Paris"), strict=True):
        message = {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": words}]}
        steps += [{"type": "response.output_text.delta", "delta": words}, message]
    stage.answers = [stage.responses(*steps), stage.ok]
    reply = client.ask("openai/m")
    assert reply.text == text
    client.ask("openai/m", Prompt("Go."), reply)
    assert stage.requests[-1].body["input"][2:4] == steps[1::2]
