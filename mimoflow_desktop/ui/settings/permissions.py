"""What the user has allowed for good, in each project."""

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.settings.page import Section, SettingsPage
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, row


class PermissionsPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        self.list, self.none = ShortList(tr("Remembered permissions"), most=14), Note(kind="body")
        self.remove = button(tr("Remove"), lambda: app.start(self._remove(*self.list.current)), "danger")
        self.remove.setEnabled(False)
        self.list.moved.connect(lambda: self.remove.setEnabled(self.list.current is not None))
        about = tr("Every run in that project has these without asking.")
        self.lay_out(
            Section(tr("Remembered permissions"), about), self.list, self.none, row(self.remove, STRETCH)
        )

    async def refresh(self) -> None:
        projects = self._app.service.settings.projects.items()
        rows = [
            ListRow(rule, folder, (folder, rule)) for folder, project in projects for rule in project.allow
        ]
        self.list.set_rows(rows)
        self.none.say(
            "" if rows else tr("None yet. One is added when you allow something for a whole project.")
        )
        self.remove.setVisible(bool(rows))

    async def _remove(self, folder: str, rule: str) -> None:
        await self._app.reload_settings()
        if project := self._app.service.settings.projects.get(folder):
            left = [each for each in project.allow if each != rule]
            await self._app.set(("projects", folder), {"allow": left} if left else None)
