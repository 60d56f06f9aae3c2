"""A Ruby script as its process gets it, and that process's positions in the file."""

import re

from mimoflow_desktop.script.errors import ScriptError

# Ruby quotes the line after a `>`, and puts `^~~ message` under it.
MARKED = re.compile(r"^> *(\d+) \| (.*)\n *\| ( *)\^~* (.*)", re.MULTILINE)


class RubyBody:
    def __init__(self, source: str, file: str) -> None:
        self.code = source.encode()
        self._lines, self._file = source.split("\n"), file

    def position(self, line: int, column: int = 0, call: str = "") -> tuple[int, int] | None:
        """A running script knows only its line, so the column is where that line's text starts."""
        if not 0 < line <= len(self._lines):
            return None
        text = self._lines[line - 1]
        return line, len(text) - len(text.lstrip()) + 1

    loop = position

    def syntax_error(self, report: str) -> ScriptError:
        if not (marked := MARKED.search(report)):
            line, message = re.findall(r"(?:[^:]*:(\d+): )?(.*)", report)[0]
            return ScriptError(self._file, int(line or 1), 1, f"SyntaxError: {message}")
        line, quoted, indent, message = marked.groups()
        column = 1 if quoted.startswith("...") else len(indent) + 1  # a long line is quoted in part
        return ScriptError(self._file, int(line), column, f"SyntaxError: {message}")
