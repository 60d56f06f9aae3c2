"""The first run: the models within reach, a field for a key, and the local model."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.agents.models import discovery
from mimoflow_desktop.agents.models.discovery import LM_STUDIO, Found
from mimoflow_desktop.agents.models.providers import BUILT_IN, address_of, providers
from mimoflow_desktop.agents.outside.model import installed
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import variable
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.forms.inputs import Menu
from mimoflow_desktop.ui.forms.layout import scrolled
from mimoflow_desktop.ui.forms.rows import Row, ShortList
from mimoflow_desktop.ui.settings.key_field import KeyField
from mimoflow_desktop.ui.settings.local_model import LocalModels
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row


class ModelSetup(QWidget):
    """Servers on this machine are looked for only when the user opens this."""

    chosen = Signal(str)

    def __init__(self, desk: Desk, back: Callable[[], None]) -> None:
        super().__init__()
        self._desk = desk
        self.found = ShortList(tr("Models found"), tr("Use"), most=6)
        self.status, self.error = Note(), Note(tone="bad")
        self.provider = Menu((each.title, each.id) for each in BUILT_IN if each.needs_key)
        self.provider.setAccessibleName(tr("Provider"))
        self.key, self.local = KeyField(desk, tr("Save and use")), LocalModels(desk)
        self.back = button(tr("Back"), back, "link")
        body = column(
            row(Label(tr("Set up a model"), "title"), STRETCH, self.back),
            self.error,
            8,
            row(Label(tr("Found here"), "strong"), STRETCH, button(tr("Look again"), self.look, "link")),
            self.found,
            self.status,
            12,
            Label(tr("With a key"), "strong"),
            self.provider,
            self.key,
            12,
            Label(tr("On this computer"), "strong"),
            self.local,
            STRETCH,
            margins=(MARGIN, 16, MARGIN, MARGIN),
        )
        self.setLayout(column(scrolled(body)))
        self.provider.currentIndexChanged.connect(lambda: self.key.serve(self.provider.currentData()))
        self.key.serve(self.provider.currentData())
        self.found.used.connect(lambda name: desk.start(self._use(name)))
        self.local.chosen.connect(lambda name: desk.start(self._use(name)))
        self.key.saved.connect(self._key_saved)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.back.click()
        else:
            super().keyPressEvent(event)

    def look(self, wanted: str = "") -> None:
        self._desk.start(self._look(), replacing=self)
        self._desk.start(self.local.look(wanted), replacing=self.local)

    async def _look(self) -> None:
        settings = self._desk.service.settings.models
        self.status.say(tr("Looking for keys, Ollama and LM Studio…"))
        found = [_row(each) for each in await asyncio.to_thread(discovery.with_keys, settings)]
        agents = await asyncio.to_thread(installed, self._desk.service.settings)
        found += [Row(name, tr("Outside agent, on its own login"), name) for name in agents]
        self.found.set_rows(found)
        found = found + [_row(each) for each in await discovery.on_servers(settings)]
        self.found.set_rows(found)
        nothing = tr("No key is in the environment, and neither Ollama nor LM Studio offers a model.")
        self.status.say("" if found else nothing)

    def _key_saved(self, name: str) -> None:
        models = providers(self._desk.service.settings.models)[name].models
        if models:
            self._desk.start(self._use(f"{name}/{models[0]}"))

    async def _use(self, name: str) -> None:
        """The first model to be chosen becomes the default."""
        settings = self._desk.service.settings.models
        try:
            if name.startswith(f"{LM_STUDIO.id}/") and LM_STUDIO.id not in providers(settings):
                entry = {"title": LM_STUDIO.title, "address": address_of(LM_STUDIO), "needs_key": False}
                await self._desk.set(("models", "providers", LM_STUDIO.id), entry)
            if not settings.default:
                await self._desk.set(("models", "default"), name)
        except Refused as error:
            self.error.say(str(error))
        else:
            self.error.say("")
            self.chosen.emit(name)


def _row(found: Found) -> Row:
    how = {"environment": variable(found.provider.id), "keyring": tr("Key saved")}.get(found.through, "")
    return Row(found.model, how or found.provider.title, found.name)
