"""A worktree's files: with their viewed marks, and to choose from for a merge."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.cards import Card
from mimoflow_desktop.ui.diff.heads import draw_counts, draw_tick
from mimoflow_desktop.ui.diff.lines import VISIBLE
from mimoflow_desktop.ui.diff.viewer import DiffViewer
from mimoflow_desktop.ui.review.lists import PaintedList
from mimoflow_desktop.ui.theme.tokens import ICON
from mimoflow_desktop.ui.widgets.painting import Line, metrics
from mimoflow_desktop.ui.words import joined

HEIGHT = 26
CHOICES_SHOWN = 6


class FileList(PaintedList[Card]):
    def __init__(self, viewer: DiffViewer) -> None:
        super().__init__(tr("Changed files"))
        self._viewer, self._following = viewer, False
        self.setUniformItemSizes(True)
        viewer.reached.connect(self._follow)
        viewer.marked.connect(lambda: self.viewport().update())
        self.clicked.connect(self._lead)
        self.selectionModel().currentChanged.connect(self._lead)

    def size_of(self, row: Card) -> QSize:
        return QSize(100, HEIGHT)

    def describe(self, row: Card) -> str:
        return joined(row.title or row.path, row.facts, tr("Viewed") if row.viewed else "")

    def draw(self, painter: QPainter, row: Card, rect: QRect) -> None:
        line = Line(painter, rect)
        line.icon(*(("check", "accent") if row.viewed else ("queued", "muted")))
        draw_counts(line, row.added, row.removed)
        line.text(_fitted(row.path, line), "small", "muted" if row.viewed else "text")

    def _lead(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._viewer.go_to(self.rows[index.row()])

    def _follow(self, card: Card) -> None:
        page, self._following = self._viewer.page, True
        if self.rows is page.cards:
            self.go_to(page.number(card))
        else:
            self.set_rows(page.cards, page.number(card))
        self._following = False


class FileChoice(PaintedList[str]):
    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(tr("Files to merge"))
        self.left_out: set[str] = set()
        self.setUniformItemSizes(True)
        self.setFixedHeight(min(len(paths), CHOICES_SHOWN) * HEIGHT)
        self.set_rows(list(paths), -1)
        self.clicked.connect(self._toggle)

    def size_of(self, row: str) -> QSize:
        return QSize(100, HEIGHT)

    def describe(self, row: str) -> str:
        return joined(row, tr("Left out") if row in self.left_out else "")

    def draw(self, painter: QPainter, row: str, rect: QRect) -> None:
        line = Line(painter, rect)
        draw_tick(painter, line.take(ICON), row not in self.left_out)
        line.text(_fitted(row, line), "small")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: QModelIndex) -> None:
        self.left_out ^= {self.rows[index.row()]}
        self.update(index)


def _fitted(path: str, line: Line) -> str:
    return metrics("small").elidedText(path.translate(VISIBLE), Qt.TextElideMode.ElideLeft, line.room.width())
