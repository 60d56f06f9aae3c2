"""Reads the patch format that OpenAI's models are trained on, and applies a file's hunks.

*** Begin Patch
*** Update File: app.py
@@ def main():
-    old()
+    new()
*** End Patch
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Literal, cast

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.content import has_cr_ends, in_lines
from mimoflow_desktop.agents.tools.files.near_miss import TYPOGRAPHY, near_miss
from mimoflow_desktop.core.values import one_line

Action = Literal["Add", "Delete", "Update"]
RULE = "After a '*** Add File:' or '*** Update File:' line, each line starts with @@, a space, - or +."
HEADER = re.compile(r"\*\*\* (Add|Delete|Update) File: *(\S.*)")
LINE_NUMBERS = re.compile(r"-\d+(,\d+)? \+\d+(,\d+)? @@")  # as in a unified diff
MOST_FILES, MOST_HUNKS = 200, 2000


class Hunk(Struct):
    """One change to a file. Each of its lines starts with a space, `-` or `+`."""

    anchors: list[str] = []  # lines that come before it, such as those of its class and function
    lines: list[str] = []
    at_end: bool = False


class FilePatch(Struct):
    """What a patch does to one file. A new file's content is one hunk of added lines."""

    action: Action
    path: str
    move_to: str = ""
    hunks: list[Hunk] = []


def parse_patch(text: str) -> list[FilePatch]:
    """Raises ToolFailed. Text around the patch, such as a fence or a heredoc, is ignored."""
    text = text.replace("\r\n", "\n")
    start = re.search(r"^ *\*\*\* Begin Patch *$", text, re.M)
    ends = list(re.finditer(r"^\*\*\* End Patch *$", text, re.M))
    if not (start and ends and start.end() < ends[-1].start()):
        raise ToolFailed("A patch starts with the line '*** Begin Patch' and ends with '*** End Patch'.")
    files: list[FilePatch] = []
    body = text[start.end() + 1 : ends[-1].start()]
    for number, line in enumerate(body.split("\n")[:-1], 2):
        if header := HEADER.fullmatch(line.rstrip()):
            files.append(FilePatch(cast(Action, header[1]), header[2]))
        elif line.rstrip() in ("*** End Patch", "*** Begin Patch"):
            continue  # several patches in a row
        elif not (files and _take_line(files[-1], line)) and line.strip():
            raise ToolFailed(f"Line {number} of the patch cannot be read: {one_line(line)!r}. {RULE}")
    for file in files:
        _finish(file)
    if not 0 < len(files) <= MOST_FILES or sum(len(file.hunks) for file in files) > MOST_HUNKS:
        raise ToolFailed(f"A patch has from 1 to {MOST_FILES} files, and at most {MOST_HUNKS:,} hunks.")
    return files


def _take_line(file: FilePatch, line: str) -> bool:
    """Adds a line to the file's last hunk, or begins the next with it. False if it cannot be there."""
    if file.action == "Delete" or (file.action == "Add" and line[:1] not in ("+", "")):
        return False
    if line.startswith("*** Move to:") and not file.hunks:
        file.move_to = line.removeprefix("*** Move to:").strip()
        return bool(file.move_to)
    if not file.hunks or (line.startswith("@@") and file.hunks[-1].lines):
        file.hunks.append(Hunk())
    hunk = file.hunks[-1]
    if line.startswith("@@"):
        anchor = LINE_NUMBERS.sub("", line[2:], count=1).strip()
        hunk.anchors += [anchor] if anchor else []
    elif line.rstrip() == "*** End of File":
        hunk.at_end = True
    elif line[:1] in ("", " ", "-", "+"):
        hunk.lines.append(line)
    else:
        return False
    return True


