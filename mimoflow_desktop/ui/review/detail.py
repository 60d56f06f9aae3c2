"""One worktree: who made it and what they said, how it stands, and its changes."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review import QueueItem, disk_used
from mimoflow_desktop.ui.disk import size
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.review import more_menu
from mimoflow_desktop.ui.review.actions import ReviewActions
from mimoflow_desktop.ui.review.attempts import AttemptCards
from mimoflow_desktop.ui.review.changes import ChangesView
from mimoflow_desktop.ui.review.status_lines import StatusLines
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row, stack_if, tip
from mimoflow_desktop.ui.widgets.menus import action, drop_down, filled_on_opening

NARROW = 1100  # below this width, the buttons go under the title
CRAMPED = 640  # and below this one, the size on disk gives way to the title


class WorktreeDetail(QWidget):
    attempt_chosen = Signal(str)  # a worktree's id
    try_wanted = Signal(object)  # a QueueItem

    def __init__(self, actions: ReviewActions, changes: ChangesView) -> None:
        super().__init__()
        self._do, self._board, self._app, self.changes = actions, actions.board, actions.app, changes
        self._items: list[QueueItem] = []
        self._disk = ""
        self.title, self.counts = Label("", "strong"), Label("", "small", "muted")
        self.counts.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.conversation = button(tr("Conversation"), self._open_conversation, "link")
        self.folder = button(
            tr("Open folder"), lambda: more_menu.open_folder(actions, self._items[0]), "link"
        )
        self.ask = button(tr("Ask for changes…"), self._ask)
        self.check = button(tr("Run check"), lambda: actions.check(self._items))
        self.try_it = button(tr("Try it"), lambda: self.try_wanted.emit(self._items[0]))
        self.attempts = AttemptCards(self._board, self.attempt_chosen.emit)
        self.view = self._menu_button(tr("View"), self._fill_view_menu)
        self.more = self._menu_button("", lambda menu: more_menu.fill_menu(menu, actions, self._items[0]))
        self.more.setIcon(icon("more"))
        self.more.setAccessibleName(tr("More actions"))
        self.status_lines = StatusLines(actions, changes)
        about = row(self.title, self.counts, self.conversation, self.folder, STRETCH)
        buttons = row(self.view, self.check, self.try_it, self.ask, self.more, STRETCH)
        self._top = column(about, buttons, grow=about)
        head = frame(
            column(self.attempts, self._top, 4, self.status_lines, gap=0, margins=(16, 12, MARGIN, GAP))
        )
        self.setLayout(column(head, changes, gap=0, grow=changes))
        changes.changed.connect(self._say)
        changes.viewer.comments_sent.connect(lambda: actions.send_comments(self._items[0]))

    def show_items(self, items: list[QueueItem]) -> None:
        """Shows the first of these worktrees, which all made the same change."""
        self._items = items
        if items and items[0] is not self.changes.item:
            self._disk = ""
            self.changes.open(items[0])
            self._app.start(self._measure(items[0]), replacing=(self, "disk"))
        self._say()

    def resizeEvent(self, event: QResizeEvent) -> None:
        stack_if(self.width() < NARROW, self._top)
        self._say()

    async def _measure(self, item: QueueItem) -> None:
        await asyncio.sleep(0.3)  # not for each one that is merely passed
        used = await disk_used([item])
        self._disk = tr("{size} on disk", size=size(used)) if used else ""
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
        disk = self._disk if self.width() >= CRAMPED else ""
        self.counts.setText(joined(files, tr("{n} viewed", n=viewed) if viewed else "", disk))
        self.conversation.setVisible(bool(item.run_title))
        for each in (self.folder, self.ask, self.check, self.try_it):
            each.setVisible(entry.state not in ("merged", "discarded"))
        written = len(notes.written)
        self.ask.setText(
            plural(written, tr("Send 1 comment…"), tr("Send {n} comments…"))
            if written
            else tr("Ask for changes…")
        )
        self.attempts.show_beside(item)
        for each in (self.ask, self.check, self.try_it):
            each.setEnabled(free)
        self.check.setToolTip(tip(entry.check.command if entry.check else ""))
        self.status_lines.say(self._items, free)

    def _ask(self) -> None:
        """Asks for changes to the chosen worktrees, and to the one on screen if it has comments."""
        commented = [item for item in self._items[:1] if self._do.notebook.of(item.id).written]
        self._do.ask(list(dict.fromkeys([*commented, *self._do.targets(self._items)])))

    def _open_conversation(self) -> None:
        entry = self._items[0].entry
        self._app.go(ToRun(*entry.author or (entry.run_id, None if entry.by_script else entry.call)))

    def _menu_button(self, text: str, fill: Callable[[QMenu], None]) -> QPushButton:
        made, menu = button(f"{text} ▾" if text else ""), filled_on_opening(QMenu(self), fill)
        made.setAccessibleName(text)
        made.clicked.connect(lambda: drop_down(menu, made))
        return made

    def _fill_view_menu(self, menu: QMenu) -> None:
        changes, two = self.changes, self.changes.viewer.side_by_side
        for text, on, work in (
            (tr("Side by side"), two, lambda: changes.set_side_by_side(True)),
            (tr("Unified"), not two, lambda: changes.set_side_by_side(False)),
            (tr("Ignore whitespace"), changes.ignore_whitespace, changes.toggle_whitespace),
        ):
            made = action(menu, text, work)
            made.setCheckable(True)
            made.setChecked(on)
        menu.addSeparator()
        menu.addActions(self._do.screen.actions())
