"""A table of the settings file whose entries the user adds, edits and removes."""

import msgspec
from msgspec import UNSET
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.forms.inputs import refill
from mimoflow_desktop.ui.forms.labelled import Note
from mimoflow_desktop.ui.forms.rows import Row, RowList
from mimoflow_desktop.ui.settings.bound import Keys, stored
from mimoflow_desktop.ui.widgets.basics import STRETCH, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import confirm


class Entries(QWidget):
    """`fields` are schemas. The one called `name` is the entry's key; the rest are its values."""

    def __init__(
        self, desk: Desk, keys: Keys, title: str, add: str, fields: Json, required: list[str]
    ) -> None:
        super().__init__()
        self.desk, self._keys = desk, keys
        self._schema = {"properties": fields, "required": ["name", *required]}
        self._form: SchemaForm | None = None
        self._editing: str | None = None
        self.list, self.note, self._slot = RowList(title), Note(tone="bad"), column()
        self._change = button(tr("Edit"), lambda: self._edit(self.list.current))
        self._delete = button(tr("Remove"), lambda: desk.start(self._remove(self.list.current)), "danger")
        self._add = button(add, lambda: self._edit(None))
        self._buttons = frame(row(self._add, self._change, self._delete, STRETCH))
        save = button(tr("Save"), lambda: desk.start(self._save()), "primary")
        ending = row(STRETCH, button(tr("Cancel"), self._close), save)
        self._card = frame(column(self._slot, self.note, ending, gap=12, margins=16), "card")
        self._card.hide()
        self.setLayout(column(self.list, self._buttons, self._card))
        self.list.moved.connect(self._follow)
        self.list.view.activated.connect(lambda: self._edit(self.list.current))
        desk.settings_changed.connect(self._follow)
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
        return dict(stored(self.desk.service.settings, self._keys))

    def _follow(self) -> None:
        self.list.set_rows([Row(name, self.describe(entry), name) for name, entry in self.table.items()])
        for each in (self._change, self._delete):
            each.setEnabled(self.list.current is not None)
            each.setVisible(bool(self.table))

    def _edit(self, name: str | None) -> None:
        value: Json = UNSET
        if name is not None:
            values = self.to_form(msgspec.json.decode(msgspec.json.encode(self.table[name])))
            value = {"name": name} | {
                key: values.get(key) for key in self._fields() if values.get(key) is not None
            }
        self._editing, self._form = name, SchemaForm(self._schema, value)
        refill(self._slot, [self._form])
        self.note.say("")
        self._card.show()
        self._buttons.hide()
        self._form.fields.inner["name"].control.setFocus()

    def _fields(self) -> list[str]:
        return [key for key in self._schema["properties"] if key != "name"]

    def _close(self) -> None:
        self._buttons.show()
        self._add.setFocus()
        self._card.hide()

    async def _save(self) -> None:
        assert self._form
        try:
            given = self._form.value()
        except Refused:
            return
        try:
            name, values = self.from_form(given["name"], {key: given.get(key) for key in self._fields()})
            if name != self._editing and name in self.table:
                raise Refused(tr("{name} is already in the list.").format(name=name))
            await self.desk.set((*self._keys, name), values)
            if self._editing not in (None, name):
                await self.desk.set((*self._keys, self._editing or ""), None)
        except Refused as error:
            self.note.say(str(error))
        else:
            self._close()

    async def _remove(self, name: str) -> None:
        if await confirm(self, tr("Remove {name}?").format(name=name), "", tr("Remove"), danger=True):
            await self.desk.set((*self._keys, name), None)
