"""The window, on a store that it must not open."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest
from PySide6.QtWidgets import QApplication
from ui.conftest import qt_loop  # noqa: F401

from mimoflow_desktop.store.database import Database
from mimoflow_desktop.ui.app import open_window
from mimoflow_desktop.ui.lifecycle import _use
from mimoflow_desktop.ui.shell import single_instance
from support.window import User


@pytest.mark.usefixtures("qt_loop")
def test_the_window_names_a_newer_and_a_damaged_store_and_opens_once_it_is_moved(
    qapp, qtbot, home, monkeypatch
):
    monkeypatch.setenv("TERM", "xterm")
    Database(home).close()
    single_instance.requests_folder().mkdir()
    path = home / "store.sqlite"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9000'")
    newer = path.read_bytes()
    user, stack = User(qtbot), AsyncExitStack()
    using = asyncio.ensure_future(_use(qapp, lambda app: open_window(app, None, None), stack))

    def told(cause):
        page = user.until(QApplication.activeModalWidget)
        assert user.sees("cannot start", page) and str(path) in user.sees(cause, page).text()

    told("newer MiMoFlow")
    assert path.read_bytes() == newer
    path.write_bytes(damaged := newer[:100] + b"?" * 5000)
    user.click("Try again")
    told("is damaged")
    assert path.read_bytes() == damaged
    moved = path.rename(home / "damaged")
    user.click("Try again")
    window = user.until(
        lambda: next((w for w in qapp.topLevelWidgets() if w.isVisible() and hasattr(w, "app")), None)
    )
    window.close()
    user.wait(using)
    user.wait(stack.aclose())
    window.deleteLater()
    assert moved.read_bytes() == damaged
