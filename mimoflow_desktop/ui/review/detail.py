"""One worktree: who made it and what they said, how it stands, and its changes."""

import asyncio
from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review.queue import Item
from mimoflow_desktop.ui.review import leaving, words
from mimoflow_desktop.ui.review.actions import Actions
from mimoflow_desktop.ui.review.changes import Changes
from mimoflow_desktop.ui.review.dialogs import show_text
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import GAP, Tone
from mimoflow_desktop.ui.widgets.basics import (
    STRETCH,
    Label,
    button,
    column,
    frame,
    literal,
    restyle,
    row,
    tip,
)
from mimoflow_desktop.ui.widgets.menus import action
from mimoflow_desktop.ui.words import joined
from mimoflow_desktop.worktrees.retention import disk_use

NARROW = 840
SUMMARY = 240  # characters
Offer = tuple[str, Callable[[], object]]


class Remark(QWidget):
    """A line of news, with the one thing to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self._offer: Offer | None = None
        self.label = Label("", "small")
        self.link = button("", lambda: self._offer and self._offer[1](), "link")
        self.setLayout(row(self.label, self.link, STRETCH, gap=4))
        self.setFixedHeight(22)

    def say(self, text: str = "", tone: Tone = "muted", offer: Offer | None = None) -> None:
        self._offer = offer
        self.label.setText(text)
        self.label.setToolTip(tip(text))
        restyle(self.label, tone=tone)
        self.link.setText(literal(offer[0]) if offer else "")
        self.link.setVisible(bool(offer))
        self.setVisible(bool(text))


class Detail(QWidget):
    def __init__(self, actions: Actions, changes: Changes) -> None:
        super().__init__()
        self._do, self._board, self._desk, self.changes = actions, actions.board, actions.desk, changes
        self._items: list[Item] = []
        self._disk = ""
        self.title, self.counts = Label("", "strong"), Label("", "small", "muted")
        self.counts.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.conversation = button(tr("Conversation"), self._open_conversation, "link")
        self.folder = button(tr("Open folder"), lambda: leaving.open_folder(actions, self._items[0]), "link")
        self.ask = button(tr("Ask for changes…"), self._ask)
        self.check = button(tr("Run check"), lambda: actions.check(self._items))
        self.view = self._menu_button(tr("View"), self._fill_view_menu)
        self.more = self._menu_button("", self._fill_more_menu)
        self.more.setIcon(icon("more"))
        self.more.setAccessibleName(tr("More actions"))
        self.said, self.alike, self.merging, self.checked, self.news = remarks = [Remark() for _ in range(5)]
        self._top = QVBoxLayout()
        self._top.setSpacing(GAP)
        self._top.addLayout(row(self.title, self.counts, self.conversation, self.folder, STRETCH))
        self._top.addLayout(row(self.view, self.check, self.ask, self.more, STRETCH))
        self._top.setStretch(0, 1)
        layout = column(frame(column(self._top, 4, *remarks, gap=0, margins=(16, 12, 16, 8))), gap=0)
        layout.addWidget(changes, 1)
        self.setLayout(layout)
        changes.changed.connect(self._say)
        changes.viewer.comments_sent.connect(lambda: actions.send_comments(self._items[0]))

    def show_items(self, items: list[Item]) -> None:
        """The first stands for all, when they made the same change."""
        self._items = items
        if items and items[0] is not self.changes.item:
            self._disk = ""
            self.changes.open(items[0])
            self._desk.start(self._measure(items[0]), replacing=(self, "disk"))
        self._say()

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QVBoxLayout.Direction
        self._top.setDirection(ways.TopToBottom if self.width() < NARROW else ways.LeftToRight)

    async def _measure(self, item: Item) -> None:
        await asyncio.sleep(0.3)  # not for each one that is merely passed
        used = await asyncio.to_thread(disk_use, item.entry.worktree)
        self._disk = tr("{size} on disk").format(size=words.size(used)) if used else ""
        self._say()

    def _say(self) -> None:
        if not self._items:
            return
        item, cards = self._items[0], self.changes.files
        entry, notes = item.entry, self._do.notebook.of(item.id)
        free = entry.state == "kept" and item.id not in self._board.doing
        self.title.setText(one_line(entry.label, 80))
        self.title.setToolTip(tip(f"{entry.label}\n{entry.worktree.branch}"))
        viewed = sum(card.viewed for card in cards)
        files = plural(len(cards), tr("1 file"), tr("{n} files")) if cards else ""
        self.counts.setText(joined(files, tr("{n} viewed").format(n=viewed) if viewed else "", self._disk))
        self.conversation.setVisible(bool(item.run_name))
        self.folder.setVisible(entry.state not in ("merged", "discarded"))
        written = len(notes.written)
        self.ask.setText(
            plural(written, tr("Send 1 comment…"), tr("Send {n} comments…"))
            if written
            else tr("Ask for changes…")
        )
        for each in (self.ask, self.check):
            each.setEnabled(free)
        self.check.setToolTip(tip(entry.check.command if entry.check else ""))
        self._say_summary(item)
        alike = tr("{n} worktrees took out and put in the same words. This is the first of them.")
        self.alike.say(alike.format(n=len(self._items)) if len(self._items) > 1 else "")
        self._say_merging(item, free)
        self._say_check(item)
        only_new = self.changes.only_new
        if notes.before and entry.state == "kept":
            text = (
                tr("Showing only what changed since your last look.")
                if only_new
                else tr("It changed since your last look.")
            )
            offer = tr("Show everything") if only_new else tr("Show only what is new")
            self.news.say(text, "text", (offer, lambda: self.changes.set_view(only_new=not only_new)))
        else:
            self.news.say()

    def _say_summary(self, item: Item) -> None:
        title, text = tr("What the agent said"), item.entry.summary
        if item.unfinished:
            title, text = tr("Its agent did not finish."), item.failure.detail if item.failure else ""
        offer = (tr("Read all"), lambda: self._desk.start(show_text(self, title, "", text)))
        line = one_line(f"{title} {text}" if item.unfinished else text, SUMMARY)
        long = len(line) > self.width() // 8 or "\n" in text.strip()
        self.said.say(line, "warn" if item.unfinished else "text", offer if long else None)

    def _say_merging(self, item: Item, free: bool) -> None:
        do, conflict, branch = self._do, self._board.states.get(item.id), words.branch(self._board)
        if not free:
            restorable = item.entry.state in ("discarded", "merged") and item.id not in self._board.doing
            offer = (tr("Restore"), lambda: do.restore([item])) if restorable else None
            self.merging.say(*words.standing(self._board, item)[0], offer)
        elif conflict:
            text = joined(words.merging(self._board, item)[0], ", ".join(conflict.files[:20]))
            self.merging.say(
                text,
                "bad",
                None if conflict.others else (tr("Have the agent resolve it"), lambda: do.resolve(item)),
            )
        elif item.behind:
            text = tr("{branch} has moved on since this was made.").format(branch=branch)
            name = tr("Update and check again") if item.entry.check else tr("Update")
            self.merging.say(text, "muted", (name, lambda: do.update(self._items)))
        else:
            self.merging.say(
                tr("Its folder was edited afterwards. Those edits are shown, and will be merged.")
                * item.edited
            )

    def _say_check(self, item: Item) -> None:
        if not (check := item.entry.check) or item.entry.state != "kept":
            return self.checked.say()
        outcomes: dict[str, words.Phrase] = {
            "passed": (tr("The check passes: {command}"), "good"),
            "failed": (tr("The check fails: {command}"), "bad"),
            "stale": (tr("It has changed since its check ran: {command}"), "warn"),
        }
        text, tone = outcomes[item.check]
        text = text.format(command=one_line(check.command))
        offer = (
            tr("Output"),
            lambda: self._desk.start(show_text(self, tr("Output of the check"), text, check.output)),
        )
        return self.checked.say(text, tone, offer)

    def _ask(self) -> None:
        """A worktree with comments is always among those asked."""
        commented = [item for item in self._items[:1] if self._do.notebook.of(item.id).written]
        self._do.ask(list(dict.fromkeys([*commented, *self._do.targets(self._items)])))

    def _open_conversation(self) -> None:
        entry = self._items[0].entry
        self._desk.go(ToRun(*entry.author or (entry.run_id, None if entry.by_script else entry.call)))

    def _menu_button(self, text: str, fill: Callable[[QMenu], None]) -> QPushButton:
        made, menu = button(f"{text} ▾" if text else ""), QMenu(self)
        made.setAccessibleName(text)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: fill(menu))
        made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
        return made

    def _fill_view_menu(self, menu: QMenu) -> None:
        changes, two = self.changes, self.changes.viewer.side_by_side
        blind = changes.ignore_whitespace
        for text, on, work in (
            (tr("Side by side"), two, lambda: changes.set_side_by_side(True)),
            (tr("Unified"), not two, lambda: changes.set_side_by_side(False)),
            (tr("Ignore whitespace"), blind, lambda: changes.set_view(ignore_whitespace=not blind)),
        ):
            made = action(menu, text, work)
            made.setCheckable(True)
            made.setChecked(on)
        menu.addSeparator()
        menu.addActions(self._do.screen.actions())

    def _fill_more_menu(self, menu: QMenu) -> None:
        leaving.fill_menu(menu, self._do, self._items[0])
