"""Source text with line numbers, a current line and colours."""

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from mimoflow_desktop.runtime.workflows import Language
from mimoflow_desktop.ui.code.colouring import SyntaxHighlighter
from mimoflow_desktop.ui.theme.tokens import GAP, colours, font


class CodeView(QPlainTextEdit):
    """A text view for code. To mark more than the current line, extend `marks` and call `show_marks`."""

    def __init__(self, language: Language = "javascript", *, read_only: bool = False) -> None:
        super().__init__()
        self.gutter = _Gutter(self)
        self.colouring = SyntaxHighlighter(self, language)
        self.setFont(font("code"))
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.document().setDocumentMargin(GAP)
        if read_only:
            self.setReadOnly(True)
            flags = Qt.TextInteractionFlag
            self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(self._update_gutter)
        self.cursorPositionChanged.connect(self.show_marks)

    @property
    def line(self) -> int:
        """The number of the current line, from 1."""
        return self.textCursor().blockNumber() + 1

    def go_to_line(self, line: int) -> None:
        block = self.document().findBlockByNumber(max(0, min(line, self.blockCount()) - 1))
        self.setTextCursor(QTextCursor(block))
        self.centerCursor()
        self.show_marks()

    def marks(self) -> list[QTextEdit.ExtraSelection]:
        current = QTextEdit.ExtraSelection()
        current.format.setBackground(QColor(colours().selected))
        current.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        cursor = self.textCursor()
        cursor.clearSelection()
        current.cursor = cursor
        return [current]

    def show_marks(self) -> None:
        self.setExtraSelections(self.marks())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.colouring.restart()
            self.show_marks()
        elif event.type() == QEvent.Type.FontChange:
            self.setTabStopDistance(2 * self.fontMetrics().horizontalAdvance("0"))
            self._place_gutter()

    def _place_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance("0" * max(3, len(str(self.blockCount())))) + 2 * GAP
        self.setViewportMargins(width, 0, 0, 0)
        self.gutter.setGeometry(0, 0, width, self.viewport().height())

    def _update_gutter(self, changed: QRect) -> None:
        self.gutter.update(0, changed.top(), self.gutter.width(), changed.height())


class _Gutter(QWidget):
    def __init__(self, view: CodeView) -> None:
        super().__init__(view)
        self._view = view

    def paintEvent(self, event: QPaintEvent) -> None:
        view, block, theme = self._view, self._view.firstVisibleBlock(), colours()
        current, offset, wanted = view.line, view.contentOffset().y(), event.rect()
        width, height = self.width() - GAP // 2, view.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setFont(view.font())
            while block.isValid():
                top = round(view.blockBoundingGeometry(block).top() + offset)
                if top > wanted.bottom():
                    break
                if top + height > wanted.top():
                    number = block.blockNumber() + 1
                    painter.setPen(theme.of("text" if number == current else "muted"))
                    painter.drawText(QRect(0, top, width, height), Qt.AlignmentFlag.AlignRight, str(number))
                block = block.next()
