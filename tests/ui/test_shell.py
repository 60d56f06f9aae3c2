import asyncio
import gc
import logging
import math
import os
import signal
import subprocess
import sys
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from mimoflow_desktop.core.login import adopt_login_path
from mimoflow_desktop.ui.app import open_window, run_window
from mimoflow_desktop.ui.lifecycle import _use
from mimoflow_desktop.ui.routes import ToEditor, ToGallery, ToReview, ToRun, ToSettings
from mimoflow_desktop.ui.shell import garbage, messages, qt_errors, single_instance
from mimoflow_desktop.ui.shell.faults import faults_reported
from mimoflow_desktop.ui.sidebar import runs
from support.project import until
from support.run_page import watch
from support.window import User

HELD = "return agent(P('a', {gate: 'g', ...R('a.txt')}, {say: 'A'}))"
linux = pytest.mark.skipif(sys.platform != "linux", reason="It uses Linux's programs")


@pytest.fixture
def closed(user):
    seen = []
    user.window.closed.connect(lambda: seen.append(True))
    return seen


def faults(caplog):
    """Takes the logged faults, which would otherwise fail the test."""
    found = [record.exc_info[0] for record in caplog.records if record.levelno == logging.ERROR]
    caplog.clear()
    return found


def test_errors_stay_and_can_be_copied_while_news_passes(user, monkeypatch):
    monkeypatch.setattr(messages, "PASSING_MS", 50)
    user.app.told.emit("long " * 200, True)
    user.app.told.emit("Saved", False)
    user.until(lambda: list(user.window.messages._cards) == ["long " * 200] and user.button("Copy"))
    user.click("Copy", user.window.messages)
    assert QGuiApplication.clipboard().text() == "long " * 200
    user.click("Dismiss")
    assert user.window.messages.isHidden()


def test_faults_in_views_are_reported_and_stop_no_run(user, model, caplog, monkeypatch):
    view = user.start(HELD)
    with faults_reported(user.app), monkeypatch.context() as patch:
        QTimer.singleShot(0, lambda: 1 / 0)
        user.sees("ZeroDivisionError")
        asyncio.get_event_loop().call_soon({}.pop, "key")
        user.sees("KeyError")
        user.until(user.window.sidebar.list.model().rowCount)
        patch.setattr(runs, "when", None)
        user.window.sidebar.list.viewport().update()
        user.sees("TypeError")
        user.press("Ctrl+.")
        model.open("g")
        assert user.until(lambda: view.ended).result == "A"
        assert user.window.messages.isHidden()
    assert faults(caplog) == [ZeroDivisionError, KeyError, TypeError]


def test_a_screen_that_cannot_open_can_be_tried_again(user, caplog, monkeypatch):
    monkeypatch.setattr(ToSettings, "screen", "nowhere:Screen")
    user.click("Settings")
    user.sees("This screen could not be opened")
    monkeypatch.setattr(ToSettings, "screen", ToGallery.screen)
    monkeypatch.setattr(type(user.window._made[ToGallery.screen]), "open", lambda *_: None)
    user.click("Try again")
    assert user.screen is user.window._made[ToGallery.screen]
    assert len(faults(caplog)) == 1


def test_keys_menus_and_buttons_lead_to_each_place(user):
    user.app.went.disconnect(user.window._show)
    places = {"Ctrl+Shift+R": ToReview, "Ctrl+,": ToSettings, "Ctrl+N": ToEditor, "Ctrl+Shift+L": ToGallery}
    for keys, place in places.items():
        user.press(keys)
        assert user.app.route == place()
    for name, place in (("Review", ToReview), ("Start", ToGallery)):
        user.click(name, user.window.sidebar)
        assert user.app.route == place()
    QGuiApplication.clipboard().setText("pasted")
    user.press("Ctrl+Shift+F", "F10")
    user.pick("Edit")
    user.until(lambda: QApplication.activePopupWidget().title() == "Edit")
    user.pick("Paste")
    assert user.window.sidebar.search.text() == "pasted"


def test_recent_projects_are_listed_afresh_each_time(user):
    for _ in range(2):
        user.press("F10")
        user.pick("File")
        user.until(lambda: QApplication.activePopupWidget().title() == "File")
        user.pick("Open recent")
        user.until(lambda: QApplication.activePopupWidget().title() == "Open recent")
        assert len(QApplication.activePopupWidget().actions()) == 2
        user.pick("No project")
        assert not user.app.project


def test_the_palette_finds_commands_workflows_and_runs(user, project, home):
    project.workflow("return 1", "release-notes")
    view = user.start("return 1", "nightly")
    (home / "mimoflow.log").write_text("a logged line")

    def choose(words):
        user.press("Ctrl+K")
        palette = user.until(QApplication.activePopupWidget)
        user.qtbot.keyClicks(user.visible(QLineEdit, palette)[0], words)
        user.until(palette.list.model().rowCount)
        user.press("Return")

    choose("NOTES release-")
    assert user.until(lambda: user.app.route.script).meta.name == "release-notes"
    choose("nightly")
    user.until(lambda: user.app.route == ToRun(view.id))
    choose("show log")
    dialog = user.until(lambda: user.button("Close") and QApplication.activeModalWidget())
    assert dialog.findChild(QPlainTextEdit).toPlainText() == "a logged line"
    user.click("Close")
    choose("about mimo")
    user.sees(str(home))
    user.click("Close")


