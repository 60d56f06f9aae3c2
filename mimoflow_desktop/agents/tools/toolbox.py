"""The tools that one agent has, and the boundary at which their failures become results."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from fnmatch import fnmatchcase

import msgspec

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.needs import Denied
from mimoflow_desktop.agents.tools.builtin.bash import BASH
from mimoflow_desktop.agents.tools.builtin.edit import EDIT
from mimoflow_desktop.agents.tools.builtin.glob import GLOB
from mimoflow_desktop.agents.tools.builtin.grep import GREP
from mimoflow_desktop.agents.tools.builtin.read import READ
from mimoflow_desktop.agents.tools.builtin.skill import SKILL
from mimoflow_desktop.agents.tools.builtin.webfetch import WEBFETCH
from mimoflow_desktop.agents.tools.builtin.websearch import WEBSEARCH
from mimoflow_desktop.agents.tools.builtin.write import WRITE
from mimoflow_desktop.agents.tools.host import ToolHost
from mimoflow_desktop.agents.tools.mcp.servers import McpServers
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.spellings import covers, pattern_of, respelled, tool_named
from mimoflow_desktop.agents.tools.temp_folder import TempFolder
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, RESULT_CHARACTERS, Call, Tool, ToolFailed
from mimoflow_desktop.agents.tools.web.client import Shared
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, as_text, one_line, well_formed

BUILT_IN = {
    tool.spec.name: tool for tool in (READ, WRITE, EDIT, GLOB, GREP, BASH, WEBFETCH, WEBSEARCH, SKILL)
}
DIFF_CHARACTERS = 200_000


class Tools:
    """One for the process."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._shared = Shared(settings)
        self._mcp = McpServers()

    async def toolbox(
        self, place: Place, names: Sequence[str] | None, limits: Limits, host: ToolHost
    ) -> "Toolbox":
        asked = ["*"] if names is None else names
        meant = {name: pattern_of(name) for name in asked}
        mcp, problems = await self._mcp_tools(place, list(meant.values()), host)
        offered = BUILT_IN | {tool.spec.name: tool for tool in mcp}
        picks = {name: [own for own in offered if covers(pattern, own)] for name, pattern in meant.items()}
        chosen = {own for picked in picks.values() for own in picked}
        tools = {name: tool for name, tool in offered.items() if name in chosen}
        withheld = {name for name, tool in offered.items() if place.read_only and not tool.reads_only}
        if place.read_only and "bash" in tools and (await asyncio.to_thread(sandbox.detect))[0] != "none":
            withheld.remove("bash")
        return Toolbox(
            {name: tool for name, tool in tools.items() if name not in withheld},
            withheld,
            [name for name, picked in picks.items() if not picked],
            problems,
            place,
            limits,
            self._shared,
        )

    async def close(self) -> None:
        await self._mcp.close()
        await self._shared.close()

    async def _mcp_tools(
        self, place: Place, wanted: list[str], host: ToolHost
    ) -> tuple[list[Tool], list[str]]:
        """Starts only the servers whose tools are wanted."""
        prefixes = [pattern.split("__")[1] for pattern in wanted if pattern.startswith("mcp__")]
        prefixes += ["*"] * ("*" in wanted)
        if not prefixes:
            return [], []
        settings = self._shared.settings()
        servers, problems = self._mcp.applying_to(place.project, settings.tools.mcp)
        servers = [server for server in servers if any(fnmatchcase(server.name, each) for each in prefixes)]
        tools = []
        for outcome in await asyncio.gather(*(server.tools(host, settings) for server in servers)):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                tools += outcome
        return tools, problems


