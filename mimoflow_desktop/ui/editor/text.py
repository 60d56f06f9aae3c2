"""The editor's text area, with problem marks and completion."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QHelpEvent, QKeyEvent, QTextCharFormat, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QTextEdit, QToolTip

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.authoring import Fix, Names, Problem
from mimoflow_desktop.runtime.workflows import Language, language_of
from mimoflow_desktop.ui.code.positions import characters, from_qt, to_qt, units
from mimoflow_desktop.ui.code.view import CodeView
from mimoflow_desktop.ui.editor import context, typing_aids
from mimoflow_desktop.ui.editor.completion import Completion
from mimoflow_desktop.ui.editor.typing_aids import KEEP
from mimoflow_desktop.ui.theme.tokens import Tone, colours, font
from mimoflow_desktop.ui.widgets.basics import ENTER, tip

Key = Qt.Key
SETTLE_MS = 40
MOST_MARKS = 200
SMALLEST, LARGEST = 8, 32
SEVERITIES: dict[str, tuple[str, Tone]] = {  # the icon and colour of each
    "error": ("cross", "bad"),
    "warning": ("warning", "warn"),
    "note": ("info", "accent"),
}


class TrackedProblem(NamedTuple):
    """A problem, with cursors that follow its text through later edits."""

    problem: Problem
    place: QTextCursor
    fix: QTextCursor | None


class ScriptEdit(CodeView):
    def __init__(self) -> None:
        super().__init__()
        self.language: Language = "javascript"
        self.names: Names = {}
        self.problems: list[TrackedProblem] = []
        self.found: list[QTextCursor] = []
        self.brackets: list[QTextCursor] = []
        self._typing = False
        self.completion = Completion(self)
        self.completion.activated.connect(self._complete)
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._settled)
        self.cursorPositionChanged.connect(self._settle.start)
        self.setAccessibleName(tr("Script"))
        self.setAccessibleDescription(tr("Tab indents. Escape leaves the text."))

    @property
    def source(self) -> str:
        """`toPlainText` would turn no-break spaces into spaces."""
        return from_qt(self.document().toRawText())

    @property
    def comment_sign(self) -> str:
        return "#" if self.language == "ruby" else "//"

    def load(self, source: str, path: str = "") -> None:
        self.language = language_of(source, path)
        self.colouring.use(self.language)
        self.problems, self.found, self.brackets = [], [], []
        self.setPlainText(to_qt(source))

    def replace_source(self, source: str) -> None:
        """Replaces the text in one step that can be undone, and leaves the view where it was."""
        line, scrolled = self.line, self.verticalScrollBar().value()
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        with typing_aids.one_step(cursor):
            cursor.insertText(to_qt(source))
        self.go_to_line(line)
        self.verticalScrollBar().setValue(scrolled)

    def show_problems(self, problems: list[Problem]) -> None:
        self.problems = [
            TrackedProblem(
                problem, self._underlined(problem), self._span(problem.fix) if problem.fix else None
            )
            for problem in problems[:MOST_MARKS]
        ]
        self.show_marks()

    def go_to(self, marked: TrackedProblem) -> None:
        cursor = self.textCursor()
        cursor.setPosition(marked.place.selectionStart())
        self.setTextCursor(cursor)
        self.setFocus()

    def next_problem(self) -> None:
        later = [each for each in self.problems if each.place.selectionStart() > self.textCursor().position()]
        if self.problems:
            self.go_to((later or self.problems)[0])

    def fix(self, marked: TrackedProblem) -> None:
        if marked.fix and marked.problem.fix and marked in self.problems:
            self.problems.remove(marked)
            with typing_aids.one_step(marked.fix):
                marked.fix.insertText(marked.problem.fix.text)
            self.go_to(marked)

    def fix_here(self) -> None:
        here = [each for each in self.problems if each.fix and each.place.blockNumber() + 1 == self.line]
        if here:
            self.fix(here[0])

    def suggest(self, least: int = 0) -> None:
        """Offers names, once `least` characters of one are typed."""
        if self.language == "ruby":  # the names are JavaScript's
            return
        source = self.source
        typed, names = context.offers(source, characters(source, self.textCursor().position()), self.names)
        self.completion.offer(typed, names if len(typed) >= least else {})

    def help_at(self, position: int) -> str:
        source = self.source
        said = [
            each.problem.message
            for each in self.problems
            if each.place.selectionStart() <= position <= each.place.selectionEnd()
        ]
        return "\n".join(said) or context.help_at(source, characters(source, position), self.names)

    def show_help(self) -> None:
        self._show_help(self.textCursor().position(), self.cursorRect().center())

    def zoom(self, steps: int) -> None:
        """Zero goes back to the usual size."""
        sized = QFont(font("code"))
        if steps:
            sized.setPixelSize(max(SMALLEST, min(LARGEST, self.font().pixelSize() + steps)))
        self.setFont(sized)

    def wrap(self, wanted: bool) -> None:
        self.setLineWrapMode(self.LineWrapMode.WidgetWidth if wanted else self.LineWrapMode.NoWrap)

    def marks(self) -> list[QTextEdit.ExtraSelection]:
        marks, theme = super().marks(), colours()

        def mark(cursor: QTextCursor) -> QTextCharFormat:
            marks.append(QTextEdit.ExtraSelection())
            marks[-1].cursor = cursor
            return marks[-1].format

        for cursor in self.found:
            mark(cursor).setBackground(QColor(theme.added_word))
        for cursor in self.brackets:
            look = mark(cursor)
            look.setBackground(QColor(theme.border))
            look.setForeground(QColor(theme.accent))
        for each in self.problems:
            look = mark(each.place)
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(theme.of(SEVERITIES[each.problem.severity][1]))
        return marks

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor, offering = event.key(), self.textCursor(), self.completion.list.isVisible()
        if offering and key in (*ENTER, Key.Key_Tab, Key.Key_Backtab, Key.Key_Escape):
            event.ignore()  # the list takes it
            return
        self._typing = event.text().isalpha()
        if key == Key.Key_Escape:
            self.parentWidget().focusNextChild()  # type: ignore[union-attr]
        elif key in ENTER:
            typing_aids.break_line(cursor)
            self.setTextCursor(cursor)
        elif key == Key.Key_Tab:
            typing_aids.indent(cursor)
        elif key == Key.Key_Backtab:
            typing_aids.outdent(cursor)
        elif event.text() in typing_aids.CLOSING:
            typing_aids.close_bracket(cursor, event.text())
            self.setTextCursor(cursor)
        else:
            super().keyPressEvent(event)
        if offering and (event.text() or self.textCursor() != cursor):
            self.suggest(1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.zoom(1 if event.angleDelta().y() > 0 else -1)
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self._show_help(self.cursorForPosition(event.pos()).position(), event.pos())
            return True
        return super().viewportEvent(event)

    def createMimeDataFromSelection(self) -> QMimeData:
        copied = QMimeData()
        copied.setText(from_qt(self.textCursor().selectedText()))
        return copied

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(to_qt(source.text()))
        self.ensureCursorVisible()

    def _show_help(self, position: int, point: QPoint) -> None:
        said = self.help_at(position).replace("`", "")
        QToolTip.showText(self.viewport().mapToGlobal(point), tip(said), self)

    def _settled(self) -> None:
        """What needs the whole text waits for a gap between keys."""
        source, block = self.source, self.textCursor().block()
        if context.starts_in_code(source, characters(source, block.position())):
            self.colouring.colour_alone(block)
        pair = context.bracket_pair(source, characters(source, self.textCursor().position())) or ()
        if pair or self.brackets:
            self.brackets = [self._selected(units(source[:place]), 1) for place in pair]
            self.show_marks()
        if self._typing and self.hasFocus() and not self.completion.list.isVisible():
            self.suggest(2)
        self._typing = False

    def _complete(self, name: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - units(self.completion.completionPrefix()), KEEP)
        cursor.insertText(name)
        self._typing = False

    def _underlined(self, problem: Problem) -> QTextCursor:
        """Where only the start is known: the word there, or the character before the end of a line."""
        cursor = self._span(problem)
        if not cursor.hasSelection() and cursor.atBlockEnd():
            cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter, KEEP)
        elif not cursor.hasSelection():
            cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, KEEP)
            if cursor.selectedText().isalnum():
                cursor.movePosition(QTextCursor.MoveOperation.EndOfWord, KEEP)
        return cursor

    def _span(self, place: Problem | Fix) -> QTextCursor:
        block = self.document().findBlockByNumber(min(place.line, self.blockCount()) - 1)
        line, start = block.text(), place.column - 1
        return self._selected(block.position() + units(line[:start]), units(line[start:][: place.length]))

    def _selected(self, position: int, length: int) -> QTextCursor:
        return typing_aids.selecting(self.document(), position, position + length)
