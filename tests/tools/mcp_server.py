"""A small MCP server: on stdio, or on HTTP at a port that it prints."""

import os
import socket
import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("small", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def variable(name: str) -> str:
    return str(os.getpid()) if name == "pid" else os.environ.get(name, "unset")


@server.tool()
def divide(a: int, b: int) -> int:
    return a // b


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool()
def die() -> None:
    os._exit(1)


if sys.argv[1:]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    app = server.sse_app if sys.argv[1] == "sse" else server.streamable_http_app
    uvicorn.Server(uvicorn.Config(app(host="mcp.invalid"), log_level="error")).run([listener])
else:
    print("A banner that is not JSON", flush=True)
    server.run()