def _finish(file: FilePatch) -> None:
    """Gives a mark to the empty lines that models leave bare, and drops those at either end of a hunk."""
    for hunk in file.hunks:
        marked = [at for at, line in enumerate(hunk.lines) if line]
        kept = hunk.lines[marked[0] : marked[-1] + 1] if marked else []
        hunk.lines = [line or ("+" if file.action == "Add" else " ") for line in kept]
    file.hunks = [hunk for hunk in file.hunks if hunk.lines]
    changes = any(line[0] != " " for hunk in file.hunks for line in hunk.lines)
    if file.action == "Update" and not (changes or file.move_to):
        raise ToolFailed(f"The patch changes nothing in {file.path}. {RULE}")


def patched(content: bytes, hunks: list[Hunk]) -> bytes:
    """The content after the hunks. Kept lines keep their bytes, and new ones end like their neighbours."""
    if has_cr_ends(content):
        return patched(in_lines(content), hunks).replace(b"\n", b"\r")
    mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    body = content.removeprefix(mark)
    lacks_last_end = body[-1:] not in (b"\n", b"")
    usual_end = b"\r\n" if b"\r\n" in body else b"\n"
    lines: list[bytes] = re.findall(rb".*\n", body + usual_end if lacks_last_end else body)
    texts = [line.decode(errors="replace").removesuffix("\n").removesuffix("\r") for line in lines]
    result, done = [], 0
    for hunk in hunks:
        at = _position(hunk, texts, done, content)
        result += lines[done:at]
        for line in hunk.lines:
            if line[0] == "+":
                is_crlf = bool(lines) and lines[max(at - 1, 0)].endswith(b"\r\n")
                result.append(line[1:].encode() + (b"\r\n" if is_crlf else b"\n"))
            else:
                result += [lines[at]] if line[0] == " " else []
                at += 1
        done = at
    whole = b"".join(result + lines[done:])
    return mark + (whole.removesuffix(b"\n").removesuffix(b"\r") if lacks_last_end else whole)


def _position(hunk: Hunk, texts: list[str], start: int, content: bytes) -> int:
    """The index of the hunk's first line, from `start` on. It never guesses between two places."""
    old = [line[1:] for line in hunk.lines if line[0] != "+"]
    anchor_at, is_certain = _anchor_position(hunk.anchors, texts, start)
    if not old:
        if hunk.anchors and not is_certain:
            raise ToolFailed(
                f"The line after @@ is not in the file just once: {hunk.anchors[-1]!r}. Add context."
            )
        return len(texts) if anchor_at is None or hunk.at_end else anchor_at + 1
    last = len(texts) - len(old)
    first = max(start if anchor_at is None else anchor_at, last if hunk.at_end else 0)
    forms: tuple[Callable[[str], str], ...] = (str, lambda line: line.translate(TYPOGRAPHY).rstrip())
    for form in forms:
        wanted, opening = list(map(form, old)), form(old[0])
        likely = (at for at in range(first, last + 1) if form(texts[at]) == opening)
        places = (at for at in likely if all(form(texts[at + n]) == line for n, line in enumerate(wanted)))
        if (place := next(places, None)) is not None:
            if not is_certain and (other := next(places, None)) is not None:
                raise ToolFailed(
                    f"A hunk fits more than once, as on lines {place + 1} and {other + 1}. "
                    "Give it more context, or name its function after @@."
                )
            return place
    advice = near_miss(content, "\n".join(old))
    raise ToolFailed(f"The hunk at {one_line(old[0])!r} does not fit, or is out of order. {advice}")


def _anchor_position(anchors: list[str], texts: list[str], start: int) -> tuple[int | None, bool]:
    """Where the last anchor is, each after the one before, and whether any of them occurs just once."""
    found, is_certain = None, False
    for anchor in anchors:
        starting = [at for at in range(start, len(texts)) if texts[at].lstrip().startswith(anchor)]
        places = [at for at in starting if texts[at].strip() == anchor] or starting
        if not places:
            return None, False
        found, start = places[0], places[0] + 1
        is_certain = is_certain or len(places) == 1
    return found, is_certain
