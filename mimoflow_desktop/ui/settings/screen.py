"""The Settings screen. Each tab is made when it is first opened."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings import settings_path
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import reveal
from mimoflow_desktop.ui.routes import ToSettings
from mimoflow_desktop.ui.settings.checks import ChecksPage
from mimoflow_desktop.ui.settings.general import GeneralPage
from mimoflow_desktop.ui.settings.limits import LimitsPage
from mimoflow_desktop.ui.settings.models import ModelsPage
from mimoflow_desktop.ui.settings.page import Findable, SettingsPage
from mimoflow_desktop.ui.settings.permissions import PermissionsPage
from mimoflow_desktop.ui.settings.providers import ProvidersPage
from mimoflow_desktop.ui.settings.search import SettingsSearch
from mimoflow_desktop.ui.settings.tools import ToolsPage
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, column, frame, restyle, row, rule
from mimoflow_desktop.ui.widgets.header import Header
from mimoflow_desktop.ui.widgets.menus import action


def _tabs() -> dict[str, tuple[str, Callable[[AppContext], SettingsPage]]]:
    """Each one's title and page, by the name that a route gives it."""
    return {
        "models": (tr("Models"), ModelsPage),
        "providers": (tr("Providers"), ProvidersPage),
        "limits": (tr("Limits"), LimitsPage),
        "tools": (tr("Tools"), ToolsPage),
        "permissions": (tr("Permissions"), PermissionsPage),
        "general": (tr("General"), GeneralPage),
        "checks": (tr("Checks"), ChecksPage),
    }


class SettingsScreen(QWidget):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self.app = app
        self._made: dict[int, SettingsPage] = {}
        header = Header(tr("Settings"), tr("Each change is saved at once, in {file}", file=settings_path()))
        self.search = SettingsSearch(app, self._everything)
        header.buttons.addWidget(self.search.field)
        header.buttons.addWidget(button(tr("Open the file"), lambda: app.start(self._open_file())))
        self.tabs, self.pages = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName(tr("Sections"))
        for title, _ in _tabs().values():
            self.tabs.addTab(title)
        self.mistake = Note(tone="bad", kind="body")
        kept = Note(tr("The file is left as it is. Nothing can be saved or started until it is mended."))
        card = frame(column(self.mistake, kept, gap=4, margins=12), "card", "bad")
        self._banner = frame(column(card, margins=(MARGIN, MARGIN, MARGIN, 0)))
        self._banner.hide()
        tabs = row(self.tabs, STRETCH, margins=(MARGIN, 0, MARGIN, 0))
        self.setLayout(column(header, tabs, rule(), self._banner, self.pages, gap=0, grow=self.pages))
        self.pages.addWidget(self.search)
        self.tabs.currentChanged.connect(self._leave_search)
        self.tabs.tabBarClicked.connect(self.search.field.clear)
        self.search.field.textChanged.connect(self._show_page)
        self.search.chosen.connect(self._go_to)
        action(self, tr("Search settings"), self.search.field.setFocus, "Ctrl+F")
        app.settings_changed.connect(self._follow)

    def open(self, route: ToSettings) -> None:
        if route.tab:
            self.tabs.setCurrentIndex(list(_tabs()).index(route.tab))
        self._leave_search()
        self.app.start(self._reload(), replacing=self)
        self.tabs.setFocus()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self.app.start(self._reload(), replacing=self)

    def _follow(self) -> None:
        self._banner.hide()
        if self.isVisible():
            self._show_page()

    def _page(self, at: int) -> SettingsPage:
        if at not in self._made:
            _, make = list(_tabs().values())[at]
            self._made[at] = make(self.app)
            self.pages.addWidget(self._made[at])
        return self._made[at]

    def _show_page(self) -> None:
        restyle(self.tabs, searching=bool(self.search.words))
        if self.search.words:
            self.pages.setCurrentWidget(self.search)
            return
        page = self._page(self.tabs.currentIndex())
        self.pages.setCurrentWidget(page)
        self.app.start(page.refresh(), replacing=self.pages)

    def _leave_search(self) -> None:
        self.search.field.clear()
        self._show_page()

    async def _everything(self) -> list[tuple[str, Findable]]:
        found = []
        for at in range(self.tabs.count()):
            found += [(self.tabs.tabText(at), each) for each in await self._page(at).findable()]
            await asyncio.sleep(0)  # making every tab at once would be felt
        return found

    def _go_to(self, tab: str, found: Findable) -> None:
        self.tabs.setCurrentIndex([title for title, _ in _tabs().values()].index(tab))
        self._leave_search()
        found.show()

    async def _reload(self) -> None:
        try:
            await self.app.reload_settings()
        except Refused as error:
            self.mistake.say(str(error))
            self._banner.show()
        else:
            self._banner.hide()

    async def _open_file(self) -> None:
        await asyncio.to_thread(settings_path().touch)
        reveal(settings_path())
