"""The tools that one agent has, and the boundary at which their failures become results."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass

import msgspec

from mimoflow_desktop.agents.tool_aliases import ALIASES, respelled, tool_named
from mimoflow_desktop.agents.tools.context import ToolContext, ToolFailed, WorkDir
from mimoflow_desktop.agents.tools.files.patch import HEADER
from mimoflow_desktop.agents.tools.temp_folder import TempFolder
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, RESULT_CHARACTERS, Invocation, Tool
from mimoflow_desktop.agents.tools.web.client import Web
from mimoflow_desktop.core.conversation import ToolResult, ToolSpec
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, as_text, one_line, well_formed

DIFF_CHARACTERS = 200_000


@dataclass
class Toolbox:
    """One agent's tools, with the state that its calls share."""

    tools: dict[str, Tool]
    specs: list[ToolSpec]  # those that the model is told of
    withheld: set[str]  # from a read-only agent
    unknown: list[str]  # entries of the agent's list that name no tool
    problems: list[str]  # for the person: why an MCP server's tools are missing
    cleanup: AsyncExitStack  # ends the MCP servers that run for this agent alone
    workdir: WorkDir
    limits: Limits
    settings: Callable[[], Settings]
    web: Web

    def __post_init__(self) -> None:
        self._seen: dict[str, str] = {}
        self._temp, self._began = TempFolder(), time.time()

    def has(self, name: str) -> bool:
        return name in self.tools

    def call(self, call_id: str, context: ToolContext) -> Invocation:
        return Invocation(
            id=call_id,
            context=context,
            workdir=self.workdir,
            limits=self.limits,
            settings=self.settings,
            seen=self._seen,
            temp=self._temp,
            web=self.web,
            agent_began=self._began,
        )

    def reads_only(self, name: str) -> bool:
        tool = self.tools.get(tool_named(name) or name)
        return tool is not None and tool.reads_only

    def remember(self, seen: dict[str, str]) -> None:
        self._seen.update(seen)

    async def run(
        self, call_id: str, name: str, arguments: dict[str, Json], context: ToolContext
    ) -> ToolResult:
        meant = name if name in self.tools else tool_named(name) or name
        work = self._dispatch(self.call(call_id, context), meant, arguments)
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
        await self.cleanup.aclose()
        await self._temp.remove()

    async def _dispatch(self, call: Invocation, name: str, arguments: dict[str, Json]) -> ToolResult:
        if name in self.withheld:
            raise Denied(f"This agent is read-only, so it cannot use {name}. Report the change instead.")
        if name.startswith("mcp__") and name not in self.tools and self.problems:
            raise Denied(" ".join(self.problems))
        if not (tool := self.tools.get(name)):
            offered = ", ".join(spec.name for spec in self.specs)
            raise ToolFailed(f"You have no tool named {name!r}. You have: {offered or 'none'}.")
        if name in ALIASES:
            arguments = respelled(arguments)
        try:
            given = msgspec.convert(arguments, tool.arguments, strict=False)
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
    """Awaits a tool's work, and gives its failure as a result too. Raises NeedsPerson."""
    try:
        return await work
    except NeedsPerson:
        raise
    except Exception as error:
        if not isinstance(error, Denied | ToolFailed | Refused | OSError):
            logging.getLogger(__name__).exception("The tool %s broke", name)
        text = str(error) or type(error).__name__
        return ToolResult(
            call_id, text, failed=True, refused=isinstance(error, Denied), summary=one_line(text)
        )


def describe(name: str, arguments: dict[str, Json]) -> str:
    """A call's subject on one line: its command, pattern, URL or path."""
    if name == "apply_patch":
        subject: Json = ", ".join(path for _, path in HEADER.findall(as_text(arguments.get("input", ""))))
    elif tool_named(name):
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
