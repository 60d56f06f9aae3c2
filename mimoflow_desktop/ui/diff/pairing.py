"""Lays a file's old and new lines side by side, from git's hunks or from a diff as text."""

import difflib
import functools
import io
import itertools
import re
from collections.abc import Sequence

from mimoflow_desktop.ui.diff.intraline import WORD
from mimoflow_desktop.ui.diff.rows import NEW, OLD, DiffRow, FileText, SideText, unchanged

CONTEXT = 3
OPENING = 200  # lines
ALIGNED_EDITS = 500  # in a file with more, lines pair up in order
ALIGNED_PAIRS = 400
HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
FILE_HEADER = re.compile(r"^--- (?:a/(.*)|/dev/null)\n\+\+\+ (?:b/(.*)|/dev/null)\n", re.M)
Edit = tuple[int, int, int, int]  # where it starts and ends in the old lines, then in the new


def file_text(path: str, old: Sequence[str], new: Sequence[str], edits: Sequence[Edit]) -> FileText:
    pairs: list[DiffRow] = []
    at_old = at_new = 0
    for old_start, old_end, new_start, new_end in edits:
        pairs += unchanged(at_old, at_new, old_start - at_old, CONTEXT if pairs else 0, CONTEXT)
        if old_end - old_start == 1 == new_end - new_start:  # by far the commonest
            pairs.append(DiffRow(old_start, new_start, "changed"))
        else:
            olds, news = range(old_start, old_end), range(new_start, new_end)
            pairs += _aligned(old, olds, new, news) if len(edits) <= ALIGNED_EDITS else _in_order(olds, news)
        at_old, at_new = old_end, new_end
    pairs += unchanged(at_old, at_new, len(old) - at_old, CONTEXT if pairs else 0, 0)
    return FileText(
        (SideText(path, old, range(1, len(old) + 1)), SideText(path, new, range(1, len(new) + 1))), pairs
    )


def opening(path: str, old: Sequence[str], new: Sequence[str]) -> FileText | None:
    """The first rows of a long file, from its first lines alone. None if those hold no whole change."""
    steps = difflib.SequenceMatcher(None, old[:OPENING], new[:OPENING]).get_opcodes()
    # The last step runs into the cut, so it may be no change at all.
    edits = [step[1:] for step in steps[:-1] if step[0] != "equal"]
    if not edits:
        return None
    text = file_text(path, old, new, edits)
    while text.pairs[-1].kind != "changed":  # what follows is not known to be unchanged
        text.pairs.pop()
    return text


def split_by_file(unified: str) -> list[tuple[str, str]]:
    """Each file's path and hunks, from the diff of a call that may have changed several."""
    _, *parts = FILE_HEADER.split(unified)
    return [(new or old, hunks) for old, new, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True)]


def parse_unified(unified: str, path: str) -> FileText:
    """One file's diff as text, which holds only the lines near its changes."""
    lines: tuple[list[str], list[str]] = [], []
    numbers: tuple[list[int], list[int]] = [], []
    pairs: list[DiffRow] = []
    following: list[int] = []  # each side's next line number
    paired = [0, 0]
    sides: tuple[int, ...] = ()

    def pair_up() -> None:
        olds, news = range(paired[OLD], len(lines[OLD])), range(paired[NEW], len(lines[NEW]))
        pairs.extend(_aligned(lines[OLD], olds, lines[NEW], news))
        paired[:] = map(len, lines)

    for line in io.StringIO(unified, newline="\n"):  # as in git, only a line feed ends a line
        if hunk := HUNK.match(line):
            pair_up()
            starts = [int(hunk[1]) + (hunk[2] == "0"), int(hunk[3]) + (hunk[4] == "0")]
            if following and starts[OLD] > following[OLD]:
                pairs.append(DiffRow(paired[OLD], paired[NEW], "gap", starts[OLD] - following[OLD]))
            following = starts
        elif line.startswith("\\"):
            for side in sides:
                lines[side][-1] = lines[side][-1].removesuffix("\n")
        elif following:
            sides = {"-": (OLD,), "+": (NEW,)}.get(line[0], (OLD, NEW))
            if len(sides) == 2:
                pair_up()
                pairs.append(DiffRow(paired[OLD], paired[NEW], "same"))
                paired[:] = paired[OLD] + 1, paired[NEW] + 1
            for side in sides:
                lines[side].append(line[line[0] in "+- " :].removesuffix("\n") + "\n")
                numbers[side].append(following[side])
                following[side] += 1
    pair_up()
    old, new = (SideText(path, lines[side], numbers[side]) for side in (OLD, NEW))
    return FileText((old, new), pairs, whole=False)


def _in_order(olds: range, news: range) -> list[DiffRow]:
    return [DiffRow(old, new, "changed") for old, new in itertools.zip_longest(olds, news, fillvalue=-1)]


def _aligned(old: Sequence[str], olds: range, new: Sequence[str], news: range) -> list[DiffRow]:
    """Pairs old lines with new. The two most alike share a row, and so on above and below them."""
    if not 1 < len(olds) * len(news) <= ALIGNED_PAIRS:
        return _in_order(olds, news)
    old_words, new_words = [_words(old[at]) for at in olds], [_words(new[at]) for at in news]
    likeness, _, above, beside = max(
        (len(a & b) / (len(a | b) or 1), -abs(i - j), i, j)
        for i, a in enumerate(old_words)
        for j, b in enumerate(new_words)
    )
    if likeness < 0.4:
        return _in_order(olds, news)
    return [
        *_aligned(old, olds[:above], new, news[:beside]),
        DiffRow(olds[above], news[beside], "changed"),
        *_aligned(old, olds[above + 1 :], new, news[beside + 1 :]),
    ]


@functools.lru_cache(1024)
def _words(line: str) -> frozenset[str]:
    return frozenset(word for word in WORD.findall(line[:200]) if not word.isspace())
