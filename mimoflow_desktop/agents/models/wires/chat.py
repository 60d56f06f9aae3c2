"""Chat Completions, in its many dialects."""

from collections.abc import Iterator

from mimoflow_desktop.agents.models.base import Listener, Request
from mimoflow_desktop.agents.models.faults import Fault, fault_from
from mimoflow_desktop.agents.models.wires.events import DONE
from mimoflow_desktop.agents.models.wires.history import (
    CACHE_MARK,
    AssistantTurn,
    Target,
    UserTurn,
    data_url,
    exchanges,
    split_at_opening,
)
from mimoflow_desktop.agents.models.wires.think_tags import ThinkTags
from mimoflow_desktop.agents.models.wires.turn import StreamedCall, Turn, joined
from mimoflow_desktop.core.conversation import Stop, Usage
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text

STOPS: dict[str, Stop] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "repetition_truncation": "length",
    "content_filter": "refusal",
    "sensitive": "refusal",
    "safety": "refusal",
    "recitation": "refusal",
    "prohibited_content": "refusal",
    "refusal": "refusal",
}
BROKEN_STOPS = ("error", "abort", "network_error", "insufficient_system_resource", "malformed_function_call")


def body(request: Request, target: Target) -> Json:
    provider, briefing = target.provider, request.briefing
    messages: list[Json] = [{"role": "system", "content": briefing.system}] if briefing.system else []
    for turn in exchanges(request.messages, target):
        messages += [_assistant(turn, target)] if isinstance(turn, AssistantTurn) else _user(turn, target)
    if target.marks_cache:
        if request.opening:
            task = messages[1 if briefing.system else 0]
            block = {"type": "text", "text": task["content"]}
            task["content"] = split_at_opening(block, request.opening, CACHE_MARK)
        for message in messages[0], messages[-1]:
            if isinstance(message["content"], str):
                message["content"] = [{"type": "text", "text": message["content"]}]
            message["content"][-1] |= CACHE_MARK
    body: Json = {"model": target.model, "messages": messages, "stream": True}
    if not target.refuses_stream_options:
        body["stream_options"] = {"include_usage": True}
    if request.constrain_to is not None:
        schema = {"name": "result", "schema": request.constrain_to}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif briefing.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in briefing.tools]
    if target.reply_tokens:
        body[provider.limit_field] = target.reply_tokens
    if effort := target.effort(request.effort):
        body[provider.effort_field] = {
            "reasoning_effort": effort,
            "reasoning": {"effort": effort},
            "thinking": {"type": "disabled" if effort == "none" else "enabled"},
            "enable_thinking": effort != "none",
        }[provider.effort_field]
    if provider.id == "local":
        body["return_progress"] = True  # reading a long prompt on a CPU would otherwise look like a stall
    return body


def _assistant(turn: AssistantTurn, target: Target) -> Json:
    message: Json = {"role": "assistant", "content": turn.text}
    if target.provider.demands_reasoning:
        message["reasoning_content"] = ""
    echo = turn.echo or {}
    message |= echo.get("message", {})
    if turn.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            | echo.get("calls", {}).get(str(at), {})
            for at, call in enumerate(turn.calls)
        ]
        if target.provider.listed_as == "google" and not echo:
            # Google's documented stand-in, for a call whose signature is gone or was never there.
            signature = {"google": {"thought_signature": "skip_thought_signature_validator"}}
            message["tool_calls"][0]["extra_content"] = signature
    return message


def _user(turn: UserTurn, target: Target) -> list[Json]:
    messages: list[Json] = [
        {"role": "tool", "tool_call_id": result.call_id, "content": result.text} for result in turn.results
    ]
    text = "\n\n".join(turn.texts)
    # A tool message holds only text, so its images follow as the user's.
    images = [
        {"type": "image_url", "image_url": {"url": data_url(image)}}
        for result in turn.results
        for image in result.images
    ]
    if messages and (images or text) and target.is_mistral:  # it refuses a user's message after a tool's
        messages.append({"role": "assistant", "content": "I have the results."})
    if images:
        caption = {"type": "text", "text": text or "These are the images from the tool results above."}
        messages.append({"role": "user", "content": [*images, caption]})
    elif text:
        messages.append({"role": "user", "content": text})
    return messages


