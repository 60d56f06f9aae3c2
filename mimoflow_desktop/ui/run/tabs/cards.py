"""Paints the rows of the tree, and finds the links in them."""

import time
from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Fate, Node, PhaseNode, RunView, WorkflowNode
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.run import wording
from mimoflow_desktop.ui.run.segmented_bar import BAR_HEIGHT, draw_shares, status_shade, status_shares
from mimoflow_desktop.ui.run.wording import CardNode
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, MARGIN, Shade, colours
from mimoflow_desktop.ui.widgets.painting import (
    Line,
    RowState,
    chip_width,
    draw_box,
    draw_card,
    draw_ground,
    metrics,
)
from mimoflow_desktop.ui.widgets.rows import RowList

CARD_HEIGHT, PHASE_HEIGHT, LINE_HEIGHT = 61, 30, 20
INDENT = 18
ROOMY = 380  # a title line this wide has room for figures
SQUARE, MOST_SQUARES = 10, 16
Links = dict[str, QRect]


class NodeCards(RowList[Node]):
    followed = Signal(str, object)  # "line", "review" or "retry", and the card

    def __init__(self) -> None:
        super().__init__(tr("Phases and agents"), CARD_HEIGHT)
        self.view: RunView | None = None
        self.fates: Mapping[int, Fate] = {}
        self.folded: set[str] = set()
        self.offers_review = self.offers_retry = False
        self.notes: dict[PhaseNode, str] = {}  # these take a walk over the phase, so clear them on a change

    @property
    def dry(self) -> bool:
        return bool(self.view and self.view.started.dry)

    def size_rows(self, inserted: range) -> None:
        for number, row in enumerate(self.rows[inserted.start : inserted.stop], inserted.start):
            if isinstance(row, PhaseNode):
                self.setRowHeight(number, PHASE_HEIGHT)

    def describe(self, item: Node) -> str:
        if isinstance(item, PhaseNode):
            return joined(self._title(item), self._note(item), tr("folded") if item.id in self.folded else "")
        marks = (phrase.text for phrase in self._chips(item))
        doing = wording.activity(item, time.time()).text
        return joined(item.label, wording.card_look(item, self.dry).name, *marks, doing)

    def draw(self, painter: QPainter, rect: QRect, item: Node, state: RowState) -> Links:
        rect = QRect(rect.left(), rect.top(), self.width() - MARGIN, rect.height())  # clear of the scroll bar
        if isinstance(item, PhaseNode):
            draw_ground(painter, rect.adjusted(0, 1, 0, -2), state._replace(chosen=False))
            self._draw_phase(Line(painter, rect.adjusted(2, 0, -4, -1)), item)
            return {}
        box = rect.adjusted(INDENT if item.parent and item.parent.label else 0, 0, 0, -6)
        draw_card(
            painter, box, selected=state.chosen or state.focused, hovered=state.hovered or state.focused
        )
        first = QRect(box.left() + 12, box.top() + GAP, box.width() - 24, LINE_HEIGHT)
        self._draw_title(Line(painter, first), item)
        second = first.translated(0, LINE_HEIGHT).adjusted(ICON + GAP, 0, 0, 0)
        return self._draw_activity(Line(painter, second), item, state.chosen or state.hovered)

    def links(self, row: int) -> Links:
        scrap = QImage(1, 1, QImage.Format.Format_RGB32)
        with QPainter(scrap) as painter:
            rect = self.visualRect(self.model().index(row, 0))
            return self.draw(painter, rect, self.rows[row], RowState(hovered=True))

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
        links = self.links(row) if row >= 0 else {}
        return next((name for name, rect in links.items() if rect.contains(point)), "")

    def _chips(self, card: CardNode) -> list[wording.Phrase]:
        if isinstance(card, WorkflowNode):
            return [wording.Phrase(tr("workflow"))]
        return wording.chips(card, self.fates.get(card.call))

    def _draw_title(self, line: Line, card: CardNode) -> None:
        look, chips = wording.card_look(card, self.dry), self._chips(card)
        roomy = line.room.width() >= ROOMY
        line.icon(look.icon, look.tone)
        if isinstance(card, WorkflowNode):
            line.icon("chevron-right", "muted", right=True)
        elif not self.dry and roomy:
            line.text(wording.figures(card, time.time()), "small", "muted", right=True)
        # A long label leaves room for the first chip. On a narrow card, only for the mark of a resume.
        marked = isinstance(card, AgentNode) and card.call in self.fates
        first_chip = chip_width(chips[0].text) + GAP if chips and (roomy or marked) else 0
        with line.leaving(first_chip):
            line.text(card.label, "strong")
        for phrase in chips:
            line.chip(*phrase)

    def _draw_activity(self, line: Line, card: CardNode, pointed_at: bool) -> Links:
        links: Links = {}
        if pointed_at and (number := wording.script_line(card)):
            links["line"] = line.text(tr("line {n}", n=number), "small", "accent", right=True)
        offered = {}
        if isinstance(card, AgentNode):
            if card.changed and self.offers_review:
                offered["review"] = tr("Review")
            if card.failure and self.offers_retry:
                offered["retry"] = tr("Retry")
        text, tone = wording.activity(card, time.time())
        with line.leaving(sum(metrics("small").horizontalAdvance(link) + GAP for link in offered.values())):
            line.text(text, "small", tone)
        line.room.adjust(0, 0, GAP, 0)  # the last link needs no gap after it
        return links | {name: line.text(text, "small", "accent") for name, text in offered.items()}

    def _draw_phase(self, line: Line, phase: PhaseNode) -> None:
        closed = phase.id in self.folded or not phase.children
        line.icon("chevron-right" if closed else "chevron-down", "muted")
        line.room.adjust(-GAP + 2, 0, 0, 0)
        middle = line.room.center().y() + 1
        if len(phase.children) > MOST_SQUARES:
            bar = line.take(min(MOST_SQUARES * (SQUARE + 3), line.room.width() // 3), right=True)
            bar = QRect(bar.left(), middle - BAR_HEIGHT // 2, bar.width(), BAR_HEIGHT)
            marked = self.view.failing_checks if self.view else ()
            failing = sum(agent.parent is phase and agent.status == "completed" for agent in marked)
            draw_shares(line.painter, bar, status_shares(phase.counts, self.dry, failing))
        else:
            for child in reversed(phase.children):
                square = QRect(line.take(SQUARE, True, 3).left(), middle - SQUARE // 2, SQUARE, SQUARE)
                flawed = child.status == "completed" and wording.flawed(child)
                shade: Shade = "warn" if flawed else status_shade(child.status, self.dry)
                draw_box(line.painter, square, colours().of(shade), radius=2)
        line.text(self._title(phase), "strong")
        line.text(self._note(phase), "small", "bad" if phase.errors and not phase.children else "muted")

    def _title(self, phase: PhaseNode) -> str:
        return shown_phase(phase.label, self.view.started.path if self.view else "")

    def _note(self, phase: PhaseNode) -> str:
        if phase not in self.notes:
            timed = bool(self.view and self.view.passes == 1 and not self.dry)
            self.notes[phase] = wording.phase_note(phase, self.fates, timed)
        return self.notes[phase]
