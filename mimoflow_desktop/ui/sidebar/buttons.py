"""The sidebar's one-line buttons, and the project button with its menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QSizePolicy, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import ENTER, literal
from mimoflow_desktop.ui.widgets.dialogs import pick_folder
from mimoflow_desktop.ui.widgets.menus import action, drop_down, passing_menu
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground

HEIGHT = 30


class NavButton(QAbstractButton):
    """A name, with a note at its right end."""

    def __init__(self, name: str, action: Callable[[], object]) -> None:
        super().__init__()
        self._chosen = False
        self.say(name)
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: action())

    def say(self, name: str, note: str = "") -> None:
        self.name, self.note = name, note
        self.setText(literal(name))
        self.setAccessibleName(joined(name, note))
        self.update()

    def mark(self, chosen: bool) -> None:
        self._chosen = chosen
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_ground(painter, self.rect(), RowState(self._chosen, self.underMouse(), self.hasFocus()))
            self.fill(Line(painter, self.rect().adjusted(GAP, 0, -GAP, 0)))

    def fill(self, line: Line) -> None:
        line.text(self.note, "small", "muted", right=True)
        line.text(self.name)


class ProjectButton(NavButton):
    def __init__(self, app: AppContext) -> None:
        super().__init__(tr("No project"), self._offer)
        self._app = app
        self.setAccessibleDescription(tr("Choose a project"))

    def fill(self, line: Line) -> None:
        line.icon("chevron-down", "muted", right=True)
        line.text(self.name, "strong")
        line.text(self.note, "small", "muted")

    def _offer(self) -> None:
        menu = passing_menu(self)
        menu.setMinimumWidth(self.width())
        action(menu, tr("Open folder…"), lambda: self._app.start(open_folder(self._app, self)))
        menu.addSeparator()
        add_recent(menu, self._app)
        drop_down(menu, self)


async def open_folder(app: AppContext, parent: QWidget) -> None:
    if folder := await pick_folder(parent, tr("Open a project folder"), app.project and app.project.parent):
        app.switch_project(folder.resolve())


def add_recent(menu: QMenu, app: AppContext) -> None:
    for folder in (*app.recent_projects(), None):
        item = action(
            menu, _short(folder) if folder else tr("No project"), partial(app.switch_project, folder)
        )
        item.setCheckable(True)
        item.setChecked(folder == app.project)


def _short(folder: Path) -> str:
    return str("~" / folder.relative_to(Path.home()) if folder.is_relative_to(Path.home()) else folder)