class ChatTurn(Turn):
    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self._finished = False
        self._content = ThinkTags(self.text.fresh.append, self.reasoning.fresh.append)
        self._ends_with_usage = self._thinks_in_parts = False
        self._by_index: dict[int | None, StreamedCall] = {}
        self._reasoning_field = ""
        self._details: list[tuple[Json, list[str]]] = []
        self._message_extras: Json = {}
        self._call_extras: Json = {}

    def as_stream(self, answer: Json) -> Iterator[Json]:
        if not isinstance(answer, dict) or not answer.get("choices"):
            raise fault_from(answer)
        yield from (answer, DONE)

    def take(self, event: Json) -> None:
        if event is DONE:
            # Some gateways give no finish reason. The usage comes last, so with it nothing was cut.
            self.closed = self._finished or self._ends_with_usage
            self._content.finish()
            return
        if isinstance(event, list):
            raise fault_from(event)
        if usage := event.get("usage"):
            self.usage = _usage(usage)
        self._ends_with_usage = bool(usage)
        if event.get("error") or (event.get("base_resp") or {}).get("status_code"):
            self.closed = False
            raise fault_from(event)
        for choice in event.get("choices") or ():
            if delta := choice.get("delta") or choice.get("message"):
                if content := delta.get("content"):
                    self._take_content(content)
                if not content or len(delta) > 1:
                    self._take_rest(delta)
            if own_usage := choice.get("usage"):  # where Kimi puts it
                self.usage = _usage(own_usage)
            if reason := choice.get("finish_reason"):
                finish = reason.lower().partition(":")[0]  # Gemini adds details: "content_filter: OTHER"
                self._content.finish()
                if choice.get("error"):
                    raise fault_from(choice)
                if any(broken in reason.lower() for broken in BROKEN_STOPS):
                    raise Fault("passing", tr("it broke off the reply ({finish})", finish=reason))
                self._finished, self.stop = True, STOPS.get(finish, self.stop)
        if usage and self._finished:  # some servers end here, with no [DONE]
            self.closed = True

    def _take_content(self, content: Json) -> None:
        """Text, or a list of parts as Mistral's reasoning models send it."""
        if isinstance(content, str):
            self._content.feed(content)
            return
        for part in content:
            if part["type"] == "text":
                self._content.feed(part["text"])
            elif part["type"] == "thinking":
                self._thinks_in_parts = True
                thought = part["thinking"]
                self.reasoning.fresh += (
                    [thought] if isinstance(thought, str) else [each.get("text", "") for each in thought]
                )

    def _take_rest(self, delta: Json) -> None:
        for field in ("reasoning_content", "reasoning"):
            if piece := delta.get(field):
                self._reasoning_field = field
                self.reasoning.fresh.append(piece)
                break
        if piece := delta.get("refusal"):
            self.stop = "refusal"
            self.text.fresh.append(piece)
        for fragment in delta.get("reasoning_details") or ():
            self._take_detail(fragment)
        for fragment in delta.get("tool_calls") or ():
            self._take_call(fragment)
        if extra := delta.get("extra_content"):
            self._message_extras["extra_content"] = extra

    def _take_detail(self, fragment: Json) -> None:
        field = _text_field(fragment)
        last = self._details[-1][0] if self._details else {}
        if not field or any(last.get(key) != fragment.get(key) for key in ("type", "index")):
            self._details.append((dict(fragment), []))
        detail, pieces = self._details[-1]
        detail |= {key: value for key, value in fragment.items() if value}
        pieces.append(fragment.get(field) or "")

    def _take_call(self, fragment: Json) -> None:
        function, index = fragment.get("function") or {}, fragment.get("index")
        call_id, name = fragment.get("id"), function.get("name")
        call = self._by_index.get(index)
        # Gemini may leave out the index or the id, or give every call the index 0.
        if call is None or (name and call.name and (call_id != call.id if call_id else _is_whole(call))):
            call = self._by_index[index] = StreamedCall()
            self.calls.append(call)
        call.id, call.name = call.id or call_id or "", call.name or name or ""
        if (arguments := function.get("arguments")) is not None:
            call.arguments.append(as_text(arguments))
        if extra := fragment.get("extra_content"):
            self._call_extras[str(self.calls.index(call))] = {"extra_content": extra}

    def answer(self) -> str:
        """The text, without any thinking that the chat template opened and the content only closes."""
        text = self.text.whole()
        thought, closing, rest = text.partition("\n</think>\n")
        unopened = closing and not self.reasoning.whole() and "<think>" not in thought
        return rest.lstrip() if unopened and thought.count("```") % 2 == 0 else text

    def echo(self) -> Json:
        message = dict(self._message_extras)
        if self._details:
            message["reasoning_details"] = [
                detail | {field: joined(pieces)} if (field := _text_field(detail)) else detail
                for detail, pieces in self._details
            ]
        elif self._reasoning_field:
            message[self._reasoning_field] = self.reasoning.whole()
        elif self._thinks_in_parts:
            thought = {"type": "thinking", "thinking": [{"type": "text", "text": self.reasoning.whole()}]}
            said = [{"type": "text", "text": text}] if (text := self.text.whole()) else []
            message["content"] = [thought, *said]
        elif thinking := self.reasoning.whole():
            message["content"] = f"<think>{thinking}</think>\n\n{self.text.whole()}"
        return {"message": message, "calls": self._call_extras} if message or self._call_extras else None


def _is_whole(call: StreamedCall) -> bool:
    return not call.id and "".join(call.arguments).rstrip().endswith("}")


def _text_field(detail: Json) -> str | None:
    return {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type"))


def _usage(usage: Json) -> Usage:
    read, details = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
    # Gemini leaves thinking out of `completion_tokens`.
    written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
    cached = (
        details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens")
    )
    cost = usage.get("cost") if isinstance(usage.get("cost"), int | float) else None
    if cost is not None and usage.get("is_byok"):
        cost += (usage.get("cost_details") or {}).get("upstream_inference_cost") or 0
    return Usage(read, written, cached or 0, details.get("cache_write_tokens") or 0, cost)