class Toolbox:
    def __init__(
        self,
        tools: dict[str, Tool],
        withheld: set[str],
        unknown: list[str],
        problems: list[str],
        place: Place,
        limits: Limits,
        shared: Shared,
    ) -> None:
        self.specs = [tool.spec for tool in tools.values()]
        self.unknown = unknown
        self.problems = problems  # for the person: why an MCP server's tools are missing
        self._tools, self._withheld = tools, withheld
        self.place, self.limits, self._shared = place, limits, shared
        self._seen: dict[str, str] = {}
        self._temp, self._began = TempFolder(), time.time()

    def has(self, name: str) -> bool:
        return name in self._tools

    def call(self, call_id: str, host: ToolHost) -> Call:
        return Call(call_id, host, self.place, self.limits, self._seen, self._temp, self._shared, self._began)

    def reads_only(self, name: str) -> bool:
        tool = self._tools.get(tool_named(name) or name)
        return tool is not None and tool.reads_only

    def remember(self, seen: dict[str, str]) -> None:
        self._seen.update(seen)

    async def run(self, call_id: str, name: str, arguments: dict[str, Json], host: ToolHost) -> ToolResult:
        work = self._dispatch(self.call(call_id, host), tool_named(name) or name, arguments)
        result = await outcome_of(call_id, name, work)
        self.remember(result.seen)
        return msgspec.structs.replace(
            result,
            text=await self._cut(well_formed(result.text)),
            summary=well_formed(result.summary),
            diff=well_formed(_cut_diff(result.diff)),
            seen={well_formed(path): digest for path, digest in result.seen.items()},
        )

    async def close(self) -> None:
        await self._temp.remove()

    async def _dispatch(self, call: Call, name: str, arguments: dict[str, Json]) -> ToolResult:
        if name in self._withheld:
            raise Denied(f"This agent is read-only, so it cannot use {name}. Report the change instead.")
        if name.startswith("mcp__") and name not in self._tools and self.problems:
            raise Denied(" ".join(self.problems))
        if not (tool := self._tools.get(name)):
            raise ToolFailed(
                f"You have no tool named {name!r}. You have: {', '.join(self._tools) or 'none'}."
            )
        try:
            given = msgspec.convert(
                respelled(arguments) if name in BUILT_IN else arguments, tool.arguments, strict=False
            )
        except (msgspec.ValidationError, UnicodeError) as error:
            takes = ", ".join(tool.spec.parameters["properties"])
            raise ToolFailed(
                f"Bad arguments: {str(error).replace('$.', '')}. {name} takes {takes}."
            ) from None
        return await tool.run(call, given)

    async def _cut(self, text: str) -> str:
        if len(text) <= RESULT_CHARACTERS:
            return text
        try:
            rest = f"All of it is in {await asyncio.to_thread(self._temp.save, text)}: grep or read that."
        except OSError as error:
            rest = f"It could not be saved ({error}), so ask for less."
        half = PAGE_CHARACTERS // 2
        return f"{text[:half]}\n[{len(text) - 2 * half:,} characters are left out. {rest}]\n{text[-half:]}"


async def outcome_of(call_id: str, name: str, work: Awaitable[ToolResult]) -> ToolResult:
    """A tool's failure is a result too. Raises NeedsPerson."""
    try:
        return await work
    except NeedsPerson:
        raise
    except Exception as error:
        if not isinstance(error, Denied | ToolFailed | Refused | OSError):
            logging.getLogger(__name__).exception("The tool %s broke", name)
        text = str(error) or type(error).__name__
        return ToolResult(call_id, text, True, isinstance(error, Denied), summary=one_line(text))


def describe(name: str, arguments: dict[str, Json]) -> str:
    """A call's subject on one line: its command, pattern, URL or path."""
    if tool_named(name):
        given = respelled(arguments)
        keys = ("command", "pattern", "url", "query", "path", "name")
        subject = next((given[key] for key in keys if key in given), "")
    else:
        subject = arguments or ""
    return well_formed(one_line(as_text(subject)))


def _cut_diff(diff: str) -> str:
    if len(diff) <= DIFF_CHARACTERS:
        return diff
    return diff[: diff.rfind("\n", 0, DIFF_CHARACTERS)] + "\n\\ The rest of the change is too long to show\n"
