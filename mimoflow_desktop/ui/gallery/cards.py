"""The workflows as painted cards, under a heading for each place they come from."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.script.lookup import Listing
from mimoflow_desktop.ui.forms.rows import ListModel
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.theme.tokens import GAP, colours
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.painting import Line, draw_box, draw_card
from mimoflow_desktop.ui.widgets.rows import Index

CARD_HEIGHT, HEADING_HEIGHT = 56, 28
NARROWEST_CARD = 300
SCROLL_BAR = 12


def summary(listing: Listing) -> str:
    if listing.script:
        return shown_meta(listing.script.meta, listing.scope).description
    return (listing.error or "").replace(str(listing.path), listing.path.name)


class CardModel(ListModel[str | Listing]):
    """A row is a heading or a workflow."""

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_card = index.isValid() and isinstance(self.rows[index.row()], Listing)
        return super().flags(index) if is_card else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        item = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return item if isinstance(item, str) else item.name
        if isinstance(item, Listing) and role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return summary(item)
        if isinstance(item, Listing) and role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"{one_line(summary(item), 600)}\n{item.path}")
        return None


class CardDelegate(QStyledItemDelegate):
    def __init__(self, view: "Cards") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        room = self._view.width() - SCROLL_BAR
        if isinstance(self._view.cards.rows[index.row()], str):
            return QSize(room, HEADING_HEIGHT)
        return QSize(room // max(1, room // NARROWEST_CARD), CARD_HEIGHT + GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, state = self._view.cards.rows[index.row()], option.state
        if isinstance(item, str):
            Line(painter, option.rect.adjusted(0, GAP, 0, 0)).text(item, "caption", "muted")
            return
        rect, selected = option.rect.adjusted(0, 0, -GAP, -GAP), bool(state & QStyle.StateFlag.State_Selected)
        if selected and self._view.hasFocus():
            draw_box(painter, rect, colours().selected, colours().accent)
        else:
            draw_card(
                painter, rect, selected=selected, hovered=bool(state & QStyle.StateFlag.State_MouseOver)
            )
        top = Line(painter, rect.adjusted(13, 8, -13, -CARD_HEIGHT // 2))
        if not item.script:
            top.icon("warning", "bad")
        if item.needs:
            top.text(tr("Needs Ruby"), "small", "warn", right=True)
        top.text(item.name, "strong")
        below = Line(painter, rect.adjusted(13, CARD_HEIGHT // 2, -13, -8))
        below.text(one_line(summary(item), 200), "small", "muted" if item.script else "bad")


class Cards(QListView):
    picked = Signal(object)  # a Listing

    def __init__(self) -> None:
        super().__init__()
        self.cards = CardModel()
        self.setModel(self.cards)
        self.setItemDelegate(CardDelegate(self))
        self.setAccessibleName(tr("Workflows"))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.selectionModel().selectionChanged.connect(self._announce)

    @property
    def listings(self) -> list[Listing]:
        return [item for item in self.cards.rows if isinstance(item, Listing)]

    def show_all(self, listings: list[Listing]) -> None:
        rows: list[str | Listing] = []
        headings = {"built-in": tr("Built in"), "project": tr("This project"), "user": tr("Yours")}
        for scope, heading in headings.items():
            if found := [listing for listing in listings if listing.scope == scope]:
                rows += [heading, *found]
        if rows != self.cards.rows:
            self.cards.replace(rows)

    def select(self, path: Path | None) -> None:
        for at, item in enumerate(self.cards.rows):
            if isinstance(item, Listing) and item.path == path:
                self.setCurrentIndex(self.cards.index(at))
                return
        self.selectionModel().clear()

    def _announce(self) -> None:
        for index in self.selectedIndexes():
            self.picked.emit(self.cards.rows[index.row()])
