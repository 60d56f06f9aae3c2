"""Brings the ledger into line with git, after a crash or after changes by hand."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import OptionsChanged, PassStarted, RunOptions
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.runtime.primitives.run_worktree import prepare_to_commit, remove_if_spared
from mimoflow_desktop.runtime.record.ledger import DECIDED, RETAINED, WorktreeEntry, amend, entries
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.store.locks import own_run
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.worktrees import ignored_files, lifecycle, reconciling, retention, trash
from mimoflow_desktop.worktrees.git import DAY_S
from mimoflow_desktop.worktrees.project import locate

logger = logging.getLogger(__name__)


async def reconcile(service: Service, workspace: Path | None = None) -> None:
    """Settles what dead processes left, drops what is gone, and lets old discards expire.

    With a `workspace`, worktrees of a repository that has moved there follow it.
    """
    await service.recover()
    await commit_abandoned(service)
    await cancellable(_compare, service.store, workspace)
    await to_the_end(_remove_spared, service.store)
    await asyncio.to_thread(trash.start_emptying)


async def commit_abandoned(service: Service) -> None:
    """Commits the worktrees that dead runs left open. Runs no git if there are none."""
    if working := await asyncio.to_thread(entries, service.store.worktrees, ["working"]):
        await service.history.close_dead_runs()
        await to_the_end(_commit_all, service.store, working)


def options_of(store: Store, run_id: str) -> RunOptions:
    """What the user approved for a run. Nothing, if the run was deleted. Blocks."""
    chosen = (
        event.options
        for event in reversed(store.runs.read(run_id))
        if isinstance(event, PassStarted | OptionsChanged)
    )
    return next(chosen, RunOptions())


def _commit_all(store: Store, working: list[WorktreeEntry]) -> None:
    for run_id in {entry.run_id for entry in working}:
        if not (lock := own_run(run_id)):
            continue
        try:
            left = entries(store.worktrees, ["working"], run=run_id)
            small = (run for run in store.runs.summaries(statuses=["running"]) if run.agents <= 1)
            followed = {options_of(store, run.id).follows for run in small}
            left = [entry for entry in left if entry.worktree.id not in followed]
            for entry in left:
                with _apart(entry):
                    _commit(store, entry)
        finally:
            lock.release()


def _commit(store: Store, entry: WorktreeEntry) -> None:
    worktree = entry.worktree
    prepare_to_commit(store.worktrees, entry)
    kept = lifecycle.commit_or_remove(worktree, "", "stopped", spare=True)
    amend(store.worktrees, worktree.id, ["working"], state="kept" if kept else "empty")


def _remove_spared(store: Store) -> None:
    """Removes the unchanged worktrees of runs that have completed, been deleted or lain idle too long."""
    spared = (each for each in entries(store.worktrees, ["empty"]) if Path(each.worktree.directory).is_dir())
    oldest = time.time() - retention.KEPT_DAYS * DAY_S
    for run_id in {entry.run_id for entry in spared}:
        awaited = any(run.status != "completed" for run in store.runs.summaries(prefix=run_id, since=oldest))
        if awaited or not (lock := own_run(run_id)):
            continue
        try:
            for entry in entries(store.worktrees, ["empty"], run=run_id):
                with _apart(entry):
                    remove_if_spared(store.worktrees, entry)
        finally:
            lock.release()


def _compare(store: Store, workspace: Path | None) -> None:
    worktrees = store.worktrees
    known = entries(worktrees, ["working", *RETAINED, *DECIDED])
    standings = reconciling.standings([entry.worktree for entry in known])
    for entry in known:
        worktree, standing = entry.worktree, standings[entry.worktree.id]
        with _apart(entry):
            if standing == "moved" and workspace and _has_moved_to(entry, workspace):
                amend(
                    worktrees, worktree.id, [entry.state], worktree=reconciling.relocate(worktree, workspace)
                )
            elif standing in ("gone", "discarded") and entry.state in RETAINED:
                state = "empty" if standing == "gone" else standing
                amend(worktrees, worktree.id, RETAINED, state=state, decided=time.time(), landing=None)
    bases = {entry.worktree.base for entry in known if standings[entry.worktree.id] != "gone"}
    alive = (entry.worktree for entry in known if standings[entry.worktree.id] not in ("moved", "gone"))
    for git_dir in {worktree.git_dir for worktree in alive}:
        with suppress(Refused):  # tried again next time
            retention.expire(git_dir, keep=bases)
    undecided = {entry.worktree.id for entry in known if entry.undecided}
    with suppress(OSError):
        ignored_files.expire(time.time() - retention.KEPT_DAYS * DAY_S, keep=undecided)


def _has_moved_to(entry: WorktreeEntry, workspace: Path) -> bool:
    """Whether a worktree's repository is now here. Another clone has the commits, but none of our refs."""
    refs = (entry.worktree.ref, f"{retention.DISCARDED}/{entry.worktree.id}")
    with suppress(Refused):
        return bool(locate(workspace).git("for-each-ref", *refs))
    return False


@contextmanager
def _apart(entry: WorktreeEntry) -> Iterator[None]:
    """Logs a broken worktree's error, so that it holds up no other. Opening it says what is wrong."""
    try:
        yield
    except Refused as refused:
        logger.info("Worktree %s could not be reconciled: %s", entry.worktree.id, refused)
