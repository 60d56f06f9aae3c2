"""The open project's name and branch, and the ways to another."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.sidebar.nav import NavButton
from mimoflow_desktop.ui.widgets.dialogs import pick_folder
from mimoflow_desktop.ui.widgets.menus import action, drop_down, passing_menu
from mimoflow_desktop.ui.widgets.painting import Line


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
