"""The text box for a task. It completes `@file` mentions, and hands on pasted or dropped files."""

import heapq
import re

from PySide6.QtCore import QMimeData, QStringListModel, Qt, Signal
from PySide6.QtGui import QDropEvent, QFocusEvent, QImage, QKeyEvent, QSyntaxHighlighter, QTextCursor
from PySide6.QtWidgets import QCompleter, QListView

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.code.positions import units
from mimoflow_desktop.ui.forms.inputs import MessageEdit
from mimoflow_desktop.ui.theme.tokens import GAP, colours
from mimoflow_desktop.ui.widgets.basics import ENTER
from mimoflow_desktop.ui.widgets.drops import local_paths

MENTION = re.compile(r'(?<![A-Za-z0-9_.@])@(?:"[^"]+"|\S+)')  # not the @ of an email address
BEING_TYPED = re.compile(r"(?<![A-Za-z0-9_.@])@(\S*)\Z")
MOST_MATCHES = 8
LIST_WIDTH = 360


def best_matches(typed: str, paths: list[str]) -> list[str]:
    """The paths that hold the text: first those whose file name starts with it, and the shortest first."""
    typed = typed.lower()
    found = (path for path in paths if typed in path.lower())
    return heapq.nsmallest(
        MOST_MATCHES,
        found,
        key=lambda path: (not path.rpartition("/")[2].lower().startswith(typed), len(path)),
    )


class _Mentions(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for found in MENTION.finditer(text):
            self.setFormat(units(text[: found.start()]), units(found[0]), colours().of("accent"))


class TaskEdit(MessageEdit):
    files_given = Signal(list)  # of Path
    focused = Signal(bool)
    image_given = Signal(QImage)
    mention_begun = Signal()  # the moment to read the project's files, for `offer`

    def __init__(self) -> None:
        super().__init__(tr("What should be done?"), lines=2)
        self._paths: list[str] = []
        self._highlighter, self._matches = _Mentions(self.document()), QStringListModel(self)
        self._completer, self.popup = QCompleter(self._matches, self), QListView()
        self.popup.setAccessibleName(tr("Files"))
        self.popup.setProperty("look", "menu")
        self.popup.setStyleSheet("QListView::item { padding: 4px 6px; }")
        self.popup.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.popup.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._completer.setPopup(self.popup)
        self._completer.setWidget(self)
        self._completer.setMaxVisibleItems(MOST_MATCHES)
        self._completer.activated.connect(self._mention)

    def offer(self, paths: list[str]) -> None:
        """The files that can be mentioned."""
        self._paths = paths
        if self.hasFocus():
            self._complete()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focused.emit(event.reason() == Qt.FocusReason.PopupFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.popup.isVisible() and event.key() in (*ENTER, Qt.Key.Key_Escape):
            event.ignore()  # they are the list's
            return
        super().keyPressEvent(event)
        if self._typed() == "":
            self.mention_begun.emit()
        if event.text() or self.popup.isVisible():
            self._complete()

    def focusNextPrevChild(self, next: bool) -> bool:
        """While the list is open, Tab takes its file."""
        if not self.popup.isVisible():
            return super().focusNextPrevChild(next)
        self._mention(self.popup.currentIndex().data())
        self.popup.hide()
        return True

    def dropEvent(self, event: QDropEvent) -> None:
        super().dropEvent(event)
        if event.mimeData().hasUrls():
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager would delete it

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or source.hasUrls() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        """A spreadsheet's cells come as text and as a picture, and the text is what is meant."""
        if files := local_paths(source):
            self.files_given.emit(files)
        elif source.hasImage() and (source.hasUrls() or not source.hasText()):
            self.image_given.emit(QImage(source.imageData()))
        else:
            super().insertFromMimeData(source)

    def _typed(self) -> str | None:
        """What stands between an @ and the cursor, if a mention is being typed."""
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        found = BEING_TYPED.search(cursor.selectedText())
        return found[1] if found else None

    def _complete(self) -> None:
        typed = self._typed()
        matches = [] if typed is None else best_matches(typed, self._paths)
        self._matches.setStringList(matches)
        if matches:
            place = self.cursorRect().translated(0, GAP)
            place.setWidth(LIST_WIDTH)
            self._completer.complete(place)
            self.popup.setCurrentIndex(self._completer.completionModel().index(0, 0))
        else:
            self.popup.hide()

    def _mention(self, path: str) -> None:
        cursor = self.textCursor()
        start = cursor.position() - units(self._typed() or "")
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f'"{path}" ' if " " in path else f"{path} ")
