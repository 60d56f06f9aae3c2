"""Shortcuts, and menus that never block the loop."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from mimoflow_desktop.ui.widgets.basics import literal

Keys = str | QKeySequence.StandardKey


def action(owner: QWidget, text: str, work: Callable[[], object], *keys: Keys) -> QAction:
    """Makes an action with these shortcuts, and adds it to `owner`, which may be a menu."""
    made = QAction(literal(text), owner)
    made.setShortcuts([QKeySequence(key) for key in keys])
    made.triggered.connect(lambda: work())
    owner.addAction(made)
    return made


def shortcut(widget: QWidget, keys: str, work: Callable[[], object]) -> None:
    """Adds a shortcut that works while the focus is in that widget."""
    QShortcut(QKeySequence(keys), widget, work).setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)


def drop_down(menu: QMenu, under: QWidget) -> None:
    menu.popup(under.mapToGlobal(under.rect().bottomLeft()))


def filled_on_opening(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def passing_menu(parent: QWidget) -> QMenu:
    """A menu to fill and `popup()` once. It is deleted when it closes."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu
