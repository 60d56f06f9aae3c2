"""Approves the calls of an outside agent's own tools, and stores them in its conversation."""

import asyncio
import os
from pathlib import Path
from typing import Literal

from mimoflow_desktop.agents.loop import AgentHost
from mimoflow_desktop.agents.models.base import ModelFailed
from mimoflow_desktop.agents.models.outside_agents import OutsideAgent
from mimoflow_desktop.agents.outside.own_call import OwnCall
from mimoflow_desktop.agents.outside.replies import Replies
from mimoflow_desktop.agents.permissions.rules import SEARCH
from mimoflow_desktop.agents.tools.context import ToolContext, ToolFailed, WorkDir
from mimoflow_desktop.agents.tools.files.access import approve_change, for_reading, for_writing, subject_for
from mimoflow_desktop.agents.tools.shell.commands import WHOLE_NETWORK
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied, PermissionRequest
from mimoflow_desktop.core.values import Json, as_text, one_line

Writes = Literal["nothing", "in-root", "beyond-root"]


class OwnCalls:
    """The calls that one outside agent has made with its own tools."""

    def __init__(
        self, row: OutsideAgent, toolbox: Toolbox, host: AgentHost, replies: Replies, sandboxed: bool
    ) -> None:
        self._row, self._toolbox, self._host = row, toolbox, host
        self._replies, self._sandboxed = replies, sandboxed
        self._calls: dict[str, OwnCall] = {}  # by the agent's id for each

    def running(self) -> list[OwnCall]:
        return [own for own in self._calls.values() if own.stored and not own.settled]

    def note(self, fields: Json) -> OwnCall:
        """Takes in a report, and gives the call that it is about."""
        id = fields["toolCallId"]
        is_update = fields.get("sessionUpdate") == "tool_call_update"
        # Some models give every call the same id.
        if id not in self._calls or (self._calls[id].is_over and not is_update):
            self._calls[id] = OwnCall(fields.get("title") or "tool")
            self._replies.call_begins()
        self._calls[id].update(fields)
        return self._calls[id]

    async def approve(self, own: OwnCall) -> bool:
        if own.is_borrowed:  # its permissions are asked for when it reaches the loop
            return True
        own.asked = True
        context = self._host.for_tool(own.as_call())
        try:
            writes = await _approve_call(own, self._row, self._toolbox, context)
        except (Denied, ToolFailed, OSError) as denied:
            why = str(denied)
            await self._store_result(
                own, ToolResult(own.id, why, failed=True, refused=True, summary=one_line(why))
            )
            return False
        if writes != "nothing":
            await self._store_call(own)
            await context.before_change(beyond_root=writes == "beyond-root" or not self._sandboxed)
        return True

    async def settle(self, own: OwnCall) -> None:
        """Stores what came of it."""
        if own.edited_unasked:
            await self._settle_unasked_edit(own)
        else:
            await self._store_result(own, await asyncio.to_thread(own.result, self._toolbox.workdir))

    async def _settle_unasked_edit(self, own: OwnCall) -> None:
        """The edit is done. Resume must know of it, and an agent that was trusted to ask goes no further."""
        workdir, context = self._toolbox.workdir, self._host.for_tool(own.as_call())
        await self._store_call(own)
        await context.before_change(beyond_root=not self._sandboxed)
        await self._store_result(own, await asyncio.to_thread(own.result, workdir))
        if paths := await asyncio.to_thread(_ungranted_edits, own, workdir, context):
            message = tr(
                "{name} changed {paths} without asking, and was stopped. "
                "Check the change, and set models.outside.{id}.asks to false."
            )
            row = self._row
            raise ModelFailed(message.format(name=row.name, paths=one_line(", ".join(paths)), id=row.id))

    async def _store_call(self, own: OwnCall) -> None:
        if not own.stored:
            own.stored = True
            await self._host.save(self._replies.with_call(own.as_call()))

    async def _store_result(self, own: OwnCall, result: ToolResult) -> None:
        await self._store_call(own)
        own.settled = True
        self._toolbox.remember(result.seen)
        await self._host.save(result)


async def _approve_call(own: OwnCall, row: OutsideAgent, toolbox: Toolbox, context: ToolContext) -> Writes:
    """Holds a call to the run's permissions, and returns what it may write. Raises Denied."""
    _require_tool(own, row, toolbox)
    workdir, call = toolbox.workdir, toolbox.call(own.id, context)
    match own.tool:
        case "read" | "grep":
            for path in [*own.paths(), *own.globbed_folders(workdir)]:
                await for_reading(path, call)
            return "nothing"
        case "edit":
            paths = dict.fromkeys([await for_writing(path, call) for path in own.paths()])
            change = await asyncio.to_thread(own.preview_change, workdir)
            beyond_root = [await approve_change(path, change, call) for path in paths]
            return "beyond-root" if any(beyond_root) else "in-root"
        case "webfetch":
            target = own.input.get("url") or f"{SEARCH}{own.input.get('query', '')}"
            await context.require(PermissionRequest("web", as_text(target)))
            return "nothing"
        case "bash":
            # It shares the agent's own sandbox, which has the network and the agent's login.
            await context.require(PermissionRequest("bash", own.command, confined=False))
            await context.require(WHOLE_NETWORK)
            return "in-root"
        case _:
            await context.require(
                PermissionRequest("mcp", f"{row.id}/{own.title}", as_text(own.input, indent=2))
            )
            return "beyond-root"


def _require_tool(own: OwnCall, row: OutsideAgent, toolbox: Toolbox) -> None:
    if toolbox.workdir.read_only and own.tool in ("edit", ""):
        raise Denied(tr("This agent is read-only, so it cannot use {tool}.", tool=own.as_call().name))
    if own.tool and not any(map(toolbox.has, own.like_ours)):
        raise Denied(tr("This agent was not given the tool {tool}.", tool=own.tool))
    if own.lacks_path:
        message = tr("{name} did not say which file it means by: {title}")
        raise Denied(message.format(name=row.name, title=one_line(own.title)))


def _ungranted_edits(own: OwnCall, workdir: WorkDir, context: ToolContext) -> list[str]:
    """The files of the workspace that the call names, and that no rule lets it change. Blocks."""
    if workdir.in_worktree:
        return []
    paths = (Path(os.path.realpath(workdir.folder / path)) for path in own.paths())
    inside = (subject_for(path, workdir) for path in paths if path.is_relative_to(workdir.root))
    return [path for path in inside if not context.allows(PermissionRequest("edit", path))]
