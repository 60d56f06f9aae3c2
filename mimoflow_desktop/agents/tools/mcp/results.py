"""Turns the result of an MCP call into what the model is shown. Slow to import."""

import base64
import json

from mcp import types

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.images import as_image
from mimoflow_desktop.core.conversation import Image, ToolResult
from mimoflow_desktop.core.values import Json, as_text, one_line


def tool_result(call_id: str, result: types.CallToolResult) -> ToolResult:
    parts = [_part(block) for block in result.content]
    images = [part for part in parts if isinstance(part, Image)]
    texts = [part for part in parts if isinstance(part, str)]
    text = "\n".join(filter(None, [*texts, _structured_text(result, texts)]))
    text = text or ("[An image]" if images else "[No output]")
    return ToolResult(call_id, text, failed=bool(result.is_error), images=images, summary=one_line(text, 80))


def _structured_text(result: types.CallToolResult, texts: list[str]) -> str:
    """The structured content, unless it only repeats the blocks. Many servers put their data there alone."""
    structured = result.structured_content
    if structured is None:
        return ""
    encoded = [block.data for block in result.content if block.type in ("image", "audio")]
    values = [_parsed(text) for text in texts]
    # The SDKs wrap a value that is no object, as in {"result": 3}, and give a list one block an item.
    is_wrapped = isinstance(structured, dict) and len(structured) == 1
    inner = next(iter(structured.values())) if is_wrapped else structured
    if structured in values or inner in (*texts, *values, *encoded) or (texts and inner in (texts, values)):
        return ""
    text = as_text(structured)
    for data in filter(None, encoded):
        text = text.replace(data, "…")
    return text


def _parsed(text: str) -> Json:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _part(block: types.ContentBlock) -> str | Image:
    if block.type == "text":
        return block.text
    if block.type == "resource" and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    if block.type == "image":
        try:  # by its bytes, since a provider refuses an image whose stated type is wrong
            return as_image(base64.b64decode(block.data)) or f"[{block.mime_type} cannot be shown]"
        except (ToolFailed, ValueError) as error:
            return f"[{block.mime_type} cannot be shown: {error}]"
    return f"[{block.type} content that cannot be shown]"
