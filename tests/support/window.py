"""Uses the real window as a person would. The runtime runs on Qt's loop while a test waits."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from mimoflow_desktop.core.events import RunOptions
from support.scripts import MODEL, script


class User:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, None

    @property
    def app(self):
        return self.window.app

    @property
    def screen(self):
        return self.window.screens.currentWidget()

    def until(self, condition, seconds=30):
        """Waits for the condition to give something, and gives that."""
        found = []
        self.qtbot.waitUntil(lambda: bool(found.append(condition()) or found[-1]), timeout=seconds * 1000)
        return found[-1]

    def wait(self, work):
        task = asyncio.ensure_future(work)
        self.until(task.done)
        return task.result()

    def visible(self, kind, inside=None):
        """In the dialog that is open, or else in the window."""
        top = inside or QApplication.activeModalWidget() or self.window
        return [widget for widget in top.findChildren(kind) if widget.isVisible()]

    def button(self, text, inside=None):
        buttons = self.visible(QAbstractButton, inside)
        return next((b for b in buttons if text in (b.text(), b.accessibleName()) and b.isEnabled()), None)

    def click(self, text, inside=None):
        self.qtbot.mouseClick(self.until(lambda: self.button(text, inside)), Qt.MouseButton.LeftButton)

    def click_row(self, view, index):
        view.scrollTo(index)
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center())

    def press(self, *chords):
        """Keys such as "Ctrl+K", to whatever has the focus."""
        for chord in chords:
            top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
            if not QApplication.activePopupWidget() and not top.isActiveWindow():
                top.activateWindow()
                self.until(top.isActiveWindow)
            keys = QKeySequence(chord)[0]
            self.qtbot.keyClick(top.focusWidget() or top, keys.key(), keys.keyboardModifiers())

    def pick(self, text):
        """Clicks that item of the menu that is open."""
        menu = self.until(QApplication.activePopupWidget)
        item = next(item for item in menu.actions() if item.text() == text)
        self.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(item).center())

    def sees(self, text, inside=None):
        """Waits for a label that holds the text."""
        return self.until(lambda: next((w for w in self.visible(QLabel, inside) if text in w.text()), None))

    def start(self, body, name="test", meta="", **options):
        """Starts a run in the open project without the launch form, and gives its view."""
        chosen = RunOptions(**{"model": MODEL} | options)
        return self.wait(self.app.service.start(script(body, name, meta), self.app.project, options=chosen))
