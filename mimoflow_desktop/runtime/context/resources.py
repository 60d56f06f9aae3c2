"""What all runs of one process share."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from mimoflow_desktop.agents.models.catalog import Models
from mimoflow_desktop.agents.tools.catalog import Tools
from mimoflow_desktop.core.settings import Settings, load_settings, save_setting
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.runtime.context.copy_budget import CopyBudget
from mimoflow_desktop.store.store import Store


class Resources:
    """The settings, the store, the models and tools, and the slots that limit work at once."""

    def __init__(self, settings: Settings, store: Store, attended: bool) -> None:
        """`attended` is given to each pass that starts here: whether it waits for a person's answers."""
        self.settings, self.store, self.attended = settings, store, attended
        self.models, self.tools = Models(lambda: self.settings), Tools(lambda: self.settings)
        self.agent_slots, self.check_slots = Slots(settings.limits.concurrency), Slots(settings.limits.checks)
        self.command_slots = Slots(settings.limits.commands)
        self.copy_budget = CopyBudget()
        self._granting = asyncio.Lock()

    async def reload_settings(self) -> bool:
        """Takes up what was changed by hand, and says whether anything was. A mistake changes nothing."""
        before, settings = self.settings, await asyncio.to_thread(load_settings)
        changed = settings != before and self.settings is before
        if changed:
            self.settings = settings
        return changed

    async def set(self, keys: Sequence[str], value: object) -> None:
        """Saves one setting."""
        self.settings = await asyncio.to_thread(save_setting, keys, value)

    async def grant(self, workspace: Path, rules: list[str]) -> None:
        """Allows these for every run in the project."""
        async with self._granting:
            known = self.settings.project(workspace).allow
            if new := [rule for rule in rules if rule not in known]:
                await self.set(("projects", str(workspace), "allow"), [*known, *new])
