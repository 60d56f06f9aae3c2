"""The diff viewer's model: a card for each file, their layout, and searching through their rows."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtGui import QImage

from mimoflow_desktop.ui.diff.intraline import breaks
from mimoflow_desktop.ui.diff.rows import NEW, OLD, DiffRow, FileText, LineAt
from mimoflow_desktop.ui.theme.tokens import GAP

ROW = 20
HEAD = 36
FOOT = 5
NOTE = 44
PICTURES = 360
COMMENT_ROWS = 5
WRAPPED_ROWS = 3000  # a longer file scrolls sideways


@dataclass(eq=False)
class FileCard:
    """One file, shown as its `text`, its `pictures` or its `note`. Until `loaded`, text is partial."""

    path: str
    title: str = ""
    facts: str = ""
    added: int = 0
    removed: int = 0
    folded: bool = False
    viewed: bool = False
    loaded: bool = False
    text: FileText | None = None
    pictures: tuple[QImage, QImage] | None = None
    note: str = ""
    rows: list[DiffRow] = field(default_factory=list)
    commented: set[LineAt] = field(default_factory=set)
    split: bool | None = None  # how `rows` were made; None if they are out of date
    width: int = 0  # the pixels they were made for
    columns: int = 0  # at which its lines wrap, or 0

    def fill(self, text: FileText | None, pictures: tuple[QImage, QImage] | None, note: str) -> None:
        if text and self.text:
            text.sides = self.text.sides  # the opening's, whose colours are known by now
        self.text, self.pictures, self.note = text, pictures, note
        self.loaded, self.split = True, None
        if not text:
            self.rows = []

    def lay_out(self, side_by_side: bool, width: int, columns: Callable[["FileCard"], int]) -> None:
        """Makes its `rows`. A file that is all new or all gone has one column, even side by side."""
        if not self.text:
            return
        split = side_by_side and all(side.lines for side in self.text.sides)
        if not self.loaded or len(self.text.pairs) > WRAPPED_ROWS:
            width = 0
        if (split, width) == (self.split, self.width):
            return
        self.split, self.width = split, width
        self.rows = list(self.text.pairs) if split else self.text.unified()
        self.columns = columns(self) if width else 0
        if self.columns:
            self.rows = self.text.wrapped(self.rows, self.columns)
        for line in self.commented:
            if (at := self.row_of(line)) is not None:
                self.rows[at + 1 : at + 1] = [DiffRow(-1, -1, "room")] * COMMENT_ROWS

    def extent(self, row: DiffRow, line: LineAt) -> tuple[int, int] | None:
        """The characters of that line which the row shows. None if the line ended in an earlier part."""
        assert self.text
        text = self.text.line(line)
        bounds = [*breaks(text, self.columns), len(text)]
        return (bounds[row.part], bounds[row.part + 1]) if row.part + 1 < len(bounds) else None

    def row_of(self, line: LineAt) -> int | None:
        """The last of the rows that show a line, or None if it is hidden."""
        side, index = line
        found = [
            at for at, row in enumerate(self.rows) if row.index(side) == index and row.line(side) == line
        ]
        return found[-1] if found else None

    def body_height(self) -> int:
        if self.folded:
            return 0
        if not self.loaded:
            return (self.added + self.removed + 7) * ROW
        if self.pictures:
            return NOTE + min(PICTURES, max(picture.height() for picture in self.pictures))
        return len(self.rows) * ROW if self.text else NOTE


class TextPosition(NamedTuple):
    row: int  # -1 is the card's head
    column: int = 0


@dataclass
class TextSelection:
    """Selected text, with the cursor at `end`. In a side-by-side card it keeps to one side."""

    card: FileCard
    side: int
    start: TextPosition
    end: TextPosition

    def line(self) -> LineAt | None:
        return (
            self.card.rows[self.end.row].line(self.side) if 0 <= self.end.row < len(self.card.rows) else None
        )

    def span(self, row: int) -> tuple[int, int | None] | None:
        """The columns selected in a row."""
        first, last = sorted((self.start, self.end))
        if first == last or not first.row <= row <= last.row:
            return None
        return first.column if row == first.row else 0, last.column if row == last.row else None

    def text(self) -> str:
        """The text to copy. With nothing selected it is the cursor's line, or at the head the path."""
        card, line = self.card, self.line()
        if not card.text or self.start.row == self.end.row == -1:
            return card.path
        if self.start == self.end:
            return card.text.line(line) if line else ""
        first, last = sorted((max(self.start.row, 0), max(self.end.row, 0)))
        lines: list[str] = []
        for at, row in enumerate(card.rows[first : last + 1], first):
            line, span = row.line(self.side), self.span(at)
            if not line or not span or not (extent := card.extent(row, line)):
                continue
            piece = card.text.line(line)[: extent[1]][max(extent[0], span[0]) : span[1]]
            if row.part and lines:
                lines[-1] += piece
            else:
                lines.append(piece)
        return "\n".join(lines)


