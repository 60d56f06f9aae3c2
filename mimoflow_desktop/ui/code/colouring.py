"""Syntax highlighting for a text document, done a few milliseconds at a time."""

import time
from collections.abc import Iterable, Iterator

from pygments.lexer import Lexer
from pygments.lexers.javascript import JavascriptLexer
from pygments.lexers.ruby import RubyLexer
from pygments.token import Name, _TokenType
from PySide6.QtCore import QObject, QSignalBlocker, QTimer
from PySide6.QtGui import QTextBlock
from PySide6.QtWidgets import QPlainTextEdit

from mimoflow_desktop.runtime import VOCABULARY
from mimoflow_desktop.runtime.workflows import Language
from mimoflow_desktop.ui.code.spans import Spans, formats, line_spans
from mimoflow_desktop.ui.theme.tokens import Colours, colours

SLICE_S = 0.002
LONG = 30_000  # characters, which take about 40 ms to lex
TYPED = 200  # a larger edit is a paste or a load, and is coloured at once
IDLE_MS = 800


class _ScriptLexer(JavascriptLexer):
    """Draws the primitives like built-in names."""

    def get_tokens_unprocessed(
        self, text: str, stack: Iterable[str] = ("root",)
    ) -> Iterator[tuple[int, _TokenType, str]]:
        for at, token, word in super().get_tokens_unprocessed(text, stack):
            called = word in VOCABULARY and text.startswith("(", at + len(word)) and text[at - 1] != "."
            yield at, Name.Builtin if called and token is Name.Other else token, word


class SyntaxHighlighter(QObject):
    def __init__(self, view: QPlainTextEdit, language: Language) -> None:
        super().__init__(view)
        self._view = view
        self.use(language)
        self._idle = QTimer(self, singleShot=True, interval=IDLE_MS)
        self._idle.timeout.connect(self.restart)
        self._work: Iterator[None] = iter(())
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        view.document().contentsChange.connect(self._edited)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def use(self, language: Language) -> None:
        self.lexer: Lexer = RubyLexer() if language == "ruby" else _ScriptLexer()

    def restart(self) -> None:
        document = self._view.document()
        self._work = self._colour_lines(document.firstBlock(), document.toRawText().replace("\u2029", "\n"))
        self._timer.start()

    def colour_alone(self, block: QTextBlock) -> None:
        """While a long text waits for typing to pause, colours one line as if it stood alone."""
        if self._idle.isActive() and block.length() < 10 * TYPED:
            list(self._colour_lines(block, block.text()))

    def _edited(self, position: int, removed: int, added: int) -> None:
        for end in (position, position + added):
            self._view.document().findBlock(end).setUserState(-1)
        if added < TYPED and self._view.document().characterCount() > LONG:
            self._timer.stop()
            self._idle.start()
        else:
            self.restart()

    def _advance(self) -> None:
        deadline = time.monotonic() + SLICE_S
        for _ in self._work:
            if time.monotonic() >= deadline:
                return
        self._timer.stop()

    def _colour_lines(self, block: QTextBlock, source: str) -> Iterator[None]:
        theme = colours()
        for spans in line_spans(self.lexer, source):
            if spans is not None:
                self._apply(block, spans, theme)
                block = block.next()
            yield

    def _apply(self, block: QTextBlock, spans: Spans, theme: Colours) -> None:
        digest = hash((spans, theme)) & 0x7FFFFFFF
        if block.userState() != digest:
            block.setUserState(digest)
            block.layout().setFormats(formats(spans, theme))
            with QSignalBlocker(self._view.document()):
                self._view.document().markContentsDirty(block.position(), block.length())
