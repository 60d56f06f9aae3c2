"""The link that fills a launch form with the first of its schema's `examples`."""

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.workflows import properties_of_format
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.widgets.basics import OptionalButton, row


class ExampleButton(QWidget):
    """A second click brings back what the form held. An example that names a file needs a project."""

    def __init__(self, form: SchemaForm, *, has_project: bool) -> None:
        super().__init__()
        self._form, self._link = form, OptionalButton("link")
        self._examples: Json = form.schema.get("examples") if isinstance(form.schema, dict) else None
        self.setLayout(row(self._link.button))
        self._offer()
        if not self._examples or (not has_project and properties_of_format(form.schema, "path")):
            self.hide()

    def _offer(self) -> None:
        self._link.make((tr("Fill in an example"), self._fill))

    def _fill(self) -> None:
        form, example, before = self._form, self._examples[0], self._form.draft()
        if isinstance(example, dict) and isinstance(before, dict):  # the check is the project's own
            checks = properties_of_format(form.schema, "check")
            example = {name: before[name] for name in checks if name in before} | example
        form.fill(example)
        self._link.make((tr("Undo the example"), lambda: self._undo(before)))

    def _undo(self, before: Json) -> None:
        self._form.fill(before)
        self._offer()
