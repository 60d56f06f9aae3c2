"""Syntax colours. Each side is lexed from its top, in slices, and only as far as someone has looked."""

import functools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

from pygments.lexer import Lexer
from PySide6.QtCore import QObject, QTimer, Signal

from mimoflow_desktop.ui.diff.rows import Side
from mimoflow_desktop.ui.diff.words import HUGE_LINE
from mimoflow_desktop.ui.theme.tokens import code_role

SLICE_S = 0.004
LEXER_WAIT_MS = 15
AHEAD = 150  # lines
Colours = tuple[tuple[int, int, str], ...]  # start, end, and a field of the theme's colours
_preparer = ThreadPoolExecutor(1, "lexers")


class _Job:
    def __init__(self, side: Side) -> None:
        self.rest = _preparer.submit(_prepare, side)
        self.done: list[Colours] = []


class Colourer(QObject):
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: WeakKeyDictionary[Side, _Job] = WeakKeyDictionary()
        self._wanted: dict[Side, int] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)

    def forget_wishes(self) -> None:
        self._wanted.clear()

    def of(self, side: Side, index: int) -> Colours:
        """Nothing until that line has been reached."""
        if (job := self._jobs.get(side)) and index < len(job.done):
            return job.done[index]
        self._wanted[side] = min(index + AHEAD, len(side.lines))
        if not self._timer.isActive():
            self._timer.start(1)
        return ()

    def _advance(self) -> None:
        deadline = time.perf_counter() + SLICE_S
        self._timer.setInterval(LEXER_WAIT_MS)
        for side, wanted in list(self._wanted.items()):
            if side not in self._jobs:  # only now, or its thread would slow the first paint
                self._jobs[side] = _Job(side)
            job = self._jobs[side]
            if not job.rest.done():
                continue
            rest = job.rest.result()
            while len(job.done) < wanted:
                if time.perf_counter() > deadline:
                    self._timer.setInterval(1)
                    return
                job.done.append(next(rest, ()))
            del self._wanted[side]
            self.progressed.emit()
        if not self._wanted:
            self._timer.stop()


def _prepare(side: Side) -> Iterator[Colours]:
    """On a thread, since it imports modules, compiles their patterns and reads every line."""
    if not (lexer := _lexer_for(PurePosixPath(side.path).name)):
        return iter(())
    text = "".join(line if len(line) <= HUGE_LINE else "\n" for line in side.lines)
    return _colour(lexer, text.replace("\r\n", "\n") + "\n")


def _colour(lexer: Lexer, text: str) -> Iterator[Colours]:
    line: list[tuple[int, int, str]] = []
    column = 0
    # `get_tokens` would drop a byte order mark and blank lines, and so shift the colours.
    for _, token, value in lexer.get_tokens_unprocessed(text):
        role = code_role(token)
        for at, piece in enumerate(value.split("\n")):
            if at:
                yield tuple(line)
                line, column = [], 0
            if piece and role != "text":
                joins = line and line[-1][1:] == (column, role)
                line.append((line.pop()[0] if joins else column, column + len(piece), role))
            column += len(piece)


@functools.lru_cache(256)
def _lexer_for(name: str) -> Lexer | None:
    from pygments.lexers import find_lexer_class_for_filename

    found = find_lexer_class_for_filename(name)
    return found() if found else None
