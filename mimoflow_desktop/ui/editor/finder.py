"""Find and replace, in a bar above the text."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.ui.editor.text import MOST_MARKS, ScriptEdit
from mimoflow_desktop.ui.editor.typing_aids import one_step
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import ENTER, Label, button, column, frame, line_field, row, rule

Flag = QTextDocument.FindFlag


class FindBar(QWidget):
    def __init__(self, text: ScriptEdit) -> None:
        super().__init__()
        self._text = text
        self.wanted, self.replacement = line_field(tr("Find")), line_field(tr("Replace with"))
        self.count, self.exact = Label("", "small", "muted"), button(tr("Match case"), self.recount, "quiet")
        self.exact.setCheckable(True)
        finding = row(
            self.wanted,
            self.count,
            self.exact,
            button(tr("Previous"), lambda: self.step(back=True), "quiet"),
            button(tr("Next"), self.step, "quiet"),
            button(tr("Close"), self.put_away, "quiet"),
        )
        actions = button(tr("Replace"), self.replace), button(tr("Replace all"), self.replace_all)
        self._replacing = frame(row(self.replacement, *actions))
        self.setLayout(column(column(finding, self._replacing, margins=GAP), rule(), gap=0))
        self.wanted.textChanged.connect(self._retyped)
        self.hide()

    def open(self, *, replacing: bool = False) -> None:
        chosen = self._text.textCursor().selectedText()
        self._replacing.setVisible(replacing)
        self.show()
        if chosen and "\u2029" not in chosen:
            self.wanted.setText(chosen)
        self.recount()
        self.wanted.selectAll()
        self.wanted.setFocus()

    def put_away(self) -> None:
        self._text.setFocus()
        self.hide()
        self.recount()

    def recount(self) -> None:
        if self.isHidden() and not self._text.found:
            return
        found = [] if self.isHidden() else self._matches(MOST_MARKS + 1)
        many = tr("Over {n} matches") if len(found) > MOST_MARKS else tr("{n} matches")
        said = plural(min(len(found), MOST_MARKS), tr("1 match"), many)
        self.count.setText(said if self.wanted.text() else "")
        self._text.found = found
        self._text.show_marks()

    def step(self, *, back: bool = False) -> None:
        """To the next match, going round at the end."""
        end = QTextCursor(self._text.document())
        end.movePosition(QTextCursor.MoveOperation.End if back else QTextCursor.MoveOperation.Start)
        if found := self._find(self._text.textCursor(), back) or self._find(end, back):
            self._text.setTextCursor(found)

    def replace(self) -> None:
        if (chosen := self._text.textCursor()).hasSelection() and self._find(self._start()) == chosen:
            chosen.insertText(self.replacement.text())
        self.step()

    def replace_all(self) -> None:
        cursor, places = self._text.textCursor(), list[tuple[int, int]]()
        found: QTextCursor | None = QTextCursor(self._text.document())
        while found and (found := self._find(found)):
            places.append((found.selectionStart(), found.selectionEnd()))
        with one_step(cursor):
            for start, end in reversed(places):
                cursor.setPosition(start)
                cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
                cursor.insertText(self.replacement.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.put_away()
        elif event.key() in ENTER and self.replacement.hasFocus():
            self.replace()
        elif event.key() in ENTER:
            self.step(back=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _retyped(self) -> None:
        self._text.setTextCursor(self._start())
        self.step()
        self.recount()

    def _start(self) -> QTextCursor:
        cursor = self._text.textCursor()
        cursor.setPosition(cursor.selectionStart())
        return cursor

    def _matches(self, most: int) -> list[QTextCursor]:
        found = [QTextCursor(self._text.document())]
        while len(found) <= most and (match := self._find(found[-1])):
            found.append(match)
        return found[1:]

    def _find(self, start: QTextCursor, back: bool = False) -> QTextCursor | None:
        flags = Flag.FindBackward if back else Flag(0)
        if self.exact.isChecked():
            flags |= Flag.FindCaseSensitively
        found = self._text.document().find(self.wanted.text(), start, flags)
        return None if found.isNull() else found
