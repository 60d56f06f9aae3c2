"""Opens a session with an outside agent, loading the protocols' slow libraries only then."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.loop import AgentHost
from mimoflow_desktop.agents.models.outside_agents import OutsideModel
from mimoflow_desktop.agents.structured import Output
from mimoflow_desktop.agents.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from mimoflow_desktop.agents.outside.session import Session


async def open_session(
    model: OutsideModel, toolbox: Toolbox, host: AgentHost, output: Output | None
) -> "Session":
    """The model of one agent, to be closed with it. Spends nothing. Raises Denied."""
    await asyncio.to_thread(importlib.import_module, f"{__package__}.session")
    from mimoflow_desktop.agents.outside.approval import approve_start
    from mimoflow_desktop.agents.outside.session import Session

    context = host.for_tool(None)
    sandboxed = await approve_start(model.row, toolbox, context)
    await context.room_for_copy(toolbox.workdir)  # before it reserves spending that other agents need
    return Session(model, toolbox, host, output, sandboxed)
