"""An outside agent as the catalog knows it, before any process starts."""

import asyncio
import importlib
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.outside.rows import Row, command_of, rows
from mimoflow_desktop.agents.tools.shell.environment import without_provider_keys
from mimoflow_desktop.core.conversation import Message, Reply
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.slots import Slots

if TYPE_CHECKING:
    from mimoflow_desktop.agents.loop import AgentHost
    from mimoflow_desktop.agents.outside.session import Session
    from mimoflow_desktop.agents.structured import Output
    from mimoflow_desktop.agents.tools.toolbox import Toolbox


@dataclass(frozen=True)
class OutsideModel:
    row: Row
    command: list[str]
    seats: Slots

    @property
    def name(self) -> str:
        return self.row.name

    @property
    def priced(self) -> bool:
        return self.row.reports_cost

    async def reachable(self) -> bool:
        """Only its own process could tell, and it never pauses a run for an outage."""
        return True

    async def session(self, toolbox: "Toolbox", host: "AgentHost", output: "Output | None") -> "Session":
        """The model of one agent, to be closed with it. Spends nothing. Raises Denied."""
        # The protocols' libraries take seconds to import.
        await asyncio.to_thread(importlib.import_module, f"{__package__}.session")
        from mimoflow_desktop.agents.outside.approval import approve_start
        from mimoflow_desktop.agents.outside.session import Session

        sandboxed = await approve_start(self.row, toolbox, host.for_tool(None))
        return Session(self, toolbox, host, output, sandboxed)


def installed_command(row: Row, settings: Settings) -> list[str]:
    """Raises Refused. Blocks."""
    return command_of(row, without_provider_keys(settings).get("PATH"))


def installed(settings: Settings) -> list[str]:
    """Blocks."""
    names = []
    for name, row in rows(settings.models).items():
        with suppress(Refused):
            installed_command(row, settings)
            names.append(name)
    return names


def reloadable(messages: list[Message], name: str) -> str | None:
    """The id under which this agent has kept the conversation, if it can load one."""
    last = next((message for message in reversed(messages) if isinstance(message, Reply)), None)
    return last.echo["session"] if last and last.model == name and last.echo else None
