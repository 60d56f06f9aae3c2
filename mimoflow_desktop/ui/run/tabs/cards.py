"""Paints the rows of the tree, as cards or as a table, and finds the links in them."""

import time
from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QResizeEvent

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Fate, Node, PhaseNode, RunView, WorkflowNode
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.run import wording
from mimoflow_desktop.ui.run.progress_bars import BAR_HEIGHT, draw_shares, status_shade, status_shares
from mimoflow_desktop.ui.run.tabs.table import Columns, PinnedHeading, time_and_cost
from mimoflow_desktop.ui.run.wording import CardNode
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, MARGIN, Shade, Tone, colours
from mimoflow_desktop.ui.widgets.painting import (
    Line,
    RowState,
    chip_width,
    draw_box,
    draw_card,
    draw_ground,
    metrics,
)
from mimoflow_desktop.ui.widgets.rows import Index, RowList

CARD_HEIGHT, PHASE_HEIGHT, LINE_HEIGHT = 61, 30, 20
INDENT = 18
ROOMY = 380  # a title line this wide has room for figures
SQUARE, MOST_SQUARES = 10, 16
WIDEST_NAME, FIGURE, ROOMY_TABLE = 320, 56, 600  # a table this wide has room for figures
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
        self.columns: dict[PhaseNode, Columns] = {}  # as do these
        self.as_table = self.filtered = False  # a filter shows what matches in folded phases too
        self._heading = PinnedHeading(self.viewport(), self.draw)  # over it, each scroll would repaint all
        self._heading.clicked.connect(self.opened)
        self.verticalScrollBar().valueChanged.connect(self.pin_heading)

    @property
    def dry(self) -> bool:
        return bool(self.view and self.view.started.dry)

    def show_as_table(self, as_table: bool) -> None:
        if as_table != self.as_table:
            self.as_table = as_table
            self.verticalHeader().setDefaultSectionSize(PHASE_HEIGHT if as_table else CARD_HEIGHT)
            self.size_rows(range(len(self.rows)))

    def pin_heading(self) -> None:
        top = self.rows[self.rowAt(0)] if self.as_table and self.rowAt(0) >= 0 else None
        above = top if isinstance(top, PhaseNode | None) else top.parent
        self._heading.setGeometry(0, 0, self.viewport().width(), PHASE_HEIGHT)
        self._heading.show_phase(above if self.verticalScrollBar().value() else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.pin_heading()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.row() > 0 and self.as_table and self.hasAutoScroll():  # from under the pinned heading
            hidden = max(0, PHASE_HEIGHT - self.rowViewportPosition(current.row()))
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - hidden)

    def size_rows(self, inserted: range) -> None:
        if self.as_table:
            return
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
        if self.as_table:
            return self._draw_table_row(painter, rect, item, state)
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

    def _draw_table_row(self, painter: QPainter, rect: QRect, item: Node, state: RowState) -> Links:
        """An open phase's row names the columns of the rows beneath it."""
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), colours().of("border"))
        is_phase = isinstance(item, PhaseNode)
        draw_ground(painter, rect.adjusted(0, 0, 0, -1), state._replace(chosen=state.chosen and not is_phase))
        line = Line(painter, rect.adjusted(2, 0, -GAP, -1))
        if isinstance(item, PhaseNode) and self._is_closed(item):
            self._draw_phase(line, item)
            return {}
        roomy = rect.width() >= ROOMY_TABLE
        name = Line(painter, line.take(min(WIDEST_NAME, rect.width() // (3 if roomy else 2))))
        if roomy and not self.dry:
            for figure in time_and_cost(item):
                Line(painter, line.take(FIGURE, right=True)).text(figure, "small", "muted", right=True)
        if isinstance(item, PhaseNode):
            cells = self._columns(item).cells(line)
            if not cells:
                name.room.setRight(line.room.right())
            self._draw_phase(name, item, with_bar=False)
            for field, cell in cells.items():
                cell.text(field, "small", "muted")
            return {}
        look = wording.card_look(item, self.dry)
        name.icon(look.icon, look.tone)
        if isinstance(item, WorkflowNode):
            name.icon("chevron-right", "muted", right=True)
        elif item.call in self.fates or item.reused:
            name.chip(*self._chips(item)[0], right=True)
        name.text(item.label)
        cells = self._columns(item.parent).cells(line) if item.parent else {}
        if (
            isinstance(item, WorkflowNode)
            or item.changed
            or wording.flawed(item)
            or not cells.keys() & item.fields
        ):
            return self._draw_activity(line, item, pointed_at=False)
        for field, cell in cells.items():
            cell.text(item.fields.get(field, ""))
        return {}

    def _columns(self, phase: PhaseNode) -> Columns:
        if phase not in self.columns:
            self.columns[phase] = Columns(phase)
        return self.columns[phase]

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
                offered["retry"] = tr("Retry") if card.status == "failed" else tr("Run it")
        text, tone = wording.activity(card, time.time())
        with line.leaving(sum(metrics("small").horizontalAdvance(link) + GAP for link in offered.values())):
            line.text(text, "small", tone)
        line.room.adjust(0, 0, GAP, 0)  # the last link needs no gap after it
        return links | {name: line.text(text, "small", "accent") for name, text in offered.items()}

    def _draw_phase(self, line: Line, phase: PhaseNode, with_bar: bool = True) -> None:
        line.icon("chevron-right" if self._is_closed(phase) else "chevron-down", "muted")
        line.room.adjust(0 if self.as_table else -GAP + 2, 0, 0, 0)
        flaws = self._flaws(phase)
        if with_bar and (not self.dry or line.room.width() >= ROOMY):
            self._draw_statuses(line, phase, flaws)
        failed = phase.status == "failed" or phase.counts["failed"]
        tone: Tone = "bad" if failed else "warn" if flaws else "muted"
        line.text(self._title(phase), "strong")
        line.text(self._note(phase), "small", tone)

    def _draw_statuses(self, line: Line, phase: PhaseNode, flaws: int) -> None:
        middle = line.room.center().y() + 1
        room = min(MOST_SQUARES * (SQUARE + 3), line.room.width() // 3)
        if len(phase.children) * (SQUARE + 3) > room:
            bar = line.take(room, right=True)
            bar = QRect(bar.left(), middle - BAR_HEIGHT // 2, bar.width(), BAR_HEIGHT)
            draw_shares(line.painter, bar, status_shares(phase.counts, self.dry, flaws))
        else:
            for child in reversed(phase.children):
                square = QRect(line.take(SQUARE, True, 3).left(), middle - SQUARE // 2, SQUARE, SQUARE)
                flawed = child.status == "completed" and wording.flawed(child)
                shade: Shade = "warn" if flawed else status_shade(child.status, self.dry)
                draw_box(line.painter, square, colours().of(shade), radius=2)

    def _is_closed(self, phase: PhaseNode) -> bool:
        return not phase.children or (phase.id in self.folded and not self.filtered)

    def _flaws(self, phase: PhaseNode) -> int:
        return wording.flaws_in(phase, self.view) if self.view else 0

    def _title(self, phase: PhaseNode) -> str:
        return shown_phase(phase.label, self.view.started.path if self.view else "") or tr("Agents")

    def _note(self, phase: PhaseNode) -> str:
        if phase not in self.notes:
            timed = bool(self.view and self.view.passes == 1 and not self.dry)
            self.notes[phase] = wording.phase_note(phase, self.fates, timed, self._flaws(phase))
        return self.notes[phase]
