"""A table of the settings file whose entries the user adds, edits and removes."""

import shlex
from collections.abc import Callable

import msgspec
from msgspec import UNSET
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget
from shiboken6 import isValid

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import without_keys
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.forms.layout import refill, scroll_to
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.settings.controls import Keys, stored
from mimoflow_desktop.ui.widgets.basics import ENTER, STRETCH, Note, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import confirm


class _EntryForm(QFrame):
    """One entry's form. Enter in a line saves it, and Escape puts it away."""

    def __init__(self, form: SchemaForm, save: Callable[[], object], cancel: Callable[[], None]) -> None:
        super().__init__()
        self.form, self.note, self._save, self._cancel = form, Note(tone="bad"), save, cancel
        buttons = row(STRETCH, button(tr("Cancel"), cancel), button(tr("Save"), save, "primary"))
        self.setProperty("surface", "card")
        self.setLayout(column(form, self.note, buttons, gap=12, margins=16))

    def resizeEvent(self, event: QResizeEvent) -> None:
        scroll_to(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and isinstance(self.focusWidget(), QLineEdit):
            self._save()
        elif event.key() == Qt.Key.Key_Escape:
            self._cancel()
        else:
            super().keyPressEvent(event)


class EntryTable(QWidget):
    """The table. `fields` are schemas: the one called `name` is an entry's key, the rest its values."""

    def __init__(
        self, app: AppContext, keys: Keys, title: str, add: str, fields: Json, required: list[str]
    ) -> None:
        super().__init__()
        self.app, self._keys = app, keys
        self._schema = {"properties": fields, "required": ["name", *required]}
        self.list, self._slot = ShortList(title), column()
        self._change = button(tr("Edit"), lambda: self._edit(self.list.current))
        self._delete = button(tr("Remove"), lambda: app.start(self._remove(self.list.current)), "danger")
        self._add = button(add, lambda: self._edit(None))
        self._buttons = frame(row(self._add, self._change, self._delete, STRETCH))
        self.setLayout(column(self.list, self._buttons, self._slot))
        self.list.moved.connect(self._follow)
        self.list.view.activated.connect(lambda: self._edit(self.list.current))
        app.settings_changed.connect(self._follow)
        self._follow()

    def describe(self, entry: Json) -> str:
        raise NotImplementedError

    def to_form(self, values: dict[str, Json]) -> dict[str, Json]:
        return values

    def from_form(self, name: str, values: dict[str, Json]) -> tuple[str, dict[str, Json]]:
        """The entry to store. A value of None is left out. Raises Refused."""
        return name, values

    @property
    def table(self) -> dict[str, Json]:
        return dict(stored(self.app.service.settings, self._keys))

    def _follow(self) -> None:
        self.list.set_rows([ListRow(name, self.describe(entry), name) for name, entry in self.table.items()])
        for each in (self._change, self._delete):
            each.setEnabled(self.list.current is not None)
            each.setVisible(bool(self.table))

    def _edit(self, name: str | None) -> None:
        value: Json = UNSET
        if name is not None:
            values = self.to_form(msgspec.json.decode(msgspec.json.encode(self.table[name])))
            value = {key: values[key] for key in self._fields() if values.get(key) is not None}
            value["name"] = name
        card = _EntryForm(
            SchemaForm(self._schema, value), lambda: self.app.start(self._save(card, name)), self._close
        )
        refill(self._slot, [card])
        self._buttons.hide()
        card.form.fields.inner["name"].control.setFocus()

    def _fields(self) -> list[str]:
        return [key for key in self._schema["properties"] if key != "name"]

    def _close(self) -> None:
        self._buttons.show()
        self._add.setFocus()
        refill(self._slot, [])

    async def _save(self, card: _EntryForm, old_name: str | None) -> None:
        try:
            given = card.form.value()
        except Refused:
            return
        try:
            name, values = self.from_form(given["name"], {key: given.get(key) for key in self._fields()})
            if name != old_name and name in self.table:
                raise Refused(tr("{name} is already in the list.", name=name))
            await self.app.set((*self._keys, name), values)
            if old_name is not None and old_name != name:
                await self.app.set((*self._keys, old_name), None)
        except Refused as error:
            if isValid(card):  # it may have been put away meanwhile
                card.note.say(str(error))
        else:
            self._close()

    async def _remove(self, name: str) -> None:
        if await confirm(self, tr("Remove {name}?", name=name), "", tr("Remove"), danger=True):
            await self.app.set((*self._keys, name), None)


def read_command(command: str) -> list[str]:
    """A typed command as its words. Raises Refused."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""  # Windows paths stay whole
    try:
        return list(words)
    except ValueError:
        raise Refused(tr("The command has a quotation mark that is not closed.")) from None


def read_pairs(lines: list[str], mark: str) -> dict[str, str]:
    """Typed variables or headers, none of which may hold a secret. Raises Refused."""
    pairs = {}
    for line in lines:
        name, found, value = (part.strip() for part in line.partition(mark))
        if not (name and found):
            raise Refused(tr("Write each line as a name, then “{mark}”, then its value.", mark=mark))
        if is_secret(name, value):
            text = tr(
                "{name} looks like a secret, and the settings file holds none. Write ${{MY_VARIABLE}} for it."
            )
            raise Refused(text.format(name=name))
        pairs[name] = value
    return pairs


def is_secret(name: str, value: str) -> bool:
    as_variable = name.upper().replace("-", "_").replace("AUTHORIZATION", "AUTH")
    return "${" not in value and not without_keys({as_variable: value})
