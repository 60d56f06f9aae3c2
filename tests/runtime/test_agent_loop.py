"""The agent loop against replies that go wrong, and conversations that outgrow the window."""

import json

import pytest

from mimoflow_desktop.core.conversation import Compacted, Reply
from support.runner import errors, reasons
from support.stage import Stage

OVERFLOW = (
    400,
    {"error": {"message": "maximum context length is 8000 tokens", "code": "context_length_exceeded"}},
)


@pytest.fixture
def stage(flow, monkeypatch):
    with Stage.serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        yield server


def calls(*pairs, **how):
    made = [
        {
            "index": at,
            "id": f"c{at}",
            "function": {"name": name, "arguments": text if isinstance(text, str) else json.dumps(text)},
        }
        for at, (name, text) in enumerate(pairs)
    ]
    return Stage.chat({"tool_calls": made}, **{"finish": "tool_calls"} | how)


def told(stage, request=-1):
    return [message["content"] for message in stage.requests[request].body["messages"][2:]]


def test_malformed_and_cut_off_calls_are_not_run_and_the_model_is_told(flow, stage):
    stage.answers = [
        calls(
            ("read", "{path: a.txt}"),
            ("read", "[1]"),
            ("read", {"path": "a.txt"}),
            ("glob", ""),
            finish="length",
        ),
        stage.says("done"),
    ]
    assert flow.result("return agent('x')") == "done"
    _, malformed, no_object, good, cut = told(stage)
    assert (
        "not a JSON object" in malformed and "list" in no_object and "alpha" in good and "output limit" in cut
    )


def test_only_a_whole_final_turn_is_a_result(flow, stage):
    stage.answers = [
        stage.chat({"content": "The answer is"}, finish="length"),
        stage.says(" "),
        stage.says("42"),
    ]
    view = flow.run("return agent('x')")
    assert (view.ended.result, view.agents[1].repairs) == ("42", 2)


def test_a_refusal_is_a_failure(flow, stage):
    stage.answers = [stage.chat({"refusal": "I cannot."})]
    view = flow.run("return agent('x')")
    assert (view.ended.result, reasons(view)) == (None, ["no-deliverable"]) and "I cannot." in errors(view)[0]


