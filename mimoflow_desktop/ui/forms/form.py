"""A form for any JSON Schema, which can also be typed as JSON."""

import re
from collections.abc import Iterable

from msgspec import UNSET
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.workflows import COMMAND_FORMATS
from mimoflow_desktop.ui.forms.fields import Field
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, column, row


class SchemaForm(QWidget):
    """The form. A value that its fields cannot hold is shown as JSON, so that none of it is lost."""

    changed = Signal()

    def __init__(
        self,
        schema: Json,
        value: Json = UNSET,
        *,
        offers_json: bool = False,
        loose: bool = False,
        folds: bool = False,
    ) -> None:
        super().__init__()
        self.schema, self._loose, self._offers_json = schema, loose, offers_json
        self.fields = Field(schema, schema, required=not loose, folds=folds)
        self.raw = Field({}, {}, required=False)
        self.raw.control.setAccessibleName("JSON")
        self.switch, self.note = button("", self._switch, "link"), Note(tone="bad")
        self.setLayout(column(self.fields, self.raw, self.note, row(STRETCH, self.switch), gap=4))
        self.fill(value)
        for field in (*self.fields.walk(), self.raw):
            if field.editor:
                field.editor.changed.connect(self._edited)
        if fold := self.fields.fold:
            fold.sum_up()
            self.changed.connect(fold.sum_up)

    def value(self) -> Json:
        """Raises Refused, and shows each error beside its field."""
        faults: dict[Field, str] = {}
        value = self._shown.read(faults, faults)
        if self.is_raw and value is UNSET and not faults and not self._loose:
            faults[self.raw] = tr("Fill this in.")
        if not faults and not self._loose:
            faults = dict(map(self._placed, schemas.problems(self.schema, value)))
        wrong = [field for field in self._shown.walk() if field in faults]
        for field in self._shown.walk():
            field.complain(faults.get(field, ""))
        if wrong:
            self._unfold_for(wrong)
            wrong[0].control.setFocus()
            raise Refused(" ".join(f"{each.title}: {faults[each]}".removeprefix(": ") for each in wrong))
        return value

    def draft(self) -> Json:
        """As much as can be read now, unchecked."""
        return self._shown.read({}, {})

    def commands(self) -> list[str]:
        """What the fields for commands hold, also while the form shows as JSON."""
        return [text for _, text in self._texts(*COMMAND_FORMATS)]

    def chosen_paths(self) -> list[str]:
        """What the fields for paths hold, but not a default, which is the script's choice."""
        return [text for field, text in self._texts("path") if text.strip() not in self._defaults(field)]

    def _defaults(self, field: Field) -> set[str]:
        """A field's own default, and its part in those of the objects around it."""
        around = (each for each in self.fields.walk() if field.keys[: len(each.keys)] == each.keys)
        parts = (_part(each.schema.get("default"), field.keys[len(each.keys) :]) for each in around)
        return {str(part).strip() for part in parts}

    def _texts(self, *formats: str) -> list[tuple[Field, str]]:
        draft = self.draft()
        fields = (field for field in self.fields.walk() if field.schema.get("format") in formats)
        values = ((field, _part(draft, field.keys)) for field in fields)
        return [(field, value) for field, value in values if isinstance(value, str) and value.strip()]

    def fill(self, value: Json) -> None:
        self.fields.fill(value)
        self.raw.fill(value)
        self._show(raw=value is not UNSET and not _holds(self.fields.read({}, {}), value))

    def _unfold_for(self, fields: Iterable[Field]) -> None:
        if (fold := self.fields.fold) and any(map(fold.isAncestorOf, fields)):
            fold.set_open(True)

    def _show(self, *, raw: bool) -> None:
        self.is_raw, self._shown = raw, self.raw if raw else self.fields
        self.fields.setHidden(raw)
        self.raw.setHidden(not raw)
        self.switch.setText(tr("Edit in the form") if raw else tr("Edit as JSON"))
        self.switch.setHidden(not (raw or self._offers_json))
        self.note.say("")
        self.changed.emit()

    def _switch(self) -> None:
        faults: dict[Field, str] = {}
        value = self._shown.read(faults, {})
        for field in self._shown.walk():
            field.complain(faults.get(field, ""))
        if faults:
            self._unfold_for(faults)
            return
        if self.is_raw:
            self.fill(value)
            if self.is_raw:
                self.note.say(tr("The form has no place for some of this, so it stays as JSON."))
        else:
            self.raw.fill(value)
            self._show(raw=True)

    def _edited(self) -> None:
        for field in (*self.fields.walk(), self.raw):
            if field.editor is self.sender():
                field.complain("")
        self.changed.emit()

    def _placed(self, problem: str) -> tuple[Field, str]:
        """The innermost field that a problem is about, and the problem as seen from there."""
        about = [
            field for field in self._shown.walk() if re.match(rf"{re.escape(field.path)}[:.\[]", problem)
        ]
        return about[-1], problem.removeprefix(about[-1].path).lstrip(":. ")


def _part(value: Json, keys: tuple[str, ...]) -> Json:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _holds(shown: Json, value: Json) -> bool:
    """Whether `shown` has all of `value`. It may have defaults besides, and leave out what is empty."""
    if isinstance(value, dict) and (shown is UNSET or isinstance(shown, dict)):
        return all(_holds((shown or {}).get(key, UNSET), part) for key, part in value.items())
    if shown is UNSET:
        return value in (None, "", [])
    if isinstance(shown, list) and isinstance(value, list):
        return sorted(map(repr, shown)) == sorted(map(repr, value))
    return bool(shown == (value.strip() if isinstance(value, str) else value) or shown == value)
