"""Asks under which name, and for which projects, a script becomes a workflow."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.saving import SaveScope
from mimoflow_desktop.script.source import MIMO_FOLDER
from mimoflow_desktop.ui.editor.document import Document
from mimoflow_desktop.ui.widgets.basics import Note, column, frame
from mimoflow_desktop.ui.widgets.dialogs import choose


class Naming:
    """It keeps the answers, so that it can ask again when they are refused."""

    def __init__(self, parent: QWidget, document: Document, has_project: bool) -> None:
        self._parent, self._has_project = parent, has_project
        self.name = Path(document.name).stem if document.path else document.name
        self.scope: SaveScope = "project" if has_project else "user"
        if MIMO_FOLDER.search(Path(document.path).as_posix()):
            self._hint = tr(
                'Outside its folder, this script needs dialect: "mimo" in its meta to behave the same.'
            )
        else:
            self._hint = tr("It appears among your workflows, ahead of any built-in of the same name.")

    async def ask(self, fault: str) -> bool:
        name = QLineEdit(self.name)
        name.setAccessibleName(tr("Name"))
        here, everywhere = QRadioButton(tr("For this project")), QRadioButton(tr("For all my projects"))
        here.setEnabled(self._has_project)
        (here if self.scope == "project" else everywhere).setChecked(True)
        body = frame(column(name, here, everywhere, Note(fault, "bad")))
        body.setFocusProxy(name)
        chosen = await choose(
            self._parent, tr("Save as a workflow"), self._hint, [(tr("Save"), "primary")], body
        )
        self.name, self.scope = name.text().strip(), "project" if here.isChecked() else "user"
        return chosen is not None
