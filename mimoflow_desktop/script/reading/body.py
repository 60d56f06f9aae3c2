"""The function that QuickJS runs for a script, and the way from its positions back to the file's."""

import bisect
import functools
import re
from typing import NamedTuple

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.edits import HEAD, edits
from mimoflow_desktop.script.reading.syntax import (
    FUNCTIONS,
    LOOPS,
    Syntax,
    function_around,
    line_starts,
    text,
)

CALLEES = {"timer": ("setTimeout", "setInterval")}  # other kinds of call have their function's name
TYPESCRIPT = (
    r"^\s*(export\s+)?(interface\s+\w+|enum\s+\w+\s*\{|type\s+\w+\s*(<.*>)?\s*=)"
    r"|\b(const|let|var)\s+[\w$]+\s*:\s*\S|[\w\])}]\s+(as|satisfies)\s+(const|any|string|number|[A-Z]\w*)\b"
    r"|[(,]\s*\w+\??\s*:\s*(string|number|boolean|any|unknown|[A-Z]\w*)(\[\]|<.*>)?\s*[,)=]"
    r"|\)\s*:\s*[\w<>\[\]]+\s*(\{|=>)|\w<\w+(\[\])?>\("
)


class _Stretch(NamedTuple):
    """Text that no edit touched."""

    in_code: int
    start: int  # in the file
    end: int


class Body:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._sites = functools.cache(functools.partial(_call_sites, syntax))
        self._stretches: list[_Stretch] = []
        self.position = functools.cache(self._position)  # a loop makes many calls from one place
        code, done = bytearray(), 0
        for edit in edits(syntax):
            if edit.start >= done:
                self._stretches.append(_Stretch(len(code), done, edit.start))
                code += syntax.data[done : edit.start] + edit.text.encode()
                code += b"\n" * syntax.data.count(b"\n", edit.start, edit.end)
                done = edit.end
        self.code = bytes(code)
        self._lines = line_starts(self.code)

    def _position(self, line: int, column: int, call: str = "") -> tuple[int, int] | None:
        """Where QuickJS's position is in the file. With `call`, where that call starts."""
        offset = self._offset(line, column)
        if offset is None:
            return None
        return self._syntax.position(self._call_start(call, line, offset) if call else offset)

    def _call_start(self, call: str, line: int, offset: int) -> int:
        """Where a call starts. QuickJS places it at the last of its arguments that it evaluated."""
        # A primitive that is itself a stage or a thunk is placed at its batch.
        for kind in (call, "pipeline", "parallel"):
            if sites := self._sites(kind).get(line):
                earlier = sites[: bisect.bisect(sites, (offset + 1,))]
                return next((start for start, end in reversed(earlier) if offset < end), sites[0][0])
        return offset

    def loop(self, line: int, column: int) -> tuple[int, int] | None:
        """The loop that an interrupted function was in. QuickJS knows only the last call it made."""
        offset = self._offset(line, column) or 0
        owner = self._syntax.root.descendant_for_byte_range(offset, offset) if offset else None
        if owner and owner.type not in FUNCTIONS:
            owner = function_around(owner)
        for loop in self._syntax.nodes(*LOOPS):
            if loop.end_byte > offset and function_around(loop) == owner:
                return self._syntax.position(loop.start_byte)
        return self.position(line, column)

    def syntax_error(self, report: str) -> ScriptError:
        """From what QuickJS says when it cannot compile `code`."""
        syntax, message = self._syntax, report.partition("\n")[0]
        if place := re.search(r"\n\s+at <input>:(\d+):(\d+)", report):
            offset = self._offset(int(place[1]), int(place[2])) or 0
        else:
            offset = self._bad_pattern()
        stray = [node.start_byte for node in syntax.nodes("ERROR") if text(node) == "}"]
        if stray and stray[0] <= offset:
            return syntax.error(stray[0], tr("SyntaxError: this } closes nothing"))
        if message.startswith("RangeError"):
            message = tr("The script's brackets or calls are nested too deeply to compile.")
        elif offset >= len(syntax.data) and "expect" in message:
            message = tr("SyntaxError: the script ends with something still open")
        elif self._looks_like_typescript(offset):
            hint = tr("{error}. This looks like TypeScript; a workflow is plain JavaScript.")
            message = hint.format(error=message)
        return syntax.error(offset, message)

    def _looks_like_typescript(self, offset: int) -> bool:
        line = self._syntax.data.split(b"\n")[self._syntax.line_of(offset) - 1]
        return bool(re.search(TYPESCRIPT, line[:400].decode(errors="ignore")))

    def _bad_pattern(self) -> int:
        """The offset of the first broken regular expression, for which QuickJS gives no position."""
        patterns = self._syntax.nodes("regex")
        return next((node.start_byte for node in patterns if compile_report(text(node))), 0)

    def _offset(self, line: int, column: int) -> int | None:
        if line < 1 or (line == 1 and column <= len(HEAD)):
            return None
        if line >= len(self._lines):
            return len(self._syntax.data)
        at = min(self._lines[line - 1] + max(column, 1), self._lines[line]) - 1
        index = bisect.bisect(self._stretches, at, key=lambda stretch: stretch.in_code)
        stretch = self._stretches[index - 1]
        return min(stretch.start + at - stretch.in_code, stretch.end)


def _call_sites(syntax: Syntax, kind: str) -> dict[int, list[tuple[int, int]]]:
    """The byte ranges of the calls of one kind that touch each line."""
    sites: dict[int, list[tuple[int, int]]] = {}
    for call in syntax.calls(*CALLEES.get(kind, [kind])):
        for line in range(syntax.line_of(call.start_byte), syntax.line_of(call.end_byte) + 1):
            sites.setdefault(line, []).append(call.byte_range)
    return sites


def compile_report(code: str) -> str | None:
    """Why QuickJS cannot compile this, if so. Nothing runs."""
    import _quickjs

    try:
        _quickjs.Context().compile(code)
    except _quickjs.JSException as error:
        return str(error)
    return None
