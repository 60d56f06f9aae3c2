"""The sidebar's schedules, of every project: each with its next time and its last outcome."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.schedules import Scheduler, ScheduleStatus, in_words, local_now
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.schedules.dialog import open_schedule
from mimoflow_desktop.ui.schedules.wording import next_in_brief, outcome_look
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import Label, column, row, rule
from mimoflow_desktop.ui.widgets.painting import RowState
from mimoflow_desktop.ui.widgets.rows import PaintedList
from mimoflow_desktop.ui.widgets.side_row import ROW_HEIGHT, draw_side_row

MOST_SHOWN = 3


class ScheduleList(PaintedList[ScheduleStatus]):
    def __init__(self, app: AppContext) -> None:
        super().__init__(tr("Schedules"), ROW_HEIGHT)
        self._app = app
        self.open_rows_with(lambda status: app.start(open_schedule(app, self, status), replacing=self))

    def describe(self, item: ScheduleStatus) -> str:
        schedule, upcoming = item.schedule, next_in_brief(item, local_now())
        project = Path(schedule.workspace).name
        return joined(
            schedule.shown_title, in_words(schedule.cron), upcoming, outcome_look(item).name, project
        )

    def draw(self, painter: QPainter, rect: QRect, item: ScheduleStatus, state: RowState) -> None:
        look, folder = outcome_look(item), Path(item.schedule.workspace)
        all_is_well = look.tone == "good" or look.icon == "queued"
        draw_side_row(
            painter,
            rect.adjusted(GAP, 1, -GAP, -1),
            state._replace(chosen=False),
            look,
            title=item.schedule.shown_title,
            when=next_in_brief(item, local_now()),
            detail=in_words(item.schedule.cron) if all_is_well else look.name,
            project="" if folder == self._app.project else folder.name,
        )


class ScheduleSection(QWidget):
    """The list under its heading. It takes no room while there are no schedules."""

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        self._scheduler, self.list = Scheduler(app.service), ScheduleList(app)
        self._heading = Label(tr("Schedules"), "caption", "muted")
        self.setLayout(column(rule(), row(self._heading, margins=(2 * GAP, 10, GAP, 4)), self.list, gap=0))
        self.hide()
        refresh = app.coalesced(self._load)
        app.store_changed.connect(refresh)
        app.project_changed.connect(self.list.viewport().update)
        refresh()

    def take_keys(self) -> None:
        if not self.list.rows:
            self._app.told.emit(tr("There are no schedules. Schedule… in a launch form saves one."), False)
            return
        self.list.go_to(max(0, self.list.currentIndex().row()))
        self.list.setFocus()

    async def _load(self) -> None:
        with suppress(Refused):  # the list of runs says what is wrong with the store
            statuses = await self._scheduler.statuses(local_now())
            # Those that have stopped come first, where they are seen, and those that are off come last.
            statuses.sort(key=lambda each: (not each.schedule.stopped, not each.next_time, each.next_time))
            if statuses != self.list.rows:
                self._show(statuses)

    def _show(self, statuses: list[ScheduleStatus]) -> None:
        """Shows these schedules. The current one stays current, and the list does not scroll."""
        ids, current = [each.schedule.id for each in statuses], self.list.current
        at = ids.index(current.schedule.id) if current and current.schedule.id in ids else -1
        self.list.show_rows(statuses, at)
        self.list.setFixedHeight(ROW_HEIGHT * min(len(statuses), MOST_SHOWN))
        self._heading.setText(joined(tr("Schedules"), str(len(ids)) if len(ids) > MOST_SHOWN else ""))
        self.setVisible(bool(statuses))
