"""Tells the files that a check leaves in a worktree from the work that is done there."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.runtime.record.ledger import WorktreeEntry
from mimoflow_desktop.worktrees import byproducts
from mimoflow_desktop.worktrees.folder import Stamp


class CheckWatch:
    def __init__(self, entry: WorktreeEntry, turn: asyncio.Lock) -> None:
        self._entry, self._turn = entry, turn
        self.writers = self._writers_ever = 0  # the calls in the worktree that may write
        self.remark = ""  # on the leftovers of the latest check
        self._written: set[Path] = set()  # by the script's own `writeFile`
        self._earlier_leftovers: dict[str, Stamp] = {}  # as the latest check found them
        self._noted = False  # a running check is noted on disk, in case the app dies during it

    @contextmanager
    def writer(self) -> Iterator[None]:
        self.writers += 1
        self._writers_ever += 1
        try:
            yield
        finally:
            self.writers -= 1

    @asynccontextmanager
    async def checking(self) -> AsyncIterator[None]:
        """Wraps a check. Files that appear are not work, unless another call could have written them."""
        worktree, alone, writers_before = self._entry.worktree, self.writers == 1, self._writers_ever
        before, self.remark = None, ""
        with suppress(Refused):  # committing it will say what is wrong
            self._earlier_leftovers = await asyncio.to_thread(byproducts.leftovers, worktree)
            if alone:
                before = await cancellable(byproducts.before_check, worktree)
        try:
            async with self._turn:
                if before is not None and self._writers_ever == writers_before:
                    self._noted = True
                    with suppress(OSError):
                        await to_the_end(byproducts.note_running_check, worktree, before)
            yield
        finally:
            async with self._turn:  # a call that comes from now on waits to open the worktree
                if before is not None and self._writers_ever == writers_before:
                    with suppress(Refused):
                        self.remark = await to_the_end(
                            byproducts.record_leftovers, worktree, before, self._written
                        )
                await self.forget_running()

    async def before_write(self, path: Path) -> None:
        """Notes a file that the script writes, which is work even if a check is running."""
        self._written.add(path)
        async with self._turn:
            await self.forget_running()

    async def forget_running(self) -> None:
        """From now on, new files are not put down to a check if the app dies. Hold the turn for this."""
        if self._noted:
            self._noted = False
            await to_the_end(byproducts.forget_running_check, self._entry.worktree)

    async def keep_earlier_leftovers(self) -> None:
        """Counts what a failed check left as work, since it may be why the check now passes."""
        async with self._turn:
            with suppress(Refused):
                await to_the_end(byproducts.count_as_work, self._entry.worktree, self._earlier_leftovers)
