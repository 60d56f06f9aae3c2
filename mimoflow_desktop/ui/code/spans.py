"""A lexer's tokens as the coloured spans of each line, and those as Qt's formats."""

import functools
from collections.abc import Iterator

from pygments.lexer import Lexer
from PySide6.QtGui import QColor, QTextCharFormat, QTextLayout

from mimoflow_desktop.ui.code.positions import units
from mimoflow_desktop.ui.theme.tokens import Colours, code_role

Spans = tuple[tuple[int, int, str], ...]  # start and end in UTF-16 units, and a field of `Colours`


def line_spans(lexer: Lexer, text: str) -> Iterator[Spans | None]:
    """Each line's spans. It also yields None after every token, so that a long line can be put down."""
    line: list[tuple[int, int, str]] = []
    column = 0
    # `get_tokens` would drop a byte order mark and blank lines, and so shift the colours.
    for _, token, value in lexer.get_tokens_unprocessed(text + "\n"):
        role = code_role(token)
        for at, piece in enumerate(value.split("\n")):
            if at:
                yield tuple(line)
                line, column = [], 0
            end = column + units(piece)
            if piece and role != "text":
                joins = line and line[-1][1:] == (column, role)
                line.append((line.pop()[0] if joins else column, end, role))
            column = end
        yield None


def formats(spans: Spans, theme: Colours) -> list[QTextLayout.FormatRange]:
    return [_range(start, end, getattr(theme, role)) for start, end, role in spans]


@functools.lru_cache(4096)
def _range(start: int, end: int, colour: str) -> QTextLayout.FormatRange:
    made, look = QTextLayout.FormatRange(), QTextCharFormat()
    look.setForeground(QColor(colour))
    made.start, made.length, made.format = start, end - start, look
    return made


@functools.lru_cache(256)
def lexer_for(name: str) -> Lexer | None:
    """The lexer for a file of this name. The first call for a language is slow, so make it on a thread."""
    from pygments.lexers import find_lexer_class_for_filename

    found = find_lexer_class_for_filename(name)
    return found() if found else None
