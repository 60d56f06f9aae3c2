"""An MCP server with no SDK to keep it in line. Its tools, and the result of each, are its first argument.

A tool without a `result` tells where and how the server runs.
"""

import json
import os
import sys
from pathlib import Path


def answer(tools, message):
    params, reply = message.get("params") or {}, {"jsonrpc": "2.0", "id": message["id"]}
    match message["method"]:
        case "initialize":
            about = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "raw", "version": "1"}}
            return reply | {"result": about | {"capabilities": {"tools": {}}}}
        case "tools/list":
            return reply | {"result": {"tools": tools}}
        case "tools/call":
            env = {name: value for name, value in os.environ.items() if name.startswith("RAW_")}
            facts = {"folder": str(Path.cwd()), "pid": os.getpid(), "args": sys.argv[2:], "env": env}
            (tool,) = (tool for tool in tools if tool["name"] == params["name"])
            return reply | {"result": tool.get("result", {"structuredContent": facts})}
    return reply | {"error": {"code": -32601, "message": "No such method"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps(answer(json.loads(sys.argv[1]), request)), flush=True)
