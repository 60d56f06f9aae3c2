"""The field in which a run that has reached a spending cap is given a higher one."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.run.steering.control import Control
from mimoflow_desktop.ui.run.steering.forms import limit_names, number_in
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, row


class CapField(QWidget):
    def __init__(self, control: Control) -> None:
        super().__init__()
        self._control = control
        self.reached = ""  # the name of that limit
        self._name, self.field = Label(), QLineEdit()
        self.field.setFixedWidth(120)
        self.setLayout(row(self._name, self.field, STRETCH))

    def refresh(self) -> None:
        limits, spent = self._control.limits, self._spent()
        over = [name for name in spent if spent[name] >= getattr(limits, name)]
        reached = over[0] if over and self._control.resumable else ""
        if reached and reached != self.reached:
            as_much_again = max(0.01, round(spent[reached] + getattr(limits, reached), 2))
            self._name.setText(limit_names()[reached])
            self.field.setAccessibleName(limit_names()[reached])
            self.field.setText(f"{as_much_again:.12g}")
        self.reached = reached
        self.setVisible(bool(reached))

    def raised_options(self) -> RunOptions:
        cap, spent, options = number_in(self.field), self._spent()[self.reached], self._control.options
        if cap <= spent:
            raise Refused(
                tr("The cap must be above the {spent} already used.", spent=f"{round(spent, 4):,.12g}")
            )
        return replace(options, limits=options.limits | {self.reached: cap})

    def _spent(self) -> dict[str, float]:
        view = self._control.view
        return {"spend_usd": view.known_cost, "spend_tokens": view.unpriced_tokens}
