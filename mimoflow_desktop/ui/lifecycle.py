"""Starts Qt and the runtime on one loop, offers a retry if that fails, and ends them in order."""

import asyncio
import importlib
import logging
import os
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from pathlib import Path

import qasync
from PySide6.QtCore import QFileSystemWatcher, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.login import adopt_login_path
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.system import LOOP_SIGNALS
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import reveal
from mimoflow_desktop.ui.language import install_language
from mimoflow_desktop.ui.notifier import Notifier
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.schedules.timer import ScheduleTimer
from mimoflow_desktop.ui.shell.faults import faults_reported
from mimoflow_desktop.ui.shell.garbage import GarbageCollector
from mimoflow_desktop.ui.shell.qt_errors import why_qt_failed
from mimoflow_desktop.ui.shell.single_instance import requests_folder, take_requests
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.style import apply_theme
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.tray import Tray
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, row
from mimoflow_desktop.ui.widgets.dialogs import new_dialog, shown
from mimoflow_desktop.ui.window import Window

logger = logging.getLogger(__name__)
AFTER_FIRST_SCREEN_S = 0.5  # chores would compete with it for the interpreter
# Of screens that are not yet open.
SLOW_IMPORTS = ("markdown_it", "jsonschema", "pygments.lexers", "mimoflow_desktop.ui.run.screen")
Opener = Callable[[QApplication], AbstractAsyncContextManager[Window]]


async def try_again(application: QApplication, cause: str) -> bool:
    apply_theme(application, "system")
    dialog = new_dialog(None, "MiMoFlow", 560)
    folder = button(tr("Open the data folder"), lambda: reveal(home()))
    again = button(tr("Try again"), dialog.accept, "primary")
    title = Label(tr("MiMoFlow cannot start"), "heading")
    buttons = row(folder, STRETCH, button(tr("Quit"), dialog.reject), again)
    dialog.setLayout(column(title, Label(cause, wrap=True), STRETCH, 4, buttons, margins=MARGIN))
    again.setDefault(True)
    again.setFocus()
    return bool(await shown(dialog))


def run_application(open_window: Opener) -> None:
    application = _application()
    install_language(application)
    application.setApplicationName("MiMoFlow")
    application.setDesktopFileName("mimoflow")
    application.setWindowIcon(icon("mimoflow"))
    application.setQuitOnLastWindowClosed(False)  # the loop must outlive the window, for clean-up
    GarbageCollector(application)
    with qasync.QEventLoop(application) as loop:
        loop.run_until_complete(_main(application, open_window))


def _application() -> QApplication:
    """Qt aborts when it cannot reach a display, so the reason is given from its last message."""
    said: list[str] = []

    def listen(kind: QtMsgType, _: object, text: str) -> None:
        said.append(text)
        if kind == QtMsgType.QtFatalMsg:
            print(why_qt_failed("\n".join(said)), file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(listen)
    application = QApplication(["mimoflow"])
    qInstallMessageHandler(None)
    return application


async def _main(application: QApplication, open_window: Opener) -> None:
    """A signal asks no questions: live runs are left interrupted, to be resumed."""
    async with AsyncExitStack() as stack:
        using = asyncio.create_task(_use(application, open_window, stack))
        for number in LOOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, using.cancel)
        with suppress(asyncio.CancelledError):
            await using


async def _use(application: QApplication, open_window: Opener, stack: AsyncExitStack) -> None:
    while True:
        try:
            window = await stack.enter_async_context(open_window(application))
            break
        except Exception as error:
            logger.error("The window could not open", exc_info=error)
            if not await try_again(application, str(error) if isinstance(error, Refused) else repr(error)):
                return
    app, closed = window.app, asyncio.Event()
    window.closed.connect(closed.set)
    stack.enter_context(faults_reported(app))
    notifier = Notifier(window, Tray(window))
    app.start(_start_schedules(app, notifier))
    listen = app.coalesced(lambda: _open_requested(window))
    watcher = QFileSystemWatcher([str(requests_folder())], window)
    watcher.directoryChanged.connect(lambda: listen())
    listen()
    app.start(_import_ahead())
    app.start(_reconcile(app))
    await closed.wait()


async def _open_requested(window: Window) -> None:
    for request in await asyncio.to_thread(take_requests):
        if request.run_id:
            window.app.go(ToRun(request.run_id))
        elif request.folder:
            window.app.switch_project(Path(request.folder))
        window.come_forward()


async def _start_schedules(app: AppContext, notifier: Notifier) -> None:
    """Starts the timer once the login shell's PATH is in place, which a run that is due now needs."""
    await adopt_login_path()
    ScheduleTimer(app).failed.connect(notifier.tell_of_failure)


async def _import_ahead() -> None:
    await asyncio.sleep(AFTER_FIRST_SCREEN_S)
    for name in SLOW_IMPORTS:
        await asyncio.to_thread(importlib.import_module, name)


async def _reconcile(app: AppContext) -> None:
    """Commits what a crash left in worktrees."""
    await asyncio.sleep(AFTER_FIRST_SCREEN_S)
    module = await asyncio.to_thread(importlib.import_module, "mimoflow_desktop.runtime.review")
    await module.Review(app.service).reconcile(app.project)
