"""An agent's conversation, in a form that no provider owns. It is stored as it stands here."""

import secrets
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.values import Json

Stop = Literal["end", "length", "refusal"]
IMAGE_TOKENS = 1600  # about the most that providers charge for one


class Usage(Struct, frozen=True, omit_defaults=True):
    """`input` includes `cached` and `cache_write`. A cost of None is unknown, which is not zero."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    cost: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.cache_write + other.cache_write,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    parameters: Json


class Briefing(Struct, frozen=True):
    """What opens an agent's every request. Providers bind caches and reasoning to it: it never changes."""

    system: str
    tools: list[ToolSpec]


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # as the model wrote them: JSON, unless malformed or cut off


def new_call_id() -> str:
    return f"call_{secrets.token_hex(12)}"


class Image(Struct, frozen=True):
    media_type: str
    base64: str


class _Message(Struct, frozen=True, tag_field="type", omit_defaults=True):
    pass


class Prompt(_Message, frozen=True, tag="Prompt"):
    """Text for the model: the script's task, or what we or a person add later."""

    text: str
    origin: Literal["task", "repair", "continue", "check", "person"] = "task"


class Reply(_Message, frozen=True, tag="Reply"):
    """One whole model turn."""

    text: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = []
    stop: Stop = "end"
    usage: Usage = Usage()
    model: str = ""
    seconds: float = 0.0
    echo: Json = None  # what this model's wire wants back on later turns: signatures, reasoning items


class FileChange(Struct, frozen=True):
    """What a tool is about to do to a file, as digests of its content. None stands for no file."""

    path: str  # from the agent's root, if it is inside
    before: str | None
    after: str | None


class ToolStarted(_Message, frozen=True, tag="ToolStarted"):
    """Stored before a tool changes anything, so that a crash never makes it happen twice."""

    call_id: str
    files: list[FileChange] = []  # all that it does, for a tool that only changes files


class ToolResult(_Message, frozen=True, tag="ToolResult"):
    """`text` and `images` are for the model; `summary` and `diff` are for people."""

    call_id: str
    text: str
    failed: bool = False
    refused: bool = False
    images: list[Image] = []
    summary: str = ""
    diff: str = ""
    seen: dict[str, str] = {}  # path to digest, for each file whose content the agent now knows
    obstacle: str = ""  # a permission whose lack seems to have made a command fail


class Compacted(_Message, frozen=True, tag="Compacted"):
    """From here on, the model gets the task and `summary` in place of all that came before."""

    summary: str
    usage: Usage = Usage()


Message = Prompt | Reply | ToolStarted | ToolResult | Compacted
WireMessage = Prompt | Reply | ToolResult


class Wait(Struct, frozen=True, omit_defaults=True):
    """Why a call is not working just now. `until` is a Unix time, where one is known."""

    why: Literal["queued", "rate-limited", "retrying", "loading", "preparing", "approval", "question"]
    detail: str = ""
    until: float | None = None
