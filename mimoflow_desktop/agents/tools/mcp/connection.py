"""One connection to an MCP server. Slow to import."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import anyio
import httpx2
from mcp import Client, SessionNotFoundError, types
from mcp.client import MCPMessage, SendNext
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.mcp.results import tool_result
from mimoflow_desktop.agents.tools.mcp.schemas import parameters
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.keys import keys_in, redacted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.network import proxy_for
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.settings.tools import McpServer
from mimoflow_desktop.core.values import Json, one_line

START_SECONDS = 60  # `npx` and `uvx` download the server first
LEAVE_SECONDS = 1
MOST_TOOLS = 500
LONGEST_MESSAGE = 32 << 20
KEPT_BYTES, SHOWN_CHARACTERS = 1 << 16, 500  # of stderr, which is cut short only once its keys are out


class McpConnection:
    """A session with one server. It has a task of its own, since one task must open and close it."""

    def __init__(self, server: McpServer, folder: Path, env: dict[str, str]) -> None:
        self.tools: list[types.Tool] = []
        self.problem = ""
        self._server, self._folder, self._env = server, folder, env
        self._client: Client | None = None
        self._last_words = b""
        self._expired, self._open_calls = False, 0
        self._settled, self._ending = asyncio.Event(), asyncio.Event()
        self._task = asyncio.create_task(self._live())

    @property
    def ended(self) -> bool:
        return self._expired or self._ending.is_set()

    async def ready(self) -> None:
        await self._settled.wait()

    async def call(
        self, call_id: str, tool: str, arguments: dict[str, Json], seconds: float
    ) -> ToolResult | None:
        """Calls a tool. Gives None if the server has forgotten this session, and so did not run it."""
        if self._client is None:
            raise ToolFailed(f"The MCP server is not running: {self.problem}")
        self._open_calls += 1
        try:
            async with time_limit(seconds):
                return tool_result(call_id, await self._client.call_tool(tool, arguments))
        except SessionNotFoundError:
            self._expired = True
            return None
        except TimeoutError:
            raise ToolFailed(f"No answer in {seconds:g} seconds. The call may have taken effect.") from None
        except Exception as error:  # the SDK passes on whatever its transports and validators raise
            raise ToolFailed(f"The MCP call failed: {self._explain(error)}") from None
        finally:
            self._open_calls -= 1
            if self._expired and not self._open_calls:
                self._ending.set()

    async def close(self) -> None:
        self._ending.set()
        if not self._settled.is_set():
            self._task.cancel()
        await asyncio.wait([self._task])

    async def _live(self) -> None:
        try:
            # A call whose result misses its own output schema has still taken effect.
            client = Client(self._transport(), middleware=[_mend_replies], validate_tool_results=False)
            async with time_limit(START_SECONDS) as limit, client:
                page = await client.list_tools()
                self.tools = list(page.tools)
                while page.next_cursor and len(self.tools) < MOST_TOOLS:
                    page = await client.list_tools(cursor=page.next_cursor)
                    self.tools += page.tools
                limit.close()
                self._client = client
                self._settled.set()
                await self._ending.wait()
        except TimeoutError:
            self.problem = tr("It did not start within {n} seconds.", n=START_SECONDS)
        except Exception as error:
            self.problem = self._explain(error)
        finally:
            self._client = None
            self._ending.set()
            self._settled.set()

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        keys = " ".join([*self._server.headers.values(), *keys_in(self._server.env)]).split()
        printed = redacted(self._last_words.decode(errors="replace"), keys).strip() if self.ended else ""
        # An address may carry a token.
        said = re.sub(r"https?://\S+", "…", str(error)) or type(error).__name__
        text = f"{said}. stderr: {printed[-SHOWN_CHARACTERS:]}" if printed else said
        return one_line(redacted(text, keys), 700)

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        server = self._server
        if server.command:
            async with self._stdio() as streams:
                yield streams
            return
        http = await asyncio.to_thread(_http_client, server)
        if server.type == "sse":
            async with sse_client(server.url, httpx_client_factory=lambda *_, **__: http) as streams:
                yield streams
        else:
            async with http, streamable_http_client(server.url, http_client=http) as streams:
                yield streams

    @asynccontextmanager
    async def _stdio(self) -> AsyncIterator[Any]:
        """Runs a server and gives its streams. With the SDK's own, its process would outlive a crash."""
        server, env = self._server, self._env | self._server.env
        on_path = None if os.sep in server.command else shutil.which(server.command, path=env.get("PATH"))
        argv = [on_path or server.command, *server.args]
        arrive, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, depart = anyio.create_memory_object_stream[SessionMessage]()

        async def receive(stdout: asyncio.StreamReader) -> None:
            with arrive, suppress(anyio.BrokenResourceError, ValueError):
                async for line in stdout:
                    with suppress(ValueError):  # many servers print a banner
                        await arrive.send(SessionMessage(types.jsonrpc_message_adapter.validate_json(line)))
                # What it wrote to stderr as it died is what explains that.
                await asyncio.wait([overhearing], timeout=LEAVE_SECONDS)
            self._ending.set()

        async def send(stdin: asyncio.StreamWriter) -> None:
            with depart:
                async for item in depart:
                    stdin.write(
                        f"{item.message.model_dump_json(by_alias=True, exclude_unset=True)}\n".encode()
                    )

        async def overhear(stderr: asyncio.StreamReader) -> None:
            while piece := await stderr.read(1 << 16):
                self._last_words = (self._last_words + piece)[-KEPT_BYTES:]

        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "limit": LONGEST_MESSAGE}
        with arrive, incoming, outgoing, depart:
            async with child_process(argv, cwd=self._folder, env=env, **pipes) as process:
                assert process.stdin and process.stdout and process.stderr
                overhearing = asyncio.create_task(overhear(process.stderr))
                receiving = asyncio.create_task(receive(process.stdout))
                sending = asyncio.create_task(send(process.stdin))
                try:
                    yield incoming, outgoing
                    process.stdin.close()  # its cue to save and leave
                    await asyncio.wait([receiving], timeout=LEAVE_SECONDS)
                finally:
                    for pump in (overhearing, receiving, sending):
                        pump.cancel()


def _http_client(server: McpServer) -> httpx2.AsyncClient:
    """The client for a server's URL. Blocks. Left to choose, httpx would proxy even loopback."""
    transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(server.url))
    timeout = httpx2.Timeout(30, read=None)
    return httpx2.AsyncClient(headers=server.headers, timeout=timeout, transport=transport)


async def _mend_replies(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Json]:
    """Mends common slips before the SDK checks a reply, as it refuses a whole list over one tool."""
    reply = await call_next(message)
    if message.method == "tools/list":
        for tool in reply.get("tools") or ():
            tool["inputSchema"] = parameters(tool.get("inputSchema"))
            tool.pop("outputSchema", None)
    elif message.method == "tools/call" and reply.get("content") is None:
        reply["content"] = []
    return reply
