"""Finds where a line wraps, and which of its words changed."""

import difflib
import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence

HUGE_LINE = 1000  # characters; a longer line is cut short
TAB = 4
WORD = re.compile(r"[^\W\u2e80-\ud7ff]+|\s+|.", re.S)  # a Chinese character is a word
Span = tuple[int, int]


@functools.lru_cache(512)  # each repaint asks for every row
def breaks(line: str, columns: int) -> Sequence[int]:
    """Where each part of a line starts, if it is wrapped to so many columns. With 0 it is not."""
    starts, used = [0], 0
    narrow = line.isascii() and "\t" not in line
    if not columns or len(line) > HUGE_LINE or len(line) * (1 if narrow else TAB) <= columns:
        return starts
    for word in WORD.finditer(line):
        cells = [1] * len(word[0]) if narrow else list(map(_cells, word[0]))
        width = sum(cells)
        if used + width <= columns:
            used += width
        elif width <= columns // 2:  # a short word moves down whole
            starts.append(word.start())
            used = width
        else:
            for at, cell in enumerate(cells, word.start()):
                if used + cell > columns:
                    starts.append(at)
                    used = 0
                used += cell
    return starts


def _cells(character: str) -> int:
    return TAB if character == "\t" else 2 if unicodedata.east_asian_width(character) in "WF" else 1


@functools.lru_cache(256)
def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """What differs in each of two lines. Nothing if they have too little in common for it to help."""
    old_words, new_words = WORD.findall(old), WORD.findall(new)
    matcher = difflib.SequenceMatcher(None, old_words, new_words)
    steps = [step for step in matcher.get_opcodes() if step[0] != "equal"]
    removed = _spans(old, old_words, [step[1:3] for step in steps])
    added = _spans(new, new_words, [step[3:5] for step in steps])
    kept = len(old.lstrip()) - sum(len(old[start:end].lstrip()) for start, end in removed)
    return (removed, added) if 3 * kept >= min(len(old.strip()), len(new.strip())) else ([], [])


def _spans(line: str, words: list[str], runs: list[Span]) -> list[Span]:
    """Runs of words as spans of characters. Two with only space between them become one."""
    offsets = [0, *itertools.accumulate(map(len, words))]
    spans: list[Span] = []
    for first, last in runs:
        start, end = offsets[first], offsets[last]
        if start == end:
            continue
        if spans and line[spans[-1][1] : start].isspace():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans
