"""With no project open: an invitation to open a folder, and the recent ones."""

from PySide6.QtWidgets import QFrame

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.rows import Row, ShortList
from mimoflow_desktop.ui.sidebar.project import open_folder
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row


class Welcome(QFrame):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        self.recent = ShortList(tr("Recent projects"), tr("Open"), most=4)
        self.recent.used.connect(app.switch_project)
        about = Note(tr("Most workflows work on a folder of code. Research needs none."), kind="body")
        choose = button(tr("Open a folder…"), lambda: app.start(open_folder(app, self)))
        self.setProperty("surface", "card")
        title = Label(tr("Open a project"), "heading")
        self.setLayout(column(title, about, self.recent, row(choose, STRETCH), margins=16))

    def refresh(self) -> None:
        self.setVisible(not self._app.project)
        if not self._app.project:
            self.recent.set_rows(
                [Row(each.name, str(each.parent), each) for each in self._app.recent_projects()]
            )
