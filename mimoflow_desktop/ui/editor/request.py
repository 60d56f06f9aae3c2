"""Asks what an agent should write. The answer spends, so the question names the model."""

from PySide6.QtWidgets import QDialog, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.inputs import TextArea
from mimoflow_desktop.ui.widgets.dialogs import choose
from mimoflow_desktop.ui.widgets.menus import shortcut


async def ask_request(app: AppContext, parent: QWidget, title: str, request: str = "") -> str:
    """Gives "" if it is cancelled. Raises Refused if the settings have a mistake."""
    await app.reload_settings()
    if model := app.default_model:
        hint = tr(
            "A read-only agent on {model} looks at the project and writes it. "
            "The script does not run until you press Run.",
            model=model,
        )
    else:
        hint = tr("This needs a default model, and none is set up yet.")
    field = TextArea(lines=5)
    field.setPlainText(request)
    field.setAccessibleName(title)

    def submit() -> None:
        if isinstance(dialog := field.window(), QDialog):
            dialog.done(1)

    shortcut(field, "Ctrl+Return", submit)
    chosen = await choose(parent, title, hint, [(tr("Write it"), "primary")], field)
    return "" if chosen is None else field.toPlainText().strip()
