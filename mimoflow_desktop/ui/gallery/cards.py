"""The workflows as painted cards, under a heading for each group. A card is as tall as its words need."""

import functools
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen, QResizeEvent, QStaticText, QTextOption, QTransform
from PySide6.QtWidgets import QListView

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.titles import readable
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.workflows import Listing
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.theme.tokens import GAP, RADIUS, Tone, Type, colours, font
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_card
from mimoflow_desktop.ui.widgets.rows import Index, ListModel, PaintedList

HEADING_HEIGHT, LAST_LINE = 30, 22
PADDING, NARROWEST_CARD = 14, 232
MOST_COLUMNS = 3
LONGEST_DESCRIPTION = 4000


class Card(NamedTuple):
    title: str
    about: str = ""  # its description, or what is wrong with it
    listing: Listing | None = None  # with none, it is the card that starts a new script


def summary(listing: Listing) -> str:
    if listing.script:
        return shown_meta(listing.script.meta, listing.scope).description
    return (listing.error or "").replace(str(listing.path), listing.path.name)


def grouped(listings: list[Listing], *, has_project: bool) -> dict[str, list[Card]]:
    """The cards, by the group that each names or else by where it lives. Built-ins come first."""
    places = {"built-in": tr("Built in"), "project": tr("This project"), "user": tr("Yours")}
    groups: dict[str, list[Card]] = {}
    for listing in sorted(listings, key=lambda each: list(places).index(each.scope)):
        meta = listing.script and shown_meta(listing.script.meta, listing.scope)
        title = meta.title if meta else readable(listing.name)
        card = Card(title, one_line(summary(listing), LONGEST_DESCRIPTION), listing)
        groups.setdefault((meta and meta.group) or places[listing.scope], []).append(card)
    groups.setdefault(places["project" if has_project else "user"], []).append(Card(tr("New script")))
    return groups


class CardModel(ListModel[str | Card]):
    """A row is a heading or a card."""

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_card = index.isValid() and isinstance(self.rows[index.row()], Card)
        return super().flags(index) if is_card else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        item = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return item if isinstance(item, str) else item.title
        if isinstance(item, Card) and role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return item.about
        if isinstance(item, Card) and item.listing and role == Qt.ItemDataRole.ToolTipRole:
            return tip("" if item.listing.scope == "built-in" else str(item.listing.path))
        return None


class WorkflowCards(PaintedList[str | Card]):
    """The grid of cards. It is as tall as all of them, so that the page around it scrolls."""

    picked = Signal(object)  # a Listing, or None for a new script

    def __init__(self) -> None:
        super().__init__(tr("Workflows"), model=CardModel())
        self._groups: dict[str, list[Card]] = {}
        self._sizes: dict[int, QSize] = {}  # by the card's `id`
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.open_rows_with(lambda row: self.picked.emit(row.listing) if isinstance(row, Card) else None)

    def show_all(self, groups: dict[str, list[Card]]) -> None:
        if groups != self._groups:
            self._groups = groups
            rows: list[str | Card] = []
            for heading, cards in groups.items():
                rows += [heading, *cards]
            self.set_rows(rows)
            self._measure()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def _measure(self) -> None:
        """Cards side by side are as tall as the tallest of them."""
        room = self.width() - 1  # Qt wraps a line that is exactly full
        across = min(max(1, room // NARROWEST_CARD), MOST_COLUMNS)
        self._sizes, whole = {}, HEADING_HEIGHT * len(self._groups)
        for cards in self._groups.values():
            for at in range(0, len(cards), across):
                line = cards[at : at + across]
                height = max(_height(card, room // across - GAP - 2 * PADDING) for card in line) + GAP
                self._sizes |= dict.fromkeys(map(id, line), QSize(room // across, height))
                whole += height
        self.setFixedHeight(whole)
        self.doItemsLayout()

    def size_of(self, item: str | Card) -> QSize:
        return self._sizes.get(id(item), QSize(self.width() - 1, HEADING_HEIGHT))

    def draw(self, painter: QPainter, rect: QRect, item: str | Card, state: RowState) -> None:
        if isinstance(item, str):
            Line(painter, rect.adjusted(0, GAP, 0, 0)).text(item, "caption", "muted")
            return
        rect = rect.adjusted(0, 0, -GAP, -GAP)
        if not item.listing:
            _draw_blank(painter, rect, item.title, state)
            return
        draw_card(painter, rect, selected=state.focused, hovered=state.hovered)
        room = rect.adjusted(PADDING, PADDING - 2, -PADDING, -GAP)
        _draw_wrapped(painter, room, item.title, "strong", "text")
        _draw_wrapped(painter, room, item.about, "small", "muted" if item.listing.script else "bad")
        room.setTop(room.bottom() - LAST_LINE)
        last = Line(painter, room)
        if not item.listing.script:
            last.icon("warning", "bad", right=True)
        if item.listing.needs:
            last.text(tr("Needs Ruby"), "small", "warn", right=True)
        last.text(item.listing.name, "code", "muted")


@functools.lru_cache(512)
def _wrapped(text: str, kind: Type, width: int) -> QStaticText:
    made, option = QStaticText(text), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setTextOption(option)
    made.setTextWidth(max(width, NARROWEST_CARD // 2))
    made.prepare(QTransform(), font(kind))
    return made


def _height(card: Card, width: int) -> int:
    words = _wrapped(card.title, "strong", width).size() + _wrapped(card.about, "small", width).size()
    return int(words.height()) + LAST_LINE + 2 * PADDING


def _draw_wrapped(painter: QPainter, room: QRect, text: str, kind: Type, tone: Tone) -> None:
    """Takes what it uses from the top of `room`."""
    wrapped = _wrapped(text, kind, room.width())
    painter.setFont(font(kind))
    painter.setPen(colours().of(tone))
    painter.drawStaticText(room.topLeft(), wrapped)
    room.adjust(0, int(wrapped.size().height()) + 5, 0, 0)


def _draw_blank(painter: QPainter, rect: QRect, title: str, state: RowState) -> None:
    is_lit = state.focused or state.hovered
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colours().of("accent" if is_lit else "border"), 1, Qt.PenStyle.DashLine))
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
    painter.setFont(font("body"))
    painter.setPen(colours().of("accent" if is_lit else "muted"))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, f"+ {title}")
