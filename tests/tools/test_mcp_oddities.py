"""What real MCP servers and real `.mcp.json` files do that the protocol's examples do not."""

import asyncio
import json
import sys
from pathlib import Path

import psutil
import pytest
from tools import raw_mcp_server

from mimoflow_desktop.core.settings.tools import McpServer
from support.stage import Stage

FACTS = {"name": "facts"}


def entry(*tools, args=(), **fields):
    return {"command": sys.executable, "args": [raw_mcp_server.__file__, json.dumps(tools), *args]} | fields


def declare(bench, *tools, **fields):
    bench.allow("mcp")
    bench.file(".mcp.json", json.dumps({"mcpServers": {"raw": entry(*tools, **fields)}}))


def facts(bench, box=None):
    return json.loads(bench.call("mcp__raw__facts", box).text)


@pytest.mark.parametrize("key", ["mcpServers", "servers", None])
def test_nulls_numbers_and_switches_in_an_entry(bench, key):
    env = {"RAW_UNSET": None, "RAW_PORT": 5432, "RAW_DEBUG": True}
    nulls = dict.fromkeys(("url", "headers", "type", "disabled"))
    servers = {"raw": entry(FACTS, args=["--port", 80, None], env=env, **nulls), "gone": None}
    bench.file(".mcp.json", json.dumps({"$schema": "x"} | ({key: servers} if key else servers)))
    bench.allow("mcp")
    told = facts(bench)
    assert (told["args"], told["env"]) == (["--port", "80"], {"RAW_PORT": "5432", "RAW_DEBUG": "true"})
    assert bench.boxes[0].problems == []


@pytest.mark.parametrize("text", ["", "\r\n", "{}", '{"mcpServers": null}', '{"mcpServers": []}'])
def test_a_file_that_declares_nothing_is_no_problem(bench, text):
    bench.file(".mcp.json", text)
    assert bench.box().problems == []


def test_loose_schemas_are_mended_and_cost_no_tool(bench):
    empty, array = {"type": "object", "properties": {}}, {"type": "array"}
    given = {
        "a": {},
        "b": None,
        "c": {"type": "object", "properties": [], "required": None},
        "d": {"properties": {"items": array, "deep": {"anyOf": [array | {"required": True}]}}},
    }
    declare(bench, *({"name": name, "inputSchema": each, "outputSchema": {}} for name, each in given.items()))
    mended = array | {"items": {}}
    expected = [empty] * 3 + [empty | {"properties": {"items": mended, "deep": {"anyOf": [mended]}}}]
    assert [spec.parameters for spec in bench.box(["mcp"]).specs] == expected


def test_structured_content_is_shown_unless_it_repeats_the_text(bench):
    cases = {
        "only_there": (["Found 1."], {"ids": [7]}, 'Found 1.\n{"ids": [7]}'),
        "alone": ([], {"ids": []}, '{"ids": []}'),
        "repeated": (['{ "a": 1, "b": 2 }'], {"b": 2, "a": 1}, '{ "a": 1, "b": 2 }'),
        "wrapped": (["3"], {"result": 3}, "3"),
        "listed": (["x", "y"], {"result": ["x", "y"]}, "x\ny"),
    }
    tools = []
    for name, (texts, structured, _) in cases.items():
        result = {
            "content": [{"type": "text", "text": text} for text in texts],
            "structuredContent": structured,
        }
        tools.append({"name": name, "result": result, "outputSchema": {"type": "object", "required": ["no"]}})
    declare(bench, *tools)
    assert [bench.call(f"mcp__raw__{name}").text for name in cases] == [shown for *_, shown in cases.values()]


def test_a_forgotten_session_is_opened_again_and_each_call_runs_once(bench):
    sessions, opened, ran = set(), [], []

    def serve(request):
        message, session = request.body or {}, request.headers["Mcp-Session-Id"]
        if message.get("method") == "initialize":
            opened.append(session := f"session-{len(opened)}")
            sessions.add(session)
        if session not in sessions:
            return 404 if session else 400, {}
        if "id" not in message:
            return 202 if message else 405, {}
        ran.extend([message["params"]["arguments"]["n"]] if message["method"] == "tools/call" else [])
        return 200, raw_mcp_server.answer([FACTS], message), {"Mcp-Session-Id": session}

    async def calls(box):
        return await asyncio.gather(*(box.run("call", "mcp__raw__facts", {"n": n}, bench) for n in range(4)))

    with Stage.serving() as stage:
        stage.pages["/mcp"] = serve
        bench.configure(mcp={"raw": McpServer(url=f"{stage.url}/mcp")})
        bench.allow("mcp")
        box = bench.box()
        sessions.clear()
        assert [result.failed for result in bench.wait(calls(box))] == [False] * 4
        assert (sorted(ran), len(opened)) == ([0, 1, 2, 3], 2)


def test_an_agent_in_a_worktree_has_a_server_of_its_own_there(bench, tmp_path):
    bench.git("add", ".")
    bench.git("commit", "-qm", "Start")
    bench.git("worktree", "add", "-q", worktree := tmp_path.resolve() / "worktree")
    ignored = bench.file("build/data.db")
    declare(bench, FACTS, args=[str(bench.folder), "a.txt", "build/data.db"])
    shared = facts(bench)
    box = bench.box(folder=worktree, root=worktree, in_worktree=True)

    bench.allow("mcp:raw/facts")
    assert bench.call("mcp__raw__facts", box).refused and "in a worktree" in bench.needs[-1].subject
    bench.allow("mcp:raw/*")
    own = facts(bench, box)
    assert (Path(shared["folder"]), Path(own["folder"])) == (bench.folder, worktree)
    assert own["args"] == [str(worktree), "a.txt", str(ignored)]
    bench.wait(box.close())
    assert (psutil.pid_exists(own["pid"]), psutil.pid_exists(shared["pid"])) == (False, True)
