"""What every tool is, and what it is given for one call."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolContext
from mimoflow_desktop.agents.tools.temp_folder import TempFolder
from mimoflow_desktop.agents.tools.web.client import Web
from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.conversation import ToolResult, ToolSpec
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json

RESULT_CHARACTERS = 30_000
PAGE_CHARACTERS = RESULT_CHARACTERS - 1_000  # leaves room to say how to go on
IMAGE_BYTES = 3_750_000  # 5 MB as base64, the most that providers take


class Invocation(Struct, frozen=True):
    """One call of a tool, with everything that the tool may use."""

    id: str
    context: ToolContext
    workdir: WorkDir
    limits: Limits
    settings: Callable[[], Settings]  # they may change while a call waits
    seen: dict[str, str]  # the digest of each file as the agent last saw it
    temp: TempFolder
    web: Web
    agent_began: float


class Tool(Struct, frozen=True):
    spec: ToolSpec
    arguments: Any  # the type that `run` takes them as
    run: Callable[[Invocation, Any], Awaitable[ToolResult]]
    reads_only: bool = True


def spec(name: str, description: str, /, required: int, **parameters: str) -> ToolSpec:
    """Each parameter is "type" or "type: description", and the first `required` of them must be given."""
    properties: dict[str, Json] = {}
    for parameter, text in parameters.items():
        kind, _, meaning = text.partition(": ")
        properties[parameter] = {"type": kind} | ({"description": meaning} if meaning else {})
    schema = {"type": "object", "properties": properties, "required": list(parameters)[:required]}
    return ToolSpec(name, description, schema)
