"""Aliases of our tools and their parameters: the names that other systems, and their models, use."""

import re
from fnmatch import fnmatchcase

from mimoflow_desktop.core.values import Json

ALIASES = {
    "read": ("readfile", "view", "viewfile"),
    "write": ("writefile", "createfile"),
    "edit": ("editfile", "multiedit", "strreplace", "patch", "applypatch", "notebookedit"),
    "glob": ("ls", "list", "listfiles", "listdir", "findfiles"),
    "grep": ("searchfiles", "ripgrep"),
    "bash": ("terminal", "shell", "sh", "runcommand"),
    "webfetch": ("fetch",),
    "websearch": (),
    "skill": (),
}
_TOOLS = {spelling: name for name, others in ALIASES.items() for spelling in (name, *others)}
_PARAMETERS = {"file_path": "path", "include": "glob", "cmd": "command", "skill": "name", "-i": "ignore_case"}


def tool_named(spelling: str) -> str | None:
    """The built-in tool that `Read`, `read_file` or `Bash(git *)` means."""
    return _TOOLS.get(spelling) or _TOOLS.get(re.sub(r"\(.*|[-_ ]", "", spelling.lower()))


def respelled(arguments: dict[str, Json]) -> dict[str, Json]:
    """A built-in tool's arguments under our names. Models write null for what they leave out."""
    snake = {re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower(): value for key, value in arguments.items()}
    return {_PARAMETERS.get(key, key): value for key, value in snake.items() if value is not None}


def pattern_of(entry: str) -> str:
    """An entry of a tool list, in our own names."""
    return tool_named(entry) or {"mcp": "mcp__*", "all": "*"}.get(entry.lower(), entry)


def covers(pattern: str, tool: str) -> bool:
    """`mcp__server` stands for all of that server's tools."""
    return pattern == tool or fnmatchcase(tool, pattern) or tool.startswith(f"{pattern}__")
