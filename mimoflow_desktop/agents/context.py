"""What of a conversation the model is sent, and how it is cut down when the window fills."""

import msgspec

from mimoflow_desktop.agents import prompts
from mimoflow_desktop.core.conversation import (
    IMAGE_TOKENS,
    Briefing,
    Compacted,
    Message,
    Prompt,
    Reply,
    ToolResult,
    WireMessage,
)
from mimoflow_desktop.core.values import clip

BYTES_PER_TOKEN = 3  # few for English and code, about right for Chinese
FULL = 0.85
RECENT_CHARS = 8000


def in_context(messages: list[Message]) -> list[WireMessage]:
    """Each result follows its own call, however late it came. A call that was stopped has none yet."""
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


def tokens(sent: list[WireMessage]) -> int:
    """The provider's count up to the last reply, and an estimate for the rest."""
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


def as_plain_text(message: WireMessage) -> str:
    match message:
        case Reply():
            calls = "".join(f"\n[calls {call.name}] {call.arguments}" for call in message.calls)
            return f"[agent] {message.text}{calls}"
        case ToolResult():
            return f"[{'error' if message.failed else 'result'}] {message.text}"
        case Prompt():
            return f"[told] {message.text}"
