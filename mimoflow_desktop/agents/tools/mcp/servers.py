"""The MCP servers that apply to a project, each started once and shared by all its agents.

An agent in a worktree gets a process of its own, so that what the server writes stays in that worktree.
"""

import asyncio
import functools
import hashlib
import importlib
import json
import os
import re
import shlex
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from mimoflow_desktop.agents.tools.context import ToolContext, ToolFailed, WorkDir
from mimoflow_desktop.agents.tools.mcp.config import (
    VARIABLE,
    ServerEntry,
    expanded,
    moved_to_worktree,
    project_entries,
)
from mimoflow_desktop.agents.tools.shell.environment import without_provider_keys
from mimoflow_desktop.agents.tools.tool import Invocation, Tool
from mimoflow_desktop.core.conversation import ToolResult, ToolSpec
from mimoflow_desktop.core.keys import without_keys
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied, PermissionRequest
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.tools import McpServer
from mimoflow_desktop.core.values import Json, well_formed

if TYPE_CHECKING:
    from mcp import types

    from mimoflow_desktop.agents.tools.mcp.connection import McpConnection

RETRY_AFTER_S = 60
ASK_AGAIN_AFTER_S = 600
LONGEST_NAME = 64  # that providers take for a tool


def tool_name(server: str, tool: str) -> str:
    whole = f"mcp__{server}__{tool}"
    name = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    if len(name) <= LONGEST_NAME and name == whole:
        return name
    return f"{name[: LONGEST_NAME - 9]}_{hashlib.sha256(whole.encode()).hexdigest()[:8]}"


class ManagedServer:
    """One MCP server: its approval, its tools, and a connection that is opened on first need."""

    def __init__(self, name: str, entry: ServerEntry, worktree: Path | None = None) -> None:
        self.name, self._entry, self._worktree = name, entry, worktree
        # In a worktree, even the user's own server may run files that the agent has changed unasked.
        self._approved = not (entry.from_project or worktree)
        self._refusal, self._refused_at = "", 0.0
        self._connections: list[McpConnection] = []  # the last is in use; others may be finishing calls
        self._started = 0.0
        self._listed: list[types.Tool] = []
        self._starting = asyncio.Lock()

    async def tools(
        self, workdir: WorkDir, context: ToolContext, settings: Settings, cleanup: AsyncExitStack
    ) -> list[Tool] | str:
        """Its tools, or why there are none. The list never changes, so that sibling agents get the same.

        `cleanup` is given whatever must end with the agent.
        """
        try:
            if not self._approved:
                await self._approve(context)
            if not self._listed:
                listed = sorted((await self._connect(settings)).tools, key=lambda tool: tool.name)
                self._listed = self._listed or listed
        except (Denied, ToolFailed) as error:
            return tr("The MCP server {name} is not available: {error}", name=self.name, error=error)
        server = self
        if workdir.in_worktree and self._entry.config.command:
            server = ManagedServer(self.name, self._entry, workdir.folder)
            cleanup.push_async_callback(server.close)
        return [server._offer(tool) for tool in self._listed]

    async def close(self) -> None:
        while self._connections:
            await self._connections.pop().close()

    def _offer(self, tool: "types.Tool") -> Tool:
        reads_only = bool(tool.annotations and tool.annotations.read_only_hint)
        description = (tool.description or tool.name)[:2000]
        spec = ToolSpec(tool_name(self.name, tool.name), description, tool.input_schema)
        return Tool(spec, dict[str, Json], functools.partial(self._call, tool.name, reads_only), reads_only)

    async def _approve(self, context: ToolContext) -> None:
        """Gets permission to start it. A refusal stands for a while, or each agent would ask again."""
        request = self._start_request
        just_refused = self._refusal and time.monotonic() - self._refused_at < ASK_AGAIN_AFTER_S
        if just_refused and not context.allows(request):
            raise Denied(self._refusal)
        try:
            await context.require(request)
        except Denied as denied:
            self._refusal, self._refused_at = str(denied), time.monotonic()
            raise
        self._approved = True

    @functools.cached_property
    def _start_request(self) -> PermissionRequest:
        """Shows what would run, and differs for any other entry. Values may be secret, so only names show."""
        config, whole = self._entry.config, msgspec.json.encode(self._entry.config)
        what = shlex.join([config.command, *config.args]) if config.command else config.url.partition("?")[0]
        given = [*config.env, *config.headers, *(f"${name}" for name, _ in VARIABLE.findall(whole.decode()))]
        extras = f" with {', '.join(given)}" if given else ""
        mark = hashlib.sha256(whole).hexdigest()[:12]
        where = " in a worktree" if self._worktree else ""
        return PermissionRequest("mcp", f"{self.name}/start {what}{extras}{where} ({mark})", confined=False)

    async def _connect(self, settings: Settings) -> "McpConnection":
        """Its connection. A server that died starts again, but one that never started only after a while."""
        async with self._starting:
            old = self._connections[-1] if self._connections else None
            if old is None or (old.ended and (old.tools or time.monotonic() - self._started > RETRY_AFTER_S)):
                module = await asyncio.to_thread(importlib.import_module, f"{__package__}.connection")
                env = await asyncio.to_thread(without_provider_keys, settings)
                config = expanded(self._entry.config, env if self._entry.from_project else os.environ)
                folder = self._entry.folder
                if worktree := self._worktree:
                    config, folder = await asyncio.to_thread(moved_to_worktree, config, folder, worktree)
                self._connections.append(module.McpConnection(config, folder, without_keys(env)))
                self._started = time.monotonic()
            connection = self._connections[-1]
        await connection.ready()
        if connection.problem:
            raise ToolFailed(connection.problem)
        return connection

    async def _call(
        self, tool: str, reads_only: bool, call: Invocation, arguments: dict[str, Json]
    ) -> ToolResult:
        shown = well_formed(json.dumps(arguments, ensure_ascii=False, indent=2))
        await call.context.require(PermissionRequest("mcp", f"{self.name}/{tool}", diff=shown))
        if not self._approved:
            await self._approve(call.context)
        connection, seconds = await self._connect(call.settings()), call.limits.command_seconds
        await call.context.before_change(beyond_root=not reads_only)
        result = await connection.call(call.id, tool, arguments, seconds)
        if result is None:
            connection = await self._connect(call.settings())
            result = await connection.call(call.id, tool, arguments, seconds)
        if result is None:
            raise ToolFailed("The MCP server forgets each new session at once, so the call was not made.")
        return result


class McpServers:
    def __init__(self) -> None:
        self._servers: dict[tuple[Path, str, bytes], ManagedServer] = {}

    def applying_to(
        self, project: Path, users: Mapping[str, McpServer]
    ) -> tuple[list[ManagedServer], list[str]]:
        """The servers, and what is wrong with the project's file. The user's entry wins a shared name."""
        entries, problems = project_entries(project)
        entries |= {name: ServerEntry(config, project, from_project=False) for name, config in users.items()}
        servers = []
        for name, entry in sorted(entries.items()):
            if not entry.config.disabled:
                key = (entry.folder, name, msgspec.json.encode(entry.config))
                if key not in self._servers:
                    self._servers[key] = ManagedServer(name, entry)
                servers.append(self._servers[key])
        return servers, problems

    async def close(self) -> None:
        servers, self._servers = self._servers, {}
        await asyncio.gather(*(server.close() for server in servers.values()))
