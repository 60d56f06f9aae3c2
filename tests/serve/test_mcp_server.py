import asyncio
import json
import os
import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from mimoflow_desktop.runtime.service import open_service
from mimoflow_desktop.serve.gateway import Gateway
from mimoflow_desktop.serve.mcp.tool import WorkflowTool
from support.project import COMMAND, until
from support.scripts import MODEL, source, turns

GATED = 'await agent(P("first")); phase("Second"); return await agent(P("second", {gate: "go", say: "done"}))'


class Caller:
    def __init__(self, client):
        self.client = client

    async def __call__(self, operation, failed=False, progress=None, **arguments):
        """The answer. The lines after it are left in `news`."""
        reply = await self.client.call_tool("workflow", {"operation": operation, **arguments}, None, progress)
        text, *self.news = (block.text for block in reply.content)
        assert reply.is_error == failed, text
        return json.loads(text) if text.startswith("{") else text


@asynccontextmanager
async def connected(project):
    flags = ["mcp", "--workspace", str(project.path), "--model", MODEL]
    async with Client(StdioServerParameters(command=COMMAND, args=flags, env=dict(os.environ))) as client:
        yield Caller(client)


def test_the_official_client_works_through_every_operation(project, model):
    async def scenario():
        async with connected(project) as call:
            await saves_and_runs_by_name(call)
            await cancels_and_resumes(call)
            await hears_of_an_end_once(call)
            await reads_long_runs_cut(call)
            await is_told_what_went_wrong(call)

    async def saves_and_runs_by_name(call):
        script = source(
            'log("hi"); return [args.n, await agent(P("a", {say: "é"}))]',
            "echo",
            "args: {properties: {n: {}}}",
        )
        assert (await call("save", name="echo", script=script))["path"].endswith(
            ".mimoflow/workflows/echo.js"
        )
        assert "overwrite" in await call("save", True, name="echo", script=script)
        assert "comes first" in (await call("save", name="echo", script=script, scope="user"))["warning"]
        (tool,) = (await call.client.list_tools()).tools
        assert "- echo(n?): A test" in tool.description
        done = await call("run", name="echo", args={"n": 7}, script=None)
        assert (done["status"], done["result"], done["transcript"]) == ("completed", [7, "é"], ["log: hi"])
        assert not call.news

    async def cancels_and_resumes(call):
        run, heard = (await call("run", script=source(GATED), **{"async": True}))["runID"], []

        async def progress(_count, _total, message):
            heard.append(message)

        while (await call("status", run_id=run))["agentCount"] < 2:
            await asyncio.sleep(0.02)
        assert (await call("wait", progress=progress, run_id=run, timeout_ms=100))["status"] == "running"
        assert heard[0] == f"Run {run} of test: running (Second), 1 of 2 agents done."
        newest = (await call("status"))["runs"][0]
        assert (newest["runID"], newest["running"]) == (run, 1)
        assert newest["updatedAt"] > newest["createdAt"]
        assert "still running" in await call("resume", True, run_id=run)
        assert (await call("cancel", run_id=run))["status"] == "cancelled"
        assert (await call("resume", run_id=run))["resumed"]
        model.open("go")
        done = await call("wait", run_id=run)
        assert (done["result"], done["reused"], turns(model, "first")) == ("done", 1, [0])
        assert (await call("cancel", run_id=run))["status"] == "completed"

    async def hears_of_an_end_once(call):
        run = (await call("run", script=source('await agent(P("bad", {fail: [400]}))'), **{"async": True}))[
            "runID"
        ]
        while not call.news:
            await call("status")
        assert call.news[0].startswith(f"Run {run} of test: completed, 0 of 1 agents done, errors: 1.")
        await call("status")
        assert not call.news

    async def reads_long_runs_cut(call):
        done = await call(
            "run", script=source('for (let i = 0; i < 500; i++) log(i); return "x".repeat(1e6)')
        )
        lines = [f"log: {n}" for n in range(500)]
        assert done["transcript"] == [*lines[:40], "[300 lines left out]", *lines[-160:]]
        assert done["result"] == "x" * 4000
        assert f"mimoflow show {done['runID']} --json" in done["cut"]

    async def is_told_what_went_wrong(call):
        assert "boom" in (await call("run", True, script=source('throw new Error("boom")')))["error"]
        paused = await call("run", True, script=source('return await ask("Which?")'))
        assert paused["status"] == "paused"
        await call("resume", run_id=paused["runID"], answer="this")
        assert (await call("wait", run_id=paused["runID"]))["result"] == "this"
        before = len((await call("status"))["runs"])
        for operation, arguments, cause in [
            ("run", {"name": "echo", "script": source("")}, "not both"),
            ("run", {"name": "echo", "allow": ["all"]}, "unknown field `allow`"),
            ("run", {"script": source("", meta='permissions: [{permission: "bash"}]')}, "--allow bash"),
            ("run", {"name": "echo", "args": "x" * 5_000_000}, "over 4,194,304 bytes"),
            ("wait", {}, "run_id"),
            ("status", {"run_id": "nothing"}, "no run"),
            ("save", {"name": "a", "script": source(""), "scope": "built-in"}, "scope"),
            ("dance", {}, "operation"),
        ]:
            assert cause in await call(operation, True, **arguments)
        assert len((await call("status"))["runs"]) == before

    asyncio.run(scenario())


@pytest.mark.parametrize("end", ["hang-up", "terminate"])
def test_stdout_is_protocol_and_the_servers_end_leaves_a_run_resumable(project, model, end):
    server = project.spawn("mcp", "--model", MODEL, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def send(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    send(id=1, method="initialize", params=hello)
    assert json.loads(server.stdout.readline())["id"] == 1
    send(method="notifications/initialized")
    arguments = {"operation": "run", "script": source(f'console.log("noise"); {GATED}')}
    send(id=2, method="tools/call", params={"name": "workflow", "arguments": arguments})
    until(lambda: turns(model, "second"))
    server.stdin.close() if end == "hang-up" else server.terminate()
    server.wait(20)
    assert {json.loads(line)["jsonrpc"] for line in server.stdout} <= {"2.0"}
    (run,) = project.json("runs")
    assert (run["status"], run["succeeded"]) == ("interrupted", 1)


def test_a_caller_replaces_a_users_workflow_only_with_external(project, home):
    async def save(text, *allow):
        async with open_service() as service:
            gateway = Gateway(service, project.path, "", allow)
            asked = {"operation": "save", "name": "mine", "scope": "user", "overwrite": True}
            reply = await WorkflowTool(gateway).call(asked | {"script": source(text)}, None)
            await gateway.close()
            return reply.texts[0], (home / "workflows/mine.js").read_text()

    asyncio.run(save("return 1"))
    said, kept = asyncio.run(save("return 2", "all"))
    assert "--allow external" in said and kept == source("return 1", "mine")
    assert asyncio.run(save("return 3", "external"))[1] == source("return 3", "mine")
