"""The menus and their shortcuts. Where the system has no menu bar of its own, they hang from one button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.inbox.panel import InboxPanel
from mimoflow_desktop.ui.routes import Route, ToEditor, ToGallery, ToReview, ToSettings
from mimoflow_desktop.ui.shell.about import show_about, show_log
from mimoflow_desktop.ui.shell.messages import Messages
from mimoflow_desktop.ui.shell.palette import show_palette
from mimoflow_desktop.ui.sidebar.buttons import add_recent, open_folder
from mimoflow_desktop.ui.sidebar.sidebar import Sidebar
from mimoflow_desktop.ui.widgets.header import HELP
from mimoflow_desktop.ui.widgets.menus import Keys, action, drop_down, filled_on_opening

Standard = QKeySequence.StandardKey


def add_menus(
    window: QMainWindow, app: AppContext, sidebar: Sidebar, inbox: InboxPanel, messages: Messages
) -> None:
    bar, everything = window.menuBar(), QMenu(window)
    file, edit, go, about = map(everything.addMenu, (tr("File"), tr("Edit"), tr("Go"), tr("Help")))
    commands: list[QAction] = []

    def command(menu: QMenu, text: str, work: Callable[[], object], *keys: Keys) -> QAction:
        commands.append(action(window, text, work, *keys))
        menu.addAction(commands[-1])
        return commands[-1]

    command(go, tr("Start"), lambda: app.go(ToGallery()), "Ctrl+Shift+L")
    command(go, tr("Review"), lambda: app.go(ToReview()), "Ctrl+Shift+R")
    command(go, tr("Runs"), sidebar.list.take_keys, "Ctrl+L")
    command(go, tr("Search runs"), sidebar.find_runs, "Ctrl+Shift+F")
    command(go, tr("Schedules"), sidebar.schedules.take_keys)
    command(go, tr("Inbox"), inbox.attend, "Ctrl+I")
    command(go, tr("Dismiss messages"), messages.dismiss_all, "Ctrl+.")
    go.addSeparator()

    def open_palette() -> None:
        app.start(show_palette(app, window, commands))

    go.addAction(action(window, tr("Command palette…"), open_palette, "Ctrl+K", "Ctrl+Shift+P"))

    command(file, tr("New script"), lambda: app.go(ToEditor()), Standard.New)
    command(file, tr("Open folder…"), lambda: app.start(open_folder(app, window)), Standard.Open)
    filled_on_opening(file.addMenu(tr("Open recent")), lambda menu: add_recent(menu, app))
    file.addSeparator()
    settings = command(file, tr("Settings"), lambda: app.go(ToSettings()), "Ctrl+,")
    settings.setMenuRole(QAction.MenuRole.PreferencesRole)
    command(file, tr("Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def open_manual(route: Route | None) -> None:
        from mimoflow_desktop.ui.shell.manual import show_manual

        show_manual(window, route)

    command(about, tr("Help for this screen"), lambda: open_manual(app.route), "F1").setObjectName(HELP)
    command(about, tr("Manual"), lambda: open_manual(None))
    command(about, tr("Show log"), lambda: app.start(show_log(window)))
    credit = command(about, tr("About MiMoFlow"), lambda: app.start(show_about(window)))
    credit.setMenuRole(QAction.MenuRole.AboutRole)

    _add_editing(edit, window)
    bar.addActions(everything.actions())
    bar.setVisible(bar.isNativeMenuBar())
    sidebar.menu.setHidden(bar.isNativeMenuBar())
    sidebar.menu.clicked.connect(lambda: drop_down(everything, sidebar.menu))
    action(window, tr("Menu"), sidebar.menu.click, "F10")


def _add_editing(menu: QMenu, window: QWidget) -> None:
    """Widgets know these keys themselves, so the menu only presses them."""

    def press(key: Standard) -> None:
        if focused := window.focusWidget():
            chord = QKeySequence(key)[0]  # type: ignore[index]
            focused.event(QKeyEvent(QEvent.Type.KeyPress, chord.key(), chord.keyboardModifiers()))

    for text, key in (
        (tr("Undo"), Standard.Undo),
        (tr("Redo"), Standard.Redo),
        (tr("Cut"), Standard.Cut),
        (tr("Copy"), Standard.Copy),
        (tr("Paste"), Standard.Paste),
        (tr("Select all"), Standard.SelectAll),
    ):
        action(menu, text, partial(press, key), key).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
