"""Draws a card's rows: numbers, backgrounds, coloured code and marks."""

import functools
import re
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTextLayout, QTextOption

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.ui.code.positions import characters, units
from mimoflow_desktop.ui.code.spans import Spans, formats
from mimoflow_desktop.ui.diff.cards import ROW, FileCard, TextSelection
from mimoflow_desktop.ui.diff.colouring import DiffHighlighter
from mimoflow_desktop.ui.diff.intraline import HUGE_LINE, TAB, changed_words
from mimoflow_desktop.ui.diff.rows import NEW, OLD, DiffRow, FileText, LineAt
from mimoflow_desktop.ui.theme.tokens import GAP, Colours, colours, font
from mimoflow_desktop.ui.widgets.painting import Line, metrics

SIGN = 18
HUGE_SHOWN = 24
FEWEST_COLUMNS = 20
# Characters that would hide or reorder code are each shown as one visible mark.
VISIBLE = {code: 0x2400 + code for code in range(32) if code != 9} | dict.fromkeys(
    [
        *range(0x7F, 0xA0),
        0x200B,
        *range(0x2028, 0x202F),
        *range(0x2066, 0x206A),
        *range(0xD800, 0xE000),
        0xFEFF,
    ],
    0xFFFD,
)
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ShapedLine(NamedTuple):
    """A line of code, ready to draw. Qt counts UTF-16 units where Python counts characters."""

    text: str
    layout: QTextLayout
    width: int

    def x(self, column: int | None) -> float:
        return float(self.layout.lineAt(0).cursorToX(units(self.text[:column]))[0])  # type: ignore[index]

    def column(self, x: float) -> int:
        return characters(self.text, self.layout.lineAt(0).xToCursor(x))


