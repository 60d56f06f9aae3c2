"""The full diff viewer: files that fold and load as they are reached, viewed marks, comments and search."""

import itertools
import re

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff import heads
from mimoflow_desktop.ui.diff.canvas import Canvas
from mimoflow_desktop.ui.diff.cards import (
    COMMENT_ROWS,
    NOTE,
    ROW,
    FileCard,
    TextPosition,
    TextSelection,
    cursor,
    match_in,
    onward,
    starts_change,
)
from mimoflow_desktop.ui.diff.comments import Comment, CommentBox
from mimoflow_desktop.ui.diff.rows import NEW, OLD, LineAt
from mimoflow_desktop.ui.theme.tokens import RADIUS, colours
from mimoflow_desktop.ui.widgets.basics import ENTER
from mimoflow_desktop.ui.widgets.menus import passing_menu
from mimoflow_desktop.ui.widgets.painting import draw_box, draw_card

SHOW_ALL_WIDTH = 90


class DiffViewer(Canvas):
    wanted = Signal(list)  # cards on screen or near it that are not loaded
    marked = Signal(object)  # a card whose viewed mark changed
    reached = Signal(object)  # the card at the cursor, or at the top
    comments_changed = Signal()
    comments_sent = Signal()

    def __init__(self) -> None:
        super().__init__(framed=True)
        self.comments: list[Comment] | None = None  # None where there is nobody to send them to
        self._boxes: dict[tuple[FileCard, LineAt], CommentBox] = {}
        self._box_rows: dict[tuple[FileCard, LineAt], int | None] = {}
        self._hovered: QPoint | None = None
        self.setAccessibleName(tr("Changes"))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.setEnabled(False)  # which hides its handle, until there is something to scroll
        bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        self.viewport().setMouseTracking(True)

    def set_comments(self, comments: list[Comment] | None) -> None:
        """Shows these comments. The viewer adds to this very list, and removes from it."""
        if comments is self.comments:
            return
        for (card, _), box in self._boxes.items():
            if box.isAncestorOf(self.focusWidget()):
                self.setFocus()
            box.hide()
            box.deleteLater()
            card.commented, card.split, self.selection = set(), None, None
        self._boxes, self.comments = {}, comments
        self.filled(self.page.cards)

    def show_cards(self, cards: list[FileCard]) -> None:
        self.set_comments(None)
        super().show_cards(cards)

    def filled(self, cards: list[FileCard]) -> None:
        """Takes in cards that have just been loaded, and puts their comments in place."""
        for card, comment in itertools.product(cards, self.comments or ()):
            if card.loaded and card.text and comment.path == card.path:
                index = comment.find(card.text.sides[comment.side])
                if index is not None and (card, (comment.side, index)) not in self._boxes:
                    comment.number = card.text.sides[comment.side].numbers[index]
                    card.text.uncover(comment.side, index)
                    self._add_box(card, (comment.side, index), comment)
        self.lay_out()

    def set_side_by_side(self, on: bool) -> None:
        at = self.cursor_or_top() if on != self.side_by_side else None
        line, y = (at.line(), self.row_rect(at.card, at.end.row).top()) if at else (None, 0)
        self.side_by_side, self.row_painter.overflow = on, 0
        self.lay_out()
        if at and line and (row := at.card.row_of(line)) is not None:
            self.selection = None
            self.verticalScrollBar().setValue(self.page.top(at.card, row) - y)

    def go_to(self, card: FileCard) -> None:
        self.selection = cursor(card, -1)
        self.verticalScrollBar().setValue(self.page.top(card))
        self.viewport().update()
        self.reached.emit(card)  # the last files cannot scroll to the top

    def select(self, selection: TextSelection, *, context: int = 0) -> None:
        super().select(selection, context=context)
        self.reached.emit(selection.card)

    def next_file(self, by: int) -> None:
        at, cards = self.cursor_or_top(), self.page.cards
        if at and 0 <= (number := self.page.number(at.card) + by) < len(cards):
            self.go_to(cards[number])

    def next_change(self, by: int) -> None:
        """Goes to the next change, or with -1 the previous. It stops at a file that has no rows yet."""
        if not (at := self.cursor_or_top()):
            return
        for card, row in onward(self.page, at, by):
            if starts_change(card, row):
                side = NEW if row < 0 or card.rows[row].line(NEW) else OLD
                self.select(cursor(card, row, side), context=self.viewport().height() // 3)
                return

    def search(self, text: str, by: int) -> bool | list[FileCard]:
        """Selects the next row's match, going round the end. With `by` 0 the cursor's own row counts.

        If it meets a card that is not loaded, it gives those to load before trying again.
        """
        sought = self.row_painter.sought = re.compile(re.escape(text), re.I) if text else None
        self.viewport().update()
        if not sought:
            return True
        if (at := self.selection) and at.line():
            at.start = at.end = TextPosition(at.end.row - at.card.rows[at.end.row].part)
        here = [(at.card, at.end.row)] if at and not by else []
        if not (start := self.cursor_or_top()):
            return False
        for card, row in itertools.chain(here, onward(self.page, start, by or 1, around=True)):
            if not card.loaded:
                cards = self.page.cards[self.page.number(card) :: by or 1]
                return [each for each in cards if not each.loaded]
            if found := match_in(card, row, sought):
                self.fold(card, False)
                self.select(found, context=self.viewport().height() // 3)
                self._scroll_across_to(found)
                return True
        return False

    def fold(self, card: FileCard, folded: bool) -> None:
        if card.folded != folded:
            card.folded = folded
            self.lay_out()

    def mark_viewed(self, card: FileCard, viewed: bool) -> None:
        card.viewed = viewed
        self.fold(card, viewed)
        self.viewport().update()
        self.marked.emit(card)

    def view_and_go_on(self) -> None:
        if at := self.cursor_or_top():
            self.mark_viewed(at.card, not at.card.viewed)
            self.go_to(at.card)
            if at.card.viewed:
                self.next_file(1)

    def comment(self) -> None:
        """Opens a comment on the cursor's line."""
        at = self.selection
        if (
            self.comments is None
            or not at
            or not at.card.loaded
            or not at.card.text
            or not (line := at.line())
        ):
            return
        if not at.card.rows[at.end.row].is_change:
            line = NEW, at.card.rows[at.end.row].new
        if (at.card, line) not in self._boxes:
            side = at.card.text.sides[line[0]]
            self.comments.append(Comment(at.card.path, line[0], side.numbers[line[1]], side.text(line[1])))
            self._add_box(at.card, line, self.comments[-1])
        self.lay_out()
        self.select(at, context=(COMMENT_ROWS + 1) * ROW)
        self._boxes[at.card, line].field.setFocus()

    def lay_out(self) -> None:
        super().lay_out()
        self._box_rows = {key: key[0].row_of(key[1]) for key in self._boxes}
        self._settle()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._settle()
        self.viewport().update()

    def draw_card(self, painter: QPainter, card: FileCard) -> None:
        body = self.row_rect(card, 0)
        frame = QRect(body.left() - 1, body.top() - self.page.head, body.width() + 2, self.page.height(card))
        draw_card(painter, frame & self.viewport().rect().adjusted(0, -2 * RADIUS, 0, 2 * RADIUS))
        super().draw_card(painter, card)
        if not card.folded and card.pictures:
            heads.draw_pictures(painter, card.pictures, body.adjusted(0, 0, 0, card.body_height() - ROW))
        elif not card.folded and not (card.loaded and card.text):
            below = self.row_rect(card, len(card.rows)).adjusted(0, 0, 0, NOTE - ROW)
            heads.draw_note(painter, card.note or tr("Loading…"), below)
        at = self.selection
        focused = bool(at and at.card is card and at.end.row < 0 and self.hasFocus())
        heads.draw_head(painter, card, self.row_rect(card, -1), focused=focused, stuck=frame.top() < -RADIUS)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        at = self.spot_at(self._hovered) if self._hovered and self.comments is not None else None
        if at and at.line():
            gutter = self._gutter(at)
            with QPainter(self.viewport()) as painter:
                plus = QRect(gutter.right() - 17, gutter.top() + 2, 16, 16)
                draw_box(painter, plus, colours().accent, radius=4)
                for bar in (plus.adjusted(4, 7, -4, -7), plus.adjusted(7, 4, -7, -4)):
                    painter.fillRect(bar, colours().on_accent)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hovered = None
            self.viewport().update()
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hovered = point = event.position().toPoint()
        at = self.spot_at(point)
        on_code = at and at.line() and not self._gutter(at).contains(point)
        shapes = Qt.CursorShape
        self.viewport().setCursor(
            shapes.IBeamCursor if on_code else shapes.PointingHandCursor if at else shapes.ArrowCursor
        )
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at, point = self.selection, event.position().toPoint()
        if not at or event.button() != Qt.MouseButton.LeftButton or at.start != at.end:
            return
        rect = self.row_rect(at.card, at.end.row)
        self.reached.emit(at.card)
        if at.end.row < 0 and heads.viewed_rect(rect).contains(point):
            self.mark_viewed(at.card, not at.card.viewed)
        elif not at.line():
            self._open(at, everything=point.x() > rect.right() - SHOW_ALL_WIDTH)
        elif self._gutter(at).contains(point):
            self.comment()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = self.spot_at(event.position().toPoint())
        if at and at.line():
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if at := self.selection:
            menu = passing_menu(self)
            menu.addAction(tr("Copy") if at.end.row >= 0 else tr("Copy path"), self.copy)
            if at.line() and self.comments is not None:
                menu.addAction(tr("Comment on this line"), self.comment)
            menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        at = self.selection
        if event.key() in ENTER and at and not at.line():
            self._open(at, everything=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif event.key() == Qt.Key.Key_Space and at and at.card.split:
            self.select(cursor(at.card, at.end.row, 1 - at.side))
        else:
            super().keyPressEvent(event)

    def _open(self, at: TextSelection, everything: bool) -> None:
        card = at.card
        if at.end.row < 0:
            self.fold(card, not card.folded)
        elif card.loaded and card.text and card.rows[at.end.row].kind == "gap":
            card.text.reveal(card.rows[at.end.row], everything=everything)
            card.split = None
            self.lay_out()

    def _gutter(self, at: TextSelection) -> QRect:
        rect = self.row_painter.column(at.card, self.row_rect(at.card, at.end.row), at.side)
        rect.setWidth(self.row_painter.gutter(at.card))
        return rect

    def _scroll_across_to(self, at: TextSelection) -> None:
        card, line = at.card, at.line()
        if card.columns or not card.text or not line:  # a wrapped line shows in full
            self.horizontalScrollBar().setValue(0)
            return
        room = self.row_painter.column(card, self.row_rect(card, 0), NEW).width()
        room -= self.row_painter.gutter(card)
        beyond = max(0, int(self.row_painter.shaped(card.text, *line).x(at.end.column)) + ROW - room)
        self.row_painter.overflow = max(self.row_painter.overflow, beyond)
        self.horizontalScrollBar().setMaximum(self.row_painter.overflow)
        self.horizontalScrollBar().setValue(beyond)

    def _add_box(self, card: FileCard, line: LineAt, comment: Comment) -> None:
        def remove() -> None:
            assert self.comments is not None
            self.comments.remove(comment)
            self.setFocus()
            del self._boxes[card, line]
            box.hide()
            box.deleteLater()
            card.commented.remove(line)
            card.split, self.selection = None, None
            self.lay_out()
            self.comments_changed.emit()

        box = self._boxes[card, line] = CommentBox(comment, self.viewport())
        box.setCursor(Qt.CursorShape.ArrowCursor)
        box.edited.connect(self.comments_changed)
        box.sent.connect(self.comments_sent)
        box.removed.connect(remove)
        card.commented.add(line)
        card.split = None

    def _settle(self) -> None:
        """Puts the comment boxes in their rows, and asks for the files that are coming into view."""
        height = self.viewport().height()
        for (card, line), box in self._boxes.items():
            row = self._box_rows.get((card, line))
            box.setVisible(row is not None and not card.folded)
            if row is not None:
                rect = self.row_rect(card, row + 1).adjusted(0, 0, 0, (COMMENT_ROWS - 1) * ROW)
                box.setGeometry(rect.translated(0, min(max(rect.top(), -height), height) - rect.top()))
        near = self.page.between(self.scrolled - height, self.scrolled + 3 * height)
        if missing := [card for card in near if not card.loaded and not card.folded]:
            self.wanted.emit(missing)
        if at := self.cursor_or_top():
            self.reached.emit(at.card)
