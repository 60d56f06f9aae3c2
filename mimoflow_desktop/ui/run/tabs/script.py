"""The script as it ran."""

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.workflows import language_of
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.code.view import CodeView
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.routes import ToEditor
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, row


class ScriptTab(QWidget):
    def __init__(self, app: AppContext, view: RunView) -> None:
        super().__init__()
        self._view, self._source = view, ""
        self.code = CodeView(language_of(view.started.source, view.started.path), read_only=True)
        self.code.setLineWrapMode(CodeView.LineWrapMode.WidgetWidth)
        self._where = Label("", "small", "muted")
        self.code.setAccessibleName(tr("Script"))
        self.takes_keys = self.code
        edit = button(
            tr("Open in the editor"), lambda: app.go(ToEditor(run_id=view.id, line=self.code.line)), "link"
        )
        self.setLayout(
            column(row(self._where, STRETCH, edit, margins=(MARGIN, 8, MARGIN, 0)), self.code, gap=0)
        )

    def refresh(self) -> None:
        started = self._view.started
        self._where.setText(joined(tr("The version that ran"), started.path))
        if started.source != self._source:
            self._source = started.source
            self.code.setPlainText(started.source)
