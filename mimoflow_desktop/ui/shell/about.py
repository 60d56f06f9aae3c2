"""About, and the log."""

import asyncio
import platform

from PySide6.QtCore import qVersion
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLabel, QWidget

from mimoflow_desktop import __version__
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.log import log_path
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, column, row, text_box
from mimoflow_desktop.ui.widgets.dialogs import present

LOG_TAIL = 100_000


async def show_about(parent: QWidget) -> None:
    picture = QLabel()
    picture.setPixmap(icon("mimoflow").pixmap(56))
    versions = joined(__version__, f"Python {platform.python_version()}", f"Qt {qVersion()}")
    name = column(Label("MiMoFlow Desktop", "title"), Label(versions, "small", "muted", wrap=True), gap=0)
    name.setContentsMargins(0, 6, 0, 6)
    await present(
        parent,
        tr("About MiMoFlow"),
        row(picture, name, STRETCH, gap=14),
        Label(tr("Run, review and resume multi-agent workflows."), wrap=True),
        Label(tr("Settings and runs are kept in {folder}", folder=home()), "small", "muted", wrap=True),
    )


async def show_log(parent: QWidget) -> None:
    text = text_box(tr("Log"), await asyncio.to_thread(_log))
    text.setPlaceholderText(tr("Nothing has been logged."))
    text.setMinimumSize(800, 440)
    text.moveCursor(QTextCursor.MoveOperation.End)
    await present(parent, tr("Log"), Label(str(log_path()), "small", "muted", wrap=True), text)


def _log() -> str:
    return log_path().read_text("utf-8", "replace")[-LOG_TAIL:] if log_path().exists() else ""
