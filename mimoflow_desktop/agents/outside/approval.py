"""Holds an outside agent to our permissions: as it starts, and at each call of its own tools."""

import asyncio
import os
import shlex
from pathlib import Path
from typing import Literal

from mimoflow_desktop.agents.models.outside_agents import OutsideAgent
from mimoflow_desktop.agents.outside.own_call import OwnCall
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.requests import Denied, Kind, PermissionRequest
from mimoflow_desktop.agents.permissions.rules import SEARCH
from mimoflow_desktop.agents.tools.context import ToolContext
from mimoflow_desktop.agents.tools.files.access import approve_change, for_reading, for_writing, subject_for
from mimoflow_desktop.agents.tools.shell.commands import WHOLE_NETWORK
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import as_text, one_line

Writes = Literal["nothing", "in-root", "beyond-root"]


async def approve_start(row: OutsideAgent, toolbox: Toolbox, context: ToolContext) -> bool:
    """Raises Denied. Returns whether the agent is to run in a sandbox."""
    sandboxed = await asyncio.to_thread(sandbox.confines_fully)
    if not sandboxed:
        if toolbox.workdir.read_only:
            message = tr("{name} cannot be kept read-only: this system has no full sandbox.", name=row.name)
            raise Denied(message)
        await context.require(
            PermissionRequest("external", shlex.join(row.command), confined=False, is_command=True)
        )
    if not row.asks:
        _require_everything(row, toolbox, context)
        await context.before_change(beyond_root=not sandboxed)
    return sandboxed


def _require_everything(row: OutsideAgent, toolbox: Toolbox, context: ToolContext) -> None:
    workdir = toolbox.workdir
    if not (toolbox.has("bash") and (workdir.read_only or toolbox.has("write") or toolbox.has("edit"))):
        message = tr(
            "{name} may edit files, run commands and use the network without asking, "
            "so it cannot be held to this list of tools."
        )
        raise Denied(message.format(name=row.name))
    kinds: list[Kind] = (
        ["bash", "web"] if workdir.read_only or workdir.in_worktree else ["edit", "bash", "web"]
    )
    if lacking := [kind for kind in kinds if not context.allows(PermissionRequest(kind, "*"))]:
        message = tr(
            "{name} may edit files, run commands and use the network without asking, "
            "so it starts only where that is granted. {flags} would grant it."
        )
        raise Denied(message.format(name=row.name, flags=" ".join(f"--allow {kind}" for kind in lacking)))


async def approve_call(own: OwnCall, row: OutsideAgent, toolbox: Toolbox, context: ToolContext) -> Writes:
    """Raises Denied. Returns what the call may write."""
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


def ungranted_edits(own: OwnCall, workdir: WorkDir, context: ToolContext) -> list[str]:
    """The files of the workspace that the call names, and that no rule lets it change. Blocks."""
    if workdir.in_worktree:
        return []
    paths = (Path(os.path.realpath(workdir.folder / path)) for path in own.paths())
    inside = (subject_for(path, workdir) for path in paths if path.is_relative_to(workdir.root))
    return [path for path in inside if not context.allows(PermissionRequest("edit", path))]
