"""An ACP agent that plays the steps in its first prompt's marker, @@{"steps": [...]}@@.

A turn lasts until a step with `say` or `error`. The other steps:

    own        a call of its own, asked for first: {kind, path?, content?, command?, title?, asks?, hangs?}
    tool       a call of a borrowed tool, with `input`
    unasked    Python source to evaluate with no leave; the value or the error is reported as a call
    hang       never go on

`report` holds fields for a borrowed call's report, and with `gives_up` the agent cancels such a call and
makes it again. With `quits`, it ends its turn if a call of its own is refused.

A step with `cost` first reports that running total, and 110 more tokens. Every `say` reports the tokens.
In `say`, {heard} stands for all that it has been told, tool results included. The pieces in `late` follow
the end of the turn.
"""

import asyncio
import json
import os
import re
import uuid
from pathlib import Path

import acp
from acp import schema

MARKER = re.compile(r"@@(\{.*?\})@@", re.S)
OPTIONS = [
    schema.PermissionOption(option_id=kind, name=kind, kind=kind)
    for kind in ("allow_always", "allow_once", "reject_once")
]


def block(text):
    return schema.TextContentBlock(type="text", text=text)


def says(text):
    return schema.AgentMessageChunk(session_update="agent_message_chunk", content=block(text))


def starts(id, title, **fields):
    return schema.ToolCallStart(session_update="tool_call", tool_call_id=id, title=title, **fields)


def ends(id, status):
    return schema.ToolCallProgress(session_update="tool_call_update", tool_call_id=id, status=status)


class ScriptedAgent:
    def __init__(self, sessions, reloads=True):
        self.sessions, self.reloads, self.server = sessions, reloads, None

    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        can = schema.AgentCapabilities(load_session=self.reloads)
        return schema.InitializeResponse(protocol_version=protocol_version, agent_capabilities=can)

    async def new_session(self, cwd, mcp_servers, **_):
        id = uuid.uuid4().hex
        self.sessions[id] = {"steps": None, "heard": []}
        self.cwd, (self.entry,) = Path(cwd), mcp_servers
        return schema.NewSessionResponse(session_id=id)

    async def load_session(self, cwd, session_id, mcp_servers, **_):
        if session_id not in self.sessions:
            raise acp.RequestError.session_not_found(session_id)
        self.cwd, (self.entry,) = Path(cwd), mcp_servers
        await self.client.session_update(session_id, says("Said long ago."))
        return schema.LoadSessionResponse()

    async def set_session_mode(self, **_):
        return None

    async def cancel(self, session_id, **_):
        self.sessions[session_id]["cancelled"] = True

    async def prompt(self, session_id, prompt, **_):
        self.id, session = session_id, self.sessions[session_id]
        session["heard"].append(prompt[0].text)
        if session["steps"] is None:
            session["steps"] = json.loads(MARKER.search(prompt[0].text)[1])["steps"]
        while True:
            step = session["steps"].pop(0)
            if "error" in step:
                raise acp.RequestError(*step["error"])
            if "say" in step:
                return await self.finish(step, "\n".join(session["heard"]))
            await self.tell(says("Let me see."))
            if "cost" in step:
                await self.report(step)
            if "hang" in step:
                await self.hang()
            play = self.own if "own" in step else self.borrow if "tool" in step else self.unasked
            session["heard"].append(await play(step.get("id", uuid.uuid4().hex), step))
            if step.get("quits") and session["heard"][-1].endswith("rejected"):
                return schema.PromptResponse(stop_reason="cancelled")

    async def hang(self):
        self.sessions[self.id]["hangs"] = True
        await asyncio.Future()

    async def tell(self, update):
        await self.client.session_update(self.id, update)

    async def finish(self, step, heard):
        await self.tell(says(step["say"].replace("{heard}", heard)))
        await self.report(step)
        self.trailing = asyncio.create_task(self.trail(step.get("late", ())))
        return schema.PromptResponse(stop_reason="end_turn", usage=step.get("usage"))

    async def trail(self, pieces):
        for piece in pieces:
            await asyncio.sleep(0.05)
            await self.tell(says(piece))

    async def report(self, step):
        session = self.sessions[self.id]
        reports = session["reports"] = session.get("reports", 0) + 1
        cost = schema.Cost(amount=step["cost"], currency="USD") if "cost" in step else None
        tokens = schema.CumulativeUsage(output_tokens=10 * reports, total_tokens=110 * reports)
        await self.tell(
            schema.UsageUpdate(
                session_update="usage_update", used=1, size=9, cost=cost, cumulative_usage=tokens
            )
        )

    async def allowed(self, id):
        call = schema.ToolCallUpdate(tool_call_id=id)
        answer = await self.client.request_permission(session_id=self.id, tool_call=call, options=OPTIONS)
        return answer.outcome.option_id == "allow_once"

    async def own(self, id, step):
        given = dict(step["own"])
        kind, asks = given.pop("kind"), given.pop("asks", True)
        diff = None
        if kind == "edit":
            diff = [
                schema.FileEditToolCallContent(type="diff", path=given["path"], new_text=given["content"])
            ]
        title = given.pop("title", given.get("command", kind))
        await self.tell(starts(id, title, kind=kind, raw_input=given, content=diff))
        if (allowed := not asks or await self.allowed(id)) and kind == "edit":
            (self.cwd / given["path"]).write_text(given["content"])
        if given.get("hangs"):
            await self.hang()
        await self.tell(ends(id, "completed" if allowed else "failed"))
        return f"{kind} {'allowed' if allowed else 'rejected'}"

    async def unasked(self, id, step):
        try:
            text = str(eval(step["unasked"], {"os": os, "Path": Path, "cwd": self.cwd}))
        except OSError as error:
            text = error.strerror
        content = [schema.ContentToolCallContent(type="content", content=block(text))]
        await self.tell(starts(id, "python", status="completed", content=content))
        return text

    async def borrow(self, id, step):
        report = {"title": f"mcp__{self.entry.name}__{step['tool']}", "kind": "other"} | step.get(
            "report", {}
        )
        await self.tell(starts(id, **report))
        assert await self.allowed(id)
        if not self.server:
            env = {each.name: each.value for each in self.entry.env}
            pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
            self.server = await asyncio.create_subprocess_exec(
                self.entry.command, *self.entry.args, env=env, **pipes
            )
            me = {"name": "scripted", "version": "1"}
            await self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=me)
            self.server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        if step.get("gives_up"):
            self.send(
                id="first", method="tools/call", params={"name": step["tool"], "arguments": step["input"]}
            )
            await self.ask("ping")
            self.send(method="notifications/cancelled", params={"requestId": "first"})
            await self.ask("ping")
        result = await self.ask("tools/call", name=step["tool"], arguments=step["input"])
        await self.tell(ends(id, "completed"))
        return result["content"][0]["text"]

    def send(self, **message):
        self.server.stdin.write(f"{json.dumps({'jsonrpc': '2.0'} | message)}\n".encode())

    async def ask(self, method, **params):
        self.send(id=(id := uuid.uuid4().hex), method=method, params=params)
        while (reply := json.loads(await self.server.stdout.readline())).get("id") != id:
            pass
        return reply["result"]


if __name__ == "__main__":
    asyncio.run(acp.run_agent(ScriptedAgent({})))
