"""The `read` tool."""

import asyncio
import io
from codecs import BOM_UTF8
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.access import with_readable
from mimoflow_desktop.agents.tools.files.content import (
    digest,
    in_lines,
    is_binary,
    is_utf8,
    load,
    other_encoding,
    to_utf8,
)
from mimoflow_desktop.agents.tools.files.notebook import HOW_TO_EDIT, cells_as_text
from mimoflow_desktop.agents.tools.images import image_result, with_scans
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, Invocation, tool
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.documents import Document, is_document, read_document

PAGE_LINES = 2000


class ReadArguments(Struct):
    path: Annotated[str, "Relative to the working folder, or absolute"]
    offset: Annotated[int, "First line, from 1"] = 1
    limit: Annotated[int, "Number of lines"] = PAGE_LINES
    page: Annotated[int, "Page, slide or sheet to start at"] = 1


@tool(
    "Read a text, PDF, Word, PowerPoint or Excel file, an image or a folder's listing. "
    "Lines come as number, tab, text, up to 2000 at a time. "
    "Ask for several files in one turn when you can."
)
async def read(call: Invocation, given: ReadArguments) -> ToolResult:
    shown = await with_readable(given.path, call, lambda path: _show(path, given, call))
    if isinstance(shown, ToolResult):
        return shown
    document = await read_document(shown, given.path)
    result = await asyncio.to_thread(_show_document, document, given, call)
    return await with_scans(result, document, shown, given.path)


def _show(path: Path, given: ReadArguments, call: Invocation) -> ToolResult | bytes:
    """The result, or the content of a document that is still to be parsed."""
    if path.is_dir():
        return _listing(path, call)
    content = load(path, call)
    if content is None:
        call.seen.pop(str(path), None)
        raise ToolFailed(f"{given.path} does not exist. Use glob to find files.")
    if image := image_result(call, content):
        return image
    if is_document(content):
        return content
    cells, encoding = cells_as_text(path, content), other_encoding(content)
    utf8 = cells or to_utf8(content, encoding)
    if is_binary(utf8):
        raise ToolFailed(f"{given.path} is binary. Only text, documents and images can be read.")
    text, count = _numbered(in_lines(utf8).removeprefix(BOM_UTF8), given)
    if cells:
        text += f"\n{HOW_TO_EDIT}"
    elif encoding:
        text += f"\n[The file is not UTF-8. It was read as {encoding}.]"
    elif "\ufffd" in text and not is_utf8(content):
        text += "\n[The file is not UTF-8, so some characters show wrongly. Use iconv to read them.]"
    summary = plural(count, tr("1 line"), tr("{n} lines"))
    return ToolResult(call.id, text, summary=summary, seen={str(path): digest(content)})


def _show_document(document: Document, given: ReadArguments, call: Invocation) -> ToolResult:
    whole, pages = document.text, len(document.pages)
    if given.page > max(pages, 1):
        raise ToolFailed(f"{given.path} ends at page {pages}.")
    first = whole.count("\n", 0, document.start_of(given.page)) + 1
    text, count = _numbered(whole.encode(), replace(given, offset=max(first, given.offset)))
    summary = plural(count, tr("1 line"), tr("{n} lines"))
    return ToolResult(call.id, text if whole else "[The document has no text.]", summary=summary)


def _listing(folder: Path, call: Invocation) -> ToolResult:
    names = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in folder.iterdir())
    summary = plural(len(names), tr("1 item"), tr("{n} items"))
    return ToolResult(call.id, "\n".join(names) or "[The folder is empty.]", summary=summary)


def _numbered(content: bytes, given: ReadArguments) -> tuple[str, int]:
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
