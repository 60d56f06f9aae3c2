"""The list of worktrees: by run, the odd ones first, and those that made the same change as one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review import QueueItem, arrange
from mimoflow_desktop.ui.diff.heads import draw_counts
from mimoflow_desktop.ui.formatting import day, joined
from mimoflow_desktop.ui.review import status_text
from mimoflow_desktop.ui.review.lists import ReviewList, draw_inset
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.theme.tokens import GAP, ICON
from mimoflow_desktop.ui.widgets.basics import ENTER
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_tick, metrics

DECIDED = "decided"
INDENT = 14


@dataclass
class QueueRow:
    kind: Literal["run", "decided", "alike", "one"]
    key: str
    items: list[QueueItem]
    indent: int = 0  # when listed under an "alike" row

    @property
    def heading(self) -> bool:
        return self.kind in ("run", "decided")


class QueueList(ReviewList[QueueRow]):
    chosen = Signal()

    def __init__(self, board: ReviewState) -> None:
        super().__init__(tr("Worktrees"))
        self._board, self._opened = board, set[str]()
        self._picked = False  # until someone picks a row, the first one is current
        self._waited, self._arranging = set[str](), False
        board.changed.connect(self._arrange)
        self.selectionModel().currentChanged.connect(self._pick)

    @property
    def items(self) -> list[QueueItem]:
        """Those that the current row stands for."""
        return self.current.items if self.current and not self.current.heading else []

    def show_item(self, id: str) -> bool:
        self._opened |= {
            row.key for row in self._rows() if row.kind != "run" and id in (i.id for i in row.items)
        }
        self._arrange()
        at = next((at for at, row in enumerate(self.rows) if row.key == id), None)
        if at is not None:
            self.go_to(at)
        return at is not None

    def step(self, by: int) -> None:
        at = self.currentIndex().row()
        onward = range(at + by, len(self.rows) if by > 0 else -1, by)
        self.go_to(next((n for n in onward if not self.rows[n].heading), at))

    def toggle(self, row: QueueRow | None) -> None:
        if row:
            items = [item for item in row.items if row.kind != "run" or self._board.ready(item)]
            self._board.tick(items, not all(item.id in self._board.ticked for item in items))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, before = event.position().toPoint(), self.currentIndex().row()
        index = self.indexAt(point)
        if not index.isValid() or event.button() != Qt.MouseButton.LeftButton:
            return super().mousePressEvent(event)
        row, rect = self.rows[index.row()], self.visualRect(index)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((max(before, 0), index.row()))
            spanned = [each for each in self.rows[first : last + 1] if not each.heading]
            self._board.tick([item for each in spanned for item in each.items], True)
        elif row.kind == "run" or (row.kind != "decided" and point.x() < self.tick_point(index).x() + ICON):
            self.toggle(row)
        elif row.kind == "decided" or (
            row.kind == "alike" and (before == index.row() or point.x() > rect.right() - 40)
        ):
            self._open(row, row.key not in self._opened)
        return None if row.heading else super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self.current
        if event.key() == Qt.Key.Key_Space:
            self.toggle(row)
        elif row and event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Left):
            self._open(row, event.key() == Qt.Key.Key_Right)
        elif row and row.kind == "decided" and event.key() in ENTER:
            self._open(row, row.key not in self._opened)
        else:
            super().keyPressEvent(event)

    def tick_point(self, index: QModelIndex) -> QPoint:
        left = 2 * GAP + self.rows[index.row()].indent
        return self.visualRect(index).topLeft() + QPoint(left + ICON // 2, 15)

    def size_of(self, row: QueueRow) -> QSize:
        return QSize(0, 32 if row.heading else 48)

    def describe(self, row: QueueRow) -> str:
        ticked = tr("Selected") if self._ticked(row) else ""
        return joined(self._title(row), *(text for text, _ in self._phrases(row)), ticked)

    def draw(self, painter: QPainter, rect: QRect, row: QueueRow, state: RowState) -> None:
        rect = draw_inset(painter, rect, state, row is self.current)
        chevron = "chevron-down" if row.key in self._opened else "chevron-right"
        if row.heading:
            line = Line(painter, rect)
            if row.kind == "decided":
                line.icon(chevron, "muted", right=True)
            elif len(ready := [item for item in row.items if self._board.ready(item)]) > 1:
                every = all(item.id in self._board.ticked for item in ready)
                text = tr("Select none") if every else tr("Select {n} ready", n=len(ready))
                line.text(text, "caption", "accent", right=True)
            title = self._title(row)
            if row.kind == "run" and metrics("caption").horizontalAdvance(title) > line.room.width():
                title = one_line(row.items[0].run_title) or title  # no room for its day
            line.text(title, "caption", "muted")
            return
        left = rect.left() + row.indent
        top = Line(painter, QRect(left, rect.top() + 5, rect.right() - left, 20))
        if row.items[0].entry.state == "kept":
            draw_tick(painter, top.take(ICON), self._ticked(row))
        else:
            icons = {"working": "running", "merged": "check"}
            top.icon(icons.get(row.items[0].entry.state, "stopped"), "muted")
        below = Line(painter, top.room.translated(0, 18))
        if row.kind == "alike":
            top.icon(chevron, "muted", right=True)
        elif summary := row.items[0].summary:
            draw_counts(top, summary.added, summary.removed)
        title = self._title(row)
        cut = (
            Qt.TextElideMode.ElideMiddle if "/" in title and " " not in title else Qt.TextElideMode.ElideRight
        )
        top.text(metrics("body").elidedText(title, cut, top.room.width()))
        for at, (text, tone) in enumerate(self._phrases(row)):
            fits = metrics("small").horizontalAdvance(f"· {text}") <= below.room.width()
            if not at or fits or tone in ("bad", "warn"):  # only bad news is worth showing in part
                if at:
                    below.text("·", "small", "muted", gap=4)
                below.text(text, "small", tone, gap=4)

    def _ticked(self, row: QueueRow) -> bool:
        return all(item.id in self._board.ticked for item in row.items)

    def _title(self, row: QueueRow) -> str:
        first = row.items[0]
        if row.kind == "run":
            return joined(one_line(first.run_title, 40) or tr("A deleted run"), day(first.entry.created))
        if row.kind == "one":
            return one_line(first.entry.label) or first.entry.worktree.branch
        text = tr("Same change in {n} worktrees") if row.kind == "alike" else tr("Decided · {n}")
        return text.format(n=len(row.items))

    def _phrases(self, row: QueueRow) -> list[status_text.StatusText]:
        if row.kind == "alike":
            return status_text.standing_of_all(self._board, row.items)
        return status_text.standing(self._board, row.items[0]) if row.kind == "one" else []

    def _open(self, row: QueueRow, opened: bool) -> None:
        self._opened = self._opened | {row.key} if opened else self._opened - {row.key}
        self._arrange()

    def _rows(self) -> Iterator[QueueRow]:
        board, runs = self._board, dict[str, list[QueueItem]]()
        for item in board.queue.undecided if board.queue else ():
            runs.setdefault(item.entry.run_id, []).append(item)
        for run_id, items in reversed(runs.items()):
            yield QueueRow("run", f"run {run_id}", items)
            for alike in arrange(items, [item.id for item in items if board.conflicts_with_branch(item)]):
                key = f"{run_id} {alike[0].fingerprint}"
                if len(alike) > 1:
                    yield QueueRow("alike", key, alike)
                if len(alike) == 1 or key in self._opened:
                    yield from (
                        QueueRow("one", item.id, [item], INDENT if len(alike) > 1 else 0) for item in alike
                    )
        if decided := [item for item in board.items.values() if not item.entry.undecided]:
            yield QueueRow("decided", DECIDED, decided)
            if DECIDED in self._opened:
                decided.sort(key=lambda item: -item.entry.decided)
                yield from (QueueRow("one", item.id, [item]) for item in decided)

    def _pick(self) -> None:
        if not self._arranging:
            self._picked = True
            self.chosen.emit()

    def _arrange(self) -> None:
        rows = list(self._rows())
        if not self._board.queue or not self.current:
            self._picked = False
        keys = {row.key: at for at, row in enumerate(rows)}
        waiting = {  # by id, its own row or else its group's
            item.id: keys.get(item.id, at)
            for at, row in enumerate(rows)
            for item in row.items
            if not row.heading and item.entry.undecided
        }
        current = self._next_current(keys, waiting)
        self._waited, self._arranging = set(waiting), True
        self.show_rows(rows, current)
        self._arranging = False
        self.chosen.emit()

    def _next_current(self, keys: dict[str, int], waiting: dict[str, int]) -> int:
        """The current row stays current. Once it is decided, the nearest that waits takes its place."""
        if self._picked:
            at = self.currentIndex().row()
            key = self.rows[at].key
            just_decided = key in self._waited and key not in waiting
            if key in keys and not just_decided:
                return keys[key]
            for row in (*self.rows[at:], *reversed(self.rows[:at])):
                for item in row.items:
                    if row.kind != "run" and item.id in waiting:
                        return waiting[item.id]
        return next(iter(waiting.values()), -1)
