"""What every tool is, and what it is given for one call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mimoflow_desktop.agents.tools.host import ToolHost
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.temp_folder import TempFolder
from mimoflow_desktop.core.conversation import ToolResult, ToolSpec
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json

if TYPE_CHECKING:
    from mimoflow_desktop.agents.tools.web.client import Shared

RESULT_CHARACTERS = 30_000
PAGE_CHARACTERS = RESULT_CHARACTERS - 1_000  # leaves room to say how to go on
IMAGE_BYTES = 3_750_000  # 5 MB as base64, the most that providers take


class ToolFailed(Exception):
    """The message tells the model what went wrong, and what to try."""


@dataclass(frozen=True)
class Call:
    id: str
    host: ToolHost
    place: Place
    limits: Limits
    seen: dict[str, str]
    temp: TempFolder
    shared: "Shared"
    agent_began: float


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    arguments: Any  # the type that `run` takes them as
    run: Callable[[Call, Any], Awaitable[ToolResult]]
    reads_only: bool = True


def spec(name: str, description: str, /, required: int, **parameters: str) -> ToolSpec:
    """Each parameter is "type" or "type: description", and the first `required` of them must be given."""
    properties: dict[str, Json] = {}
    for parameter, text in parameters.items():
        kind, _, meaning = text.partition(": ")
        properties[parameter] = {"type": kind} | ({"description": meaning} if meaning else {})
    schema = {"type": "object", "properties": properties, "required": list(parameters)[:required]}
    return ToolSpec(name, description, schema)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("ch") else "s")
