"""The `glob` tool."""

import re
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.tools.files.access import for_reading
from mimoflow_desktop.agents.tools.files.finding import listing, matcher, search
from mimoflow_desktop.agents.tools.tool import Call, Tool, ToolFailed, spec
from mimoflow_desktop.core.conversation import ToolResult


class Glob(Struct):
    pattern: str
    path: str = "."


async def _glob(call: Call, given: Glob) -> ToolResult:
    # Starting at the pattern's plain folders is quicker, and reaches into ignored ones when they are named.
    plain = re.match(r"[^*?[{!]*/|", given.pattern)
    assert plain
    folder = await for_reading(str(Path(given.path, plain[0])), call)
    if not folder.is_dir():
        raise ToolFailed(f"There is no folder {Path(given.path, plain[0])}.")
    rest = given.pattern[plain.end() :] or "**"
    matches = matcher(f"./{rest}" if plain[0] else rest)
    lines, more = await search(["--files"], folder, call, matches)
    return listing(call, lines, more, "file")


GLOB = Tool(
    spec(
        "glob",
        "Find files by name, such as src/**/*.{ts,tsx}. A pattern without a slash matches at any depth. "
        "Skips what git ignores.",
        required=1,
        pattern="string",
        path="string: Folder to search",
    ),
    Glob,
    _glob,
)
