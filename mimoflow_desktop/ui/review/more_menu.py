"""A worktree's other actions: open it in a program, save a patch, push it, or free its folder."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMenu

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.review import QueueItem, disk_used, proposed_message
from mimoflow_desktop.runtime.workflows import find_workflow
from mimoflow_desktop.ui.disk import reveal, size, write_file
from mimoflow_desktop.ui.programs import open_program
from mimoflow_desktop.ui.review.actions import ReviewActions, flow
from mimoflow_desktop.ui.routes import ToGallery
from mimoflow_desktop.ui.widgets.dialogs import ask_line, confirm, pick_file
from mimoflow_desktop.ui.widgets.menus import action


def fill_menu(menu: QMenu, do: ReviewActions, item: QueueItem) -> None:
    kept, there = item.entry.state == "kept", item.entry.state not in ("merged", "discarded")
    for offer in (
        (tr("Open in editor"), there, lambda: open_with(do, item, "editor")),
        (tr("Open in terminal"), there, lambda: open_with(do, item, "terminal")),
        (tr("Choose the editor…"), there, lambda: open_with(do, item, "editor", choose=True)),
        None,
        (tr("Have agents review it…"), kept, lambda: review_with_agents(do, item)),
        (tr("Check with another command…"), kept, lambda: do.check([item], other=True)),
        (
            tr("Copy branch name"),
            there,
            lambda: QGuiApplication.clipboard().setText(item.entry.worktree.branch),
        ),
        (tr("Save as a patch…"), True, lambda: save_patch(do, item)),
        (tr("Push…"), kept, lambda: push(do, item)),
        (tr("Open a pull request…"), kept, lambda: pull_request(do, item)),
        None,
        (tr("Free its folder…"), there, lambda: free(do, [item])),
        (tr("Free all folders…"), True, lambda: free(do, list(do.board.items.values()))),
    ):
        if offer:
            action(menu, offer[0], offer[2]).setEnabled(offer[1])
        else:
            menu.addSeparator()


@flow
async def open_folder(do: ReviewActions, item: QueueItem) -> None:
    folder = await do.review.folder(item.id)
    if not reveal(folder):
        raise Refused(tr("No file manager could be started. The folder is {folder}", folder=folder))


@flow
async def open_with(do: ReviewActions, item: QueueItem, kind: str, *, choose: bool = False) -> None:
    await open_program(do.app, do.screen, kind, await do.review.folder(item.id), choose=choose)


@flow
async def review_with_agents(do: ReviewActions, item: QueueItem) -> None:
    """Opens the form of `code-review`, filled in for this worktree."""
    worktree, limits = item.entry.worktree, do.app.service.settings.limits
    script = await asyncio.to_thread(find_workflow, "code-review", do.app.workspace, limits)
    base = item.committed.base if item.committed else worktree.base
    do.app.go(ToGallery(script, {"target": worktree.branch, "base": base}))


@flow
async def save_patch(do: ReviewActions, item: QueueItem) -> None:
    start = Path.home() / f"{item.id}.patch"
    if path := await pick_file(do.screen, tr("Save as a patch"), start, tr("Patches (*.patch)"), save=True):
        await asyncio.to_thread(write_file, path, await do.review.patch(item.id))
        do.banner.say(tr("Saved {path}", path=path))


@flow
async def push(do: ReviewActions, item: QueueItem) -> None:
    branch = item.entry.worktree.branch
    text = tr("{branch} is sent to this repository's remote, with any of your commits that it builds on.")
    if await confirm(do.screen, tr("Push this worktree?"), text.format(branch=branch), tr("Push")):
        remote = await _pushing(do, item, do.review.push(item.id))
        do.banner.say(tr("Pushed {branch} to {remote}.", branch=branch, remote=remote))


@flow
async def pull_request(do: ReviewActions, item: QueueItem) -> None:
    subject = (await proposed_message([item])).partition("\n")[0]
    title = await ask_line(do.screen, tr("Title of the pull request"), tr("Push and open"), subject)
    if title is not None:
        address = await _pushing(do, item, do.review.pull_request(item.id, title))
        text = tr("Opened {address}", address=address)
        do.banner.say(text, "text", (tr("Show"), lambda: QDesktopServices.openUrl(QUrl(address))))


async def _pushing(do: ReviewActions, item: QueueItem, work: Awaitable[str]) -> str:
    """Waits for a push, which the banner offers to cancel."""
    pushing = asyncio.ensure_future(work)
    do.banner.say(tr("Pushing…"), "text", (tr("Cancel"), pushing.cancel))
    try:
        with do.board.busy([item], tr("Pushing…")):
            return await pushing
    except asyncio.CancelledError:
        do.banner.say(tr("The push was stopped. The remote may already have the branch."))
        raise


@flow
async def free(do: ReviewActions, items: list[QueueItem]) -> None:
    items = [item for item in items if item.entry.state in ("kept", "replaced")]
    used = size(await disk_used(items))
    text = tr("Their work stays in Review. Installed packages and caches are deleted.")
    if await confirm(do.screen, tr("Free {size}?", size=used), text, tr("Free")):
        with do.board.busy(items, tr("Freeing…")):
            await do.review.free([item.id for item in items])
        do.banner.say(tr("Freed {size}.", size=used))
