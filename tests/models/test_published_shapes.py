"""Our requests fit the types that OpenAI and Anthropic publish in their SDKs."""

from collections.abc import Iterable
from importlib import import_module

import pytest
from pydantic import ConfigDict, TypeAdapter, ValidationError

from mimoflow_desktop.core.conversation import Image, Prompt, Reply, ToolCall, ToolResult

PUBLISHED = {
    "openai-compatible/m": "openai.types.chat.completion_create_params:CompletionCreateParamsStreaming",
    "openai/gpt-9-test": "openai.types.responses.response_create_params:ResponseCreateParamsStreaming",
    "anthropic/m": "anthropic.types.message_create_params:MessageCreateParamsStreaming",
}
HISTORY = [
    Prompt("Go."),
    Reply("Reading.", calls=[ToolCall("a", "read", '{"path": "a"}'), ToolCall("b", "read", "{}")]),
    ToolResult("a", "a picture", images=[Image("image/png", "cGl4")]),
    ToolResult("b", "No such file.", failed=True),
    Prompt("Hurry."),
]


def read_through(value):
    """Pydantic checks an `Iterable` field only as it is read."""
    if isinstance(value, dict):
        return {key: read_through(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [read_through(each) for each in value]
    return value


@pytest.mark.parametrize("name", PUBLISHED)
def test_requests_fit_the_published_types(client, stage, name):
    module, kind = PUBLISHED[name].split(":")
    config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)
    published = TypeAdapter(list[getattr(import_module(module), kind)], config=config)
    client.ask(name, *HISTORY, effort="high")
    client.ask(name, *HISTORY, constrain_to={"type": "object"})
    siblings = (Prompt("A shared line.\n" * 400 + own) for own in "ab")
    client.together(*(client.asking(name, task, *HISTORY[1:]) for task in siblings))
    bodies = [request.body for request in stage.requests]
    assert read_through(published.validate_python(bodies)) == bodies
    with pytest.raises(ValidationError):
        published.validate_python([bodies[0] | {"streams": True}])
