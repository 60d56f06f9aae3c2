"""The banner that says how a finished run's worktrees stand now, whatever its result says."""

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import Aftermath, RunView, WorktreeEntry
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.routes import ToReview
from mimoflow_desktop.ui.widgets.basics import Label, Note, button, column, restyle, row

NAMED = 3


class AftermathBanner(QFrame):
    changed = Signal()

    def __init__(self, app: AppContext, view: RunView) -> None:
        super().__init__()
        self._app, self._view, self.found = app, view, Aftermath()
        self.trouble, self.counts = Note(tone="bad", kind="strong"), Label("", "body", "muted", wrap=True)
        self._review = button("", self._open_review)
        words = column(self.trouble, self.counts, gap=4)
        self.setLayout(row(words, self._review, grow=words, margins=(16, 8, 16, 8)))
        self.setProperty("surface", "card")
        self.hide()
        self.reread = app.coalesced(self._read, self)

    def refresh(self) -> None:
        found = self.found
        self.trouble.say(_trouble(found))
        self.counts.setText(tr("Its changes: {counts}", counts=_counts(found.worktrees)))
        sound = found.waiting and not self.trouble.text()
        self._review.setText(tr("Review and merge") if sound else tr("Open in Review"))
        restyle(self._review, look="primary" if found.waiting else "link")
        restyle(self.counts, tone="text" if sound else "muted")
        self._review.setVisible(any(entry.undecided for entry in found.worktrees))
        restyle(self, edge="bad" if self.trouble.text() else "")
        self.setVisible(self._view.status == "completed" and bool(found.worktrees))

    async def _read(self) -> None:
        found = await self._app.service.aftermath(self._view.id)
        if found != self.found:
            self.found = found
            self.changed.emit()

    def _open_review(self) -> None:
        found = self.found
        undecided = found.waiting or [entry for entry in found.worktrees if entry.undecided]
        self._app.go(ToReview((found.failing or found.half_changed or undecided)[0].worktree.id))


def _trouble(aftermath: Aftermath) -> str:
    if failing := aftermath.failing:
        return tr("The check fails in: {names}", names=_names(failing))
    if half_changed := aftermath.half_changed:
        return tr("A follow-up did not finish in: {names}", names=_names(half_changed))
    return ""


def _names(worktrees: list[WorktreeEntry]) -> str:
    names = [one_line(entry.label, 60) for entry in worktrees[:NAMED]]
    more = [tr("and {n} more", n=len(worktrees) - NAMED)] if len(worktrees) > NAMED else []
    return ", ".join(names + more)


def _counts(worktrees: list[WorktreeEntry]) -> str:
    counts = Counter(
        "merged failing"
        if entry.state == "merged" and entry.check and not entry.check.passed
        else entry.state
        for entry in worktrees
    )
    words = {
        "working": tr("{n} being worked on"),
        "kept": tr("{n} waiting for review"),
        "merged": tr("{n} merged"),
        "merged failing": tr("{n} merged after a failed check"),
        "discarded": tr("{n} discarded"),
    }
    return joined(*(text.format(n=counts[state]) for state, text in words.items() if counts[state]))
