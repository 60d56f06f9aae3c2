"""The parts of the table of agents: its columns, which are the fields of answers, and its heading."""

import functools
import time
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, islice

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Node, PhaseNode
from mimoflow_desktop.ui.formatting import duration, money
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.ui.widgets.painting import Line, RowState, metrics

MEASURED = 40  # answers, by which a phase's columns are named and sized
LEGIBLE, BETWEEN = 70, 20  # no column is cut shorter than this


class Columns:
    """A field that only one of several answers has, such as a row's key, gets no column."""

    def __init__(self, phase: PhaseNode) -> None:
        answered = (card.fields for card in phase.children if isinstance(card, AgentNode) and card.fields)
        answers = list(islice(answered, MEASURED))
        self.widths = {
            name: max(_width(name), *(_width(fields.get(name, "")) for fields in answers))
            for name, count in Counter(name for fields in answers for name in fields).items()
            if count > 1 or len(answers) == 1
        }

    def cells(self, line: Line) -> dict[str, Line]:
        """A cell for each column that the rest of the line has room for."""
        rest = Line(line.painter, line.room)
        widths = zip(self.widths, _fitted(tuple(self.widths.values()), line.room.width()), strict=False)
        return {name: Line(line.painter, rest.take(width, gap=BETWEEN)) for name, width in widths}


@functools.lru_cache(4096)
def _width(text: str) -> int:
    return metrics("body").horizontalAdvance(text) + 2


@functools.lru_cache(64)
def _fitted(wanted: tuple[int, ...], room: int) -> list[int]:
    """The columns' widths. If room is short, the longest give way, and then the last are left out."""
    ends = accumulate(min(width, LEGIBLE) + BETWEEN for width in wanted)
    widths = list(wanted[: sum(end <= room + BETWEEN for end in ends)])
    left = room - BETWEEN * (len(widths) - 1)
    for done, at in enumerate(sorted(range(len(widths)), key=wanted.__getitem__)):
        widths[at] = min(wanted[at], left // (len(widths) - done))
        left -= widths[at]
    return [width + min(LEGIBLE // 2, left // len(widths)) for width in widths]  # for longer answers to come


def time_and_cost(item: Node) -> tuple[str, str]:
    """The last two cells of a row, from the right."""
    if not isinstance(item, AgentNode):
        return (tr("Time"), tr("Cost")) if isinstance(item, PhaseNode) else ("", "")
    seconds, cost = item.seconds(time.time()), item.usage.cost
    took = duration(seconds) if seconds else ""
    if not cost:
        return took, "–" if cost is None else ""
    return took, f"${cost:.3f}" if 0.001 <= cost < 1 else money(cost)


class PinnedHeading(QWidget):
    """A phase's row, held over the top of the table so that the names of the columns stay in sight."""

    clicked = Signal(object)

    def __init__(self, viewport: QWidget, draw: Callable[[QPainter, QRect, Node, RowState], object]) -> None:
        super().__init__(viewport)
        self._draw = draw
        self._phase: PhaseNode | None = None
        self.hide()

    def show_phase(self, phase: PhaseNode | None) -> None:
        self._phase = phase
        self.setVisible(bool(phase))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().of("page"))
            if self._phase:
                self._draw(painter, self.rect(), self._phase, RowState())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Keeps it from the row beneath."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._phase)
