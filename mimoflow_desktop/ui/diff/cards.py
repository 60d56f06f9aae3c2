"""Each file is a card. This is what a card holds, and where each one lies on the long page."""

import bisect
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtGui import QImage

from mimoflow_desktop.ui.diff.rows import NEW, FileText, LineAt, Row
from mimoflow_desktop.ui.diff.words import breaks
from mimoflow_desktop.ui.theme.tokens import GAP

ROW = 20
HEAD = 36
FOOT = 5
NOTE = 44
PICTURES = 360
COMMENT_ROWS = 5
WRAPPED_ROWS = 3000  # a longer file scrolls sideways


@dataclass(eq=False)
class Card:
    """Shows its `text`, or its `pictures`, or else its `note`. Until `loaded`, text is an opening."""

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
    rows: list[Row] = field(default_factory=list)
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

    def lay_out(self, side_by_side: bool, width: int, columns: Callable[["Card"], int]) -> None:
        """A file that is all new or all gone has one column either way."""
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
                self.rows[at + 1 : at + 1] = [Row(-1, -1, "room")] * COMMENT_ROWS

    def extent(self, row: Row, line: LineAt) -> tuple[int, int] | None:
        """The characters of that line which the row shows. None if the line ended in an earlier part."""
        assert self.text
        text = self.text.line(line)
        bounds = [*breaks(text, self.columns), len(text)]
        return (bounds[row.part], bounds[row.part + 1]) if row.part + 1 < len(bounds) else None

    def row_of(self, line: LineAt) -> int | None:
        """The last of the rows that show it."""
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


class Spot(NamedTuple):
    row: int  # -1 is the card's head
    column: int = 0


@dataclass
class Selection:
    """The cursor is at `end`. In a side-by-side card it keeps to one side."""

    card: Card
    side: int
    start: Spot
    end: Spot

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
        """With nothing selected, the cursor's line, or at the head the file's path."""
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


def cursor(card: Card, row: int, side: int = NEW) -> Selection:
    """With nothing selected."""
    return Selection(card, side, Spot(row), Spot(row))


class Page:
    """Without `framed`, cards have no head or border."""

    def __init__(self, cards: list[Card], framed: bool) -> None:
        self.cards = cards
        self.head, self._foot, self._gap = (HEAD, FOOT, GAP) if framed else (0, 0, 0)
        self._numbers = {card: at for at, card in enumerate(cards)}
        self.tops = [0]

    def measure(self, side_by_side: bool, width: int, columns: Callable[[Card], int]) -> None:
        for card in self.cards:
            card.lay_out(side_by_side, width, columns)
        self.tops = [0, *itertools.accumulate(self.height(card) + self._gap for card in self.cards)]

    def height(self, card: Card) -> int:
        body = card.body_height()
        return self.head + body + (self._foot if body else 0)

    def number(self, card: Card) -> int:
        return self._numbers[card]

    def top(self, card: Card, row: int = -1) -> int:
        return self.tops[self._numbers[card]] + (self.head + row * ROW if row >= 0 else 0)

    def at(self, y: int) -> Card | None:
        return next(iter(self.between(y, y)), None)

    def between(self, top: int, bottom: int) -> list[Card]:
        first = max(0, bisect.bisect_right(self.tops, top) - 1)
        return self.cards[first : bisect.bisect_right(self.tops, bottom)]
