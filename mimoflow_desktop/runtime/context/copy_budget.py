"""The disk space that one process lets its worktrees' copies of ignored files take at once."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied

POLL_S = 0.2  # nothing announces that the disk has more room


class CopyOwner(Protocol):
    """A worktree, as the budget sees it."""

    directory: Path

    @property
    def in_use(self) -> bool:
        """Whether a call is in it."""

    def has_copy(self) -> bool:
        """Whether its copy is all on the disk."""

    async def copy_size(self) -> tuple[int, int]:
        """The bytes that a copy takes, and the bytes that must be free to make one."""

    async def rest(self, *, release: bool) -> None:
        """With `release`, gives its copy back unless it is in use."""


@dataclass
class _Share:
    """One worktree's part of the budget."""

    owner: CopyOwner
    size: int | None = None  # None until it is granted
    written: bool = False
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)  # calls in one worktree queue as one

    def unwritten_bytes(self) -> int:
        """What it has been granted, but the disk still shows as free."""
        if not self.size:
            return 0
        self.written = self.written or self.owner.has_copy()
        return 0 if self.written else self.size


class CopyBudget:
    """Grants room for copies, first come first served, within `limits.copies_mb` and the disk's free space.

    It cannot deadlock, because a call in a worktree that has room never waits here, and a call that waits
    holds nothing that such a call needs. So reserve before taking a check slot, a lock or spending money.
    """

    def __init__(self) -> None:
        self._shares: dict[Path, _Share] = {}  # the one that was opened last comes last
        self._queue = asyncio.Lock()

    def track(self, owner: CopyOwner) -> None:
        """Notes that a call has opened the worktree. It takes no room until `reserve`."""
        share = self._shares.pop(owner.directory, None) or _Share(owner)
        share.owner = owner
        self._shares[owner.directory] = share

    def give_back(self, owner: CopyOwner) -> None:
        self._shares.pop(owner.directory, None)

    async def reserve(
        self, directory: Path, limit_mb: int, waiting: Callable[[Wait], AbstractAsyncContextManager[None]]
    ) -> None:
        """Returns once a worktree in use has room for its copy. `waiting` wraps any wait. Raises Denied."""
        share, limit = self._shares[directory], limit_mb << 20
        if share.size is not None:
            return
        size, needed = await share.owner.copy_size()
        if share.size is not None or not size or share.owner.has_copy():  # as one left by a crash has
            share.size = size
            return
        if size > limit:
            text = tr(
                "A copy of the project's packages and other ignored files takes {size} MB, "
                "which is over the {limit} MB allowed (limits.copies_mb)."
            )
            raise Denied(text.format(size=f"{-(-size >> 20):,}", limit=f"{limit >> 20:,}"))
        if not self._queue.locked() and not share.asking.locked() and self._fits(share, size, needed, limit):
            share.size = size
            return
        wait = Wait("queued", tr("disk space for a copy of your packages (limits.copies_mb)"))
        async with waiting(wait), share.asking:
            if share.size is None:
                async with self._queue:
                    while not self._fits(share, size, needed, limit):
                        await self._free_one_or_wait()
                    share.size = size

    def _fits(self, share: _Share, size: int, needed: int, limit: int) -> bool:
        """Whether there is room. A lone copy always fits, since copying refuses a full disk itself."""
        held = [each for each in self._shares.values() if each.size]
        if not held:
            return True
        if size + sum(each.size or 0 for each in held) > limit:
            return False
        promised = sum(each.unwritten_bytes() for each in held)
        return promised + needed <= shutil.disk_usage(share.owner.directory.parent).free

    async def _free_one_or_wait(self) -> None:
        """Takes back the copy of the idle worktree that was used longest ago, if there is one."""
        idle = (each.owner for each in self._shares.values() if each.size and not each.owner.in_use)
        if owner := next(idle, None):
            await owner.rest(release=True)
        else:
            await asyncio.sleep(POLL_S)
