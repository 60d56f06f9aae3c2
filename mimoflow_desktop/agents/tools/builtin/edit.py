"""The `edit` tool. It works on bytes, so that what it does not touch stays as it is."""

import re

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.changing import FileStep, change_files, editable
from mimoflow_desktop.agents.tools.files.content import LINE_END, has_cr_ends, in_lines
from mimoflow_desktop.agents.tools.files.near_miss import near_miss
from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.values import well_formed


class EditArguments(Struct):
    path: str
    old_string: str
    new_string: str
    replace_all: bool = False


def edited(content: bytes, old: str, new: str, everywhere: bool) -> bytes:
    """The content with `old` replaced. It matches any kind of line end, and `new` takes the kind found."""
    if has_cr_ends(content):
        return edited(in_lines(content), old, new, everywhere).replace(b"\n", b"\r")
    if not old:
        raise ToolFailed("old_string is empty. To make a new file, use write.")
    if old == new:
        raise ToolFailed("old_string and new_string are the same.")
    wanted = re.compile(rb"\r?\n".join(map(re.escape, LINE_END.split(old.encode()))))
    first = wanted.search(content)
    if not first:
        raise ToolFailed(f"old_string is not in the file. {near_miss(content, old)}")
    # Occurrences may overlap, but one that starts at CRLF does not occur again at its LF.
    past_start = first.start() + (2 if first[0].startswith(b"\r\n") else 1)
    if not everywhere and (second := wanted.search(content, past_start)):
        one, other = (content.count(b"\n", 0, found.start()) + 1 for found in (first, second))
        raise ToolFailed(
            f"old_string occurs more than once, as on lines {one} and {other}. "
            "Include more of the text around it, or set replace_all."
        )
    lines, last_end = LINE_END.split(new.encode()), content.rfind(b"\n")
    line_end = -1  # kept between matches, so that one long line is not searched again for each

    def replacement(found: re.Match[bytes]) -> bytes:
        nonlocal line_end
        if found.start() > last_end:
            line_end = last_end
        elif found.start() > line_end:
            line_end = content.find(b"\n", found.start())
        is_crlf = line_end > 0 and content[line_end - 1 : line_end] == b"\r"
        return (b"\r\n" if is_crlf else b"\n").join(lines)

    return wanted.sub(replacement, content)


@tool(
    "Replace exact text in a file you have read. old_string must occur exactly once, unless replace_all "
    "is set: copy it with its indentation, without line numbers, and with enough context to be unique.",
    reads_only=False,
)
async def edit(call: Invocation, given: EditArguments) -> ToolResult:
    def change(before: bytes | None) -> bytes:
        if before is None:
            raise ToolFailed(f"{given.path} does not exist. To make a new file, use write.")
        content = editable(given.path, before, given.new_string)
        return edited(
            content, well_formed(given.old_string), well_formed(given.new_string), given.replace_all
        )

    return await change_files(call, [FileStep(given.path, change)])
