"""Anthropic's Messages."""

import re
from collections.abc import Iterator

import msgspec

from mimoflow_desktop.agents.models.base import Listener, Request
from mimoflow_desktop.agents.models.faults import fault_from
from mimoflow_desktop.agents.models.wires.history import (
    CACHE_MARK,
    AssistantTurn,
    Target,
    UserTurn,
    exchanges,
    split_at_opening,
)
from mimoflow_desktop.agents.models.wires.turn import StreamedCall, Turn, joined
from mimoflow_desktop.core.conversation import Stop, ToolResult, Usage
from mimoflow_desktop.core.values import Json, as_text

STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}
THOUGHTS = ("thinking", "redacted_thinking")
BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-(3|\w+-4(-[015])?(-\d{8})?$)")
BUDGETS = {"low": 2_000, "medium": 8_000, "high": 16_000, "xhigh": 24_000, "max": 28_000}
SMALLEST_BUDGET = 1024


def body(request: Request, target: Target) -> Json:
    briefing = request.briefing
    messages = [
        {"role": "assistant", "content": _assistant(turn)}
        if isinstance(turn, AssistantTurn)
        else {"role": "user", "content": _user(turn)}
        for turn in exchanges(request.messages, target)
    ]
    if request.opening:
        first: Json = messages[0]["content"]
        first[:1] = split_at_opening(first[0], request.opening, CACHE_MARK)
    limit = target.reply_tokens or target.provider.reply_room
    body: Json = {"model": target.model, "messages": messages, "max_tokens": limit, "stream": True}
    # The turn before is marked too, as the cache is sought only twenty blocks back from a mark.
    # With the opening and the system prompt, that makes the four marks that a request may have.
    for message in body["messages"][-3::2] if len(messages) > 1 else body["messages"]:
        message["content"][-1] |= CACHE_MARK
    if briefing.system:
        body["system"] = [{"type": "text", "text": briefing.system} | CACHE_MARK]
    if request.constrain_to is not None:
        body["output_config"] = {"format": {"type": "json_schema", "schema": request.constrain_to}}
    elif briefing.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in briefing.tools
        ]
    if effort := target.effort(request.effort):
        if not BEFORE_ADAPTIVE_THINKING.search(target.model):
            body["thinking"] = {"type": "adaptive"}
            body.setdefault("output_config", {})["effort"] = "low" if effort == "none" else effort
        elif (budget := min(BUDGETS.get(effort, 0), limit * 7 // 8)) >= SMALLEST_BUDGET:
            body["thinking"] = {"type": "enabled", "budget_tokens": budget}
    return body


def _assistant(turn: AssistantTurn) -> list[Json]:
    calls = (
        {"type": "tool_use", "id": call.id, "name": call.name, "input": msgspec.json.decode(call.arguments)}
        for call in turn.calls
    )
    blocks = turn.echo or ([{"type": "text", "text": turn.text}] if turn.text else [])
    placed = [next(calls, None) if block["type"] == "tool_use" else block for block in blocks]
    return [*filter(None, placed), *calls]


def _user(turn: UserTurn) -> list[Json]:
    return [*map(_result, turn.results), *({"type": "text", "text": text} for text in turn.texts)]


def _result(result: ToolResult) -> Json:
    content: list[Json] = [{"type": "text", "text": result.text}]
    for image in result.images:
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        content.append({"type": "image", "source": source})
    return {
        "type": "tool_result",
        "tool_use_id": result.call_id,
        "content": content,
        "is_error": result.failed,
    }


class MessagesTurn(Turn):
    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[int, list[str]] = {}
        self._counts: dict[str, int] = {}

    def as_stream(self, answer: Json) -> Iterator[Json]:
        if not isinstance(answer, dict) or answer.get("type") != "message":
            raise fault_from(answer)
        yield {"type": "message_start", "message": answer}
        for index, block in enumerate(answer["content"]):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": answer}
        yield {"type": "message_stop"}

    def take(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "content_block_delta":
            self._take_delta(event["index"], event["delta"])
        elif kind == "content_block_start":
            self._start(event["index"], event["content_block"])
        elif kind == "content_block_stop":
            given = self._blocks[event["index"]].get("input")
            if given and not any(self._pieces[event["index"]]):
                self._pieces[event["index"]].append(as_text(given))
        elif kind == "message_start":
            self._count(event["message"].get("usage"))
        elif kind == "message_delta":
            self.stop = STOPS.get(event["delta"].get("stop_reason"), self.stop)
            self._count(event.get("usage"))
        elif kind == "message_stop":
            self.closed = True
        elif event.get("error"):
            raise fault_from(event)

    def _start(self, index: int, block: Json) -> None:
        self._blocks[index], self._pieces[index] = block, []
        if block["type"] == "tool_use":
            self.calls.append(StreamedCall(block.get("id"), block.get("name")))
            self._pieces[index] = self.calls[-1].arguments
        elif block["type"] in ("text", "thinking"):
            self._take_delta(index, {block["type"]: block.get(block["type"])})

    def _take_delta(self, index: int, delta: Json) -> None:
        if piece := delta.get("text"):
            self.text.fresh.append(piece)
        elif piece := delta.get("thinking"):
            self.reasoning.fresh.append(piece)
        elif signature := delta.get("signature"):
            self._blocks[index]["signature"] = (self._blocks[index].get("signature") or "") + signature
        self._pieces[index].append(piece or delta.get("partial_json") or "")

    def _count(self, usage: Json) -> None:
        if usage:
            self._counts |= {name: count for name, count in usage.items() if isinstance(count, int)}
            fresh, output, cached, written = (
                self._counts.get(f"{name}_tokens", 0)
                for name in ("input", "output", "cache_read_input", "cache_creation_input")
            )
            self.usage = Usage(fresh + cached + written, output, cached, written, None)

    def echo(self) -> Json:
        """The blocks in order, where any is thinking. A call's place is kept, but not a second copy of it."""
        blocks = []
        for index, block in self._blocks.items():
            kind = block["type"]
            if kind in ("text", "thinking"):
                block = block | {kind: joined(self._pieces[index])}
            if kind != "text" or block["text"].strip():
                blocks.append({"type": kind} if kind == "tool_use" else block)
        while blocks and blocks[-1]["type"] in THOUGHTS:  # cut off, or led to nothing: it would be refused
            blocks.pop()
        return blocks if any(block["type"] in THOUGHTS for block in blocks) else None
