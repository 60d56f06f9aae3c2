"""A worktree's files: with their viewed marks, and to choose from for a merge."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRect
from PySide6.QtGui import QPainter

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.cards import FileCard
from mimoflow_desktop.ui.diff.heads import draw_counts, fitted_path
from mimoflow_desktop.ui.diff.viewer import DiffViewer
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.review.lists import ReviewList, draw_inset
from mimoflow_desktop.ui.theme.tokens import ICON
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_tick
from mimoflow_desktop.ui.widgets.ticks import TickList

HEIGHT = 26
CHOICES_SHOWN = 6


class FileList(ReviewList[FileCard]):
    def __init__(self, viewer: DiffViewer) -> None:
        super().__init__(tr("Changed files"), HEIGHT)
        self._viewer, self._following = viewer, False
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        viewer.reached.connect(self._follow)
        viewer.marked.connect(lambda: self.viewport().update())
        self.clicked.connect(self._lead)
        self.selectionModel().currentChanged.connect(self._lead)

    def describe(self, row: FileCard) -> str:
        return joined(row.title or row.path, row.facts, tr("Viewed") if row.viewed else "")

    def draw(self, painter: QPainter, rect: QRect, row: FileCard, state: RowState) -> None:
        line = Line(painter, draw_inset(painter, rect, state, row is self.current))
        line.icon(*(("check", "accent") if row.viewed else ("queued", "muted")))
        draw_counts(line, row.added, row.removed)
        line.text(
            fitted_path(row.path, "small", line.room.width()), "small", "muted" if row.viewed else "text"
        )

    def _lead(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._viewer.go_to(self.rows[index.row()])

    def _follow(self, card: FileCard) -> None:
        page, self._following = self._viewer.page, True
        if self.rows is page.cards:
            self.go_to(page.number(card))
        else:
            self.show_rows(page.cards, page.number(card))
        self._following = False


class FileChoice(TickList):
    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(tr("Files to merge"), paths, CHOICES_SHOWN, tips=True)
        self.tick(self.rows)

    def describe(self, item: int) -> str:
        return joined(self.names[item], "" if item in self.ticked else tr("Left out"))

    def draw(self, painter: QPainter, rect: QRect, item: int, state: RowState) -> None:
        line = Line(painter, draw_inset(painter, rect, state, item == self.current))
        draw_tick(painter, line.take(ICON), item in self.ticked)
        line.text(fitted_path(self.names[item], "small", line.room.width()), "small")
