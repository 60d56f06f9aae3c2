"""The window that stands in when the settings or the store cannot be opened."""

from PySide6.QtWidgets import QApplication

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.ui.disk import reveal
from mimoflow_desktop.ui.theme.style import apply_theme
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, row
from mimoflow_desktop.ui.widgets.dialogs import new_dialog, shown


async def try_again(application: QApplication, cause: str) -> bool:
    apply_theme(application, "system")
    dialog = new_dialog(None, "MiMoFlow", 560)
    folder = button(tr("Open the data folder"), lambda: reveal(home()))
    again = button(tr("Try again"), dialog.accept, "primary")
    title = Label(tr("MiMoFlow cannot start"), "heading")
    buttons = row(folder, STRETCH, button(tr("Quit"), dialog.reject), again)
    dialog.setLayout(column(title, Label(cause, wrap=True), STRETCH, 4, buttons, margins=MARGIN))
    again.setDefault(True)
    again.setFocus()
    return bool(await shown(dialog))