def cursor(card: FileCard, row: int, side: int = NEW) -> TextSelection:
    """A cursor at the start of a row, with nothing selected."""
    return TextSelection(card, side, TextPosition(row), TextPosition(row))


class CardLayout:
    """Where each card lies on the page. Without `framed`, cards have no head or border."""

    def __init__(self, cards: list[FileCard], framed: bool) -> None:
        self.cards = cards
        self.head, self._foot, self._gap = (HEAD, FOOT, GAP) if framed else (0, 0, 0)
        self._numbers = {card: at for at, card in enumerate(cards)}
        self.tops = [0]

    def measure(self, side_by_side: bool, width: int, columns: Callable[[FileCard], int]) -> None:
        for card in self.cards:
            card.lay_out(side_by_side, width, columns)
        self.tops = [0, *itertools.accumulate(self.height(card) + self._gap for card in self.cards)]

    def height(self, card: FileCard) -> int:
        body = card.body_height()
        return self.head + body + (self._foot if body else 0)

    def number(self, card: FileCard) -> int:
        return self._numbers[card]

    def top(self, card: FileCard, row: int = -1) -> int:
        return self.tops[self._numbers[card]] + (self.head + row * ROW if row >= 0 else 0)

    def at(self, y: int) -> FileCard | None:
        return next(iter(self.between(y, y)), None)

    def between(self, top: int, bottom: int) -> list[FileCard]:
        first = max(0, bisect.bisect_right(self.tops, top) - 1)
        return self.cards[first : bisect.bisect_right(self.tops, bottom)]


def onward(
    page: CardLayout, at: TextSelection, by: int, *, around: bool = False
) -> Iterator[tuple[FileCard, int]]:
    """Every head and row after the cursor, or with `by` -1 before it."""
    cards, start = page.cards, page.number(at.card)
    rows = range(-1, len(at.card.rows))
    for row in rows[at.end.row + 2 :] if by > 0 else reversed(rows[: at.end.row + 1]):
        yield at.card, row
    others = cards[start + 1 :] if by > 0 else cards[:start][::-1]
    if around:
        others += cards[: start + 1] if by > 0 else cards[start:][::-1]
    for card in others:
        yield from ((card, row) for row in range(-1, len(card.rows))[::by])


def starts_change(card: FileCard, row: int) -> bool:
    """Whether a run of changed rows starts here. For a file that shows no rows, its head counts."""
    if row < 0:
        return card.folded or not card.rows
    follows_change = row > 0 and card.rows[row - 1].is_change
    return not card.folded and card.rows[row].is_change and not follows_change


def match_in(card: FileCard, row: int, sought: re.Pattern[str]) -> TextSelection | None:
    """The first match in the lines that start in a row."""
    if not card.text or row < 0 or card.rows[row].part:
        return None
    for side in (NEW, OLD):
        line = card.rows[row].line(side)
        if line and (found := sought.search(card.text.line(line))):
            starts = breaks(card.text.line(line), card.columns)
            start, end = (TextPosition(row + bisect.bisect_right(starts, n) - 1, n) for n in found.span())
            return TextSelection(card, side, start, end)
    return None
