"""Images in a tool's result: image files, and a PDF's scanned pages."""

import base64
import re

from msgspec.structs import replace

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.tool import IMAGE_BYTES, Invocation
from mimoflow_desktop.core.conversation import Image, ToolResult
from mimoflow_desktop.documents import Document, render_pages

IMAGE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)", re.S
)
MOST_SCANS = 4


def as_image(content: bytes) -> Image | None:
    """None if it is no image of a type that models take. Raises ToolFailed if it is too large."""
    if not (found := IMAGE.match(content)):
        return None
    if len(content) > IMAGE_BYTES:
        raise ToolFailed(f"The image is over {IMAGE_BYTES:,} bytes. Get a smaller copy.")
    return Image(f"image/{found.lastgroup}", base64.b64encode(content).decode())


def image_result(call: Invocation, content: bytes) -> ToolResult | None:
    if not (image := as_image(content)):
        return None
    text = f"[{image.media_type}, {len(content):,} bytes]"
    return ToolResult(call.id, text, images=[image], summary=image.media_type)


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
