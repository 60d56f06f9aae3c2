"""A workflow's phases as a chain of chips that wraps."""

from collections.abc import Iterator

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.theme.tokens import ICON
from mimoflow_desktop.ui.widgets.painting import Line, chip_width

LINE = 22
LINK = ICON + 12  # the arrow after a chip, with its space


class Phases(QWidget):
    def __init__(self, titles: list[str]) -> None:
        super().__init__()
        self._titles = [one_line(title, 28) for title in titles]
        self.setAccessibleName(tr("Phases: {names}", names=", ".join(titles)))
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return max(rect.top() for rect in self._places(width)) + LINE

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for at, (title, rect) in enumerate(zip(self._titles, self._places(self.width()), strict=True), 1):
                line = Line(painter, rect)
                line.chip(title)
                if at < len(self._titles):
                    line.icon("chevron-right", "muted")

    def _places(self, width: int) -> Iterator[QRect]:
        x = y = 0
        for title in self._titles:
            needed = chip_width(title) + LINK
            if x and x + needed > width:
                x, y = 0, y + LINE
            yield QRect(x, y, needed, LINE)
            x += needed
