"""Paints the rows of the tree, and finds the links in them."""

import time
from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime.nodes import AgentNode, Node, PhaseNode, WorkflowNode
from mimoflow_desktop.runtime.preview import Fate
from mimoflow_desktop.runtime.view import RunView
from mimoflow_desktop.ui.run import wording
from mimoflow_desktop.ui.run.shares import BAR_HEIGHT, draw_shares, status_shade, status_shares
from mimoflow_desktop.ui.run.wording import Card
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, MARGIN, colours
from mimoflow_desktop.ui.widgets.painting import Line, draw_box, draw_card, metrics
from mimoflow_desktop.ui.widgets.rows import RowList, State, draw_ground
from mimoflow_desktop.ui.words import duration, joined

CARD_HEIGHT, PHASE_HEIGHT, LINE_HEIGHT = 61, 30, 20
INDENT = 18
SQUARE, MOST_SQUARES = 10, 16
Links = dict[str, QRect]


class Cards(RowList[Node]):
    followed = Signal(str, object)  # "line", "review" or "retry", and the card

    def __init__(self) -> None:
        super().__init__(tr("Phases and agents"), CARD_HEIGHT)
        self.view: RunView | None = None
        self.fates: Mapping[int, Fate] = {}
        self.folded: set[str] = set()
        self.offers: set[str] = set()  # the links that someone will follow, beside "line"
        self.notes: dict[PhaseNode, str] = {}  # these take a walk over the phase, so clear them on a change

    @property
    def dry(self) -> bool:
        return bool(self.view and self.view.started.dry)

    def odd_height(self, item: Node) -> int:
        return PHASE_HEIGHT if isinstance(item, PhaseNode) else 0

    def describe(self, item: Node) -> str:
        if isinstance(item, PhaseNode):
            return joined(item.label, self._note(item), tr("folded") if item.id in self.folded else "")
        marks = (phrase.text for phrase in self._chips(item))
        doing = wording.activity(item, time.time()).text
        return joined(item.label, wording.card_look(item, self.dry).name, *marks, doing)

    def draw(self, painter: QPainter, rect: QRect, item: Node, state: State) -> Links:
        rect = QRect(rect.left(), rect.top(), self.width() - MARGIN, rect.height())  # clear of the scroll bar
        if isinstance(item, PhaseNode):
            draw_ground(painter, rect.adjusted(0, 1, 0, -2), state & ~State.State_Selected)
            self._draw_phase(Line(painter, rect.adjusted(2, 0, -4, -1)), item)
            return {}
        box = rect.adjusted(INDENT if item.parent and item.parent.label else 0, 0, 0, -6)
        chosen, hovered = bool(state & State.State_Selected), bool(state & State.State_MouseOver)
        focused = bool(state & State.State_HasFocus)
        draw_card(painter, box, selected=chosen or focused, hovered=hovered or focused)
        first = QRect(box.left() + 12, box.top() + GAP, box.width() - 24, LINE_HEIGHT)
        self._draw_title(Line(painter, first), item)
        second = first.translated(0, LINE_HEIGHT).adjusted(ICON + GAP, 0, 0, 0)
        return self._draw_activity(Line(painter, second), item, chosen or hovered)

    def links(self, row: int) -> Links:
        scrap = QImage(1, 1, QImage.Format.Format_RGB32)
        with QPainter(scrap) as painter:
            rect = self.visualRect(self.model().index(row, 0))
            return self.draw(painter, rect, self.rows[row], State.State_MouseOver)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._link_at(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (link := self._link_at(at)):
            self.followed.emit(link, self.rows[self.rowAt(at.y())])
        else:
            super().mouseReleaseEvent(event)

    def _link_at(self, point: QPoint) -> str:
        row = self.rowAt(point.y())
        return (
            next((name for name, rect in self.links(row).items() if rect.contains(point)), "")
            if row >= 0
            else ""
        )

    def _chips(self, card: Card) -> list[wording.Phrase]:
        if isinstance(card, WorkflowNode):
            return [wording.Phrase(tr("workflow"))]
        return wording.chips(card, self.fates.get(card.call))

    def _draw_title(self, line: Line, card: Card) -> None:
        look, chips = wording.card_look(card, self.dry), self._chips(card)
        line.icon(look.icon, look.tone)
        if isinstance(card, WorkflowNode):
            line.icon("chevron-right", "muted", right=True)
        elif not self.dry:
            line.text(wording.figures(card, time.time()), "small", "muted", right=True)
        # A long label leaves room for the first chip, which says the most.
        kept = (
            min(line.room.width() // 2, metrics("caption").horizontalAdvance(chips[0].text) + 24)
            if chips
            else 0
        )
        line.room.adjust(0, 0, -kept, 0)
        line.text(card.label, "strong")
        line.room.adjust(0, 0, kept, 0)
        for phrase in chips:
            line.chip(*phrase)

    def _draw_activity(self, line: Line, card: Card, pointed_at: bool) -> Links:
        links: Links = {}
        if pointed_at and (number := wording.script_line(card)):
            links["line"] = line.text(tr("line {n}").format(n=number), "small", "accent", right=True)
        offered = {}
        if isinstance(card, AgentNode):
            if card.changed and "review" in self.offers:
                offered["review"] = tr("Review")
            if card.failure and "retry" in self.offers and card.call not in self.fates:
                offered["retry"] = tr("Retry")
        kept = sum(metrics("small").horizontalAdvance(text) + GAP for text in offered.values())
        line.room.adjust(0, 0, -kept, 0)
        text, tone = wording.activity(card, time.time())
        line.text(text, "small", tone)
        line.room.adjust(0, 0, kept + GAP, 0)
        return links | {name: line.text(text, "small", "accent") for name, text in offered.items()}

    def _draw_phase(self, line: Line, phase: PhaseNode) -> None:
        closed = phase.id in self.folded or not phase.children
        line.icon("chevron-right" if closed else "chevron-down", "muted")
        line.room.adjust(-GAP + 2, 0, 0, 0)
        middle = line.room.center().y() + 1
        if len(phase.children) > MOST_SQUARES:
            bar = line.take(min(MOST_SQUARES * (SQUARE + 3), line.room.width() // 3), right=True)
            bar = QRect(bar.left(), middle - BAR_HEIGHT // 2, bar.width(), BAR_HEIGHT)
            draw_shares(line.painter, bar, status_shares(phase.counts, self.dry))
        else:
            for child in reversed(phase.children):
                square = QRect(line.take(SQUARE, True, 3).left(), middle - SQUARE // 2, SQUARE, SQUARE)
                flawed = child.status == "completed" and wording.card_look(child, self.dry).tone == "warn"
                role = "warn" if flawed else status_shade(child.status, self.dry)
                draw_box(line.painter, square, getattr(colours(), role), radius=2)
        line.text(phase.label, "strong")
        line.text(self._note(phase), "small", "muted")

    def _note(self, phase: PhaseNode) -> str:
        if phase not in self.notes:
            self.notes[phase] = self._worked_out_note(phase)
        return self.notes[phase]

    def _worked_out_note(self, phase: PhaseNode) -> str:
        if not phase.children:
            return "" if phase.entered else tr("not started")
        agents = [child for child in phase.children if isinstance(child, AgentNode)]
        if phase.status == "completed" and len(agents) < len(phase.children):
            return plural(len(phase.children), tr("1 step"), tr("{n} steps"))
        if phase.status == "completed" and all(self.fates.get(agent.call) == "reused" for agent in agents):
            return tr("reused")
        took = ""
        if agents and self.view and self.view.passes == 1 and not self.dry:
            end = time.time() if phase.status == "running" else max(agent.spans[-1][0] for agent in agents)
            took = duration(end - agents[0].spans[0][0])
        return joined(wording.progress(phase.counts), took)
