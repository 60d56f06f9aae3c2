"""Results, tool calls and written files as text, to show or to copy."""

import asyncio
from pathlib import Path

from mimoflow_desktop.agents.loop import arguments_of
from mimoflow_desktop.agents.structured import TOOL
from mimoflow_desktop.agents.tools.toolbox import describe
from mimoflow_desktop.core.conversation import ToolCall
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import as_text
from mimoflow_desktop.documents import MOST_FILE_MB, Table, decode_text, delimited, is_document, read_document
from mimoflow_desktop.runtime.results.result import Result, markdown_of, table_of
from mimoflow_desktop.runtime.results.result_files import html_of


def for_clipboard(result: Result) -> tuple[str, str]:
    """A result as plain text, and as rich text if there is any."""
    if result.kind in ("report", "findings"):
        return markdown_of(result), html_of(result)
    if result.kind == "table":
        return delimited(table_of(*result.tables.values()), "\t"), ""
    return as_text(result.value, 2), ""


def cells_as_text(table: Table) -> str:
    """A table's rows, without its header, as a spreadsheet pastes them."""
    first, *rest = table.rows
    return delimited(Table(first, rest), "\t").removesuffix("\r\n")


def describe_tool_call(call: ToolCall) -> tuple[str, str, str]:
    """A tool call's name, what it is about, and its arguments in full."""
    name = tr("Gave its result") if call.name == TOOL else call.name
    try:
        given = arguments_of(call)
        subject = "" if call.name == TOOL else describe(call.name, given)
    except ValueError:
        return name, "", call.arguments
    if subject.startswith("{") and len(given) == 1:  # a lone argument needs no name
        subject = as_text(*given.values())
    return name, subject, as_text(given, 2)


async def file_preview(path: Path, most: int) -> str:
    """The text of a file that a run wrote, up to `most` characters."""
    content = await asyncio.to_thread(_content, path, most)
    if is_document(content):
        text = (await read_document(content, path.name)).text
    else:
        text = await asyncio.to_thread(lambda: decode_text(content) or "")
    if content and not text:
        return tr("[The file has no text to show.]")
    return text[:most] + "\n\n" + tr("[The file goes on.]") if len(text) > most else text


def _content(path: Path, most: int) -> bytes:
    """All of a document, and enough of anything else."""
    try:
        with path.open("rb") as file:
            start = file.read(4 * most)
            return start + file.read(MOST_FILE_MB << 20) if is_document(start) else start
    except OSError as error:
        raise Refused(tr("{path} could not be read: {why}", path=path, why=error.strerror)) from None
