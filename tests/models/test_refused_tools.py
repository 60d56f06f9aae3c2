"""A provider refuses a whole request over the schema of one tool."""

import json
import sys
from contextlib import closing

import pytest
from tools import raw_mcp_server

from mimoflow_desktop.agents.models.base import ModelFailed
from mimoflow_desktop.core.conversation import Briefing, Image, Prompt, Reply, ToolCall, ToolResult, ToolSpec
from support.runner import Runner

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


def test_the_run_says_once_which_tool_its_agents_lost(stage, project):
    def refuse_the_tool(request):
        complaint = {"error": {"message": "Invalid schema for function 'mcp__raw__facts'"}}
        return (400, complaint) if b"mcp__raw__facts" in request.raw else stage.ok(request)

    stage.answers = [refuse_the_tool]
    server = {"command": sys.executable, "args": [raw_mcp_server.__file__, '[{"name": "facts"}]']}
    project.write(".mcp.json", json.dumps({"mcpServers": {"raw": server}}))
    with closing(Runner(project)) as flow:
        body = "return [await agent('a', {model: 'deepseek/a'}), await agent('b', {model: 'deepseek/a'})]"
        view = flow.run(body, allow=["mcp"], model="deepseek/a")
    assert view.ended.result == ["ok", "ok"]
    assert [
        "deepseek/a refused" in line.text for line in view.transcript if "mcp__raw__facts" in line.text
    ] == [True]


def test_images_that_were_left_out_are_mentioned(client, stage):
    stage.answers = [(400, {"error": {"message": "image input is not supported"}}), stage.ok]
    picture = ToolResult("c", "A picture.", images=[Image("image/png", "cGl4")])
    client.ask("deepseek/a", Prompt("Look"), Reply(calls=[ToolCall("c", "read", "{}")]), picture)
    assert client.heard.notes == ["deepseek/a refused images, so agents go without them."]
