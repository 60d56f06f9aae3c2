"""A stored conversation, put in the order and form that every provider accepts."""

import hashlib
import re

import msgspec
from msgspec import Struct

from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.core.conversation import Image, Prompt, Reply, ToolCall, ToolResult, WireMessage
from mimoflow_desktop.core.model_info import EFFORTS
from mimoflow_desktop.core.values import Json

CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_MISTRAL_ID = re.compile(r"[A-Za-z0-9]{9}")
_ANY_ID = re.compile(r".+", re.S)
_PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_OBJECT = msgspec.json.Decoder(dict)


class Target(Struct, frozen=True):
    """The model that a request is for, with what it is known to take."""

    provider: Provider
    model: str
    reply_tokens: int | None = None
    refused_efforts: frozenset[str] = frozenset()
    refuses_stream_options: bool = False

    @property
    def name(self) -> str:
        return f"{self.provider.id}/{self.model}"

    @property
    def marks_cache(self) -> bool:
        """Whether requests must mark what is to be cached, as for Anthropic's models."""
        routed = self.provider.id == "openrouter" and self.model.lstrip("~").startswith("anthropic/")
        return routed or self.provider.wire == "messages"

    @property
    def is_mistral(self) -> bool:
        """Whether it is one of Mistral's, which have strict rules for call ids and the order of roles."""
        return bool(re.search("(mi|mini|magi|code|dev)stral", self.name.lower()))

    def effort(self, asked: str | None) -> str | None:
        """The provider's level nearest to the one asked for or, if the model refused that, the next down.

        Thinking is never turned off unasked, and a model that cannot turn it off gets its lowest level.
        """
        asked, levels = (asked or "").strip().lower(), self.provider.efforts
        if asked not in EFFORTS or not levels:
            return None
        nearest = min(reversed(levels), key=lambda level: abs(EFFORTS.index(level) - EFFORTS.index(asked)))
        lower = [level for level in reversed(levels[: levels.index(nearest)]) if level != "none"]
        fallback = lower or levels[levels.index(nearest) + 1 :][:1]
        return next((level for level in (nearest, *fallback) if level not in self.refused_efforts), None)


class AssistantTurn(Struct):
    """A model's turn. It has text or calls, and each call's arguments are a JSON object."""

    text: str
    calls: list[ToolCall]
    echo: Json


class UserTurn(Struct):
    """Our turn: one result for each call of the turn before, in order, and then any text."""

    results: list[ToolResult] = []
    texts: list[str] = []


def exchanges(messages: list[WireMessage], target: Target) -> list[AssistantTurn | UserTurn]:
    """Turns that alternate, beginning and ending with ours."""
    user = UserTurn()
    turns: list[AssistantTurn | UserTurn] = [user]
    unanswered: dict[str, int] = {}
    used_ids: set[str] = set()
    for message in messages:
        if isinstance(message, Reply):
            own = message.model == target.name
            calls = [_sendable(call, _id_form(target, own), used_ids) for call in message.calls]
            echo = message.echo.get(target.provider.wire) if own and isinstance(message.echo, dict) else None
            text = message.text if message.text.strip() else "" if calls else "(no reply)"
            user = UserTurn([ToolResult(call.id, "This call was not run.", failed=True) for call in calls])
            unanswered = {call.id: at for at, call in enumerate(message.calls)}
            turns += [AssistantTurn(text, calls, echo), user]
        elif isinstance(message, Prompt) or message.call_id not in unanswered:
            if message.text.strip():
                user.texts.append(message.text)
        else:
            at = unanswered.pop(message.call_id)
            text = message.text if message.text.strip() else "(no output)"
            user.results[at] = ToolResult(
                user.results[at].call_id, text, message.failed, images=message.images
            )
    for turn in turns:
        if isinstance(turn, UserTurn) and not turn.results and not turn.texts:
            turn.texts.append("Continue.")
    return turns


def _id_form(target: Target, own: bool) -> re.Pattern[str]:
    """The call ids that the target takes. A model always takes back its own, short of Mistral's rule."""
    return _MISTRAL_ID if target.is_mistral else _ANY_ID if own else _PORTABLE_ID


def _sendable(call: ToolCall, id_form: re.Pattern[str], used_ids: set[str]) -> ToolCall:
    call_id = call.id
    if call_id in used_ids or not id_form.fullmatch(call_id):
        fresh = digest(f"{len(used_ids)} {call_id}")
        call_id = fresh[:9] if id_form is _MISTRAL_ID else f"call_{fresh}"
    used_ids.add(call_id)
    name = call.name if _PORTABLE_NAME.fullmatch(call.name) else "unknown_tool"
    try:
        _OBJECT.decode(call.arguments)
    except (ValueError, RecursionError):
        return ToolCall(call_id, name, "{}")
    return ToolCall(call_id, name, call.arguments)


def split_at_opening(block: Json, opening: int, mark: Json) -> list[Json]:
    """The task's text block as two: the opening that siblings share, marked to be cached, and the rest."""
    text = block["text"]
    return [block | {"text": text[:opening]} | mark, block | {"text": text[opening:]}]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{image.base64}"
