"""What every tool is, and what it is given for one call."""

from collections.abc import Awaitable, Callable
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import fields

from mimoflow_desktop.agents.tools.context import ToolContext, WorkDir
from mimoflow_desktop.agents.tools.temp_folder import TempFolder
from mimoflow_desktop.agents.tools.web.client import Web
from mimoflow_desktop.core.conversation import ToolResult, ToolSpec
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.limits import Limits

RESULT_CHARACTERS = 30_000
PAGE_CHARACTERS = RESULT_CHARACTERS - 1_000  # leaves room to say how to go on
IMAGE_BYTES = 3_750_000  # 5 MB as base64, the most that providers take
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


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


Run = Callable[[Invocation, Any], Awaitable[ToolResult]]


class Tool(Struct, frozen=True):
    spec: ToolSpec
    arguments: Any  # the type that `run` takes them as
    run: Run
    reads_only: bool


def tool(description: str, *, reads_only: bool = True) -> Callable[[Run], Tool]:
    """Makes a built-in tool of a function, under the function's name.

    The tool's parameters are the fields of the Struct that the function takes as `given`.
    The text in an `Annotated` field describes it to the model.
    """

    def make(run: Run) -> Tool:
        arguments, properties = run.__annotations__["given"], {}
        for name, annotation in arguments.__annotations__.items():
            kind, meaning = get_args(annotation) or (annotation, "")
            properties[name] = {"type": JSON_TYPES[kind]} | ({"description": meaning} if meaning else {})
        required = [field.name for field in fields(arguments) if field.required]
        schema = {"type": "object", "properties": properties, "required": required}
        return Tool(ToolSpec(run.__name__, description, schema), arguments, run, reads_only)

    return make
