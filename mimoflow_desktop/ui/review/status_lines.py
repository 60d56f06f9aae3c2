"""The lines above a worktree's changes: what its agent said, and how it stands."""

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review import QueueItem, prose
from mimoflow_desktop.ui.formatting import joined, unmarked
from mimoflow_desktop.ui.review import status_text
from mimoflow_desktop.ui.review.actions import ReviewActions
from mimoflow_desktop.ui.review.changes import ChangesView
from mimoflow_desktop.ui.review.dialogs import show_text
from mimoflow_desktop.ui.theme.tokens import Tone
from mimoflow_desktop.ui.widgets.basics import STRETCH, Action, Label, OptionalButton, column, row, tip


class StatusLine(QWidget):
    """A line of news, with the one thing to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.label, self._offer = Label("", "small"), OptionalButton("link")
        self.setLayout(row(self.label, self._offer.button, STRETCH, gap=4))
        self.setFixedHeight(22)

    def say(self, text: str = "", tone: Tone = "muted", offer: Action | None = None) -> None:
        self.label.say(text, tone)
        self.label.setToolTip(tip(text))
        self._offer.make(offer)
        self.setVisible(bool(text))


class StatusLines(QWidget):
    def __init__(self, actions: ReviewActions, changes: ChangesView) -> None:
        super().__init__()
        self._do, self._board, self._app, self._changes = actions, actions.board, actions.app, changes
        self.said, self.alike, self.merging, self.taken, self.checked, self.news = lines = [
            StatusLine() for _ in range(6)
        ]
        self.setLayout(column(*lines, gap=0))

    def say(self, items: list[QueueItem], free: bool) -> None:
        """Describes the first of `items`, which made the same change. If `free`, it can be decided on."""
        alike = tr("{n} worktrees changed the same words. This is the first of them.")
        self.alike.say(alike.format(n=len(items)) if len(items) > 1 else "")
        self._say_summary(items[0])
        self._say_merging(items, free)
        taken = ", ".join(items[0].taken[:20]) + ("…" if items[0].taken[20:] else "")
        self.taken.say(tr("Its last merge took: {files}", files=taken) if taken else "", "text")
        self._say_check(items[0])
        self._say_news(items[0])

    def _say_summary(self, item: QueueItem) -> None:
        title, text = tr("What the agent said"), item.entry.summary
        if item.unfinished:
            title, text = tr("Its agent did not finish."), item.failure.detail if item.failure else ""
        offer = (tr("Read all"), lambda: self._app.start(show_text(self, title, "", text)))
        line = unmarked(f"{title} {text}" if item.unfinished else prose(text) or text)
        long = len(line) > self.width() // 8 or line.endswith("…") or "\n" in text.strip()
        self.said.say(line, "warn" if item.unfinished else "text", offer if long else None)

    def _say_merging(self, items: list[QueueItem], free: bool) -> None:
        item = items[0]
        do, conflict, branch = self._do, self._board.states.get(item.id), status_text.branch(self._board)
        if not free:
            offers: dict[str, Action] = {
                "discarded": (tr("Restore"), lambda: do.restore([item])),
                "merged": (tr("Review it again…"), lambda: do.reopen(item)),
            }
            offer = None if item.id in self._board.doing else offers.get(item.entry.state)
            self.merging.say(*status_text.standing(self._board, item)[0], offer)
        elif conflict and not conflict.uncommitted:
            text = joined(status_text.merging(self._board, item)[0], ", ".join(conflict.files[:20]))
            offer = None if conflict.others else (tr("Have the agent resolve it"), lambda: do.resolve(item))
            self.merging.say(text, "bad", offer)
        elif item.behind:
            text = tr("{branch} has moved on since this was made.", branch=branch)
            name = tr("Update and check again") if item.entry.check else tr("Update")
            self.merging.say(text, "muted", (name, lambda: do.update(items)))
        elif item.edited:
            self.merging.say(tr("Later edits to its folder are shown, and will be merged."))
        else:
            self.merging.say()

    def _say_check(self, item: QueueItem) -> None:
        if not (check := item.entry.check) or item.entry.state != "kept":
            return self.checked.say()
        outcomes: dict[str, status_text.StatusText] = {
            "passed": (tr("The check passes: {command}"), "good"),
            "failed": (tr("The check fails: {command}"), "bad"),
            "stale": (tr("It has changed since its check ran: {command}"), "warn"),
        }
        text, tone = outcomes[item.check]
        text = text.format(command=one_line(check.command))
        offer = (
            tr("Output"),
            lambda: self._app.start(
                show_text(self, tr("Output of the check"), text, check.output, at_end=True)
            ),
        )
        return self.checked.say(text, tone, offer)

    def _say_news(self, item: QueueItem) -> None:
        toggle = self._changes.toggle_only_new
        if item.entry.state == "kept" and item.left_unchanged:
            self.news.say(tr("Its agent changed no file after your last message."), "warn")
        elif item.entry.state != "kept" or not self._do.notebook.of(item.id).before:
            self.news.say()
        elif self._changes.only_new:
            text = tr("Showing only what changed since your last look.")
            self.news.say(text, "text", (tr("Show everything"), toggle))
        else:
            self.news.say(
                tr("It changed since your last look."), "text", (tr("Show only what is new"), toggle)
            )
