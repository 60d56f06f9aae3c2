"""The field that has a script written for a job. It spends, so it names the model first."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.routes import ToEditor
from mimoflow_desktop.ui.widgets.basics import Note, column


class JobField(QWidget):
    def __init__(self, app: AppContext, set_up_model: Callable[[], None]) -> None:
        super().__init__()
        self._app, self._set_up_model = app, set_up_model
        example = tr("Describe a job, such as “check every route for missing auth”")
        self._line, self._note = QLineEdit(placeholderText=example), Note()
        self._line.setAccessibleName(tr("Describe a job"))
        self._line.returnPressed.connect(self._send)
        self.setLayout(column(self._line, self._note, gap=4))
        app.settings_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        if model := self._app.default_model:
            self._note.say(tr("Press Enter, and {model} writes a script for it.", model=model))
        else:
            self._note.say(tr("Press Enter to set up a model that can write the script."))
        self._line.setAccessibleDescription(self._note.text())

    def _send(self) -> None:
        if not self._app.default_model:
            self._set_up_model()
        elif job := self._line.text().strip():
            self._line.clear()  # or Enter would pay for it again
            self._app.go(ToEditor(job=job))
