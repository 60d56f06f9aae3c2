"""Takes a key into the OS keyring or, without one, into memory. A saved key is never shown again."""

import asyncio

from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core import keys
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.theme.tokens import Tone
from mimoflow_desktop.ui.widgets.basics import Note, button, column, row


def where_key_is(source: str, variable: str) -> tuple[str, Tone]:
    """A sentence on the key in force, and its tone."""
    text = {
        "environment": tr("{variable} is set, and is used before any key saved here."),
        "keyring": tr("A key is saved in the system's keyring."),
        "memory": tr(
            "The system's keyring is missing or locked, so this key lasts only until MiMoFlow closes. "
            "To keep it, set {variable}."
        ),
        "command": tr("Its key comes from a command, unless you save one here or set {variable}."),
        "": tr("It is kept in the system's keyring, never in a file. {variable} works too."),
    }[source]
    return text.format(variable=variable), "warn" if source == "memory" else "muted"


class KeyField(QWidget):
    def __init__(self, app: AppContext, verb: str) -> None:
        super().__init__()
        self._app, self._name = app, ""
        self.control = QLineEdit(placeholderText=tr("Paste a key"), echoMode=QLineEdit.EchoMode.Password)
        self.control.setAccessibleName(tr("Key"))
        self.control.returnPressed.connect(self._start)
        self.note = Note()
        self._remove = button(tr("Remove key"), lambda: app.start(self._forget()), "danger")
        self.setLayout(column(row(self.control, button(verb, self._start), self._remove), self.note, gap=4))
        self._remove.hide()

    def serve(self, name: str) -> None:
        if name != self._name:
            if self._name:
                self.control.clear()  # it was meant for another
            self._name = name
            self._app.start(self._describe(), replacing=self)

    def _start(self) -> None:
        self._app.start(self._save(self._name), replacing=self)

    async def _describe(self) -> None:
        providers = await self._app.service.models.discovery.providers()
        source: str
        if provider := next((each for each in providers if each.id == self._name), None):
            source, variable = provider.key_source, provider.key_variable
        else:  # a search service
            source, variable = await asyncio.to_thread(keys.key_source, self._name), keys.variable(self._name)
        self.note.say(*where_key_is(source, variable))
        self._remove.setVisible(source in ("keyring", "memory"))

    async def _save(self, name: str) -> None:
        try:
            await asyncio.to_thread(keys.save_key, name, self.control.text())
        except Refused as error:
            self.note.say(str(error), "bad")
            return
        self.control.clear()
        await self._describe()
        self._app.settings_changed.emit()

    async def _forget(self) -> None:
        await asyncio.to_thread(keys.delete_key, self._name)
        await self._describe()
        self._app.settings_changed.emit()
