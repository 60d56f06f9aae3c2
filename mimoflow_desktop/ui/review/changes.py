"""The diff viewer for one worktree, which loads its files as they are needed, and its search field."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.runtime.review import Change, ChangedFile, QueueItem, WorktreeReader
from mimoflow_desktop.ui.diff.cards import FileCard
from mimoflow_desktop.ui.diff.rows import FileText
from mimoflow_desktop.ui.diff.viewer import DiffViewer
from mimoflow_desktop.ui.review import loading
from mimoflow_desktop.ui.review.notes import Notebook
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.widgets.basics import Label, button, column, frame, line_field, row
from mimoflow_desktop.ui.widgets.menus import shortcut
from mimoflow_desktop.ui.widgets.states import StateStack

ROOM_FOR_TWO = 760  # pixels
BATCH = 2  # files read between two layouts
LOOK_EVERY = 60  # files read between two searches


async def _differs(item: QueueItem, earlier: Change, now: Change) -> bool:
    """Whether there is anything new to read. A resume or an update can give the same work new commits."""
    reader = WorktreeReader(item)
    try:
        return bool(await reader.files(await reader.since(earlier, now), ignore_whitespace=False))
    except Refused:  # git has pruned the earlier one
        return False


class ChangesView(QWidget):
    changed = Signal()
    _opened = Signal(object, object)  # from a thread: a card and its opening

    def __init__(self, board: ReviewState, notebook: Notebook) -> None:
        super().__init__()
        self._board, self._app, self._notebook = board, board.app, notebook
        self.item: QueueItem | None = None
        self.files: dict[FileCard, ChangedFile] = {}
        self.ignore_whitespace = self.only_new = False
        self._shown: tuple[str, Change, bool] | None = None
        self._wanted: list[FileCard] = []
        self._opened.connect(self._show_opening)
        self.viewer = DiffViewer()
        self.viewer.wanted.connect(self._want)
        self.viewer.marked.connect(self._mark)
        self.viewer.comments_changed.connect(notebook.save_soon)
        self.viewer.comments_changed.connect(self.changed)
        self.states = StateStack(self.viewer)
        self.search, self.verdict = line_field(tr("Find in these changes")), Label("", "small", "muted")
        self.search.textChanged.connect(lambda: self._find(0))
        self.search.returnPressed.connect(lambda: self._find(1))
        shortcut(self.search, "Shift+Return", lambda: self._find(-1))
        shortcut(self.search, "Esc", self._close_search)
        steps = [button(tr("Previous"), lambda: self._find(-1)), button(tr("Next"), lambda: self._find(1))]
        close = button(tr("Close"), self._close_search, "quiet")
        self._search_bar = frame(row(self.search, self.verdict, *steps, close, margins=(16, 0, 16, 8)))
        self._search_bar.hide()
        self.setLayout(column(self._search_bar, self.states, gap=0))

    def open(self, item: QueueItem) -> None:
        """Reads a worktree's changes and shows them. If they are as before, the reader's place is kept."""
        if not self.item or item.id != self.item.id:
            self.only_new = False
            self._clear()
            self.states.loading()
        self.item = item
        self._board.opener = self._app.start(self._open(item), replacing=(self, "open"))

    def reopen(self) -> None:
        if self.item:
            self.open(self.item)

    def toggle_whitespace(self) -> None:
        self.ignore_whitespace = not self.ignore_whitespace
        self.reopen()

    def toggle_only_new(self) -> None:
        self.only_new = not self.only_new
        self.reopen()

    def set_side_by_side(self, on: bool) -> None:
        self._app.memory.setValue("side_by_side", on)
        self._fit()

    def show_comments_anew(self) -> None:
        if self.item:
            waiting = self.item.entry.undecided
            self.viewer.set_comments(self._notebook.of(self.item.id).comments if waiting else None)

    def open_search(self) -> None:
        self._search_bar.show()
        self.search.setFocus()
        self.search.selectAll()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _fit(self) -> None:
        """Shows the diff side by side or unified: as the user chose, or else as the width allows."""
        self.viewer.set_side_by_side(
            bool(self._app.memory.value("side_by_side", self.width() >= ROOM_FOR_TWO, bool))
        )
        self.changed.emit()

    def _clear(self) -> None:
        self._shown, self.files, self._wanted = None, {}, []
        self.viewer.show_cards([])

    async def _open(self, item: QueueItem) -> None:
        entry, notes, summary = item.entry, self._notebook.of(item.id), item.summary
        try:
            if summary and not self._shown:  # at once; looking for hand edits takes longer
                await self._list(item, summary.change)
            await self._board.let_read()
            change = await WorktreeReader(item).current()
            if item.summary is not summary:
                self._board.forecast()
            if entry.state == "kept" and notes.seen != change:
                if notes.seen and await _differs(item, notes.seen, change):
                    notes.before = notes.seen
                notes.seen = change
                self._notebook.save_soon()
            if self.only_new and notes.before:
                change = await WorktreeReader(item).since(notes.before, change)
            await self._list(item, change)
        except Refused as refused:
            self._clear()
            self.states.error(tr("These changes cannot be read"), str(refused), self.reopen)
        self.changed.emit()

    async def _list(self, item: QueueItem, change: Change) -> None:
        blind = self.ignore_whitespace
        if (shown := (item.id, change, blind)) != self._shown:
            self._show(shown, await WorktreeReader(item).files(change, blind))
        self.show_comments_anew()
        self.changed.emit()

    def _show(self, shown: tuple[str, Change, bool], files: list[ChangedFile]) -> None:
        viewed, at = self._notebook.of(shown[0]).viewed, self.viewer.cursor_or_top()
        self._shown, self._wanted = shown, []
        self.files = {
            loading.card_for(file, viewed.get(file.path) == loading.version(file)): file for file in files
        }
        self.viewer.show_cards(list(self.files))
        if same := next((card for card in self.files if at and card.path == at.card.path), None):
            self.viewer.go_to(same)
        if files:
            self.states.ready()
        elif self.ignore_whitespace:
            self.states.empty(tr("No changes to show"), tr("Changes in whitespace alone are hidden."))
        else:
            self.states.empty(tr("No changes to show"))

    def _want(self, cards: list[FileCard]) -> None:
        self._wanted = cards
        if not self._board.reader or self._board.reader.done():
            self._board.reader = self._app.start(self._read_wanted())

    async def _read_wanted(self) -> None:
        while cards := [card for card in self._wanted if card in self.files and not card.loaded][:BATCH]:
            await self._read(cards)

    async def _read(self, cards: Iterable[FileCard]) -> None:
        assert self.item and self._shown
        files, reader, blind = self.files, WorktreeReader(self.item), self._shown[2]

        def read() -> dict[FileCard, loading.CardContent]:
            return {
                card: loading.read(reader, files[card], blind, partial(self._opened.emit, card))
                for card in cards
            }

        bodies = await cancellable(read)
        fresh = [card for card in bodies if not card.loaded]
        for card in fresh:
            card.fill(*bodies[card])
        if files is self.files:
            self.viewer.filled(fresh)

    def _show_opening(self, card: FileCard, text: FileText) -> None:
        if card in self.files and not card.loaded and not card.text:
            card.text = text
            self.viewer.lay_out()

    def _mark(self, card: FileCard) -> None:
        assert self.item
        viewed = self._notebook.of(self.item.id).viewed
        viewed.pop(card.path, None)
        if card.viewed:
            viewed[card.path] = loading.version(self.files[card])
        self._notebook.save_soon()
        self.changed.emit()

    def _find(self, by: int) -> None:
        self._app.start(self._search(self.search.text(), by), replacing=(self, "search"))

    async def _search(self, text: str, by: int) -> None:
        """Selects the next match, reading further files only as far as that."""
        files = self.files
        self.verdict.setText("")
        while isinstance(found := self.viewer.search(text, by), list) and files is self.files:
            self.verdict.setText(tr("Searching…"))
            await self._read(found[:LOOK_EVERY])
        self.verdict.setText("" if found else tr("No matches"))

    def _close_search(self) -> None:
        self.search.clear()
        self._search_bar.hide()
        self.viewer.setFocus()
