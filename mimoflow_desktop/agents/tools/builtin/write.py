"""The `write` tool."""

from codecs import BOM_UTF8

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.changing import NOT_UTF8, FileStep, change_files
from mimoflow_desktop.agents.tools.files.content import LINE_END, has_cr_ends, is_utf8
from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.values import well_formed


class WriteArguments(Struct):
    path: str
    content: str


def rewritten(before: bytes, text: str) -> bytes:
    """The text as a file's new content, with its byte order mark and line ends, which `read` never shows."""
    if "\ufffd" in text and not is_utf8(before):
        raise ToolFailed(NOT_UTF8)
    content = text.encode()
    if 0 < before.count(b"\r\n") == before.count(b"\n"):
        content = LINE_END.sub(b"\r\n", content)
    elif has_cr_ends(before):
        content = LINE_END.sub(b"\r", content)
    return BOM_UTF8 + content.removeprefix(BOM_UTF8) if before.startswith(BOM_UTF8) else content


@tool(
    "Create a file, with its folders, or replace all of one. To change part of a file, use edit.",
    reads_only=False,
)
async def write(call: Invocation, given: WriteArguments) -> ToolResult:
    step = FileStep(
        given.path, lambda before: rewritten(before or b"", well_formed(given.content)), whole=True
    )
    return await change_files(call, [step])
