"""What the user has allowed for good, in each project."""

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.forms.rows import Row, ShortList
from mimoflow_desktop.ui.settings.page import Page, section
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, row


class PermissionsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.list, self.none = ShortList(tr("Remembered permissions"), most=14), Note(kind="body")
        self.remove = button(tr("Remove"), lambda: desk.start(self._remove(*self.list.current)), "danger")
        self.remove.setEnabled(False)
        self.list.moved.connect(lambda: self.remove.setEnabled(self.list.current is not None))
        about = tr("Every run in that project has these without asking.")
        self.lay_out(
            section(tr("Remembered permissions"), about), self.list, self.none, row(self.remove, STRETCH)
        )

    async def refresh(self) -> None:
        projects = self._desk.service.settings.projects.items()
        rows = [Row(rule, folder, (folder, rule)) for folder, project in projects for rule in project.allow]
        self.list.set_rows(rows)
        self.none.say(
            "" if rows else tr("None yet. One is added when you allow something for a whole project.")
        )
        self.remove.setVisible(bool(rows))

    async def _remove(self, folder: str, rule: str) -> None:
        await self._desk.reload_settings()
        if project := self._desk.service.settings.projects.get(folder):
            left = [each for each in project.allow if each != rule]
            await self._desk.set(("projects", folder), {"allow": left} if left else None)
