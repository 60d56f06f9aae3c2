"""A model's context window: how many tokens its server gives it, and how many a request takes."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from mimoflow_desktop.agents.models.base import Request
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import IMAGE_TOKENS, Briefing, Prompt, Reply, ToolResult, WireMessage
from mimoflow_desktop.core.values import Json, as_text

if TYPE_CHECKING:
    from mimoflow_desktop.agents.models.connection import Connection

ASK_S = 10.0
_CONTEXT_FIELDS = (
    "n_ctx",
    "max_model_len",
    "context_length",
    "max_input_tokens",
    "context_window",
    "max_context_length",
)
_TOKEN = re.compile(r"[A-Za-z][a-z]{0,5}|\S|\s{2,}|\n")
MESSAGE_TOKENS = 12
BYTES_PER_TOKEN = 3  # few for English and code, about right for Chinese


async def listed_context(connection: "Connection", path: str, model: str) -> int | None:
    with suppress(Fault, TimeoutError):
        async with time_limit(ASK_S):
            listed = entries(await connection.fetch(path), "data")
        # llama.cpp serves its one model under any name.
        for entry in listed:
            if entry.get("id") == model or (len(listed) == 1 and "meta" in entry):
                return context_of(entry)
    return None


def tokens(sent: list[WireMessage]) -> int:
    """A conversation's size: the provider's count up to the last reply, and an estimate for the rest."""
    total = 0
    for message in reversed(sent):
        if isinstance(message, Reply) and message.usage.input:
            return total + message.usage.tokens
        total += len(as_plain_text(message).encode()) // BYTES_PER_TOKEN
        total += IMAGE_TOKENS * len(message.images) if isinstance(message, ToolResult) else 0
    return total


def request_tokens(briefing: Briefing, sent: list[WireMessage]) -> int:
    """As `tokens`, with the briefing too where no reply has counted it yet."""
    return tokens(sent) + (0 if can_shrink(sent) else len(msgspec.json.encode(briefing)) // BYTES_PER_TOKEN)


def can_shrink(sent: list[WireMessage]) -> bool:
    return any(isinstance(message, Reply) for message in sent)


def as_plain_text(message: WireMessage) -> str:
    match message:
        case Reply():
            calls = "".join(f"\n[calls {call.name}] {call.arguments}" for call in message.calls)
            return f"[agent] {message.text}{calls}"
        case ToolResult():
            return f"[{'error' if message.failed else 'result'}] {message.text}"
        case Prompt():
            return f"[told] {message.text}"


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


def entries(answer: Json, field: str) -> list[Json]:
    """The objects in one of an answer's lists."""
    found = answer.get(field) if isinstance(answer, dict) else None
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def context_of(entry: Json) -> int | None:
    """The window in a server's description of a model."""
    if not isinstance(entry, dict):
        return None
    sizes = (size for size in map(entry.get, _CONTEXT_FIELDS) if isinstance(size, int) and size > 0)
    return next(sizes, None) or context_of(entry.get("meta"))
