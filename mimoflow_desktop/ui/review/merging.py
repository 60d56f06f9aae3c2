"""Merging and undoing a merge, each as one flow."""

import asyncio

from mimoflow_desktop.core.language import plural, sentences, tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime.review import (
    CheckFailed,
    ConflictError,
    Landing,
    MergeRequest,
    MergeResult,
    QueueItem,
    files_to_choose,
    last_merged,
)
from mimoflow_desktop.ui.review import status_text
from mimoflow_desktop.ui.review.actions import ReviewActions, flow
from mimoflow_desktop.ui.review.attempts import offer_to_discard_others
from mimoflow_desktop.ui.review.dialogs import ask_merge, few, show_text
from mimoflow_desktop.ui.widgets.basics import Action, ButtonLook
from mimoflow_desktop.ui.widgets.dialogs import choose, confirm

OUTPUT_LINES = 60  # the last of a failed check, which go to the agent
# For the agent.
FAILS_ALONE = "`{command}` fails in your worktree. Once merged, its output ends:\n\n{output}"
FAILS_ONCE_MERGED = "Once merged with other work, `{command}` fails:\n\n{output}"


@flow
async def merge(do: ReviewActions, items: list[QueueItem]) -> None:
    if do.asking.locked():  # a double click
        return
    async with do.asking:
        wanted = await ask_merge(do.screen, do.board, items, await files_to_choose(items))
    if not wanted:
        return
    branch = status_text.branch(do.board)  # by the end, the board may show another project
    try:
        merged = await _merge(do, items, wanted)
    except ConflictError as conflicts:
        await _conflicted(do, items, conflicts)
    except CheckFailed as failed:
        await _failed(do, items, failed)
    else:
        _merged(do, items, wanted, merged, branch)
        if not wanted.files:
            await offer_to_discard_others(do, items)


@flow
async def undo(do: ReviewActions, landing: Landing) -> None:
    items = [item for item in do.board.items.values() if item.entry.landing == landing]
    with do.board.busy(items, tr("Undoing…")):
        await do.review.undo(landing.repository, landing)
    do.banner.say(tr("The merge is undone."))


@flow
async def confirm_undo(do: ReviewActions) -> None:
    last = last_merged([item.entry for item in do.board.items.values()])
    labels, landing = [one_line(entry.label, 80) for entry in last], last[0].landing
    if landing and await confirm(do.screen, tr("Undo the last merge?"), few(labels), tr("Undo")):
        undo(do, landing)


async def _merge(do: ReviewActions, items: list[QueueItem], wanted: MergeRequest) -> MergeResult:
    def progress(command: str) -> None:
        if command:
            text = tr("Checking the result first: {command}", command=one_line(command))
            do.banner.say(text, "text", (tr("Cancel"), merging.cancel))
        else:
            do.banner.say(tr("Merging…"))

    merging: asyncio.Future[MergeResult] = asyncio.ensure_future(do.review.merge(wanted, progress))
    progress("")
    try:
        with do.board.busy(items, tr("Merging…")):
            return await merging
    except asyncio.CancelledError:
        do.banner.hide()
        raise


def _merged(
    do: ReviewActions, items: list[QueueItem], wanted: MergeRequest, merged: MergeResult, branch: str
) -> None:
    if wanted.files:
        text = plural(
            len(wanted.files),
            tr("Took 1 file. The worktree stays in the queue."),
            tr("Took {n} files. The worktree stays in the queue."),
        )
    elif wanted.mode == "apply":
        text = plural(
            len(items), tr("Applied 1 worktree, uncommitted."), tr("Applied {n} worktrees, uncommitted.")
        )
    else:
        text = plural(
            len(items), tr("Merged 1 worktree into {branch}."), tr("Merged {n} worktrees into {branch}.")
        ).format(branch=branch)
    if not wanted.files:
        for item in items:
            do.notebook.forget(item.id)
    passed = [tr("The result passed its checks.")] if merged.checks else []
    text = sentences(text, *passed, *merged.remarks, merged.set_aside)
    do.banner.say(text, "warn" if merged.remarks else "text", (tr("Undo"), lambda: undo(do, merged.landing)))


async def _conflicted(do: ReviewActions, items: list[QueueItem], conflicts: ConflictError) -> None:
    culprit = next(item for item in items if item.id == conflicts.worktree)
    rest = [item for item in items if item is not culprit]
    text = tr("{label} has conflicts, so nothing was changed.", label=one_line(culprit.entry.label, 80))
    do.banner.say(text, "bad")
    offers: list[Action] = []
    if not rest or do.board.conflicts_with_branch(culprit):  # else the others must go in first
        offers.append((tr("Have the agent resolve it"), lambda: do.resolve(culprit)))
    if rest:
        offers.append((tr("Merge the others"), lambda: merge(do, rest)))
    choices: list[tuple[str, ButtonLook]] = [(name, "plain") for name, _ in offers[:-1]]
    choice = await choose(do.screen, text, few(conflicts.files), [*choices, (offers[-1][0], "primary")])
    if choice is not None:
        offers[choice][1]()


async def _failed(do: ReviewActions, items: list[QueueItem], failed: CheckFailed) -> None:
    command, output = failed.outcome.command, failed.outcome.output
    text = tr("The check fails on the result, so nothing was changed.")
    do.banner.say(text, "bad")
    choice = await show_text(
        do.screen, text, one_line(command), output, (tr("Ask for changes…"), "primary"), at_end=True
    )
    if choice is not None:
        culprits = [item for item in items if item.check == "failed"]
        end = "\n".join(output.splitlines()[-OUTPUT_LINES:])
        request = FAILS_ALONE if culprits else FAILS_ONCE_MERGED
        do.ask(culprits or items, request.format(command=command, output=clip(end, 4000)))
