"""The `read` tool."""

import asyncio
import io
from itertools import islice
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.tools.files.access import for_reading
from mimoflow_desktop.agents.tools.files.content import digest, in_lines, is_utf8, load
from mimoflow_desktop.agents.tools.images import image_result
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, Call, Tool, ToolFailed, count, spec
from mimoflow_desktop.core.conversation import ToolResult

PAGE_LINES = 2000


class Read(Struct):
    path: str
    offset: int = 1
    limit: int = PAGE_LINES


async def _read(call: Call, given: Read) -> ToolResult:
    return await asyncio.to_thread(_show, await for_reading(given.path, call), given, call)


def _show(path: Path, given: Read, call: Call) -> ToolResult:
    first, limit = max(given.offset, 1), given.limit if given.limit > 0 else PAGE_LINES
    if path.is_dir():
        names = sorted(entry.name + "/" * entry.is_dir() for entry in path.iterdir())
        return ToolResult(
            call.id, "\n".join(names) or "[The folder is empty.]", summary=count(len(names), "item")
        )
    content = load(path, call)
    if content is None:
        call.seen.pop(str(path), None)
        raise ToolFailed(f"{given.path} does not exist. Use glob to find files.")
    if image := image_result(call, content):
        return image
    if b"\0" in content[:8192]:
        raise ToolFailed(
            f"{given.path} is binary, or text in UTF-16. Only UTF-8 text and images can be read."
        )
    shown = in_lines(content)
    total = shown.count(b"\n") + (shown[-1:] not in b"\n")
    if first > max(total, 1):
        raise ToolFailed(f"{given.path} has only {count(total, 'line')}.")
    lines = _page(shown, first, min(limit, total))
    last = first + len(lines) - 1
    more = f"\n[Lines {first}-{last} of {total}. Continue with offset={last + 1}.]" if last < total else ""
    text = "\n".join(lines) + more or "[The file is empty.]"
    if "\ufffd" in text and not is_utf8(content):
        text += "\n[The file is not UTF-8, so some characters show wrongly. Use iconv to read them.]"
    return ToolResult(call.id, text, summary=count(len(lines), "line"), seen={str(path): digest(content)})


def _page(content: bytes, first: int, limit: int) -> list[str]:
    page: list[str] = []
    room = PAGE_CHARACTERS
    for number, raw in enumerate(islice(io.BytesIO(content), first - 1, first - 1 + limit), first):
        text = raw.decode("utf-8-sig" if number == 1 else "utf-8", "replace").rstrip("\r\n")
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
