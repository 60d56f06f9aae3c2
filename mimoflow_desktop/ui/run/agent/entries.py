"""An agent's messages as the entries that its panel shows."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.conversation import Compacted, Prompt, Reply, ToolCall, ToolResult
from mimoflow_desktop.core.events import Event, MessageRecorded, UserMessageQueued
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.runtime import Attempt, Conversation, Draft
from mimoflow_desktop.ui.formatting import compact, duration, joined, money
from mimoflow_desktop.ui.widgets.markdown import pieces

STREAMED_PIECE, STREAMED_TAIL = 600, 1500


class ConversationEntry(Struct, frozen=True):
    kind: Literal["prompt", "text", "thought", "tool", "note", "result", "failure", "skip"]
    key: str  # the same from one update to the next, so that what the reader unfolded stays so
    title: str = ""
    text: str = ""
    call: ToolCall | None = None
    answer: ToolResult | None = None
    running: bool = False

    @property
    def words(self) -> str:
        """All its text, for searching and copying."""
        call = f"{self.call.name} {self.call.arguments}" if self.call else ""
        answer = (self.answer.diff or self.answer.text) if self.answer else ""
        return "\n".join(filter(None, (self.title, call, self.text, answer)))


class LiveConversation(Conversation):
    """A stored conversation, with the messages that a person has sent and the agent has not read."""

    def __init__(self, call: int) -> None:
        super().__init__(call)
        self.unread: list[str] = []

    def apply(self, event: Event) -> None:
        if (
            isinstance(event, UserMessageQueued | MessageRecorded)
            and event.call == self.call
            and event.seq > self.seq
        ):
            if isinstance(event, UserMessageQueued):
                self.unread.append(event.text)
            elif event.heard:
                del self.unread[0]
        super().apply(event)

    def unread_entries(self) -> list[ConversationEntry]:
        title = tr("You · not read yet")
        return [
            ConversationEntry("prompt", f"unread {at}", title, text) for at, text in enumerate(self.unread)
        ]


def stored_entries(attempt: Attempt) -> list[ConversationEntry]:
    origins = {
        "task": tr("Prompt"),
        "repair": tr("Asked to mend its result"),
        "continue": tr("Asked to go on"),
        "check": tr("The check failed"),
        "person": tr("You"),
    }
    entries: list[ConversationEntry] = []
    open_calls: dict[str, int] = {}
    for at, message in enumerate(attempt.messages):
        match message:
            case Prompt():
                entries.append(ConversationEntry("prompt", str(at), origins[message.origin], message.text))
            case Compacted():
                title = tr("Earlier turns were summarised")
                entries.append(ConversationEntry("thought", str(at), title, message.summary))
            case Reply():
                for entry in _reply(str(at), message):
                    if entry.call:
                        open_calls[entry.call.id] = len(entries)
                    entries.append(entry)
            case ToolResult() if message.call_id in open_calls:
                asked = open_calls.pop(message.call_id)
                entries[asked] = replace(entries[asked], answer=message)
    if attempt.failure and attempt.failure.reason == "skipped":
        return [*entries, ConversationEntry("skip", "end", tr("Skipped"), attempt.failure.detail)]
    if attempt.failure:
        return [*entries, ConversationEntry("failure", "end", tr("Failed"), attempt.failure.detail)]
    last = next((message for message in reversed(attempt.messages) if isinstance(message, Reply)), Reply())
    if attempt.finished and as_text(attempt.value).strip() != last.text.strip():
        return [*entries, ConversationEntry("result", "end", tr("Result"), _readable(attempt.value))]
    return entries


def _readable(value: Json) -> str:
    """A flat object as a paragraph for each field, where JSON would escape its quotes and line breaks."""
    if (
        value
        and isinstance(value, dict)
        and not any(isinstance(each, dict | list) for each in value.values())
    ):
        return "\n\n".join(f"{name}: {as_text(each)}" for name, each in value.items())
    return as_text(value, 2)


def _reply(key: str, reply: Reply) -> Iterator[ConversationEntry]:
    if reply.reasoning:
        yield ConversationEntry("thought", key, tr("Reasoning"), reply.reasoning)
    for piece in pieces(reply.text):
        yield ConversationEntry("text", key, text=piece)
    for call in reply.calls:
        yield ConversationEntry("tool", f"{key} {call.id}", call=call)
    if not (reply.model or reply.usage.tokens or reply.seconds):  # a recording's step
        return
    usage = reply.usage
    tokens = tr("{read} in, {written} out", read=compact(usage.input), written=compact(usage.output))
    cut = tr("cut off at the output limit") if reply.stop == "length" else ""
    yield ConversationEntry(
        "note", key, joined(cut, tokens, money(usage.cost) if usage.cost else "", duration(reply.seconds))
    )


def with_draft(stored: list[ConversationEntry], draft: Draft, in_tool: bool) -> list[ConversationEntry]:
    """The stored entries, with what the agent has streamed since and the tool that is running."""
    entries = list(stored)
    output = "".join(draft.output)[-STREAMED_TAIL:]
    if in_tool:
        waiting = (at for at, entry in enumerate(entries) if entry.call and not entry.answer)
        if (at := next(waiting, None)) is not None:
            entries[at] = replace(entries[at], running=True, text=output)
        elif output:
            entries.append(ConversationEntry("tool", "check", tr("check"), output, running=True))
    if draft.reasoning:
        title = tr("Reasoning") if draft.text else tr("Thinking…")
        entries.append(
            ConversationEntry("thought", "draft", title, "".join(draft.reasoning)[-STREAMED_TAIL:])
        )
    return entries + [
        ConversationEntry("text", "draft", text=piece)
        for piece in pieces("".join(draft.text), STREAMED_PIECE)
    ]
