"""A scrolling page of cards that paints only what shows, and lets its text be selected and copied."""

import asyncio

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.cards import ROW, CardLayout, FileCard, TextPosition, TextSelection, cursor
from mimoflow_desktop.ui.diff.colouring import DiffHighlighter
from mimoflow_desktop.ui.diff.intraline import HUGE_LINE, WORD
from mimoflow_desktop.ui.diff.lines import VISIBLE, RowPainter
from mimoflow_desktop.ui.diff.rows import NEW, OLD
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.ui.widgets.basics import BY_TAB, ENTER, text_box
from mimoflow_desktop.ui.widgets.dialogs import choose

FOLD_AT = 90  # characters
LINE_END = 1 << 30


class Canvas(QAbstractScrollArea):
    def __init__(self, *, framed: bool) -> None:
        super().__init__()
        self.framed, self.side_by_side = framed, False
        self.margin = 16 if framed else 0
        self._first_row = -1 if framed else 0  # a framed card's head is a row too
        self.page = CardLayout([], framed)
        self.selection: TextSelection | None = None
        self.colourer = DiffHighlighter(self)
        self.colourer.progressed.connect(self.viewport().update)
        self.row_painter = RowPainter(self.colourer, both_numbers=framed)
        self._dialog: asyncio.Task[int | None] | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.verticalScrollBar().setSingleStep(ROW)
        self.horizontalScrollBar().setSingleStep(ROW)

    @property
    def scrolled(self) -> int:
        return self.verticalScrollBar().value()

    def show_cards(self, cards: list[FileCard]) -> None:
        self.page, self.selection, self.row_painter.overflow = CardLayout(cards, self.framed), None, 0
        self._measure()
        self.verticalScrollBar().setValue(0)
        self.lay_out()

    def lay_out(self) -> None:
        """Lays the cards out again after a change. The one at the top of the screen stays where it is."""
        anchor = self.page.at(self.scrolled)
        within = self.scrolled - self.page.top(anchor) if anchor else 0
        self._measure()
        bar = self.verticalScrollBar()
        bar.setPageStep(self.viewport().height())
        bar.setRange(0, max(0, self.page.tops[-1] - self.viewport().height()))
        if anchor:
            bar.setValue(self.page.top(anchor) + (within if within <= self.page.height(anchor) + ROW else 0))
        self.viewport().update()

    def row_rect(self, card: FileCard, row: int) -> QRect:
        """Where a row is in the viewport. Row -1 is the head, which sticks to the top as its card passes."""
        inset = self.margin + (1 if self.framed else 0)
        top = self.page.top(card, row) - self.scrolled
        if row < 0:
            top = min(max(top, 0), top + self.page.height(card) - self.page.head)
        return QRect(inset, top, self.viewport().width() - 2 * inset, ROW if row >= 0 else self.page.head)

    def select(self, selection: TextSelection, *, context: int = 0) -> None:
        """Moves the cursor, and scrolls until it shows with so many pixels around it."""
        self.selection, bar = selection, self.verticalScrollBar()
        row = selection.end.row
        self.setAccessibleDescription(
            TextSelection(selection.card, selection.side, selection.end, selection.end).text()[:HUGE_LINE]
        )
        top = self.page.top(selection.card, row)
        highest = top - context - (self.page.head if row >= 0 else 0)
        lowest = top + (ROW if row >= 0 else self.page.head) + context - self.viewport().height()
        bar.setValue(min(highest, max(bar.value(), lowest)))
        self.viewport().update()

    def spot_at(self, point: QPoint, within: TextSelection | None = None) -> TextSelection | None:
        y = point.y() + self.scrolled
        card = within.card if within else self.page.at(y)
        if not card:
            return None
        row = (y - self.page.top(card, 0)) // ROW
        if within:
            row = min(max(row, 0), len(card.rows) - 1)
        elif self.row_rect(card, -1).contains(point):
            return cursor(card, -1)
        if card.folded or not card.text or not 0 <= row < len(card.rows):
            return None
        rect = self.row_rect(card, row)
        side = within.side if within else OLD if card.split and point.x() < rect.center().x() else NEW
        x = point.x() - self.row_painter.column(card, rect, side).left() - self.row_painter.gutter(card)
        line, column = card.rows[row].line(side), 0
        if line:
            shaped = self.row_painter.shaped(card.text, *line)
            start, end = card.extent(card.rows[row], line) or (LINE_END, LINE_END)
            x += self.row_painter.shift + int(shaped.x(start))
            column = end if x > shaped.width else min(max(start, shaped.column(x)), end)
        return TextSelection(
            card, side, within.start if within else TextPosition(row, column), TextPosition(row, column)
        )

    def copy(self) -> None:
        if self.selection:
            QGuiApplication.clipboard().setText(self.selection.text())

    def show_huge_line(self) -> bool:
        """Opens the cursor's line in full, if it is one of those that are cut short."""
        at = self.selection
        line = at.line() if at else None
        text = at.card.text.line(line) if at and at.card.text and line else ""
        if not at or len(text) <= HUGE_LINE:
            return False
        text = text.translate(VISIBLE)
        folded = "\n".join(text[n : n + FOLD_AT] for n in range(0, len(text), FOLD_AT))
        body = text_box(tr("The whole line"), folded)
        body.setMinimumSize(700, 400)
        self._dialog = asyncio.ensure_future(choose(self, tr("The whole line"), at.card.path, [], body))
        return True

    def draw_card(self, painter: QPainter, card: FileCard) -> None:
        first = max(0, (self.scrolled - self.page.top(card, 0)) // ROW)
        rows = range(first, min(len(card.rows), first + self.viewport().height() // ROW + 2))
        selection = self.selection if self.selection and self.selection.card is card else None
        if card.folded or not card.text:
            return
        self.row_painter.draw(painter, card, self.row_rect(card, first), rows, selection)
        if selection and self.hasFocus() and selection.end.row in rows:
            rect = self.row_painter.column(card, self.row_rect(card, selection.end.row), selection.side)
            painter.fillRect(rect.left(), rect.top(), 3, ROW, QColor(colours().accent))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.colourer.forget_wishes()
        self.row_painter.shift = self.horizontalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            for card in self.page.between(self.scrolled, self.scrolled + self.viewport().height()):
                self.draw_card(painter, card)
            if self.framed and self.hasFocus() and not self.selection:  # no cursor shows where the keys are
                painter.fillRect(4, 0, 2, self.viewport().height(), colours().of("accent"))
        self.horizontalScrollBar().setPageStep(self.viewport().width() // 2)
        self.horizontalScrollBar().setRange(0, self.row_painter.overflow)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in BY_TAB:
            self.selection = self.cursor_or_top()
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() > event.oldSize().width() + ROW:
            self.row_painter.overflow = 0
        self.lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        extends = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.selection
        if (
            event.button() == Qt.MouseButton.LeftButton
            or not self.selection
            or self.selection.start == self.selection.end
        ):
            self.selection = self.spot_at(event.position().toPoint(), self.selection if extends else None)
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        dragging = (
            event.buttons() & Qt.MouseButton.LeftButton and self.selection and self.selection.start.row >= 0
        )
        if dragging and (moved := self.spot_at(event.position().toPoint(), self.selection)):
            self.select(moved)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = self.selection = self.spot_at(event.position().toPoint())
        if at and at.card.text and (line := at.line()) and not self.show_huge_line():
            for word in WORD.finditer(at.card.text.line(line)):
                if word.start() <= at.end.column < word.end():
                    at.start, at.end = (TextPosition(at.end.row, column) for column in word.span())
                    break
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll) and (at := self.cursor_or_top()):
            self.selection = TextSelection(
                at.card, at.side, TextPosition(0), TextPosition(len(at.card.rows) - 1, LINE_END)
            )
            self.viewport().update()
        elif event.key() in steps:
            self._step(steps[event.key()], bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif event.key() not in ENTER or not self.show_huge_line():
            super().keyPressEvent(event)

    def cursor_or_top(self) -> TextSelection | None:
        """The cursor if it shows, or else the first thing that does."""
        at = self.selection
        if at and self.row_rect(at.card, at.end.row).intersects(self.viewport().rect()):
            return at
        if not (card := self.page.at(self.scrolled)):
            return None
        row = min((self.scrolled - self.page.top(card) - 1) // ROW, len(card.rows) - 1)
        return cursor(card, -1 if card.folded else max(row, self._first_row))

    def _measure(self) -> None:
        """Makes each card's rows for the present width. Only framed cards wrap their lines."""
        at = self.selection
        rows = at.card.rows if at else None
        width = self.viewport().width() - 2 * self.margin - 2 if self.framed else 0
        line = at.line() if at else None
        self.page.measure(self.side_by_side, width, self.row_painter.columns)
        if at and line and at.card.rows is not rows:  # the cursor keeps to its line
            row = at.card.row_of(line)
            at.start = at.end = TextPosition(-1 if row is None else row - at.card.rows[row].part)
            at.side = line[0] if at.card.split else NEW

    def _step(self, by: int, extending: bool) -> None:
        if not (at := self.cursor_or_top()):
            return
        card, row = at.card, at.end.row + by
        while 0 <= row < len(card.rows) and card.rows[row].kind == "room":
            row += by
        if not self._first_row <= row < (0 if card.folded else len(card.rows)):
            if extending or not 0 <= (number := self.page.number(card) + by) < len(self.page.cards):
                return
            card = self.page.cards[number]
            row = -1 if by > 0 or card.folded else len(card.rows) - 1
        side = at.side if card.split else NEW
        if extending:
            down = row >= at.start.row
            start = TextPosition(at.start.row, 0 if down else LINE_END)
            end = TextPosition(row, LINE_END if down else 0)
            self.select(TextSelection(card, side, start, end))
        else:
            self.select(cursor(card, row, side))
