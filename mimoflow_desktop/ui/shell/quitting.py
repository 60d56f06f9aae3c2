"""Asks whether to pause live runs before the window closes."""

import asyncio

from PySide6.QtWidgets import QProgressBar, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.widgets.dialogs import choose


async def settle_runs(app: AppContext, parent: QWidget) -> bool:
    """Whether to go on and quit."""
    if not app.working:
        return True
    title = plural(len(app.working), tr("A run is still working"), tr("{n} runs are still working"))
    text = tr(
        "Pausing lets the replies and commands under way finish, so nothing is paid for twice. "
        "Quitting now cuts them off. Either way you can resume later."
    )
    choice = await choose(parent, title, text, [(tr("Quit now"), "plain"), (tr("Pause and quit"), "primary")])
    if choice != 1:
        return choice == 0
    text = tr(
        "MiMoFlow quits when the work under way has been saved. Cancel keeps it open, with its runs paused."
    )
    busy = QProgressBar(maximum=0)
    asking = asyncio.ensure_future(choose(parent, tr("Pausing…"), text, [(tr("Quit now"), "plain")], busy))
    pausing = app.start(_pause_all(app))
    try:
        await asyncio.wait([asking, pausing], return_when=asyncio.FIRST_COMPLETED)
        return asking.result() == 0 if asking.done() else not pausing.exception()
    finally:
        asking.cancel()


async def _pause_all(app: AppContext) -> None:
    runs = app.working
    for run in runs:
        await app.service.pause(run.id)
    for run in runs:
        await app.service.wait(run.id)
