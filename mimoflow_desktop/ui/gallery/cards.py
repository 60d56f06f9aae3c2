"""The workflows as painted cards, under a heading for each place they come from."""

from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.workflows import Listing
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.theme.tokens import GAP, colours
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_box, draw_card
from mimoflow_desktop.ui.widgets.rows import Index, ListModel, PaintedList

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


class WorkflowCards(PaintedList[str | Listing]):
    picked = Signal(object)  # a Listing

    def __init__(self) -> None:
        super().__init__(tr("Workflows"), model=CardModel())
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.selectionModel().selectionChanged.connect(self._announce)

    def size_of(self, item: str | Listing) -> QSize:
        room = self.width() - SCROLL_BAR
        if isinstance(item, str):
            return QSize(room, HEADING_HEIGHT)
        return QSize(room // max(1, room // NARROWEST_CARD), CARD_HEIGHT + GAP)

    def draw(self, painter: QPainter, rect: QRect, item: str | Listing, state: RowState) -> None:
        if isinstance(item, str):
            Line(painter, rect.adjusted(0, GAP, 0, 0)).text(item, "caption", "muted")
            return
        rect = rect.adjusted(0, 0, -GAP, -GAP)
        if state.chosen and self.hasFocus():
            draw_box(painter, rect, colours().selected, colours().accent)
        else:
            draw_card(painter, rect, selected=state.chosen, hovered=state.hovered)
        top = Line(painter, rect.adjusted(13, 8, -13, -CARD_HEIGHT // 2))
        if not item.script:
            top.icon("warning", "bad")
        if item.needs:
            top.text(tr("Needs Ruby"), "small", "warn", right=True)
        top.text(item.name, "strong")
        below = Line(painter, rect.adjusted(13, CARD_HEIGHT // 2, -13, -8))
        below.text(one_line(summary(item), 200), "small", "muted" if item.script else "bad")

    @property
    def listings(self) -> list[Listing]:
        return [item for item in self.rows if isinstance(item, Listing)]

    def show_all(self, listings: list[Listing]) -> None:
        rows: list[str | Listing] = []
        headings = {"built-in": tr("Built in"), "project": tr("This project"), "user": tr("Yours")}
        for scope, heading in headings.items():
            if found := [listing for listing in listings if listing.scope == scope]:
                rows += [heading, *found]
        if rows != self.rows:
            self.set_rows(rows)

    def select(self, path: Path | None) -> None:
        for at, item in enumerate(self.rows):
            if isinstance(item, Listing) and item.path == path:
                self.go_to(at)
                return
        self.selectionModel().clear()

    def _announce(self) -> None:
        for index in self.selectedIndexes():
            self.picked.emit(self.rows[index.row()])
