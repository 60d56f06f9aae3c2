"""Walking a page's rows, for the next change or the next match."""

import bisect
import re
from collections.abc import Iterator

from mimoflow_desktop.ui.diff.cards import Card, Page, Selection, Spot
from mimoflow_desktop.ui.diff.rows import NEW, OLD
from mimoflow_desktop.ui.diff.words import breaks


def onward(page: Page, at: Selection, by: int, *, around: bool = False) -> Iterator[tuple[Card, int]]:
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


def starts_change(card: Card, row: int) -> bool:
    """The head of a file that shows no rows stands for its changes."""
    if row < 0:
        return card.folded or not card.rows
    follows_change = row > 0 and card.rows[row - 1].is_change
    return not card.folded and card.rows[row].is_change and not follows_change


def match_in(card: Card, row: int, sought: re.Pattern[str]) -> Selection | None:
    """The first in the lines that start in that row."""
    if not card.text or row < 0 or card.rows[row].part:
        return None
    for side in (NEW, OLD):
        line = card.rows[row].line(side)
        if line and (found := sought.search(card.text.line(line))):
            starts = breaks(card.text.line(line), card.columns)
            start, end = (Spot(row + bisect.bisect_right(starts, n) - 1, n) for n in found.span())
            return Selection(card, side, start, end)
    return None
