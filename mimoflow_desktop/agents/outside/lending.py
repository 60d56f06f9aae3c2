"""Lends our tools to one outside agent, as an MCP server that only its relay can reach."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mimoflow_desktop.agents.models.outside_agents import SERVER
from mimoflow_desktop.agents.outside import relay
from mimoflow_desktop.core.conversation import ToolCall, ToolResult, ToolSpec, new_call_id
from mimoflow_desktop.core.processes import python_child
from mimoflow_desktop.core.values import Json

LONGEST_MESSAGE = 64 << 20


@dataclass
class BorrowedCall:
    """A call of one of our tools, for whose result the agent waits."""

    call: ToolCall
    answer: asyncio.Future[ToolResult]


@asynccontextmanager
async def lending(specs: list[ToolSpec], notify: Callable[[BorrowedCall], None]) -> AsyncIterator[Json]:
    """Gives the server's entry for `session/new`."""
    token, server = secrets.token_hex(16), _server(specs, notify)
    links: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            if secrets.compare_digest((await reader.readline()).strip(), token.encode()):
                lines: Any = _Lines(reader, writer)
                async with stdio_server(lines, lines) as (reading, writing):
                    await server.run(reading, writing, server.create_initialization_options())

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        links.add(asyncio.create_task(serve(reader, writer)))

    listener = await asyncio.start_server(accept, "127.0.0.1", limit=LONGEST_MESSAGE)
    try:
        program, *arguments = python_child(relay.__name__, listener.sockets[0].getsockname()[1], bare=True)
        yield {
            "name": SERVER,
            "command": str(Path(program).resolve()),
            "args": arguments,
            "env": [{"name": relay.TOKEN_VARIABLE, "value": token}],
        }
    finally:
        listener.close()
        for link in links:
            link.cancel()
        await asyncio.gather(*links, return_exceptions=True)


def _server(specs: list[ToolSpec], notify: Callable[[BorrowedCall], None]) -> Server[Any]:
    abandoned: list[BorrowedCall] = []  # calls that the agent has stopped waiting for

    async def list_tools(
        _context: ServerRequestContext, _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        tools = [types.Tool(name=s.name, description=s.description, input_schema=s.parameters) for s in specs]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        _context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = json.dumps(params.arguments or {}, ensure_ascii=False)
        # Gemini gives up on a call after ten minutes. If it asks again meanwhile, the call still runs once.
        unanswered = (each for each in abandoned if not each.answer.done())
        same = (
            each for each in unanswered if (each.call.name, each.call.arguments) == (params.name, arguments)
        )
        if not (borrowed := next(same, None)):
            notify(
                borrowed := BorrowedCall(ToolCall(new_call_id(), params.name, arguments), asyncio.Future())
            )
        try:
            result = await asyncio.shield(borrowed.answer)
        except asyncio.CancelledError:
            abandoned.append(borrowed)
            raise
        images = [types.ImageContent(data=each.base64, mime_type=each.media_type) for each in result.images]
        return types.CallToolResult(
            content=[types.TextContent(text=result.text), *images], is_error=result.failed
        )

    return Server(SERVER, version="1", on_list_tools=list_tools, on_call_tool=call_tool)


@dataclass
class _Lines:
    """A connection as the text files that `stdio_server` takes."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def __aiter__(self) -> AsyncIterator[str]:
        return (line.decode(errors="replace") async for line in self.reader)

    async def write(self, text: str) -> None:
        self.writer.write(text.encode())

    async def flush(self) -> None:
        await self.writer.drain()
