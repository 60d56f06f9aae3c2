"""A part of a form that opens on request."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, column, frame, row


class Fold(QWidget):
    """A link that opens and closes `body`. While closed, it shows `in_brief`, so no choice is hidden."""

    opened = Signal()

    def __init__(self, title: str, body: QLayout, in_brief: Callable[[], list[str]]) -> None:
        super().__init__()
        self._body, self._in_brief, self._summary = frame(body), in_brief, Note(tone="text")
        self._button = button(title, lambda: self.set_open(self._body.isHidden()), "link")
        self.setLayout(column(row(self._button, STRETCH), self._summary, self._body, gap=6))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self._body.setVisible(is_open)
        self._button.setIcon(icon("chevron-down" if is_open else "chevron-right"))
        self._button.setAccessibleDescription("" if is_open else tr("folded"))
        self.sum_up()
        if is_open:
            self.opened.emit()

    def sum_up(self) -> None:
        self._summary.say(joined(*self._in_brief()) if self._body.isHidden() else "")
