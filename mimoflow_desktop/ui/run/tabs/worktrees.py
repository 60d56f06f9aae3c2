"""The worktrees that a run made, each leading to Review."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QHideEvent, QPainter

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import RunView, WorktreeEntry
from mimoflow_desktop.runtime.review import prose
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined, unmarked
from mimoflow_desktop.ui.routes import ToReview
from mimoflow_desktop.ui.run.tabs.cards import CARD_HEIGHT, LINE_HEIGHT
from mimoflow_desktop.ui.run.wording import Phrase
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_card
from mimoflow_desktop.ui.widgets.rows import RowList
from mimoflow_desktop.ui.widgets.states import StateStack


def _marks(entry: WorktreeEntry) -> list[Phrase]:
    state = {
        "working": Phrase(tr("unfinished"), "warn"),
        "empty": Phrase(tr("no changes")),
        "kept": Phrase(tr("undecided")),
        "replaced": Phrase(tr("combined into another")),
        "merged": Phrase(tr("merged"), "good"),
        "discarded": Phrase(tr("discarded")),
    }[entry.state]
    if not entry.check:
        return [state]
    return [
        state,
        Phrase(tr("check passed"), "good") if entry.check.passed else Phrase(tr("check failed"), "bad"),
    ]


def _reviewable(entry: WorktreeEntry) -> bool:
    return entry.state not in ("empty", "replaced")


def _summary(entry: WorktreeEntry) -> str:
    return unmarked(prose(entry.summary))


class _WorktreeList(RowList[WorktreeEntry]):
    def describe(self, item: WorktreeEntry) -> str:
        return joined(item.label, *(mark.text for mark in _marks(item)), _summary(item), item.worktree.branch)

    def draw(self, painter: QPainter, rect: QRect, item: WorktreeEntry, state: RowState) -> None:
        box = rect.adjusted(0, 0, 0, -6)
        draw_card(painter, box, selected=state.focused, hovered=state.hovered)
        top = QRect(box.left() + 12, box.top() + GAP, box.width() - 24, LINE_HEIGHT)
        first, second = Line(painter, top), Line(painter, top.translated(0, LINE_HEIGHT))
        first.text(tr("Review") if _reviewable(item) else "", "small", "accent", right=True)
        for mark in reversed(_marks(item)):
            first.chip(*mark, right=True)
        first.text(item.label, "strong")
        second.text(item.worktree.branch, "code", "muted", right=True)
        second.text(_summary(item), "small", "muted")


class WorktreesTab(StateStack):
    def __init__(self, app: AppContext, view: RunView) -> None:
        rows = _WorktreeList(tr("Worktrees"), CARD_HEIGHT)
        super().__init__(rows)
        self.setContentsMargins(MARGIN, 12, MARGIN, 0)
        self._app, self._view, self.list = app, view, rows
        self._reread = app.coalesced(self._read)
        self.loading()
        self.takes_keys = rows
        rows.opened.connect(self._review)
        app.store_changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            self._reread()

    def hideEvent(self, event: QHideEvent) -> None:
        self._app.cancel(self._read)

    def _review(self, entry: WorktreeEntry) -> None:
        if _reviewable(entry):
            self._app.go(ToReview(entry.worktree.id))

    async def _read(self) -> None:
        try:
            found = await self._app.service.worktrees_of(self._view.id)
        except Refused as refused:
            self.error(tr("The worktrees could not be read"), str(refused), self.refresh)
            return
        self.list.show_rows(found)
        if found:
            self.ready()
        else:
            self.empty(
                tr("No worktrees"), tr("Agents that change code apart from your files leave their work here.")
            )
