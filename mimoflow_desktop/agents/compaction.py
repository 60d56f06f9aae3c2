"""What of a conversation the model is sent, and how it is cut down when the window fills."""

from mimoflow_desktop.agents import prompts
from mimoflow_desktop.agents.models.context_window import BYTES_PER_TOKEN, as_plain_text, can_shrink, tokens
from mimoflow_desktop.core.conversation import (
    Briefing,
    Compacted,
    Message,
    Prompt,
    Reply,
    ToolResult,
    WireMessage,
)
from mimoflow_desktop.core.values import clip

FULL = 0.85
RECENT_CHARS = 8000


def in_context(messages: list[Message]) -> list[WireMessage]:
    """The messages to send, each result right after its call. A call with none gets a stand-in."""
    sent: list[WireMessage] = []
    places: dict[str, int] = {}
    for message in messages:
        if isinstance(message, Compacted):
            sent[1:], places = [Prompt(message.summary, "continue")], {}
        elif isinstance(message, ToolResult) and message.call_id in places:
            sent[places.pop(message.call_id)] = message
        elif isinstance(message, WireMessage):
            sent.append(message)
            for call in message.calls if isinstance(message, Reply) else ():
                places[call.id] = len(sent)
                sent.append(ToolResult(call.id, prompts.CALL_UNKNOWN, failed=True))
    return sent


def is_full(sent: list[WireMessage], window: int | None) -> bool:
    return window is not None and tokens(sent) > FULL * window and can_shrink(sent)


def summary_request(sent: list[WireMessage], room: int) -> tuple[Briefing, list[WireMessage]]:
    """A request of about `room` tokens. The history goes as plain text, so no signature binds it."""
    task, history = sent[0].text, [as_plain_text(message) for message in sent[1:]]
    size = sum(map(len, history)) or 1
    chars = room * BYTES_PER_TOKEN * size // sum(len(entry.encode()) or 1 for entry in history)
    task = clip(task, chars // 4)
    each = _fair_share([len(entry) for entry in history], chars - len(task))
    text = clip("\n\n".join(clip(entry, each) for entry in history), chars - len(task))
    return Briefing(prompts.SUMMARISER, []), [Prompt(prompts.SUMMARISE.format(task=task, history=text))]


def compacted(sent: list[WireMessage], notes: Reply, room: int) -> Compacted:
    last = max(at for at, message in enumerate(sent) if isinstance(message, Reply))
    recent = clip("\n\n".join(map(as_plain_text, sent[last:])), min(RECENT_CHARS, room // 2))
    return Compacted(prompts.CARRY_ON.format(notes=notes.text, recent=recent), notes.usage)


def _fair_share(sizes: list[int], total: int) -> int:
    """The largest length to which cutting every entry makes them all fit."""
    for at, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - at) > total:
            return max(200, total // (len(sizes) - at))
        total -= size
    return max(sizes)
