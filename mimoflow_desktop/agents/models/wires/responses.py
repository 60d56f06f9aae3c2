"""OpenAI's Responses, with nothing kept on the server."""

import re
from collections.abc import Iterator

from mimoflow_desktop.agents.models.base import Listener, Request
from mimoflow_desktop.agents.models.faults import fault_from
from mimoflow_desktop.agents.models.wires.history import (
    AssistantTurn,
    Target,
    UserTurn,
    data_url,
    digest,
    exchanges,
    split_at_opening,
)
from mimoflow_desktop.agents.models.wires.turn import StreamedCall, Turn, joined
from mimoflow_desktop.core.conversation import ToolResult, Usage
from mimoflow_desktop.core.values import Json

CACHE_BREAKPOINTS_FROM = (5, 6)
CACHE_BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
REASONING_FROM = (5, 0)


def body(request: Request, target: Target) -> Json:
    briefing = request.briefing
    gpt = re.match(r"gpt-(\d+)(?:\.(\d+))?", target.model)
    version = (int(gpt[1]), int(gpt[2] or 0)) if gpt else REASONING_FROM
    items: list[Json] = []
    if briefing.system:
        system: Json = {"type": "input_text", "text": briefing.system}
        if version >= CACHE_BREAKPOINTS_FROM:
            system |= CACHE_BREAKPOINT
        items.append({"role": "developer", "content": [system]})
    for turn in exchanges(request.messages, target):
        items += _assistant(turn) if isinstance(turn, AssistantTurn) else _user(turn)
    if request.opening and version >= CACHE_BREAKPOINTS_FROM:  # earlier models find it by themselves
        task = items[1 if briefing.system else 0]
        block = {"type": "input_text", "text": task["content"]}
        task["content"] = split_at_opening(block, request.opening, CACHE_BREAKPOINT)
    body: Json = {
        "model": target.model,
        "input": items,
        "stream": True,
        "store": False,
        "prompt_cache_key": digest(briefing.system),
    }
    if request.constrain_to is not None:
        form = {"type": "json_schema", "name": "result", "schema": request.constrain_to, "strict": False}
        body["text"] = {"format": form}
    elif briefing.tools:
        body["tools"] = [
            {"type": "function", "name": tool.name, "description": tool.description}
            | {"parameters": tool.parameters, "strict": False}
            for tool in briefing.tools
        ]
    if target.reply_tokens:
        body["max_output_tokens"] = target.reply_tokens
    if version >= REASONING_FROM:
        body["include"] = ["reasoning.encrypted_content"]
        if effort := target.effort(request.effort):
            body["reasoning"] = {"effort": effort}
    return body


def _assistant(turn: AssistantTurn) -> list[Json]:
    calls = (
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in turn.calls
    )
    items = []
    for item in turn.echo or ([{"role": "assistant", "content": turn.text}] if turn.text else []):
        if item.get("type") != "function_call":
            items.append(item)
        elif call := next(calls, None):
            items.append(item | call)
    return [*items, *calls]


def _user(turn: UserTurn) -> list[Json]:
    return [*map(_result, turn.results), *({"role": "user", "content": text} for text in turn.texts)]


def _result(result: ToolResult) -> Json:
    images = [{"type": "input_image", "image_url": data_url(image)} for image in result.images]
    output = [{"type": "input_text", "text": result.text}, *images] if images else result.text
    return {"type": "function_call_output", "call_id": result.call_id, "output": output}


class ResponsesTurn(Turn):
    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self._items: list[Json] = []
        self._calls: dict[int, StreamedCall] = {}
        self._has_output = False

    @property
    def has_read_prompt(self) -> bool:
        """The first event, `response.created`, only says that the request has arrived."""
        return self._has_output

    def as_stream(self, answer: Json) -> Iterator[Json]:
        if not isinstance(answer, dict) or answer.get("status") not in ("completed", "incomplete", "failed"):
            raise fault_from(answer)
        for index, item in enumerate(answer["output"]):
            for part in (*(item.get("summary") or ()), *(item.get("content") or ())):
                kind = part["type"].replace("summary", "reasoning_summary")
                yield {
                    "type": f"response.{kind}.delta",
                    "delta": part.get("text") or part.get("refusal") or "",
                }
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": f"response.{answer['status']}", "response": answer}

    def take(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta":
                self.text.fresh.append(event["delta"])
            case "response.function_call_arguments.delta":
                self._calls[event["output_index"]].arguments.append(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.reasoning.fresh.append(event["delta"])
            case "response.refusal.delta":
                self.stop = "refusal"
                self.text.fresh.append(event["delta"])
            case "response.output_item.added":
                self._has_output = True
                self._note_call(event)
            case "response.output_item.done":
                self._note_call(event)
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._close(event["type"], event["response"])
            case kind if kind == "error" or event.get("error"):
                raise fault_from(event)

    def _note_call(self, event: Json) -> None:
        item, index = event["item"], event["output_index"]
        if item["type"] == "function_call":
            if index not in self._calls:
                self._calls[index] = StreamedCall(item.get("call_id"), item.get("name"))
                self.calls.append(self._calls[index])
            if item.get("arguments"):
                self._calls[index].arguments = [item["arguments"]]

    def _close(self, kind: str, response: Json) -> None:
        if usage := response.get("usage"):
            details = usage.get("input_tokens_details") or {}
            cached, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
            self.usage = Usage(usage["input_tokens"], usage["output_tokens"], cached, written, None)
        if kind == "response.failed":
            raise fault_from(response.get("error"))
        if kind == "response.incomplete":
            reason = (response.get("incomplete_details") or {}).get("reason")
            self.stop = "refusal" if reason == "content_filter" else "length"
        self.closed = True

    def answer(self) -> str:
        """A turn may hold several messages. Commentary is left out where there is also an answer."""
        messages = [item for item in self._items if item["type"] == "message"]
        if len(messages) < 2 or self.stop != "end":
            return self.text.whole()
        final = [item for item in messages if item.get("phase") != "commentary"] or messages
        texts = ([part.get("text") or "" for part in item.get("content") or ()] for item in final)
        return "\n\n".join(filter(None, map(joined, texts))) or self.text.whole()

    def echo(self) -> Json:
        """The finished items in order, without a second copy of a call's arguments."""
        items = [{key: value for key, value in item.items() if key != "arguments"} for item in self._items]
        while items and items[-1]["type"] == "reasoning":  # refused without the item that it led to
            items.pop()
        # Text that was cut off may belong to no finished item.
        if self.text.whole() and not any(item["type"] == "message" for item in items):
            return None
        return items
