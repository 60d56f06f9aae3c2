"""Every tool there is, and which of them an agent gets."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from fnmatch import fnmatchcase

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.tool_aliases import covers, pattern_of
from mimoflow_desktop.agents.tools.builtin.apply_patch import apply_patch, prefers_patches
from mimoflow_desktop.agents.tools.builtin.bash import bash
from mimoflow_desktop.agents.tools.builtin.edit import edit
from mimoflow_desktop.agents.tools.builtin.read import read
from mimoflow_desktop.agents.tools.builtin.search import glob, grep
from mimoflow_desktop.agents.tools.builtin.skill import skill
from mimoflow_desktop.agents.tools.builtin.webfetch import webfetch
from mimoflow_desktop.agents.tools.builtin.websearch import websearch
from mimoflow_desktop.agents.tools.builtin.write import write
from mimoflow_desktop.agents.tools.context import ToolContext, WorkDir
from mimoflow_desktop.agents.tools.mcp.servers import McpServers
from mimoflow_desktop.agents.tools.temp_folder import remove_abandoned
from mimoflow_desktop.agents.tools.tool import Tool
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.agents.tools.web.client import Web
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.limits import Limits

BUILT_IN = (read, write, edit, glob, grep, bash, webfetch, websearch, skill)


class Tools:
    """Makes each agent's toolbox. The process has one, so agents share MCP servers and web clients."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings, self._web, self._mcp = settings, Web(), McpServers()

    async def toolbox(
        self,
        workdir: WorkDir,
        names: Sequence[str] | None,
        limits: Limits,
        context: ToolContext,
        model: str = "",
    ) -> Toolbox:
        """An agent's toolbox, which has every tool if `names` is None. `model` names its model."""
        patterns = {name: pattern_of(name) for name in (["*"] if names is None else names)}
        cleanup = AsyncExitStack()
        from_servers, problems = await self._mcp_tools(workdir, list(patterns.values()), context, cleanup)
        offered = {tool.spec.name: tool for tool in (*BUILT_IN, *from_servers)}
        chosen: set[str] = set()
        unknown = []
        for entry, pattern in patterns.items():
            if picked := [name for name in offered if covers(pattern, name)]:
                chosen.update(picked)
            else:
                unknown.append(entry)
        withheld = {name for name, tool in offered.items() if workdir.read_only and not tool.reads_only}
        if workdir.read_only and "bash" in chosen:
            means, _ = await asyncio.to_thread(sandbox.detect)
            if means != "none":
                withheld.remove("bash")
        tools = {name: tool for name, tool in offered.items() if name in chosen and name not in withheld}
        specs = [tool.spec for tool in tools.values()]
        if "edit" in tools and "write" in tools:
            # Any model may call it, since a conversation keeps its tools when it resumes on another model.
            tools[apply_patch.spec.name] = apply_patch
            if prefers_patches(model):
                specs[specs.index(edit.spec)] = apply_patch.spec
        return Toolbox(
            tools, specs, withheld, unknown, problems, cleanup, workdir, limits, self._settings, self._web
        )

    async def close(self) -> None:
        await self._mcp.close()
        await self._web.close()
        await asyncio.to_thread(remove_abandoned)

    async def _mcp_tools(
        self, workdir: WorkDir, patterns: list[str], context: ToolContext, cleanup: AsyncExitStack
    ) -> tuple[list[Tool], list[str]]:
        """The tools, and why any are missing. Starts only the servers whose tools are wanted."""
        wanted = [pattern.split("__")[1] for pattern in patterns if pattern.startswith("mcp__")]
        if "*" in patterns:
            wanted.append("*")
        if not wanted:
            return [], []
        settings = self._settings()
        servers, problems = self._mcp.applying_to(workdir.project, settings.tools.mcp)
        servers = [server for server in servers if any(fnmatchcase(server.name, each) for each in wanted)]
        tools = []
        listings = (server.tools(workdir, context, settings, cleanup) for server in servers)
        for outcome in await asyncio.gather(*listings):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                tools += outcome
        return tools, problems
