"""Indenting and commenting. Each is one step to undo."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QTextBlock, QTextCursor, QTextDocument

INDENT = "  "
OPENING, CLOSING = ("{", "[", "("), ("}", "]", ")")
KEEP = QTextCursor.MoveMode.KeepAnchor


@contextmanager
def one_step(cursor: QTextCursor) -> Iterator[None]:
    cursor.beginEditBlock()
    try:
        yield
    finally:
        cursor.endEditBlock()


def selecting(document: QTextDocument, start: int, end: int) -> QTextCursor:
    cursor = QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(end, KEEP)
    return cursor


def break_line(cursor: QTextCursor) -> None:
    """Leaves `cursor` on the new line, indented for what went before."""
    with one_step(cursor):
        cursor.removeSelectedText()
        before = _before(cursor)
        margin = _margin(before)
        opens = before.rstrip().endswith((*OPENING, "=>"))
        cursor.insertText("\n" + margin + (_unit(margin) if opens else ""))
        if opens and cursor.document().characterAt(cursor.position()) in CLOSING:
            inside = cursor.position()
            cursor.insertText("\n" + margin)
            cursor.setPosition(inside)


def close_bracket(cursor: QTextCursor, bracket: str) -> None:
    """At the start of a line that is still indented like the inside, it steps out."""
    margin, above = _before(cursor), cursor.block().previous().text()
    if above.rstrip().endswith(OPENING):
        is_inside = len(margin) > len(_margin(above))
    else:
        is_inside = len(margin) >= len(_margin(above))
    with one_step(cursor):
        if margin.isspace() and is_inside and not cursor.hasSelection():
            _outdent(cursor.block())
        cursor.insertText(bracket)


def indent(cursor: QTextCursor) -> None:
    if not cursor.hasSelection():
        cursor.insertText(_unit(cursor.block().text()))
        return
    with one_step(cursor):
        for block in _lines(cursor):
            _splice(block, 0, 0, _unit(block.text()) if block.text() else "")


def outdent(cursor: QTextCursor) -> None:
    with one_step(cursor):
        for block in _lines(cursor):
            _outdent(block)


def toggle_comment(cursor: QTextCursor, sign: str = "//") -> None:
    blocks = [block for block in _lines(cursor) if block.text().strip()] or [cursor.block()]
    marks = [re.match(rf"[ \t]*({sign} ?)", block.text()) for block in blocks]
    column = min(len(_margin(block.text())) for block in blocks)
    commented = all(marks)
    with one_step(cursor):
        for block, mark in zip(blocks, marks, strict=True):
            if commented and mark:
                _splice(block, *mark.span(1), "")
            else:
                _splice(block, column, column, f"{sign} ")


def _lines(cursor: QTextCursor) -> list[QTextBlock]:
    document, start = cursor.document(), cursor.selectionStart()
    first, last = (
        document.findBlock(at).blockNumber() for at in (start, max(start, cursor.selectionEnd() - 1))
    )
    return [document.findBlockByNumber(number) for number in range(first, last + 1)]


def _before(cursor: QTextCursor) -> str:
    return selecting(cursor.document(), cursor.block().position(), cursor.position()).selectedText()


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(line: str) -> str:
    return "\t" if line.startswith("\t") else INDENT


def _outdent(block: QTextBlock) -> None:
    _splice(block, 0, min(len(_unit(block.text())), len(_margin(block.text()))), "")


def _splice(block: QTextBlock, start: int, end: int, text: str) -> None:
    selecting(block.document(), block.position() + start, block.position() + end).insertText(text)
