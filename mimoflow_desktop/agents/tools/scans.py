"""A PDF's scanned pages as images in a tool's result."""

import base64

from msgspec.structs import replace

from mimoflow_desktop.core.conversation import Image, ToolResult
from mimoflow_desktop.documents import Document, render_pages

MOST_SCANS = 4


async def with_scans(result: ToolResult, document: Document, content: bytes, name: str) -> ToolResult:
    """Adds images of the first few scanned pages whose headings are in the result's text."""
    scans = [n for n, page in enumerate(document.pages, 1) if page.scanned and page.heading in result.text]
    if not scans:
        return result
    shown, later = scans[:MOST_SCANS], scans[MOST_SCANS:]
    pictures = await render_pages(content, name, shown)
    images = [Image("image/jpeg", base64.b64encode(picture).decode()) for picture in pictures]
    note = f"Scanned pages attached as images: {', '.join(map(str, shown))}."
    note += f" For the next ones, ask with page={later[0]}." if later else ""
    note += " If you cannot see images, report the scanned pages as unreadable."
    return replace(result, text=f"{result.text}\n[{note}]", images=images)
