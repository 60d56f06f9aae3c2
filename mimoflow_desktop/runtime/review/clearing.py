"""Clearing out old runs and worktree folders: what would go, and then removing it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.runtime.attachments import attachments_folder
from mimoflow_desktop.runtime.record.ledger import RETAINED, WorktreeEntry, entries
from mimoflow_desktop.runtime.review.decisions import Review
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.worktrees import folder
from mimoflow_desktop.worktrees.git import DAY_S
from mimoflow_desktop.worktrees.scan import scan


class Clearing(Struct, frozen=True):
    """What the user wants cleared: whatever has been untouched for `days`, within these choices."""

    days: int
    unfinished: bool = False  # also runs that did not complete, and so can be resumed
    waiting: bool = False  # also the folders of worktrees that wait in Review, whose branches stay


class OldRuns(Struct):
    """A run with its follow-ups, which stay or go together."""

    runs: list[RunSummary]  # oldest first
    size: int = 0


class OldFolder(Struct):
    entry: WorktreeEntry
    size: int = 0


Old = OldRuns | OldFolder


async def find_old(review: Review, wanted: Clearing) -> list[Old]:
    """What would go, in every project, largest first."""
    store = review.service.store

    def measured() -> list[Old]:
        found = _old(store, wanted)
        for each in found:
            each.size = _size(store, each)
        return sorted(found, key=lambda each: -each.size)

    await review.service.history.close_dead_runs()
    return await cancellable(measured)


async def clear_out(
    review: Review, wanted: Clearing, shown: Sequence[Old], progress: Callable[[int], object]
) -> tuple[list[Old], list[str]]:
    """Removes those of `shown` that are still old. Gives what went, and what was refused."""
    service, gone, troubles = review.service, [], []
    still = set(map(_name, await asyncio.to_thread(_old, service.store, wanted)))
    for done, each in enumerate(shown):
        progress(done)
        if _name(each) not in still:
            continue
        try:
            if isinstance(each, OldFolder):
                await review.free([each.entry.worktree.id])
            else:
                for run in reversed(each.runs):
                    await service.history.delete_alone(run.id)
            gone.append(each)
        except Refused as refused:
            troubles.append(str(refused))
    # Shrinking the store locks it, so it waits for another time while a run is live.
    if any(isinstance(each, OldRuns) for each in gone) and not await service.history.close_dead_runs():
        with suppress(Refused):  # such as for want of room; new runs use the freed pages anyway
            await asyncio.to_thread(service.store.database.shrink)
    return gone, troubles


def _old(store: Store, wanted: Clearing) -> list[Old]:
    """A run with work in Review always stays, since its agent may be asked to change that work."""
    since = time.time() - wanted.days * DAY_S
    threads: dict[str, list[RunSummary]] = defaultdict(list)
    for run in reversed(store.runs.summaries()):
        threads[run.parent or run.id].append(run)
    in_use = {
        run.id
        for thread in threads.values()
        if any(run.status == "running" or run.updated >= since for run in thread)
        for run in thread
    }
    found: list[Old] = []
    needed = set(in_use)
    for entry in entries(store.worktrees, ["working", *RETAINED]):
        its_runs = {entry.run_id, *(entry.author or ())[:1]}
        if entry.undecided:
            needed |= its_runs
        may_go = entry.state == "replaced" or (entry.state == "kept" and wanted.waiting)
        if may_go and entry.created < since and not its_runs & in_use and folder.exists(entry.worktree):
            found.append(OldFolder(entry))
    for thread in threads.values():
        if all(run.id not in needed and (wanted.unfinished or run.status == "completed") for run in thread):
            found.append(OldRuns(thread))
    return found


def _name(old: Old) -> tuple[str, ...]:
    return (old.entry.worktree.id,) if isinstance(old, OldFolder) else tuple(run.id for run in old.runs)


def _size(store: Store, old: Old) -> int:
    if isinstance(old, OldFolder):
        return scan(old.entry.worktree).size
    attached = (file for run in old.runs for file in attachments_folder(run.id).rglob("*") if file.is_file())
    return sum(store.runs.size(run.id) for run in old.runs) + sum(file.stat().st_size for file in attached)
