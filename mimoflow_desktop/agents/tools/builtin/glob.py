"""The `glob` tool."""

import re
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.access import for_reading
from mimoflow_desktop.agents.tools.files.search import listing, matcher, search
from mimoflow_desktop.agents.tools.tool import Invocation, Tool, spec
from mimoflow_desktop.core.conversation import ToolResult


class GlobArguments(Struct):
    pattern: str
    path: str = "."


async def _glob(call: Invocation, given: GlobArguments) -> ToolResult:
    # Starting at the pattern's plain folders is quicker, and reaches into ignored ones when they are named.
    found = re.match(r"[^*?[{!]*/", given.pattern)
    plain = found[0] if found else ""
    start = str(Path(given.path, plain))
    folder = await for_reading(start, call)
    if not folder.is_dir():
        raise ToolFailed(f"There is no folder {start}.")
    rest = given.pattern.removeprefix(plain) or "**"
    matches = matcher(f"./{rest}" if plain else rest)
    lines, more = await search(["--files"], folder, call, matches)
    return listing(call, lines, more, of_files=True)


GLOB = Tool(
    spec(
        "glob",
        "Find files by name, such as src/**/*.{ts,tsx}. A pattern without a slash matches at any depth. "
        "Skips what git ignores.",
        required=1,
        pattern="string",
        path="string: Folder to search",
    ),
    GlobArguments,
    _glob,
)
