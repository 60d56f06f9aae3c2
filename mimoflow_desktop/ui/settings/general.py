"""The theme, the language, and where data is kept."""

import asyncio

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import bytes_by_part, reveal, size
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.settings.controls import SettingMenu
from mimoflow_desktop.ui.settings.page import SettingsPage, section
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, row


class GeneralPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        themes = [(tr("As the system"), "system"), (tr("Light"), "light"), (tr("Dark"), "dark")]
        languages = [(tr("As the system"), "system"), ("English", "en"), ("简体中文", "zh")]
        self.use, self.total = ShortList(tr("Storage")), Note(tr("Measuring…"), "text", "body")
        where = tr("Everything is kept in {folder}. MIMOFLOW_HOME chooses another folder.", folder=home())
        self.lay_out(
            SettingMenu(app, ("theme",), tr("Theme"), themes),
            SettingMenu(app, ("language",), tr("Language, from the next start"), languages),
            8,
            section(tr("Storage"), where),
            self.total,
            self.use,
            row(button(tr("Open folder"), lambda: reveal(home())), STRETCH),
        )

    async def refresh(self) -> None:
        sizes = await asyncio.to_thread(bytes_by_part, home())
        parts = {
            "store": tr("Runs"),
            "worktrees": tr("Worktrees"),
            "models": tr("Local models"),
            "caches": tr("Package caches"),
        }
        self.total.say(tr("{size} in all", size=size(sizes.total())))
        self.use.set_rows([ListRow(title, size(sizes[part])) for part, title in parts.items()])
