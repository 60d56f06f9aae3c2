"""Asks what is to become of live runs before the window closes."""

import asyncio
from collections.abc import Coroutine

from PySide6.QtWidgets import QProgressBar, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime import TakeOver
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.widgets.dialogs import choose

QUIT_NOW, PAUSE, KEEP_RUNNING = range(3)


async def settle_runs(app: AppContext, parent: QWidget) -> bool:
    """Whether to go on and quit."""
    if not app.working:
        return True
    title = plural(len(app.working), tr("A run is still working"), tr("{n} runs are still working"))
    text = tr(
        "Runs can keep going in the background, or pause until you resume them. Either way the replies and "
        "commands under way finish first, so nothing is paid for twice. Quitting now cuts them off."
    )
    choice = await choose(
        parent,
        title,
        text,
        [(tr("Quit now"), "plain"), (tr("Pause and quit"), "plain"), (tr("Keep running"), "primary")],
        way_out=tr("Don't quit"),
    )
    if choice == PAUSE:
        text = tr("MiMoFlow quits when the work under way has been saved. Its runs stay paused either way.")
        return await _wait_for(app, parent, _pause_all(app), tr("Pausing…"), text)
    if choice == KEEP_RUNNING:
        text = tr(
            "MiMoFlow quits when the work under way has been saved. Quitting now means paying for that "
            "work again. In every case, the runs go on."
        )
        return await _wait_for(app, parent, _hand_over_all(app), tr("Moving to the background…"), text)
    return choice == QUIT_NOW


async def _wait_for(
    app: AppContext, parent: QWidget, work: Coroutine[None, None, None], title: str, text: str
) -> bool:
    """Whether the work has ended well, or the person would rather quit than wait for it."""
    busy = QProgressBar(maximum=0)
    asking = asyncio.ensure_future(
        choose(parent, title, text, [(tr("Quit now"), "plain")], busy, way_out=tr("Don't quit"))
    )
    working = app.start(work)
    try:
        await asyncio.wait([asking, working], return_when=asyncio.FIRST_COMPLETED)
        return asking.result() == 0 if asking.done() else not working.exception()
    finally:
        asking.cancel()


async def _pause_all(app: AppContext) -> None:
    runs = app.working
    for run in runs:
        await app.service.pause(run.id)
    for run in runs:
        await app.service.wait(run.id)


async def _hand_over_all(app: AppContext) -> None:
    await asyncio.gather(*(app.service.detach(TakeOver(run.id)) for run in app.working))
