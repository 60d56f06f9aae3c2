"""Review's state: the queue, the ticked worktrees, and whether each would merge."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime.review import Conflict, Queue, QueueItem, Review, WorktreeReader
from mimoflow_desktop.ui.app_context import AppContext


class ReviewState(QObject):
    """The queue of one project. It runs git only on a refresh, or when the ledger or the ticks change."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, app: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.app, self.review = app, Review(app.service)
        self.queue: Queue | None = None
        self.items: dict[str, QueueItem] = {}
        self.ticked: set[str] = set()
        self.states: dict[str, Conflict | None] = {}  # those not in it are not known yet
        self.doing: dict[str, str] = {}  # what this window is busy with, by id
        self.opener: asyncio.Task[None] | None = None  # of the worktree on screen
        self.reader: asyncio.Task[None] | None = None  # of the files on screen
        self._tasks: dict[str, asyncio.Task[None]] = {}

    @property
    def settled(self) -> bool:
        return all(task.done() for task in self._tasks.values())

    def clear(self) -> None:
        self.stop()
        self.queue, self.items, self.ticked, self.states = None, {}, set(), {}
        self.changed.emit()

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def refresh(self, *, thorough: bool = False) -> None:
        """Reads the queue again. `thorough` also looks into each folder, and checks the ledger with git."""
        if project := self.app.project:
            self.stop()
            self._tasks["load"] = self.app.start(self._load(project, thorough))

    def follow_store(self) -> None:
        self._tasks["follow"] = self.app.start(self._follow(), replacing=(self, "follow"))

    def tick(self, items: Sequence[QueueItem], on: bool) -> None:
        ids = {item.id for item in items if item.entry.state == "kept"}
        self.ticked = self.ticked | ids if on else self.ticked - ids
        self.changed.emit()
        self.forecast()

    def forecast(self) -> None:
        self._tasks["forecast"] = self.app.start(self._forecast(), replacing=(self, "forecast"))

    async def let_read(self) -> None:
        """Waits until the files on screen are read, since they come before any search for hand edits."""
        if self.reader:
            await asyncio.wait([self.reader])

    def conflicts_with_branch(self, item: QueueItem) -> bool:
        conflict = self.states.get(item.id)
        return bool(conflict and not conflict.others)

    def ready(self, item: QueueItem) -> bool:
        merges = item.id in self.states and not self.conflicts_with_branch(item)
        return item.sound and merges and not item.has_rivals

    @contextmanager
    def busy(self, items: Sequence[QueueItem], doing: str) -> Iterator[None]:
        mine = {item.id: doing for item in items if item.id not in self.doing}
        self.doing |= mine
        self.changed.emit()
        try:
            yield
        finally:
            self.doing = {id: text for id, text in self.doing.items() if id not in mine}
            if not (task := asyncio.current_task()) or not task.cancelling():
                self.refresh()

    async def _load(self, project: Path, thorough: bool) -> None:
        try:
            if self.queue is None:
                await self._read(project)
                if self.opener:  # the first screen comes before the housekeeping
                    await asyncio.wait([self.opener])
            if thorough:
                await self.review.reconcile(project)
            found = await self._read(project, compared=True)
            await self._forecast()
            for item in found.waiting if thorough else ():
                await self.let_read()
                known = item.summary
                await WorktreeReader(item).notice_edits()
                if item.summary is not known:
                    await self._forecast()
        except Refused as refused:
            self.failed.emit(str(refused))

    async def _read(self, project: Path, compared: bool = False) -> Queue:
        found = await self.review.read_queue(project, self.queue, compared)
        same_head = self.queue and self.queue.head == found.head
        alike = {
            new.id for new in found.items if (old := self.items.get(new.id)) and old.summary is new.summary
        }
        self.states = {id: state for id, state in self.states.items() if id in alike and same_head}
        self.queue, self.items = found, {item.id: item for item in found.items}
        self.ticked &= {item.id for item in found.undecided}
        self.changed.emit()
        return found

    async def _forecast(self) -> None:
        known, ticked = self.queue, set(self.ticked)
        if known:
            states = await self.review.forecast(known, ticked)
            if known is self.queue and ticked == self.ticked:
                self.states = states
                self.changed.emit()

    async def _follow(self) -> None:
        if loading := self._tasks.get("load"):
            await asyncio.wait([loading])
        if self.queue and await self.review.is_outdated(self.queue):
            self.refresh()
