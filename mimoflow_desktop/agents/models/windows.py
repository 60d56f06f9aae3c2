"""Asks a server how many tokens a model really holds."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.models.base import Listener, Request
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import IMAGE_TOKENS, Reply, ToolResult, Wait
from mimoflow_desktop.core.values import Json, as_text

if TYPE_CHECKING:
    from mimoflow_desktop.agents.models.connection import Connection

ASK_S = 10.0
OLLAMA_SMALLEST = 4096
_CONTEXT_FIELDS = ("n_ctx", "max_model_len", "context_length", "max_input_tokens", "context_window")
_TOKEN = re.compile(r"[A-Za-z][a-z]{0,5}|\S|\s{2,}|\n")
MESSAGE_TOKENS = 12


async def listed_context(connection: "Connection", path: str, model: str) -> int | None:
    with suppress(Fault, TimeoutError):
        async with time_limit(ASK_S):
            entries = _entries(await connection.fetch(path), "data")
        # llama.cpp serves its one model under any name.
        for entry in entries:
            if entry.get("id") == model or (len(entries) == 1 and "meta" in entry):
                return _context(entry) or _context(entry.get("meta"))
    return None


async def ollama_context(connection: "Connection", model: str, listener: Listener) -> int | None:
    """Ollama tells only of a loaded model, and may load it with another size each time. Raises Fault."""
    if model.endswith((":cloud", "-cloud")):
        return None
    root = connection.address.removesuffix("/v1")

    async def loaded() -> int | None:
        names = (model.lower(), f"{model.lower()}:latest")
        entries = _entries(await connection.fetch(f"{root}/api/ps"), "models")
        return next((_context(entry) for entry in entries if str(entry.get("name")).lower() in names), None)

    if context := await loaded():
        return context
    with listener.waiting(Wait("loading", model)):
        await connection.fetch(f"{root}/api/generate", {"model": model, "stream": False})
    return await loaded() or OLLAMA_SMALLEST


def generous_count(request: Request) -> int:
    """Rather more tokens than the request is likely to be: every digit, mark and ideograph counts as one."""
    texts = [request.briefing.system]
    if request.constrain_to is None:
        texts += [
            f"{tool.name} {tool.description} {as_text(tool.parameters)}" for tool in request.briefing.tools
        ]
    images = 0
    for message in request.messages:
        texts.append(message.text)
        if isinstance(message, Reply):
            texts += [f"{call.name} {call.arguments}" for call in message.calls]
            texts += [message.reasoning] if message.echo else []
        elif isinstance(message, ToolResult):
            images += len(message.images)
    return sum(_TOKEN.subn("", text)[1] + MESSAGE_TOKENS for text in texts) + images * IMAGE_TOKENS


def _entries(answer: Json, field: str) -> list[Json]:
    entries = answer.get(field) if isinstance(answer, dict) else None
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _context(entry: Json) -> int | None:
    sizes = map(entry.get, _CONTEXT_FIELDS) if isinstance(entry, dict) else ()
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)
