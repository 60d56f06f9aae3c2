"""Images in a tool's result."""

import base64
import re

from mimoflow_desktop.agents.tools.tool import IMAGE_BYTES, Invocation, ToolFailed
from mimoflow_desktop.core.conversation import Image, ToolResult

IMAGE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)", re.S
)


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
