"""Reads and works the run screen as a person would."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.widgets.markdown import MarkdownView

LEFT = Qt.MouseButton.LeftButton


def said(view):
    """Its rows, as a screen reader hears them."""
    model = view.model()
    return [model.index(row, 0).data(Qt.ItemDataRole.AccessibleTextRole) for row in range(model.rowCount())]


class Watcher:
    def __init__(self, user, run_id, **route):
        self.user, self.qtbot = user, user.qtbot
        user.app.go(ToRun(run_id, **route))
        self.page = user.until(lambda: user.screen.page)
        self.view, self.cards = self.page.view, self.page.tree.cards

    def ends(self, status="completed", passes=1):
        self.user.until(lambda: self.view.passes == passes and self.view.ended and not self.view.owned)
        if self.page.isVisible():  # drawing the end may open another tab, so no click must come before it
            self.user.until(lambda: self.page.drawn_status == self.view.status)
        assert self.view.status == status, self.view.ended.error
        return self.view.ended.result

    def tab(self, name):
        tabs = self.page.tabs
        at = next(at for at in range(tabs.count()) if tabs.tabText(at) == name)
        self.qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(at).center())
        return self.page.tab

    def labels(self):
        return [node.label for node in self.cards.rows]

    def row(self, label, saying=""):
        """Waits until that card says so."""

        def found():
            rows = enumerate(zip(self.labels(), said(self.cards), strict=True))
            return [at for at, (name, words) in rows if name == label and saying in words]

        return self.user.until(found)[0]

    def open(self, label, saying=""):
        self.tab("Agents")
        self.user.click_row(self.cards, self.cards.model().index(self.row(label, saying), 0))
        return self.page.panel

    def follow(self, label, link):
        self.tab("Agents")
        spot = self.user.until(lambda: self.cards.links(self.row(label)).get(link))
        self.qtbot.mouseClick(self.cards.viewport(), LEFT, pos=spot.center())

    def menu(self, text):
        self.user.click("More actions", self.page.panel)
        menu = self.page.panel.menu
        action = next(action for action in menu.actions() if action.text() == text)
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def reads(self, text):
        """Waits for rendered text."""
        return self.user.until(
            lambda: [v for v in self.user.visible(MarkdownView) if text in v.toPlainText()]
        )[0]

    def field(self, name, kind=QLineEdit):
        return self.user.until(lambda: [w for w in self.user.visible(kind) if w.accessibleName() == name])[0]

    def fill(self, name, text, kind=QLineEdit):
        field = self.field(name, kind)
        field = field.lineEdit() if hasattr(field, "lineEdit") else field
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        return field

    def press(self, key, on=None, modifier=Qt.KeyboardModifier.NoModifier):
        self.user.window.activateWindow()
        self.user.until(self.user.window.isActiveWindow)
        if on:
            on.setFocus()
        self.qtbot.keyClick(QApplication.focusWidget() or self.page, key, modifier)


def watch(user, body, meta="", **options):
    return Watcher(user, user.start(body, meta=meta, **options).id)
