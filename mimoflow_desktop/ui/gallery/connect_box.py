"""Connects a provider from a pasted address or key, and offers its models."""

import asyncio

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core import keys
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.model_info import KeyNeeded, ModelList
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.inputs import ComboBox
from mimoflow_desktop.ui.forms.model_menu import model_detail
from mimoflow_desktop.ui.forms.rows import TWO_LINES, ListRow, ShortList
from mimoflow_desktop.ui.settings.key_field import where_key_is
from mimoflow_desktop.ui.widgets.basics import Note, button, column, line_field, row

MOST_ROWS = 6
SHORTEST_HIDDEN = 20  # text this long that is no address is taken for a key, and not shown


class ConnectBox(QWidget):
    """The box for an address or key. It sends nothing before Enter or Connect.

    A key goes only where the user has said.
    """

    chosen = Signal(object)  # a model's name

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app, self._discovery = app, app.service.models.discovery
        self._connected: ModelList | None = None
        self.line, self.key = line_field(tr("Address or key")), line_field(tr("Its key"))
        self.line.setPlaceholderText(tr("http://gpu-box:8000, or a key"))
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.owner = ComboBox()
        self.owner.setAccessibleName(tr("Provider"))
        self.owner.setPlaceholderText(tr("Choose its provider"))
        self.status, self.key_note = Note(), Note()
        self.search = line_field(tr("Search its models, or type a name"))
        self.models = ShortList(tr("Its models"), tr("Use"), most=MOST_ROWS, row_height=TWO_LINES)
        self._go = button(tr("Connect"), self._start)
        parts = self.owner, self.key, self.status, self.key_note, self.search, self.models
        self.setLayout(column(row(self.line, self._go), *parts))
        self.setFocusProxy(self.line)
        self.line.textEdited.connect(self._start_afresh)
        self.line.returnPressed.connect(self._start)
        self.key.returnPressed.connect(self._start)
        self.search.textChanged.connect(self._show_models)
        self.search.returnPressed.connect(self.models.setFocus)
        self.models.used.connect(self.chosen)
        self._start_afresh()

    def clear(self) -> None:
        self.line.clear()
        self._start_afresh()

    def _start_afresh(self) -> None:
        """What was found or entered for the last text must not be used for this one."""
        self._app.cancel(self)
        text = self.line.text()
        is_key = len(text) >= SHORTEST_HIDDEN and not self._discovery.is_address(text)
        self.line.setEchoMode(QLineEdit.EchoMode.Password if is_key else QLineEdit.EchoMode.Normal)
        self.key.clear()
        self.owner.clear()
        for part in self.key, self.owner:
            part.hide()
        self.status.say(tr("Paste your server's address or a provider's key, and press Enter."), "muted")
        self._clear_models()

    def _start(self) -> None:
        if text := self.line.text().strip():
            self._app.start(self._connect(text), replacing=self)
        else:
            self.line.setFocus()

    async def _connect(self, text: str) -> None:
        self._clear_models()
        is_address = self._discovery.is_address(text)
        owner = None if is_address else self._discovery.owner_of_key(text) or self.owner.currentData()
        if not (is_address or owner):
            await self._ask_owner()
            return
        key = self.key.text().strip() if is_address else text
        self.status.say(tr("Asking for its models…"), "muted")
        try:
            found = await (
                self._discovery.models_of(owner, key) if owner else self._discovery.models_at(text, key)
            )
            await self._save(found, key)
        except Refused as error:
            if is_address and isinstance(error, KeyNeeded):
                self.key.show()
                self.key.setFocus()
                if not key:
                    self.status.say(tr("It needs a key. Paste that, and press Enter."), "text")
                    return
            self.status.say(str(error), "bad")
        else:
            self._announce(found)

    async def _ask_owner(self) -> None:
        providers = await self._discovery.providers()
        self.owner.clear()
        for each in providers:
            if each.needs_key:
                self.owner.addItem(each.title, each.id)
        self.owner.show()
        self.owner.setFocus()
        text = tr("Choose whose key this is, then Connect. If it is an address, begin it with http://.")
        self.status.say(text, "text")

    async def _save(self, found: ModelList, key: str) -> None:
        if found.entry:
            await self._app.set(("models", "providers", found.provider), found.entry)
        if key:
            await asyncio.to_thread(keys.save_key, found.provider, key)
            self._app.settings_changed.emit()
            provider = next(each for each in await self._discovery.providers() if each.id == found.provider)
            self.key_note.say(*where_key_is(provider.key_source, provider.key_variable))

    def _announce(self, found: ModelList) -> None:
        if found.confirmed:
            one = tr("{title} is connected, with 1 model.")
            text = plural(len(found.models), one, tr("{title} is connected, with {n} models."))
            self.status.say(text.format(title=found.title), "good" if found.models else "warn")
        else:
            text = tr("{title} gives no list of models, so its key is untried. Pick one, or type its name.")
            self.status.say(text.format(title=found.title), "warn")
        self._connected = found
        self._show_models()
        self.search.setVisible(not (found.confirmed and 0 < len(found.models) <= MOST_ROWS))
        (self.models if self.search.isHidden() else self.search).setFocus()

    def _clear_models(self) -> None:
        self._connected = None
        self.key_note.say("")
        self.search.clear()
        self.search.hide()
        self._show_models()

    def _show_models(self) -> None:
        typed, found = self.search.text().strip(), self._connected
        words = typed.lower().split()
        models = [m for m in found.models if all(w in m.short_name.lower() for w in words)] if found else []
        rows = [ListRow(model.short_name, model_detail(model), model.name) for model in models]
        could_be_a_name = len(words) == 1 and typed not in [each.title for each in rows]
        if found and could_be_a_name and not (rows and found.confirmed):
            rows.append(ListRow(typed, tr("not in its list"), f"{found.provider}/{typed}"))
        self.models.set_rows(rows)
