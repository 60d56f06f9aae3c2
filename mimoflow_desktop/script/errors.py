"""The error of a script that cannot be launched."""

from mimoflow_desktop.core.errors import Refused


class ScriptError(Refused):
    """A mistake at a place in a script. Lines, and columns in characters, count from 1."""

    def __init__(self, file: str, line: int, column: int, message: str) -> None:
        super().__init__(f"{file}:{line}:{column}: {message}")
        self.line, self.column, self.message = line, column, message