class RowPainter:
    def __init__(self, colourer: DiffHighlighter, both_numbers: bool) -> None:
        self._colourer, self._both_numbers = colourer, both_numbers
        self._theme = colours()
        self.shift = 0  # the horizontal scroll
        self.overflow = 0  # of the longest line drawn so far
        self.sought: re.Pattern[str] | None = None

    def column(self, card: FileCard, rect: QRect, side: int) -> QRect:
        if not card.split:
            return rect
        half = rect.width() // 2
        return rect.adjusted(half, 0, 0, 0) if side == NEW else rect.adjusted(0, 0, half - rect.width(), 0)

    def gutter(self, card: FileCard) -> int:
        return self._number_width(card) * len(self._numbered(card)) + SIGN

    def columns(self, card: FileCard) -> int:
        """How many characters fit beside its gutter."""
        room = card.width // (2 if card.split else 1) - self.gutter(card) - GAP
        return max(FEWEST_COLUMNS, 100 * room // metrics("code").horizontalAdvance("0" * 100))

    def shaped(self, text: FileText, side: int, index: int) -> ShapedLine:
        line = text.sides[side].text(index)
        if len(line) > HUGE_LINE:
            return _shape(line[:HUGE_SHOWN], (), self._theme)
        return _shape(line, self._colourer.of(text.sides[side], index), self._theme)

    def draw(
        self, painter: QPainter, card: FileCard, body: QRect, rows: range, selection: TextSelection | None
    ) -> None:
        """Draws some of a card's rows. `body` is where the first of them goes."""
        assert card.text
        theme = self._theme = colours()
        gutter, numbered, width = self.gutter(card), self._numbered(card), self._number_width(card)
        for side in (OLD, NEW) if card.split else (NEW,):
            first = self.column(card, body, side)
            cells = [(at, card.rows[at], first.translated(0, n * ROW)) for n, at in enumerate(rows)]
            painter.setFont(font("code"))
            painter.setPen(QColor(theme.muted))
            for _, row, rect in cells:
                _draw_gutter(painter, theme, card.text, row, rect, side, numbered, width)
            painter.save()
            code = QRect(first.left() + gutter, first.top(), first.width() - gutter, len(rows) * ROW)
            painter.setClipRect(code, Qt.ClipOperation.IntersectClip)
            painter.setPen(QColor(theme.text))
            for at, row, rect in cells:
                if (line := row.line(side)) and (extent := card.extent(row, line)):
                    chosen = selection.span(at) if selection and selection.side == side else None
                    self._draw_code(
                        painter, card.text, row, line, extent, rect.adjusted(gutter, 0, 0, 0), chosen
                    )
            painter.restore()
        if card.split:
            middle = self.column(card, body, NEW).left()
            painter.fillRect(middle, body.top(), 1, len(rows) * ROW, QColor(theme.border))
        for n, at in enumerate(rows):
            if card.rows[at].kind in ("gap", "room"):
                _draw_across(painter, card, card.rows[at], body.translated(0, n * ROW), gutter)

    def _draw_code(
        self,
        painter: QPainter,
        text: FileText,
        row: DiffRow,
        line: LineAt,
        extent: tuple[int, int],
        rect: QRect,
        chosen: tuple[int, int | None] | None,
    ) -> None:
        """Draws one row's code. For a wrapped line it draws the whole line, clipped to this part."""
        (side, index), shaped = line, self.shaped(text, *line)
        skipped, goes_on = shaped.x(extent[0]) if extent[0] else 0, extent[1] < len(shaped.text)
        left = rect.left() - self.shift - skipped
        if cut := skipped or goes_on:
            painter.save()
            width = shaped.x(extent[1]) - skipped if goes_on else rect.width()
            painter.setClipRect(
                QRectF(left + skipped, rect.top(), width, ROW), Qt.ClipOperation.IntersectClip
            )
        for start, end, fill in self._marks(text, row, side, shaped.text, chosen):
            x = shaped.x(start)
            width = shaped.x(end) - x + (3 if end is None else 0)  # a selected line break shows
            painter.fillRect(QRectF(left + x, rect.top() + 1, width, ROW - 2), fill)
        shaped.layout.draw(painter, QPointF(left, rect.top()))
        if cut:
            painter.restore()
        right = int(left) + shaped.width + GAP
        if not goes_on and (remark := _remark(text, row, side, index)):
            painter.save()
            right += Line(painter, QRect(right, rect.top(), 600, ROW)).chip(remark).width()
            painter.restore()
        if not goes_on:
            self.overflow = max(self.overflow, right + self.shift - rect.right() - 2)

    def _marks(
        self, text: FileText, row: DiffRow, side: int, shown: str, chosen: tuple[int, int | None] | None
    ) -> list[tuple[int, int | None, QColor]]:
        """Changed words, matches and the selection, each with its colour."""
        theme = self._theme
        marks: list[tuple[int, int | None, QColor]] = []
        if row.is_change and row.old >= 0 and row.new >= 0:
            old, new = text.sides[OLD].text(row.old), text.sides[NEW].text(row.new)
            if max(len(old), len(new)) <= HUGE_LINE:
                fill = QColor(theme.added_word if side else theme.removed_word)
                marks += [(*span, fill) for span in changed_words(old, new)[side]]
        if self.sought and not chosen:
            marks += [(*found.span(), _faint(theme.warn)) for found in self.sought.finditer(shown)]
        if chosen:
            marks.append((*chosen, _faint(theme.accent)))
        return marks

    def _numbered(self, card: FileCard) -> tuple[int | None, ...]:
        """The side whose number each column of the gutter shows. None is the row's own."""
        two = self._both_numbers and not card.split and card.text and all(s.lines for s in card.text.sides)
        return (OLD, NEW) if two else (None,)

    def _number_width(self, card: FileCard) -> int:
        assert card.text
        last = max(side.numbers[-1] if side.numbers else 0 for side in card.text.sides)
        return metrics("code").horizontalAdvance("0") * max(3, len(str(last))) + GAP + 2


def _draw_gutter(
    painter: QPainter,
    theme: Colours,
    text: FileText,
    row: DiffRow,
    rect: QRect,
    side: int,
    numbered: tuple[int | None, ...],
    width: int,
) -> None:
    line = row.line(side)
    if not line:
        painter.fillRect(rect, QColor(theme.side))
        return
    if row.is_change:
        painter.fillRect(rect, QColor(theme.added if line[0] else theme.removed))
    if row.part:
        return
    if row.is_change:
        sign = QRect(rect.left() + width * len(numbered), rect.top(), SIGN, ROW)
        painter.drawText(sign, Qt.AlignmentFlag.AlignCenter, "+" if line[0] else "−")
    for at, wanted in enumerate(numbered):
        shown = line if wanted is None else row.line(wanted)
        if shown and wanted in (None, shown[0]):
            place = QRect(rect.left() + at * width, rect.top(), width, ROW)
            painter.drawText(place, RIGHT, str(text.sides[shown[0]].numbers[shown[1]]))


def _draw_across(painter: QPainter, card: FileCard, row: DiffRow, rect: QRect, gutter: int) -> None:
    painter.fillRect(rect, QColor(colours().selected if row.kind == "gap" else colours().card))
    if row.kind == "gap":
        line = Line(painter, rect.adjusted(gutter - SIGN - GAP, 0, -12, 0))
        if card.text and card.text.whole:
            line.text(tr("Show all"), "small", "accent", right=True)
        line.icon("more", "muted")
        line.text(plural(row.size, tr("1 unchanged line"), tr("{n} unchanged lines")), "small", "muted")


def _remark(text: FileText, row: DiffRow, side: int, index: int) -> str:
    """What matters about a line and cannot be seen in it."""
    line = text.sides[side].lines[index]
    if len(text.sides[side].text(index)) > HUGE_LINE:
        return tr("Double-click for all {count} characters", count=f"{len(line.rstrip()):,}")
    if not row.is_change:
        return ""
    if not line.endswith("\n"):
        return tr("No line break at the end")
    if row.old < 0 or row.new < 0:
        return ""
    other = text.sides[1 - side].lines[row.index(1 - side)]
    return "CRLF" if line.endswith("\r\n") and not other.endswith("\r\n") else ""


def _faint(colour: str) -> QColor:
    faint = QColor(colour)
    faint.setAlpha(80)
    return faint


@functools.cache
def _setting() -> tuple[QTextOption, int]:
    """How code is laid out, and where its baseline lies in a row."""
    option, sizes = QTextOption(), metrics("code")
    option.setWrapMode(QTextOption.WrapMode.NoWrap)
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)
    option.setTabStopDistance(TAB * sizes.horizontalAdvance(" "))
    return option, (ROW - sizes.height()) // 2 + sizes.ascent()


@functools.lru_cache(600)
def _shape(line: str, coloured: Spans, theme: Colours) -> ShapedLine:
    text = line if line.isprintable() else line.translate(VISIBLE)
    layout, (option, baseline) = QTextLayout(text, font("code")), _setting()
    layout.setTextOption(option)
    layout.setFormats(formats(coloured, theme))
    layout.setCacheEnabled(True)
    layout.beginLayout()
    only = layout.createLine()
    layout.endLayout()
    only.setPosition(QPointF(0, baseline - only.ascent()))  # a taller fallback font must not move it
    return ShapedLine(text, layout, int(only.naturalTextWidth()))
