"""Where each agent's time went, and where the run's money went."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Doing, RunView
from mimoflow_desktop.ui.formatting import duration, joined, spending, status_look
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.run.wording import card_look
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, Shade, colours
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, column, frame, row, rule, stack_if
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_box, draw_ground, metrics
from mimoflow_desktop.ui.widgets.rows import RowList
from mimoflow_desktop.ui.widgets.states import StateStack

ROW, BAR, TIME_WIDTH = 26, 10, 64
WIDEST_LABEL, NARROWEST_PAIR = 240, 640
TOTAL_EVERY_S = 0.9
TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400, 604_800)  # seconds
CLOSEST_TICKS = 80
MOST_COSTS = 5  # rows in sight
SHADES: dict[Doing, Shade] = {"queued": "border", "model": "accent", "tool": "keyword", "waiting": "warn"}


def _names() -> dict[Doing, str]:
    return {"queued": tr("Queued"), "model": tr("Model"), "tool": tr("Tools"), "waiting": tr("Waiting")}


class AxisMark(NamedTuple):
    x: int
    text: str
    shade: Literal["border", "warn", "bad"]


class _Bars(RowList[AgentNode]):
    """A time bar for each agent, over all passes. The gaps between passes are left out."""

    def __init__(self, view: RunView) -> None:
        super().__init__(tr("Timeline"), ROW)
        self.earlier: set[AgentNode] = set()  # from before a resume or a retry, and not asked for since
        self._view = view

    @property
    def now(self) -> float:
        return self._view.ended.time if self._view.ended else time.time()

    def track(self) -> tuple[QRect, float]:
        """The stretch of a row that stands for the run's time, and its pixels to a second."""
        width = self.viewport().width()
        left = min(width // 3, WIDEST_LABEL) + ICON + 3 * GAP
        track = QRect(left, 0, max(1, width - left - TIME_WIDTH - 2 * GAP), ROW)
        return track, track.width() / max(self._view.seconds(self.now), 0.001)

    def marks(self) -> list[AxisMark]:
        """Round times, and then where a pass ended before the run was complete."""
        (track, scale), view = self.track(), self._view
        step = next((step for step in TICKS if step * scale >= CLOSEST_TICKS), TICKS[-1])
        times = range(0, int(view.seconds(self.now)) + 1, step)
        ticks = [AxisMark(track.left() + round(at * scale), duration(at), "border") for at in times]
        return ticks + [
            AxisMark(
                track.left() + round(at * scale), status_look(how).name, "bad" if how == "failed" else "warn"
            )
            for at, how in view.pass_ends
            if how != "completed"
        ]

    def describe(self, item: AgentNode) -> str:
        seconds: defaultdict[Doing, float] = defaultdict(float)
        for start, end, doing in self._stretches(item):
            seconds[doing] += end - start
        spent = (f"{_names()[doing]} {duration(total)}" for doing, total in seconds.items())
        return joined(
            item.label,
            self._note(item),
            card_look(item, self._view.started.dry).name,
            *spent,
            spending(item.usage),
        )

    def draw(self, painter: QPainter, rect: QRect, item: AgentNode, state: RowState) -> None:
        draw_ground(painter, rect, state)
        line, look = Line(painter, rect.adjusted(GAP, 0, -GAP, 0)), card_look(item, self._view.started.dry)
        line.icon(look.icon, look.tone)
        track, scale = self.track()
        label = Line(painter, line.take(track.left() - GAP - line.room.left()))
        if note := self._note(item):
            label.text(note, "small", "muted", right=True)
        label.text(item.label)
        line.text(duration(item.seconds(self.now)), "small", "muted", right=True)
        for mark in self.marks():
            painter.fillRect(mark.x, rect.top(), 1, ROW, colours().of(mark.shade))
        top = rect.top() + (ROW - BAR) // 2
        for start, end, doing in self._stretches(item):
            bar = QRectF(track.left() + start * scale, top, max(1, (end - start) * scale), BAR)
            painter.fillRect(bar, colours().of(SHADES[doing]))

    def _note(self, agent: AgentNode) -> str:
        return tr("earlier") if agent in self.earlier else tr("reused") if agent.reused else ""

    def _stretches(self, agent: AgentNode) -> Iterator[tuple[float, float, Doing]]:
        """From and to which second of the run's running time the agent did each thing."""
        times = [*(start for start, _ in agent.spans), self.now]
        for (_, doing), (start, end) in zip(
            agent.spans, pairwise(map(self._view.seconds_until, times)), strict=True
        ):
            if doing != "nothing":
                yield start, end, doing


class _Axis(QWidget):
    """Names the marks that run down through the bars."""

    def __init__(self, bars: _Bars) -> None:
        super().__init__()
        self._bars = bars
        self.setFixedHeight(ROW)

    def paintEvent(self, event: QPaintEvent) -> None:
        named: list[QRect] = []
        with QPainter(self) as painter:
            painter.fillRect(0, ROW - 1, self.width(), 1, colours().of("border"))
            for mark in reversed(self._bars.marks()):  # a pass's end matters more than a time
                painter.fillRect(mark.x, ROW - 5, 1, 5, colours().of(mark.shade))
                width = metrics("small").horizontalAdvance(mark.text) + GAP
                room = QRect(mark.x - (width - GAP) // 2, 0, width, ROW - 6)
                if not any(map(room.intersects, named)):
                    named.append(room)
                    Line(painter, room).text(
                        mark.text, "small", "muted" if mark.shade == "border" else mark.shade
                    )


class _Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale = ""
        self.setFixedHeight(ROW)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            line = Line(painter, self.rect().adjusted(GAP, 0, -GAP, 0))
            for doing, name in _names().items():
                square = QRect(line.take(BAR, gap=6).left(), (ROW - BAR) // 2, BAR, BAR)
                draw_box(painter, square, colours().of(SHADES[doing]), radius=2)
                line.text(name, "small", "muted", gap=2 * GAP)
            line.text(self.scale, "small", "muted", right=True)


class _Costs(RowList[tuple[str, Usage]]):
    def __init__(self, name: str, group: Callable[[AgentNode], str]) -> None:
        super().__init__(name, ROW)
        self._group = group

    def total(self, view: RunView) -> None:
        sums: defaultdict[str, Usage] = defaultdict(Usage)
        for agent in view.agents.values():
            sums[self._group(agent)] += agent.usage
        self.show_rows(list(sums.items()))
        self.setFixedHeight(ROW * min(len(sums), MOST_COSTS))

    def describe(self, item: tuple[str, Usage]) -> str:
        return joined(item[0], spending(item[1]))

    def draw(self, painter: QPainter, rect: QRect, item: tuple[str, Usage], state: RowState) -> None:
        draw_ground(painter, rect, RowState(focused=state.focused))
        line = Line(painter, rect.adjusted(GAP, 0, -GAP, 0))
        line.text(spending(item[1]), "small", "muted", right=True)
        line.text(item[0])


class TimelineTab(StateStack):
    def __init__(self, view: RunView) -> None:
        bars, legend = _Bars(view), _Legend()

        def phase_of(agent: AgentNode) -> str:
            return shown_phase(agent.parent.label, view.started.path) or agent.parent.parent.label

        costs = [
            _Costs(tr("Cost by phase"), phase_of),
            _Costs(tr("Cost by model"), lambda agent: agent.model),
        ]
        tables = row(gap=12)
        for table in costs:
            title = row(GAP, Label(table.accessibleName(), "strong"), gap=0)
            tables.addLayout(column(title, table, STRETCH, gap=4), 1)
        chart = column(axis := _Axis(bars), bars, gap=0, grow=bars)
        super().__init__(frame(column(legend, chart, rule(), tables, margins=12, grow=chart)))
        self.axis = axis
        self.takes_keys = bars
        self._view, self.bars, self._legend, self.costs = view, bars, legend, costs
        self._tables, self._totalled = tables, 0.0

    def resizeEvent(self, event: QResizeEvent) -> None:
        stack_if(self.width() < NARROWEST_PAIR, self._tables)

    def refresh(self) -> None:
        view = self._view
        current = [node for node in view.root.walk() if isinstance(node, AgentNode)]
        self.bars.earlier = set(view.agents.values()).difference(current)
        self.bars.show_rows(current + sorted(self.bars.earlier, key=lambda agent: agent.call))
        self._legend.scale = tr("{time} in all", time=duration(view.seconds(self.bars.now)))
        self._legend.update()
        self.axis.setAccessibleName(joined(*(mark.text for mark in self.bars.marks())))
        self.axis.update()
        if view.ended or time.monotonic() - self._totalled > TOTAL_EVERY_S:
            self._totalled = time.monotonic()
            for table in self.costs:
                table.total(view)
        if self.bars.rows:
            self.ready()
        else:
            self.empty(tr("No agents to show"), tr("Each agent gets a bar here."))
