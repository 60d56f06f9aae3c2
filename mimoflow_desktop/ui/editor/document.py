"""The script being edited, and its file's exact bytes."""

import difflib
import re
import secrets
from collections import Counter
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.core.values import well_formed

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n|\r|\n")


class ScriptDocument(Struct):
    key: str  # what its draft is filed under
    text: str  # with no BOM, and "\n" for every line end
    stored: str  # exactly what it was opened from, or last saved as
    path: str = ""
    in_file: bool = False  # Save writes to `path`; not so for a built-in, or a run's copy of an older file
    run_id: str = ""  # the run that Resume takes up

    @property
    def edited(self) -> bool:
        return self.text != plain(self.stored)

    @property
    def name(self) -> str:
        """The file's name, or else the one that `meta` seems to give, even in a broken script."""
        own = re.search(r"""\bname["']?\s*:\s*["'`]([^"'`\n]{1,80})""", self.text)
        return Path(self.path).name or (own[1] if own else "")


def untitled(text: str, stored: str = "") -> ScriptDocument:
    return ScriptDocument(f"new:{secrets.token_hex(8)}", plain(text), stored)


def plain(stored: str) -> str:
    return stored.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def merged(base: str, ours: str, theirs: str) -> str | None:
    """`base` with both sets of changes, or None if they touch the same or neighbouring lines."""
    lines, changes = base.split("\n"), set()
    for other in (ours.split("\n"), theirs.split("\n")):
        steps = difflib.SequenceMatcher(None, lines, other).get_opcodes()
        changes |= {(start, end, tuple(other[a:b])) for kind, start, end, a, b in steps if kind != "equal"}
    untouched = len(lines) + 1
    for start, end, new in sorted(changes, reverse=True):
        if end >= untouched:
            return None
        lines[start:end], untouched = new, start
    return "\n".join(lines)


def as_stored(text: str, stored: str) -> str:
    """`text` with the BOM and line ends of `stored`. Where those are mixed, each line keeps its own."""
    lines, ends = well_formed(text).split("\n"), LINE_END.findall(stored)
    usual = Counter(ends).most_common(1)[0][0] if ends else "\n"
    chosen = [usual] * (len(lines) - 1)
    if len(set(ends)) > 1:
        matcher = difflib.SequenceMatcher(None, plain(stored).split("\n")[:-1], lines[:-1])
        for _, old, old_end, new, new_end in matcher.get_opcodes():
            kept = min(old_end - old, new_end - new)
            chosen[new : new + kept] = ends[old : old + kept]
    content = "".join(line + end for line, end in zip(lines, [*chosen, ""], strict=True))
    return BOM + content if stored.startswith(BOM) else content