def test_quitting_offers_to_pause_and_waits_for_it(user, model, closed):
    view = user.start(HELD)
    user.until(lambda: model.log)
    user.press("Ctrl+Q")
    user.sees("A run is still working")
    user.click("Pause and quit")
    user.sees("Pausing…")
    assert not closed
    model.open("g")
    user.until(lambda: closed)
    assert view.status == "paused"


def test_quitting_can_be_called_off_or_hurried(user, model, closed):
    user.start(HELD)
    user.until(lambda: model.log)
    user.window.close()
    user.sees("A run is still working")
    user.press("Esc")
    user.until(user.window._quitting.done)
    assert not closed and user.window.isVisible()
    user.window.close()
    user.click("Pause and quit")
    user.sees("Pausing…")
    user.click("Quit now")
    user.until(lambda: closed)


def test_a_screen_can_keep_the_window_open(user, closed):
    answers = [True, False]

    async def may_leave():
        return answers.pop()

    user.screen.may_leave = may_leave
    for expected in ([], [True]):
        user.window.close()
        user.until(user.window._quitting.done)
        assert closed == expected


@pytest.mark.parametrize("open_during_an_import", [False, True])
def test_a_closed_run_is_freed(user, monkeypatch, open_during_an_import):
    monkeypatch.setattr(garbage, "TICK_MS", 1)
    monkeypatch.setattr(garbage, "BUSY_S", math.inf if open_during_an_import else -1)
    monkeypatch.setattr(garbage, "sys", SimpleNamespace(modules={}))  # no later import freezes it
    first = watch(user, "return 1")
    first.ends()
    run_id, views, litter = first.view.id, user.app.service.history.views, []
    gc.collect()  # which makes it old
    if open_during_an_import:
        gc.freeze()
    del first
    watch(user, "return 2").ends()
    assert run_id in views
    collector = garbage.GarbageCollector(user.window)
    user.until(lambda: litter.append([[] for _ in range(800)]) or run_id not in views)
    collector.deleteLater()
    gc.unfreeze()


def test_the_size_is_remembered(launch):
    user = launch()
    user.window.resize(900, 610)
    assert launch().window.height() == 610


@linux
def test_path_comes_from_the_login_shell_only_on_a_desktop(program, monkeypatch):
    shell = program("login", 'echo welcome; PATH=/opt/node:$PATH; eval "$2"; echo bye')
    monkeypatch.setenv("SHELL", str(shell))
    monkeypatch.setattr(os, "isatty", lambda _: False)
    before = os.get_exec_path()
    monkeypatch.setenv("TERM", "xterm")
    asyncio.run(adopt_login_path())
    assert os.get_exec_path() == before
    monkeypatch.delenv("TERM")
    asyncio.run(adopt_login_path())
    assert os.get_exec_path() == ["/opt/node", *dict.fromkeys(before)]


@linux
def test_the_terminal_says_why_qt_cannot_start(project, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    done = project.cli()
    assert done.returncode == 1 and "cannot open its window" in done.stderr
    monkeypatch.setattr(qt_errors, "LIBRARIES", {"libc.so.6": "libc6"})
    assert "no display" in qt_errors.why_qt_failed("")
    qt_errors.LIBRARIES["libabsent.so.1"] = "libabsent1"
    assert "apt install libabsent1\n" in qt_errors.why_qt_failed("")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_second_launch_steers_the_first_and_a_signal_closes_it(project, home, tmp_path, number):
    (other := tmp_path / "other").mkdir()
    first = project.spawn("open", ".", stderr=subprocess.PIPE)
    until((home / "window.ini").exists)
    assert project.cli("open", other).returncode == 0
    until(lambda: f"open={other}" in (home / "window.ini").read_text())
    first.send_signal(number)
    assert b"Traceback" not in first.communicate(timeout=30)[1]
    assert first.returncode == 0
    assert "geometry" in (home / "window.ini").read_text()


def test_a_window_that_does_not_answer_is_reported(monkeypatch, capsys):
    monkeypatch.setattr(single_instance, "PATIENCE_S", 0)
    with single_instance.only_window(single_instance.OpenRequest(None, None)):
        assert run_window(None, None) == 1
    assert "does not answer" in capsys.readouterr().err
    assert not single_instance.take_requests()


def test_a_settings_mistake_is_shown_until_it_is_mended(qapp, qtbot, qt_loop, home, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    home.mkdir()
    single_instance.requests_folder().mkdir()
    (home / "settings.toml").write_text("theme = 'plaid'")
    user, stack = User(qtbot), AsyncExitStack()
    using = asyncio.ensure_future(_use(qapp, lambda app: open_window(app, None, None), stack))
    user.sees("plaid", user.until(QApplication.activeModalWidget))
    (home / "settings.toml").write_text("theme = 'light'")
    user.click("Try again")
    window = user.until(
        lambda: next((w for w in qapp.topLevelWidgets() if w.isVisible() and hasattr(w, "app")), None)
    )
    window.close()
    user.wait(using)
    user.wait(stack.aclose())
    window.deleteLater()
