"""A provider refuses a whole request over the schema of one tool."""

import pytest

from mimoflow_desktop.agents.models.base import ModelFailed
from mimoflow_desktop.core.conversation import Briefing, ToolSpec

NAMES = ["read", "mcp__a__image", "mcp__a__image_list"]
BRIEFING = Briefing("", [ToolSpec(name, "", {"type": "object", "properties": {}}) for name in NAMES])


@pytest.mark.parametrize(
    "complaint",
    [
        "Invalid schema for function 'mcp__a__image': '(?<' is not a 'regex'.",
        "tools.1.custom.input_schema: JSON schema is invalid.",
        "tools[0].function_declarations[1].parameters.properties[x].format: not supported",
    ],
)
def test_the_request_goes_again_without_that_mcp_tool(client, stage, complaint):
    stage.answers = [(400, {"error": {"message": complaint}}), stage.ok]
    assert client.ask("deepseek/a", briefing=BRIEFING).text == "ok"
    assert [tool["function"]["name"] for tool in stage.requests[-1].body["tools"]] == NAMES[::2]


def test_a_built_in_tool_is_never_left_out(client, stage):
    stage.answers = [(400, {"error": {"message": "tools.0.custom.input_schema: invalid"}}), stage.ok]
    with pytest.raises(ModelFailed, match="input_schema"):
        client.ask("deepseek/a", briefing=BRIEFING)
