"""Several attempts at one task, side by side."""

import time
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.results import FollowUp, read_thread
from mimoflow_desktop.runtime.review import QueueItem, attempts_like
from mimoflow_desktop.ui.formatting import cost_or_tokens, duration, joined
from mimoflow_desktop.ui.review import status_text
from mimoflow_desktop.ui.review.actions import ReviewActions
from mimoflow_desktop.ui.review.dialogs import few
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.theme.tokens import GAP, colours
from mimoflow_desktop.ui.widgets.dialogs import confirm
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_box, draw_card
from mimoflow_desktop.ui.widgets.rows import PaintedList

LINE, PADDING = 18, 8
CARD_HEIGHT = 5 * LINE + 2 * PADDING
NARROWEST_CARD, WIDEST_CARD = 150, 280
SCROLL_BAR = 12


async def offer_to_discard_others(do: ReviewActions, merged: list[QueueItem]) -> None:
    """After a merge: the other attempts at the same task are seldom wanted any more."""
    known, done = list(do.board.items.values()), {item.id for item in merged}
    alike = {each.id: each for item in merged for each in attempts_like(item, known)}
    others = [each for each in alike.values() if each.id not in done and each.entry.state == "kept"]
    if not others or not do.screen.isVisible():
        return
    title = plural(len(others), tr("Discard the other attempt?"), tr("Discard the other {n} attempts?"))
    labels = few([one_line(each.entry.label, 80) for each in others])
    text = tr("What you discard can be restored for 30 days.")
    if await confirm(do.screen, title, f"{labels}\n\n{text}", tr("Discard")):
        do.discard(others)


class AttemptCards(PaintedList[QueueItem]):
    """A card for each attempt, with its check, size, cost and time. Choosing one calls `show` with its id."""

    def __init__(self, board: ReviewState, show: Callable[[str], object]) -> None:
        super().__init__(tr("Attempts"))
        self._board = board
        self._run: RunView | None = None
        self._thread: list[FollowUp] = []
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(CARD_HEIGHT + SCROLL_BAR)
        self._following = False  # the queue, so its choice is not the user's
        self.selectionModel().currentChanged.connect(
            lambda: self.current and not self._following and show(self.current.id)
        )
        self.hide()

    def show_beside(self, item: QueueItem) -> None:
        attempts = attempts_like(item, self._board.items.values())
        self.setVisible(bool(attempts))
        self._following = True
        if attempts != self.rows:
            self.set_rows(attempts)
            if attempts:
                self._board.app.start(self._read_run(item.entry.run_id), replacing=self)
        if item.id in (ids := [each.id for each in attempts]):
            self.go_to(ids.index(item.id))
        self._following = False
        self.viewport().update()

    async def _read_run(self, run_id: str) -> None:
        with suppress(Refused):  # a deleted run leaves its worktrees, without their cost and time
            service = self._board.app.service
            self._thread = await read_thread(service, run_id, self._thread)
            self._run = await service.history.view(run_id)
            self.viewport().update()

    def size_of(self, item: QueueItem) -> QSize:
        share = self.width() // max(1, len(self.rows))
        return QSize(min(max(share, NARROWEST_CARD), WIDEST_CARD), CARD_HEIGHT)

    def describe(self, item: QueueItem) -> str:
        return joined(one_line(item.entry.label, 80), *(text for text, _ in self._facts(item)))

    def draw(self, painter: QPainter, rect: QRect, item: QueueItem, state: RowState) -> None:
        rect = QRect(rect.left(), rect.top(), rect.width() - GAP, CARD_HEIGHT)
        if state.chosen and self.hasFocus():
            draw_box(painter, rect, colours().selected, colours().accent)
        else:
            draw_card(painter, rect, selected=state.chosen, hovered=state.hovered)
        line = QRect(rect.left() + 10, rect.top() + PADDING, rect.width() - 20, LINE)
        Line(painter, line).text(one_line(item.entry.label, 80), "strong")
        for at, (text, tone) in enumerate(self._facts(item), 1):
            Line(painter, line.translated(0, at * LINE)).text(text, "small", tone)

    def _facts(self, item: QueueItem) -> list[status_text.StatusText]:
        """Its model, its check, its size, its cost with follow-ups, and the time that it first took."""
        model = spent = size = ""
        agents = self._run.agents if self._run and self._run.id == item.entry.run_id else {}
        if agent := agents.get(item.entry.call):
            model = agent.model.partition("/")[2]
            usage = sum((each.run.usage for each in self._thread if each.worktree == item.id), agent.usage)
            spent = joined(cost_or_tokens(usage), duration(agent.seconds(time.time())))
        if summary := item.summary:
            files = plural(len(summary.files), tr("1 file"), tr("{n} files"))
            size = joined(files, f"+{summary.added:,} −{summary.removed:,}")
        return [(model, "muted"), self._verdict(item), (size, "text"), (spent, "text")]

    def _verdict(self, item: QueueItem) -> status_text.StatusText:
        if item.entry.state != "kept" or item.id in self._board.doing:
            return status_text.standing(self._board, item)[0]
        if item.unfinished and item.check != "failed":
            return tr("Its agent did not finish."), "warn"
        text, tone = status_text.check(item)
        return text, "good" if item.check == "passed" else tone
