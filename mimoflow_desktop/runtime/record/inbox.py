"""Everything that waits for a person, from the runs of all processes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.questions import InboxItem
from mimoflow_desktop.runtime.record.history import History
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.store.runs import RunStore


class Inbox:
    def __init__(self, store: RunStore, history: History) -> None:
        self._store, self._history = store, history
        self.items: list[InboxItem] = []
        self.listeners: list[Callable[[], None]] = []
        self._asking: dict[str, RunView] = {}  # holding a view keeps it current

    async def load(self) -> list[InboxItem]:
        """Finds the runs of other processes that have begun to ask, and gives all items."""
        for run in reversed(await asyncio.to_thread(self._store.summaries, statuses=["running"])):
            if run.asking:
                with suppress(Refused):  # one unreadable run must not hide the others
                    self.update(await self._history.view(run.id))
        return self.items

    def update(self, view: RunView) -> None:
        """Takes up a change in a run."""
        if view.questions:
            self._asking[view.id] = view
        elif not self._asking.pop(view.id, None):
            return
        items = [item for each in self._asking.values() for item in each.questions.values()]
        if items != self.items:
            self.items = items
            for listener in self.listeners:
                asyncio.get_running_loop().call_soon(listener)
