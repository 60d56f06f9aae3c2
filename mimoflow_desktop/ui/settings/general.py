"""The theme, the language, and the room that data takes."""

import asyncio
from functools import partial

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import bytes_by_part, reveal, size
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.settings.clearing import clear_old
from mimoflow_desktop.ui.settings.controls import SettingMenu
from mimoflow_desktop.ui.settings.page import Findable, Section, SettingsPage
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, row


class GeneralPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        themes = [(tr("As the system"), "system"), (tr("Light"), "light"), (tr("Dark"), "dark")]
        languages = [(tr("As the system"), "system"), ("English", "en"), ("简体中文", "zh")]
        self.use, self.total = ShortList(tr("Storage")), Note(tr("Measuring…"), "text", "body")
        where = tr("Everything is kept in {folder}. MIMOFLOW_HOME chooses another folder.", folder=home())
        self._app, self._outcome = app, Note(kind="body")
        self._clear = button(tr("Clear out…"), lambda: app.start(self._clear_out(), replacing=self))
        self.lay_out(
            SettingMenu(app, ("theme",), tr("Theme"), themes),
            SettingMenu(app, ("language",), tr("Language, from the next start"), languages),
            8,
            Section(tr("Storage"), where),
            self.total,
            self.use,
            row(self._clear, button(tr("Open folder"), lambda: reveal(home())), STRETCH),
            self._outcome,
        )

    async def findable(self) -> list[Findable]:
        show = partial(self.reveal, self._clear, self._clear)
        clearing = Findable(tr("Clear out old runs and worktree folders"), tr("delete, disk space"), show)
        return [*await super().findable(), clearing]

    async def _clear_out(self) -> None:
        self._clear.setEnabled(False)
        try:
            await clear_old(self._app, self, self._outcome)
        finally:
            self._clear.setEnabled(True)
        if self.isVisible():
            self._clear.setFocus()
        await self.refresh()

    async def refresh(self) -> None:
        sizes = await asyncio.to_thread(bytes_by_part, home())
        parts = {
            "store": tr("Runs"),
            "worktrees": tr("Worktrees"),
            "ignored-files": tr("Ignored files kept from worktrees"),
            "models": tr("Local models"),
            "caches": tr("Package caches"),
        }
        self.total.say(tr("{size} in all", size=size(sizes.total())))
        self.use.set_rows([ListRow(title, size(sizes[part])) for part, title in parts.items()])
