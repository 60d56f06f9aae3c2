"""The theme, the language, and where data is kept."""

import asyncio
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.forms.labelled import Note
from mimoflow_desktop.ui.forms.rows import Row, RowList
from mimoflow_desktop.ui.settings.bound import BoundMenu, Page, section
from mimoflow_desktop.ui.settings.local_model import size
from mimoflow_desktop.ui.widgets.basics import STRETCH, button, row


def reveal(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def bytes_by_part(top: Path) -> Counter[str]:
    """Keyed by what is directly in `top`, up to the first dot. Links are not followed."""
    sizes: Counter[str] = Counter()
    for parent, _, names in os.walk(top):
        inside = Path(parent).relative_to(top).parts
        for name in names:
            with suppress(OSError):
                sizes[(*inside, name)[0].partition(".")[0]] += Path(parent, name).lstat().st_size
    return sizes


class GeneralPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        themes = [(tr("As the system"), "system"), (tr("Light"), "light"), (tr("Dark"), "dark")]
        languages = [(tr("As the system"), "system"), ("English", "en"), ("简体中文", "zh")]
        self.use, self.total = RowList(tr("Storage")), Note(tr("Measuring…"), "text", "body")
        where = tr("Everything is kept in {folder}. MIMOFLOW_HOME chooses another folder.").format(
            folder=home()
        )
        self.lay_out(
            BoundMenu(desk, ("theme",), tr("Theme"), themes),
            BoundMenu(desk, ("language",), tr("Language, from the next start"), languages),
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
        self.total.say(tr("{size} in all").format(size=size(sizes.total())))
        self.use.set_rows([Row(title, size(sizes[part])) for part, title in parts.items()])
