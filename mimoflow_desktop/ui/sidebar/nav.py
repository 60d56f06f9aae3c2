"""The sidebar's one-line buttons."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from mimoflow_desktop.ui.theme.tokens import GAP, Tone
from mimoflow_desktop.ui.widgets.basics import ENTER, literal
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground
from mimoflow_desktop.ui.words import joined

HEIGHT = 30


class NavButton(QAbstractButton):
    """A name, with a note at its right end."""

    def __init__(self, name: str, action: Callable[[], object], tone: Tone = "muted") -> None:
        super().__init__()
        self._tone, self._chosen = tone, False
        self.say(name)
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: action())

    def say(self, name: str, note: str = "") -> None:
        self.name, self.note = name, note
        self.setText(literal(name))
        self.setAccessibleName(joined(name, note))
        self.update()

    def mark(self, chosen: bool) -> None:
        self._chosen = chosen
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_ground(painter, self.rect(), RowState(self._chosen, self.underMouse(), self.hasFocus()))
            self.fill(Line(painter, self.rect().adjusted(GAP, 0, -GAP, 0)))

    def fill(self, line: Line) -> None:
        line.text(self.note, "small", self._tone, right=True)
        line.text(self.name)
