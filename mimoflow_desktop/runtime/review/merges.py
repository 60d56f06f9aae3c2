"""A merge as the ledger sees it: what was asked for, its checks, and its landing."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mimoflow_desktop.runtime import intents
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.intents import Merging
from mimoflow_desktop.runtime.record.ledger import State, WorktreeEntry, entries, must_be
from mimoflow_desktop.runtime.review.checks import Checker, CheckFailed, Progress
from mimoflow_desktop.runtime.review.merge_message import default_message
from mimoflow_desktop.runtime.review.reconcile import options_of
from mimoflow_desktop.store.worktrees import WorktreeStore
from mimoflow_desktop.worktrees import landing
from mimoflow_desktop.worktrees.merging import Combination
from mimoflow_desktop.worktrees.records import Landing, Mode

KEPT: tuple[State, ...] = ("kept",)


@dataclass
class MergeRequest:
    ids: Sequence[str]
    mode: Mode = "merge"
    message: str = ""
    files: Collection[str] | None = None  # only these, of one worktree, which then stays in the queue
    checks: Sequence[str] | None = None  # None: their own, if there are several worktrees


@dataclass
class MergeResult:
    landing: Landing
    checks: Sequence[str]  # all passed on the combined result
    remarks: list[str]  # on what is left for the user to do


def own_checks(found: Sequence[WorktreeEntry]) -> list[str]:
    return list(dict.fromkeys(entry.check.command for entry in found if entry.check))


def last_merged(found: Sequence[WorktreeEntry]) -> list[WorktreeEntry]:
    """The worktrees of the latest merge that has not been undone."""
    latest = max((entry for entry in found if entry.landing), key=lambda entry: entry.decided, default=None)
    return [entry for entry in found if latest and entry.landing == latest.landing]


async def check_result(
    resources: Resources,
    wanted: MergeRequest,
    found: Sequence[WorktreeEntry],
    commit: str,
    progress: Progress,
) -> Sequence[str]:
    """Runs each command once, as approved for the first run that had it, and gives the commands."""
    commands = wanted.checks
    if commands is None:
        commands = own_checks(found) if len(found) > 1 else []
    owners = {entry.check.command: entry for entry in reversed(found) if entry.check}
    by_run: dict[str, list[str]] = {}
    for command in commands:
        by_run.setdefault(owners.get(command, found[0]).run_id, []).append(command)
    for run_id, own in by_run.items():
        checker = Checker(resources, await asyncio.to_thread(options_of, resources.store, run_id), progress)
        async with checker.scratch(owners.get(own[0], found[0]).worktree, commit) as scratch:
            for command in own:
                if not (outcome := await checker.run(scratch, command)).passed:
                    raise CheckFailed(outcome)
    return commands


def land(
    store: WorktreeStore, wanted: MergeRequest, found: Sequence[WorktreeEntry], combination: Combination
) -> Landing:
    """Changes the checkout, under an intent whose settling clears the worktrees away. Blocks."""
    tips = combination.tips
    for id in tips:
        must_be(entries(store, id=id)[0], KEPT)
    return landing.land(
        combination,
        wanted.message or default_message(found),
        lambda move: intents.record(Merging(list(tips), tips, not wanted.files, move)),
    )