LIST = {"type": "array", "items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"type": "integer"}}}
NESTED = {"type": "object", "properties": {"list": {"type": "array"}, "text": {"type": "string"}}}


@pytest.mark.parametrize(
    ("schema", "reply", "value"),
    [
        (LIST, calls(("structured_output", {"result": [1]})), [1]),
        (LIST, calls(("structured_output", {"result": "[1]"})), [1]),
        (LIST, Stage.chat({"content": "```json\n[2]\n```"}), [2]),
        ({"type": "boolean"}, calls(("structured_output", {"result": False})), False),
        (
            NESTED,
            calls(("structured_output", {"list": '[{"a": 1}]', "text": "[1]"})),
            {"list": [{"a": 1}], "text": "[1]"},
        ),
        (NESTED, calls(("structured_output", '{"text": "\\ud83d"}')), {"text": "\ufffd"}),
    ],
)
def test_results_as_models_really_send_them(flow, stage, schema, reply, value):
    stage.answers = [reply]
    assert flow.result(f"return agent('x', {{schema: {json.dumps(schema)}, tools: []}})") == value
    ((tool,),) = [request.body["tools"] for request in stage.requests]
    assert tool["function"]["parameters"]["type"] == "object" and '"#/$defs' not in json.dumps(tool)


def test_a_result_sent_beside_a_failed_call_is_not_accepted(flow, stage):
    stage.answers = [
        calls(("structured_output", {"n": 1}), ("read", {"path": "missing"})),
        calls(("structured_output", {"n": 2})),
    ]
    assert flow.result("return agent('x', {schema: N})") == {"n": 2}


def test_a_result_ends_the_turn_of_the_last_sound_edit_however_many_failed_first(flow, stage, project):
    def finish(n, tool, **arguments):
        return calls((tool, {"path": "new.py", **arguments}), ("structured_output", {"n": n}))

    stage.answers = [
        finish(1, "write", content="x = (\n"),
        *(finish(n, "edit", old_string="absent", new_string="") for n in (2, 3, 4)),
        finish(5, "edit", old_string="(", new_string="1"),
    ]
    assert flow.result("return agent('x', {schema: N})", allow=["edit"]) == {"n": 5}
    assert (project.read("new.py"), len(stage.requests)) == ("x = 1\n", 5)


def test_the_last_repair_is_held_to_the_schema_where_the_server_can(flow, stage):
    flow.wait(flow.service.set(("models", "providers", "openai-compatible", "constrains"), True))
    stage.answers = [lambda request: stage.says('{"n": 5}' if "response_format" in request.body else "Five.")]
    assert flow.result("return agent('x', {schema: N})") == {"n": 5}
    assert ["response_format" in request.body for request in stage.requests] == [False, False, True]


def test_a_hundred_turns_fit_a_small_window_and_the_stored_conversation_stays_whole(flow, stage, project):
    flow.wait(flow.service.set(("models", "windows", "openai-compatible/scripted"), 12_000))
    for n in range(100):
        project.write(f"{n}.txt", f"file {n} 内容\n" * 150)
    read = iter(range(100))

    def play(request):
        size = len(request.raw) // 3
        if size > 12_000:
            return OVERFLOW
        if "tools" not in request.body:
            return stage.chat({"content": "My notes."}, prompt_tokens=size)
        n = next(read, None)
        return stage.says("done") if n is None else calls(("read", {"path": f"{n}.txt"}), prompt_tokens=size)

    stage.answers = [play]
    view = flow.run("return agent('The task.')")
    stored = flow.messages(view)
    assert view.ended.result == "done" and sum(isinstance(message, Reply) for message in stored) == 101
    assert len(stage.requests) == 101 + sum(isinstance(message, Compacted) for message in stored), (
        "no overflow"
    )
    task, notes, *_ = [message["content"] for message in stage.requests[-1].body["messages"][1:]] + [""]
    assert "The task." in task and "My notes." in task + notes


def test_an_overflow_is_compacted_once(flow, stage):
    read = calls(("read", {"path": "a.txt"}))
    stage.answers = [
        read,
        OVERFLOW,
        stage.says("Notes."),
        stage.says("done"),
        read,
        OVERFLOW,
        stage.says("Notes."),
        OVERFLOW,
    ]
    view = flow.run("return [await agent('x'), await agent('y')]")
    assert (view.ended.result, reasons(view), len(stage.requests)) == (["done", None], ["actor-error"], 8)
    assert "alpha" in json.dumps(stage.requests[3].body)


def test_a_refusal_does_not_take_the_place_of_the_conversation(flow, stage):
    refusal = Stage.chat({"content": "I cannot help with that."}, finish="content_filter")
    stage.answers = [calls(("read", {"path": "a.txt"})), OVERFLOW, refusal, stage.says("done")]
    view = flow.run("return agent('x')")
    assert (view.ended.result, reasons(view)) == (None, ["actor-error"])
    assert not any(isinstance(message, Compacted) for message in flow.messages(view))


def test_a_resumed_agent_sends_the_very_prompt_tools_and_history_it_had(flow, stage, project):
    project.write("AGENTS.md", "Use tabs.")
    thinking = [{"choices": [{"delta": {"reasoning_content": "Hm."}}]}, *calls(("read", {"path": "a.txt"}))]
    stage.answers = [thinking, (401, {"error": {"message": "bad key"}}), stage.says("done")]
    view = flow.run("return agent('x')")
    assert (view.status, view.ended.cause) == ("paused", "bad-key")
    project.write("AGENTS.md", "Use spaces.")
    assert flow.resume(view).ended.result == "done"
    assert stage.requests[2].raw == stage.requests[1].raw
    assert b"Use tabs." in stage.requests[2].raw and b"Hm." in stage.requests[2].raw
