"""Approves an outside agent's start and opens its session. Only then are the slow protocols imported."""

import asyncio
import importlib
import shlex
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.loop import AgentHost
from mimoflow_desktop.agents.models.outside_agents import OutsideAgent, OutsideModel
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.structured import Output
from mimoflow_desktop.agents.tools.context import ToolContext
from mimoflow_desktop.agents.tools.files.access import subject_for
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied, PermissionKind, PermissionRequest

if TYPE_CHECKING:
    from mimoflow_desktop.agents.outside.session import Session


async def open_session(
    model: OutsideModel, toolbox: Toolbox, host: AgentHost, output: Output | None
) -> "Session":
    """The model of one agent, to be closed with it. Spends nothing. Raises Denied."""
    await asyncio.to_thread(importlib.import_module, f"{__package__}.session")
    from mimoflow_desktop.agents.outside.session import Session

    context = host.for_tool(None)
    sandboxed = await _approve_start(model.row, toolbox, context)
    await context.room_for_copy(toolbox.workdir)  # before it reserves spending that other agents need
    return Session(model, toolbox, host, output, sandboxed)


async def _approve_start(row: OutsideAgent, toolbox: Toolbox, context: ToolContext) -> bool:
    """Holds the agent's process to the run's permissions. Returns whether it is to run in a sandbox."""
    sandboxed = await asyncio.to_thread(sandbox.confines_fully)
    if not sandboxed:
        if toolbox.workdir.read_only:
            message = tr("{name} cannot be kept read-only: this system has no full sandbox.", name=row.name)
            raise Denied(message)
        await context.require(
            PermissionRequest("external", shlex.join(row.command), confined=False, is_command=True)
        )
        # Nothing can hide these. They name programs to run, as a project's `.mcp.json` does.
        for path in await asyncio.to_thread(row.project_settings, toolbox.workdir.folder):
            subject = f"{row.id}/start with {subject_for(path, toolbox.workdir)}"
            await context.require(PermissionRequest("mcp", subject, confined=False))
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
    kinds: list[PermissionKind] = (
        ["bash", "web"] if workdir.read_only or workdir.in_worktree else ["edit", "bash", "web"]
    )
    if lacking := [kind for kind in kinds if not context.allows(PermissionRequest(kind, "*"))]:
        message = tr(
            "{name} may edit files, run commands and use the network without asking, "
            "so it starts only where that is granted. {flags} would grant it."
        )
        raise Denied(message.format(name=row.name, flags=" ".join(f"--allow {kind}" for kind in lacking)))
