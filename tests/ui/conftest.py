import asyncio
import gc
from contextlib import AsyncExitStack

import pytest
import qasync
from PySide6.QtCore import QLocale

from mimoflow_desktop.core.language import translate_with
from mimoflow_desktop.ui.app import open_window
from support.window import User

QLocale.setDefault(QLocale("en_US"))  # sizes and dates read the same for every developer


@pytest.fixture
def qt_loop(qapp):
    """As in the app: asyncio runs on Qt's loop, and garbage is collected on this thread only."""
    gc.disable()
    loop = qasync.QEventLoop(qapp, already_running=True)
    asyncio.set_event_loop(loop)
    yield loop
    qapp.aboutToQuit.disconnect(loop._after_run_forever)
    loop._QEventLoop__is_running = False
    asyncio.events._set_running_loop(None)
    loop.close()
    asyncio.set_event_loop(None)


@pytest.fixture
def launch(qapp, qtbot, qt_loop, caplog):
    """`launch(folder)` opens the real window. The test fails if the window logs a fault."""
    user, stack = User(qtbot), AsyncExitStack()

    def close():
        user.wait(stack.aclose())
        if user.window:
            user.window.deleteLater()
            qtbot.wait(1)

    def launch(folder=None, run_id=None):
        close()
        user.window = user.wait(stack.enter_async_context(open_window(qapp, folder, run_id)))
        if not user.app.memory.contains("geometry"):  # the offscreen platform's screen is small
            user.window.resize(1440, 900)
        return user

    yield launch
    close()
    translate_with(str)  # a window in Chinese leaves its translator behind
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def user(launch, project, model):
    return launch(project.path)
