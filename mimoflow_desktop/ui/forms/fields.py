"""A schema as a tree of fields."""

from collections.abc import Iterator

from msgspec import UNSET
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import is_secret_argument
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.ui.forms import editors
from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.forms.inputs import LabelledInput
from mimoflow_desktop.ui.forms.parsing import read_date, read_number
from mimoflow_desktop.ui.forms.shapes import choices_of, kind_of, simplified, title_of
from mimoflow_desktop.ui.widgets.basics import column, frame

FIELD_GAP = 14
FEWEST_FOLDED = 2  # a fold would take as much room as one
DEEPEST = 3  # an object below this is typed as JSON
READERS: dict[str, editors.Reader] = {"string": str, "integer": read_number, "number": read_number}


class Field(LabelledInput):
    """One field: an `editor`, or for an object its `inner` fields. `keys` is its path from the root.

    If it `folds`, the inner fields that can be left alone stand under a `fold`.
    """

    def __init__(
        self,
        schema: Json,
        root: Json,
        keys: tuple[str, ...] = (),
        required: bool = False,
        folds: bool = False,
    ) -> None:
        self.schema, self.keys, self.required = simplified(schema, root), keys, required
        self.path = ".".join(("$", *keys))  # as `core.schemas` writes it
        self.title = title_of(keys[-1] if keys else "", self.schema)
        self.inner: dict[str, Field] = {}
        self.editor: editors.Editor | None = None
        self.fold: Fold | None = None
        self._folded: list[Field] = []
        properties, is_root = self.schema.get("properties"), not keys
        is_group = kind_of(self.schema) == "object" and isinstance(properties, dict)
        body: QWidget
        if is_group and (properties or is_root) and len(keys) < DEEPEST:
            needed = self.schema.get("required")
            for name, part in (properties or {}).items():
                must = isinstance(needed, list) and name in needed
                self.inner[name] = Field(part, root, (*keys, name), must)
            fields = column(*self._arranged(folds), gap=FIELD_GAP, margins=0 if is_root else 12)
            body = frame(fields, "" if is_root else "card")
        else:
            body = self.editor = self._editor(root)
        is_flag = isinstance(self.editor, editors.FlagEditor)
        aside = tr("required") if required and "default" not in self.schema else ""
        bare = is_root and not self.editor
        help = "" if bare else as_text(self.schema.get("description", ""))
        super().__init__("" if bare or is_flag else self.title, body, help, aside)
        self.control.setAccessibleName(self.title or ("" if bare else tr("Value")))

    def _arranged(self, folds: bool) -> list[QWidget]:
        """What stays in sight besides the required fields: a check, since without one nothing is tested,
        the place to drop files, a choice that was made for the user, and if nothing is required, a text box
        to say what is wanted.
        """
        fields = list(self.inner.values())
        optional = [each for each in fields if not each.required or "default" in each.schema]
        in_sight = ["check", "attachment", *(["multiline"] if optional == fields else [])]
        optional = [each for each in optional if each.schema.get("format") not in in_sight]
        optional = [each for each in optional if not (choices_of(each.schema) and "default" in each.schema)]
        if not folds or len(optional) < FEWEST_FOLDED:
            return [*fields]
        self._folded = optional
        title = tr("Optional fields ({n})", n=len(optional))
        self.fold = Fold(title, column(*optional, gap=FIELD_GAP), self._changes)
        return [*(each for each in fields if each not in optional), self.fold]

    def _changes(self) -> list[str]:
        """In words, each folded field that does not hold its default."""
        values = ((each, each.read({}, {})) for field in self._folded for each in field.walk() if each.editor)
        return [
            tr("{name}: {value}", name=each.title, value=each._in_words(value))
            for each, value in values
            if value not in (UNSET, each.schema.get("default", UNSET))
        ]

    def _in_words(self, value: Json) -> str:
        if self.schema.get("format") == "password" or is_secret_argument(self.keys[-1], value):
            return "•••"
        if isinstance(value, bool):
            return tr("Yes") if value else tr("No")
        named = (name for name, choice in choices_of(self.schema) if choice == value)
        parts = value if isinstance(value, list) else [value]
        return one_line(next(named, ", ".join(map(as_text, parts))), 60)

    def walk(self) -> Iterator["Field"]:
        yield self
        for field in self.inner.values():
            yield from field.walk()

    def fill(self, value: Json) -> None:
        value = self.schema.get("default", UNSET) if value is UNSET else value
        if self.editor:
            shows_null = isinstance(self.editor, editors.JsonEditor | editors.ChoiceEditor)
            self.editor.fill(UNSET if value is None and not shows_null else value)
        for name, field in self.inner.items():
            field.fill(value.get(name, UNSET) if isinstance(value, dict) else UNSET)

    def read(self, faults: dict["Field", str], missing: dict["Field", str]) -> Json:
        """Notes what cannot be read in `faults`, and what is required but empty in `missing`."""
        if self.editor:
            try:
                value = self.editor.read()
            except Refused as error:
                faults[self] = str(error)
                return UNSET
            if value is UNSET and self.required:
                value = self.schema.get("default", UNSET)
                if value is UNSET:
                    missing[self] = tr("Fill this in.")
            return value
        lacking: dict[Field, str] = {}
        values = {name: field.read(faults, lacking) for name, field in self.inner.items()}
        given = {name: value for name, value in values.items() if value is not UNSET}
        if not given and not self.required:
            return UNSET
        missing.update(lacking)
        return given

    def _editor(self, root: Json) -> editors.Editor:
        schema, kind = self.schema, kind_of(self.schema)
        optional = not self.required and "default" not in schema
        if choices := choices_of(schema):
            return editors.ChoiceEditor(choices, blank="default" not in schema)
        if kind == "boolean":
            return editors.FlagEditor(self.title or tr("Yes"), optional)
        if kind == "array" and schema.get("format") == "attachment":
            return editors.FilesEditor()
        if kind == "array":
            items = simplified(schema.get("items"), root)
            if choices := choices_of(items):
                return editors.TicksEditor(choices, optional)
            reader = READERS.get(kind_of(items))
            return editors.LinesEditor(reader) if reader else editors.JsonEditor()
        if kind not in READERS:
            return editors.JsonEditor()
        examples = schema.get("examples")
        example = examples[0] if examples and isinstance(examples, list) else ""
        hint = one_line(as_text(schema.get("default") or example))
        match schema.get("format") if kind == "string" else None:
            case "multiline":
                return editors.TextEditor(hint)
            case "command" | "check":
                return editors.LineEditor(kind="code", hint=hint)
            case "password":
                editor = editors.LineEditor()
                editor.line.setEchoMode(editor.line.EchoMode.Password)
                return editor
            case "folder":
                return editors.PathEditor(hint, files=False)
            case "path" | "attachment":
                return editors.PathEditor(hint)
            case "date":
                return editors.LineEditor(read_date, hint=hint or tr("Year-month-day"))
        return editors.LineEditor(READERS[kind], hint=hint)
