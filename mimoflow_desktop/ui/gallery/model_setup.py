"""The first run: a field for an address or a key, the models within reach, and the local model."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import ModelList
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.layout import scrolled
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.gallery.connect_box import ConnectBox
from mimoflow_desktop.ui.settings.local_model import LocalModels
from mimoflow_desktop.ui.settings.model_test import show_model_test
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row


class ModelSetup(QWidget):
    """The model set-up page. It looks for servers on this machine only when the user opens it."""

    chosen = Signal(str)

    def __init__(self, app: AppContext, back: Callable[[], None]) -> None:
        super().__init__()
        self._app = app
        self.found = ShortList(tr("Models found"), tr("Use"), most=6)
        self.status, self.error = Note(), Note(tone="bad")
        self._lists: list[ModelList] = []
        self.connect_box, self.local = ConnectBox(app), LocalModels(app)
        self.back = button(tr("Back"), back, "link")
        body = column(
            row(Label(tr("Set up a model"), "title"), STRETCH, self.back),
            self.error,
            8,
            Label(tr("Your server or provider"), "strong"),
            self.connect_box,
            12,
            row(Label(tr("Found here"), "strong"), STRETCH, button(tr("Look again"), self.look, "link")),
            self.found,
            self.status,
            12,
            Label(tr("On this computer"), "strong"),
            self.local,
            STRETCH,
            margins=(MARGIN, 16, MARGIN, MARGIN),
        )
        self.setLayout(column(scrolled(body)))
        self.setFocusProxy(self.connect_box)
        for picked in (self.connect_box.chosen, self.found.used, self.local.chosen):
            picked.connect(lambda name: app.start(self._use(name)))
        for models in (self.connect_box.models, self.found):
            models.offer_aside(tr("Test…"), "T", lambda name: app.start(self._test(name)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.back.click()
        else:
            super().keyPressEvent(event)

    def look(self, wanted: str = "") -> None:
        self._app.start(self._look(), replacing=self)
        self._app.start(self.local.look(wanted), replacing=self.local)

    async def _look(self) -> None:
        discovery = self._app.service.models.discovery
        self.status.say(tr("Looking for keys, Ollama and LM Studio…"))
        self._show_found(await discovery.ready())
        self._show_found(self._lists + await discovery.nearby())
        nothing = tr("No key is in the environment, and neither Ollama nor LM Studio offers a model.")
        self.status.say("" if self.found.view.rows else nothing)

    def _show_found(self, lists: list[ModelList]) -> None:
        self._lists = lists
        self.found.set_rows(
            [
                ListRow(model.name if each.provider == "acp" else model.short_name, each.title, model.name)
                for each in lists
                for model in each.models
            ]
        )

    async def _save_provider(self, name: str) -> None:
        """A model that was found here can be opened only once its provider is in the settings."""
        for each in self._lists:
            if each.entry and name.startswith(f"{each.provider}/"):
                await self._app.set(("models", "providers", each.provider), each.entry)

    async def _test(self, name: str) -> None:
        await self._save_provider(name)
        await show_model_test(self._app, self, name)

    async def _use(self, name: str) -> None:
        """The first model to be chosen becomes the default."""
        settings = self._app.service.settings.models
        try:
            await self._save_provider(name)
            if not settings.default:
                await self._app.set(("models", "default"), name)
        except Refused as error:
            self.error.say(str(error))
        else:
            self.error.say("")
            self.chosen.emit(name)
            self.connect_box.clear()
