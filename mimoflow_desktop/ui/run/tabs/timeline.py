"""Where each agent's time went, and where the run's money went."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Doing, RunView
from mimoflow_desktop.ui.formatting import duration, joined, spending
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.run.wording import card_look
from mimoflow_desktop.ui.theme.tokens import GAP, Shade, colours
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, column, frame, row, rule
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_box, draw_ground
from mimoflow_desktop.ui.widgets.rows import RowList
from mimoflow_desktop.ui.widgets.states import StateStack

ROW, BAR, TIME_WIDTH = 26, 10, 64
WIDEST_LABEL, NARROWEST_PAIR = 240, 640
TOTAL_EVERY_S = 0.9
MOST_COSTS = 5  # rows in sight
SHADES: dict[Doing, Shade] = {"queued": "border", "model": "accent", "tool": "keyword", "waiting": "warn"}


def _names() -> dict[Doing, str]:
    return {"queued": tr("Queued"), "model": tr("Model"), "tool": tr("Tools"), "waiting": tr("Waiting")}


class _Bars(RowList[AgentNode]):
    """A time bar for each agent, over all passes. The gaps between passes are left out."""

    def __init__(self, view: RunView) -> None:
        super().__init__(tr("Timeline"), ROW)
        self.earlier: set[AgentNode] = set()  # from before a resume or a retry, and not asked for since
        self._view = view

    @property
    def now(self) -> float:
        return self._view.ended.time if self._view.ended else time.time()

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
        label = Line(painter, line.take(min(rect.width() // 3, WIDEST_LABEL)))
        if note := self._note(item):
            label.text(note, "small", "muted", right=True)
        label.text(item.label)
        now = self.now
        Line(painter, line.take(TIME_WIDTH, True)).text(
            duration(item.seconds(now)), "small", "muted", right=True
        )
        scale, top = line.room.width() / max(self._view.seconds(now), 0.001), rect.top() + (ROW - BAR) // 2
        for start, end, doing in self._stretches(item):
            bar = QRectF(line.room.left() + start * scale, top, max(1, (end - start) * scale), BAR)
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
        super().__init__(frame(column(legend, bars, rule(), tables, margins=12, grow=bars)))
        self.takes_keys = bars
        self._view, self.bars, self._legend, self.costs = view, bars, legend, costs
        self._tables, self._totalled = tables, 0.0

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._tables.setDirection(ways.LeftToRight if self.width() >= NARROWEST_PAIR else ways.TopToBottom)

    def refresh(self) -> None:
        view = self._view
        current = [node for node in view.root.walk() if isinstance(node, AgentNode)]
        self.bars.earlier = set(view.agents.values()).difference(current)
        self.bars.show_rows(current + sorted(self.bars.earlier, key=lambda agent: agent.call))
        self._legend.scale = tr("{time} in all", time=duration(view.seconds(self.bars.now)))
        self._legend.update()
        if view.ended or time.monotonic() - self._totalled > TOTAL_EVERY_S:
            self._totalled = time.monotonic()
            for table in self.costs:
                table.total(view)
        if self.bars.rows:
            self.ready()
        else:
            self.empty(tr("No agents to show"), tr("Each agent gets a bar here."))
