"""The columns of the table of agents, which are the fields of a phase's answers."""

import functools
from collections.abc import Iterator
from itertools import islice

from mimoflow_desktop.runtime import AgentNode, PhaseNode
from mimoflow_desktop.ui.widgets.painting import Line, metrics

MEASURED = 40  # answers, by which a phase's columns are named and sized
NARROWEST, BETWEEN = 40, 20


class Columns:
    def __init__(self, phase: PhaseNode) -> None:
        answers = (card.fields for card in phase.children if isinstance(card, AgentNode) and card.fields)
        self.widths: dict[str, int] = {}
        for fields in islice(answers, MEASURED):
            for name, text in fields.items():
                self.widths[name] = max(self.widths.get(name) or _width(name), _width(text))

    def hold(self, agent: AgentNode) -> bool:
        """Whether its answer has fields, and each has a column."""
        return bool(agent.fields) and agent.fields.keys() <= self.widths.keys()

    def cells(self, line: Line) -> Iterator[tuple[str, Line]]:
        """Shares out the rest of the line. Where room is short, the longest columns give way first."""
        widths = _fitted(tuple(self.widths.values()), line.room.width())
        for name, width in zip(self.widths, widths, strict=False):
            yield name, Line(line.painter, line.take(width, gap=BETWEEN))


@functools.lru_cache(4096)
def _width(text: str) -> int:
    return max(NARROWEST, metrics("body").horizontalAdvance(text) + 2)


@functools.lru_cache(64)
def _fitted(wanted: tuple[int, ...], room: int) -> list[int]:
    """The widths of as many columns as there is room for."""
    wanted = wanted[: max(1, (room + BETWEEN) // (2 * NARROWEST + BETWEEN))]
    left, widths = room - BETWEEN * (len(wanted) - 1), list(wanted)
    for done, at in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[at] = min(wanted[at], left // (len(wanted) - done))
        left -= widths[at]
    return widths
