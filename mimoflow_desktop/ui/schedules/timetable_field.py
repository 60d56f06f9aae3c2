"""Asks when a schedule should fire: a period and a time of day, or else a cron expression."""

from contextlib import suppress

from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.schedules import cron_for, local_now, next_time, period_and_time, period_names
from mimoflow_desktop.ui.forms.inputs import ComboBox, LabelledInput
from mimoflow_desktop.ui.schedules.wording import long_time
from mimoflow_desktop.ui.widgets.basics import Note, column, row

CUSTOM, USUAL_TIME = "custom", "09:00"


class TimetableField(QWidget):
    def __init__(self, cron: str = "", will_fire: bool = True) -> None:
        """It shows the timetable's next time, unless the schedule will not fire then."""
        super().__init__()
        self._will_fire = will_fire
        period, at = (period_and_time(cron) or (CUSTOM, "")) if cron else ("day", "")
        choices = period_names() | {CUSTOM: tr("By a cron expression")}
        self.period = ComboBox((name, key) for key, name in choices.items())
        self.period.setCurrentIndex(self.period.findData(period))
        self.time, self.expression, self._preview = QLineEdit(at or USUAL_TIME), QLineEdit(cron), Note()
        self._time_field = LabelledInput(tr("At"), self.time)
        self._time_field.setFixedWidth(110)
        self._expression_field = LabelledInput(tr("Minute, hour, day, month, weekday"), self.expression)
        repeat = LabelledInput(tr("Repeat"), self.period)
        inputs = row(repeat, self._time_field, self._expression_field, grow=repeat)
        self.setLayout(column(inputs, self._preview, gap=6))
        self.setFocusProxy(self.period)
        self.period.currentIndexChanged.connect(self._show)
        self.time.textChanged.connect(self._show)
        self.expression.textEdited.connect(self._show)
        self._show()

    def cron(self) -> str | None:
        """The timetable, or None if it has a mistake, which is then shown."""
        with suppress(Refused):
            next_time(cron := self._typed(), local_now())
            return cron
        (self.expression if self.period.currentData() == CUSTOM else self.time).setFocus()
        return None

    def _typed(self) -> str:
        period = self.period.currentData()
        return self.expression.text() if period == CUSTOM else cron_for(period, self.time.text())

    def _show(self) -> None:
        period = self.period.currentData()
        self._time_field.setVisible(period not in (CUSTOM, "hour"))
        self._expression_field.setVisible(period == CUSTOM)
        try:
            upcoming = next_time(cron := self._typed(), local_now())
        except Refused as refused:
            self._preview.say(str(refused), "bad")
            return
        self._preview.say(tr("Next: {time}", time=long_time(upcoming)) if self._will_fire else "", "muted")
        if period != CUSTOM:
            self.expression.setText(cron)
