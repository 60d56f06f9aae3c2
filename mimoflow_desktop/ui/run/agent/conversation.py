"""One agent's conversation: its attempts, its stream, and a search through it."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QWidget

from mimoflow_desktop.core.conversation import Reply
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Draft
from mimoflow_desktop.ui.run.agent.entries import (
    ConversationEntry,
    LiveConversation,
    stored_entries,
    with_draft,
)
from mimoflow_desktop.ui.run.agent.entry_card import entry_card
from mimoflow_desktop.ui.run.steering.control import RunController
from mimoflow_desktop.ui.widgets.basics import Label, column, frame, line_field, row
from mimoflow_desktop.ui.widgets.feed import Feed
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, lacks_lexers, load_lexers
from mimoflow_desktop.ui.widgets.states import StateStack

POLL_MS = 80
INSET = 16
Item = tuple[ConversationEntry, bool, str]  # with whether it is unfolded, and the text to mark in it


class ConversationView(QWidget):
    def __init__(self, control: RunController, agent: AgentNode) -> None:
        super().__init__()
        self._control, self._agent = control, agent
        self._conversation = LiveConversation(agent.call)
        self._stored: list[ConversationEntry] = []
        self.entries: list[ConversationEntry] = []
        self._unfolded: set[str] = set()
        self._reread = control.app.coalesced(self._read, self)
        self._draft = Draft()
        self._found = -1  # the entry at which the search stands
        self.feed: Feed[Item] = Feed(tr("Conversation"), self._card, INSET)
        self.feed.following = True
        self.states = StateStack(self.feed)
        self.states.loading()
        self.poll = QTimer(self, interval=POLL_MS)
        self.poll.timeout.connect(control.app.coalesced(self._read_draft, self))
        self.attempts = QComboBox()
        self.attempts.setAccessibleName(tr("Attempt"))
        self.attempts.activated.connect(self._rebuild)
        self.search, self._count = line_field(tr("Find in this conversation")), Label("", "small", "muted")
        self.search.textChanged.connect(lambda: self._find(0))
        self.search.returnPressed.connect(lambda: self._find(self._found + 1))
        self._attempt_bar = frame(row(self.attempts, margins=(INSET, 8, INSET, 0)))
        self._search_bar = frame(row(self.search, self._count, margins=(INSET, 8, INSET, 0)))
        self.setLayout(column(self._attempt_bar, self._search_bar, self.states, gap=0))
        self._attempt_bar.hide()
        self._search_bar.hide()

    def catch_up(self) -> None:
        if self.isVisible():
            self._reread()

    def open_search(self) -> None:
        self._search_bar.show()
        self.search.setFocus()
        self.search.selectAll()

    def close_search(self) -> bool:
        was_open = self._search_bar.isVisible()
        self.search.clear()
        self._search_bar.hide()
        return was_open

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        self.poll.stop()
        self._control.app.cancel(self._read)
        self._control.app.cancel(self._read_draft)

    async def _read(self) -> None:
        self.poll.stop()  # a stored message clears the draft, which must stay until that is read
        history, known = self._control.app.service.history, len(self._conversation.attempts[-1].messages)
        try:
            await history.conversation(self._control.view, self._agent.call, self._conversation)
        except Refused as refused:
            self.states.error(tr("The conversation could not be read"), str(refused), self.catch_up)
            return
        # Another process's draft may be the very message that has now been read. The poll brings the next.
        stale = len(self._conversation.attempts[-1].messages) != known
        self._draft = (
            await self._latest_draft() if self._control.view.owned else Draft() if stale else self._draft
        )
        said = [m.text for m in self._conversation.attempts[-1].messages if isinstance(m, Reply)]
        await asyncio.to_thread(load_lexers, [*said, "".join(self._draft.text)])
        self._list_attempts()
        self._rebuild()

    def _list_attempts(self) -> None:
        on_latest = self._on_latest
        for number in range(self.attempts.count(), len(self._conversation.attempts)):
            self.attempts.addItem(tr("Attempt {n}", n=number + 1))
            if on_latest:
                self.attempts.setCurrentIndex(number)
        self._attempt_bar.setVisible(self.attempts.count() > 1)

    @property
    def _on_latest(self) -> bool:
        return self.attempts.currentIndex() == self.attempts.count() - 1

    @property
    def _working(self) -> bool:
        return self._agent.status == "running" and self._on_latest

    async def _read_draft(self) -> None:
        draft = await self._latest_draft()
        if self.poll.isActive():
            self._draft = draft
            self._stream()

    async def _latest_draft(self) -> Draft:
        if self._agent.status == "running":
            with suppress(Refused):  # the run has ended, or its process is busy
                return await self._control.app.service.draft(self._control.view, self._agent.call)
        return Draft()

    def _rebuild(self) -> None:
        self._stored = stored_entries(self._conversation.attempts[self.attempts.currentIndex()])
        if self._working:
            self.poll.start()
        else:
            self.poll.stop()
        self._stream()
        self._show()

    def _stream(self) -> None:
        draft, entries = self._draft, self._stored
        if self._working:
            entries = with_draft(entries, draft, self._agent.doing == "tool")
        if self._on_latest:
            entries = entries + self._conversation.unread_entries()
        if lacks_lexers("".join(draft.text)):
            self.catch_up()
        elif entries != self.entries:
            self.entries = entries
            self._show()

    def _show(self) -> None:
        if self.entries:
            self.states.ready()
        else:
            self.states.empty(tr("Nothing said yet"), tr("This agent has not begun its work."))
        items = [(entry, entry.key in self._unfolded, "") for entry in self.entries]
        if 0 <= self._found < len(items):
            items[self._found] = (self.entries[self._found], True, self.search.text())
        self.feed.show_items(items)

    def _card(self, item: Item) -> QWidget:
        entry, unfolded, marked = item
        card = entry_card(entry, unfolded, lambda: self._toggle(entry, not unfolded))
        for text in _texts(card) if marked else ():
            text.mark(marked)
        return card

    def _toggle(self, entry: ConversationEntry, unfold: bool) -> None:
        if unfold:
            self._unfolded.add(entry.key)
        else:
            self._unfolded.discard(entry.key)
        at, by_key = self.entries.index(entry), isinstance(self.window().focusWidget(), QAbstractButton)
        self.feed.following, self._found = False, -1
        self._show()
        if by_key and (card := self.feed.widgets.get(at)) and (fold := card.findChild(QAbstractButton)):
            fold.setFocus(Qt.FocusReason.TabFocusReason)

    def _find(self, start: int) -> None:
        text = self.search.text().casefold()
        hits = [at for at, entry in enumerate(self.entries) if text in entry.words.casefold()] if text else []
        self._found = next((at for at in hits if at >= start), hits[0] if hits else -1)
        self._show()
        self._count.setText(tr("No match") if text else "")
        if hits:
            self._count.setText(tr("{n} of {total}", n=hits.index(self._found) + 1, total=len(hits)))
            self._reveal_match()

    def _reveal_match(self) -> None:
        """Scrolls to the match. It reveals the entry first, which makes the card that is measured."""
        self.feed.reveal(self._found)
        card = self.feed.widgets[self._found]
        for view in _texts(card):
            if marks := view.extraSelections():
                depth = view.mapTo(card, view.cursorRect(marks[0].cursor).topLeft()).y()
                self.feed.reveal(self._found, max(0, depth - self.feed.height() // 2))
                return


def _texts(card: QWidget) -> list[MarkdownView]:
    return [card] if isinstance(card, MarkdownView) else list(card.findChildren(MarkdownView))
