"""The `read` tool."""

import io
from codecs import BOM_UTF8
from itertools import islice
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.tools.files.access import with_readable
from mimoflow_desktop.agents.tools.files.content import digest, in_lines, is_binary, is_utf8, load
from mimoflow_desktop.agents.tools.images import image_result
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, Call, Tool, ToolFailed, spec
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import plural, tr

PAGE_LINES = 2000


class Read(Struct):
    path: str
    offset: int = 1
    limit: int = PAGE_LINES


async def _read(call: Call, given: Read) -> ToolResult:
    return await with_readable(given.path, call, lambda path: _show(path, given, call))


def _show(path: Path, given: Read, call: Call) -> ToolResult:
    if path.is_dir():
        return _listing(path, call)
    content = load(path, call)
    if content is None:
        call.seen.pop(str(path), None)
        raise ToolFailed(f"{given.path} does not exist. Use glob to find files.")
    if image := image_result(call, content):
        return image
    if is_binary(content):
        raise ToolFailed(
            f"{given.path} is binary, or text in UTF-16. Only UTF-8 text and images can be read."
        )
    text, count = _numbered(in_lines(content).removeprefix(BOM_UTF8), given)
    if "\ufffd" in text and not is_utf8(content):
        text += "\n[The file is not UTF-8, so some characters show wrongly. Use iconv to read them.]"
    summary = plural(count, tr("1 line"), tr("{n} lines"))
    return ToolResult(call.id, text, summary=summary, seen={str(path): digest(content)})


def _listing(folder: Path, call: Call) -> ToolResult:
    names = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in folder.iterdir())
    summary = plural(len(names), tr("1 item"), tr("{n} items"))
    return ToolResult(call.id, "\n".join(names) or "[The folder is empty.]", summary=summary)


def _numbered(content: bytes, given: Read) -> tuple[str, int]:
    """The page that was asked for, and how many lines it has."""
    first = max(given.offset, 1)
    limit = given.limit if given.limit > 0 else PAGE_LINES
    total = content.count(b"\n")
    if content and not content.endswith(b"\n"):
        total += 1
    if first > max(total, 1):
        raise ToolFailed(f"{given.path} has only {total:,} {'line' if total == 1 else 'lines'}.")
    lines = _page(content, first, min(limit, total))
    last = first + len(lines) - 1
    more = f"\n[Lines {first}-{last} of {total}. Continue with offset={last + 1}.]" if last < total else ""
    return "\n".join(lines) + more or "[The file is empty.]", len(lines)


def _page(content: bytes, first: int, limit: int) -> list[str]:
    page: list[str] = []
    room = PAGE_CHARACTERS
    wanted = islice(io.BytesIO(content), first - 1, first - 1 + limit)
    for number, raw in enumerate(wanted, first):
        text = raw.decode(errors="replace").rstrip("\r\n")
        line = f"{number}\t{text}"
        if len(line) > room:
            return page or [f"{line[:room]}[The line has {len(text):,} characters. Use bash for the rest.]"]
        page.append(line)
        room -= len(line) + 1
    return page


READ = Tool(
    spec(
        "read",
        "Read a text file, an image or a folder's listing. Lines come as number, tab, text, "
        "up to 2000 at a time. Ask for several files in one turn when you can.",
        required=1,
        path="string: Relative to the working folder, or absolute",
        offset="integer: First line, from 1",
        limit="integer: Number of lines",
    ),
    Read,
    _read,
)
