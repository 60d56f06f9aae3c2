"""Syntax colours. Each side is lexed from its top, in slices, and only as far as someone has looked."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from mimoflow_desktop.ui.code.spans import Spans, lexer_for, line_spans
from mimoflow_desktop.ui.diff.intraline import HUGE_LINE
from mimoflow_desktop.ui.diff.rows import SideText

SLICE_S = 0.004
LEXER_WAIT_MS = 15
AHEAD = 150  # lines

_preparer = ThreadPoolExecutor(1, "lexers")


class _LexJob:
    def __init__(self, side: SideText) -> None:
        self.rest = _preparer.submit(_prepare, side)
        self.done: list[Spans] = []


class DiffHighlighter(QObject):
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: WeakKeyDictionary[SideText, _LexJob] = WeakKeyDictionary()
        self._wanted: dict[SideText, int] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)

    def forget_wishes(self) -> None:
        self._wanted.clear()

    def of(self, side: SideText, index: int) -> Spans:
        """A line's colours. Until it has been lexed there are none, and asking starts the lexing."""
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
                self._jobs[side] = _LexJob(side)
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


def _prepare(side: SideText) -> Iterator[Spans]:
    """Each line's spans, made as they are asked for. Call it on a thread: loading a lexer is slow."""
    if not (lexer := lexer_for(PurePosixPath(side.path).name)):
        return iter(())
    text = "".join(line if len(line) <= HUGE_LINE else "\n" for line in side.lines)
    return (spans for spans in line_spans(lexer, text.replace("\r\n", "\n")) if spans is not None)
