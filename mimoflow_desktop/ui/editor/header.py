"""The editor's header: which script this is, and its buttons."""

from pathlib import Path

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import is_built_in, up_to_repository
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.ui.editor.document import ScriptDocument
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.widgets.basics import button, chip, restyle, tip
from mimoflow_desktop.ui.widgets.header import Header


class EditorHeader(Header):
    def __init__(self) -> None:
        super().__init__()
        self.scope, self.edited = chip(), chip(tr("edited"))
        self.new, self.describe = button(tr("New")), button(tr("Describe a change"))
        self.save, self.more = button(tr("Save")), button("")
        self.run, self.resume = button(tr("Run"), look="primary"), button(tr("Resume"), look="primary")
        self.resume.setToolTip(
            tip(tr("Takes up the run with this text, and keeps the results that still match."))
        )
        self.more.setIcon(icon("more"))
        self.more.setAccessibleName(tr("More"))
        for each in (self.scope, self.edited):
            self.chips.addWidget(each)
        for made in (self.more, self.new, self.describe, self.save, self.run, self.resume):
            self.buttons.addWidget(made)

    def show_document(self, document: ScriptDocument, project: Path | None, run: RunView | None) -> None:
        path, top = Path(document.path), up_to_repository(project)[-1] if project else None
        where, save = document.path, tr("Save")
        if not document.path:
            scope, where = tr("not saved"), tr("Kept as a draft until you save it")
        elif is_built_in(document.path):
            scope, where, save = tr("built-in"), tr("Save a copy to customise it"), tr("Save a copy")
        elif not document.in_file:
            scope, save = tr("as it ran"), tr("Save a copy")
        elif top and path.is_relative_to(top):
            scope, where = tr("project"), str(path.relative_to(top))
        else:
            scope = tr("user") if path.parent.name == "workflows" else tr("file")
        self.title.setText(document.name or tr("New script"))
        self.subtitle.setText(where)
        self.scope.setText(scope)
        self.edited.setVisible(bool(document.path) and document.edited)
        self.save.setText(save)
        self.resume.setVisible(bool(run))
        restyle(self.run, look="plain" if run else "primary")
