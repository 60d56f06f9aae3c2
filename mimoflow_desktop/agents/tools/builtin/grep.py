"""The `grep` tool."""

from msgspec import Struct

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.access import for_reading
from mimoflow_desktop.agents.tools.files.search import listing, matcher, search
from mimoflow_desktop.agents.tools.tool import Invocation, Tool, spec
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.values import well_formed

LONGEST_PATTERN = 20_000
MOST_CONTEXT = 20
LINE_FORM = (
    "--null", "--with-filename", "--line-number", "--max-columns=400", "--max-columns-preview",
    "--no-context-separator",
)  # fmt: skip


class GrepArguments(Struct):
    pattern: str
    path: str = "."
    glob: str = ""
    ignore_case: bool = False
    context: int = 0
    files_only: bool = False


async def _grep(call: Invocation, given: GrepArguments) -> ToolResult:
    target = await for_reading(given.path, call)
    if not (target.is_dir() or target.is_file()):
        raise ToolFailed(f"There is no file or folder {given.path}.")
    options = _options(given)
    if target.is_file():
        lines, more = await search([*options, "--", f"./{target.name}"], target.parent, call, bool)
    else:
        matches = matcher(given.glob or "**")
        lines, more = await search(
            [*options, "."], target, call, lambda name: matches(name) and not is_secret(target / name)
        )
    return listing(call, lines, more, of_files=given.files_only)


def _options(given: GrepArguments) -> list[str]:
    if "\0" in given.pattern or len(given.pattern) > LONGEST_PATTERN:
        raise ToolFailed(
            f"A pattern cannot hold a NUL character or more than {LONGEST_PATTERN:,} characters."
        )
    options = ["--crlf", "--engine=auto", f"--regexp={well_formed(given.pattern)}"]
    if given.ignore_case:
        options.append("--ignore-case")
    if given.files_only:
        return [*options, "--files-with-matches"]
    return [*options, *LINE_FORM, f"--context={min(max(given.context, 0), MOST_CONTEXT)}"]


GREP = Tool(
    spec(
        "grep",
        "Search file contents with a ripgrep regular expression. Gives path:line:text. "
        "Skips what git ignores, and secret files.",
        required=1,
        pattern="string",
        path="string: File or folder to search",
        glob="string: Only these files, such as *.py",
        ignore_case="boolean",
        context="integer: Lines to show around each match",
        files_only="boolean: List only the files that match",
    ),
    GrepArguments,
    _grep,
)
