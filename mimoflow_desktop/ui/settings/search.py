"""The search of Settings: a field, and the settings of every tab that match it."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import Signal

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.settings.page import PAGE_WIDTH, Findable
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, column, frame, line_field
from mimoflow_desktop.ui.widgets.menus import shortcut
from mimoflow_desktop.ui.widgets.rows import matching
from mimoflow_desktop.ui.widgets.states import StateStack

FIELD_WIDTH = 220
Everything = Callable[[], Awaitable[list[tuple[str, Findable]]]]  # each with its tab's title


class SettingsSearch(StateStack):
    """The matches. Its `field` is for the screen to place."""

    chosen = Signal(str, object)  # a tab's title, and a Findable

    def __init__(self, app: AppContext, everything: Everything) -> None:
        self.list = ShortList(tr("Matches"), tr("Show"), most=12)
        content = frame(column(self.list, STRETCH, margins=MARGIN))
        content.setMaximumWidth(PAGE_WIDTH)
        super().__init__(content)
        self._everything = everything
        self.field = line_field(tr("Search settings"))
        self.field.setFixedWidth(FIELD_WIDTH)
        self.field.setClearButtonEnabled(True)
        self.field.textChanged.connect(lambda: app.start(self._find(), replacing=self))
        self.field.returnPressed.connect(self._take_first)
        self.list.used.connect(lambda match: self.chosen.emit(*match))
        shortcut(self.field, "Down", self._enter_list)
        for part in (self.field, self):
            shortcut(part, "Escape", self.field.clear)

    @property
    def words(self) -> str:
        return self.field.text().strip()

    async def _find(self) -> None:
        if not self.words:
            self.list.set_rows([])
            self.loading()
            return
        everything = await self._everything()
        found = matching(self.words, everything, lambda each: (each[1].title, each[1].words, each[0]))
        self.list.set_rows([ListRow(each.title, tab, (tab, each)) for tab, each in found])
        if found:
            self.ready()
        else:
            self.empty(tr("No setting matches"), tr("A few rare ones are only in the file. Help lists them."))

    def _take_first(self) -> None:
        if self.list.view.rows:
            self.chosen.emit(*self.list.view.rows[0].value)

    def _enter_list(self) -> None:
        if self.list.view.rows:
            self.list.setFocus()
            self.list.view.go_to(0)
