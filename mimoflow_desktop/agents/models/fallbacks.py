"""Simpler forms of a request that a provider has refused. Few models say beforehand what they take."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from mimoflow_desktop.agents.models.base import Request
from mimoflow_desktop.agents.models.wires.history import Target
from mimoflow_desktop.core.conversation import ToolResult, ToolSpec, WireMessage
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas import map_schema
from mimoflow_desktop.core.values import Json

# Gemini and Kimi take a subset of JSON Schema. Results are checked here, against the whole schema.
_UNKNOWN_KEYWORD = re.compile(r"""Unknown name "([^"]+)" at 'tools""")
_WANTS_TYPES = re.compile(
    r"type is not defined|specify the schema type|must have a 'type'|missing items|items: missing field"
    r"|only allowed for string type"
)
_TOOL_PLACE = re.compile(r"(?:declarations|tools)[.\[](\d+)(?!\]?\.function_?declarations)", re.I)
_TYPE_OF = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def without_refused_part(request: Request, target: Target, complaint: str) -> tuple[Request, Target] | None:
    """None if the complaint names nothing that the request can do without.

    What holds for all of a model's requests is noted in the target.
    """
    words, simpler = complaint.lower(), request
    if re.search("stream_options|include_usage", words) and not target.refuses_stream_options:
        return request, replace(target, refuses_stream_options=True)
    if keywords := set(_UNKNOWN_KEYWORD.findall(complaint)):
        simpler = _with_schemas(request, lambda one: {key: one[key] for key in one if key not in keywords})
    elif _WANTS_TYPES.search(words):
        simpler = _with_schemas(request, _typed)
    if simpler == request and (tool := _refused_mcp_tool(request, complaint)):
        tools = [each for each in request.briefing.tools if each is not tool]
        simpler = replace(request, briefing=replace(request.briefing, tools=tools))
    if simpler != request:
        return simpler, target
    if (effort := target.effort(request.effort)) and re.search("effort|thinking|reasoning", words):
        return request, replace(target, refused_efforts=target.refused_efforts | {effort})
    if request.constrain_to is not None and re.search("response_format|schema|grammar", words):
        simpler = replace(request, constrain_to=None, briefing=replace(request.briefing, tools=[]))
    elif re.search("image|vision|multimodal", words):
        simpler = replace(request, messages=list(map(_without_images, request.messages)))
    return (simpler, target) if simpler != request else None


def losses(asked: Request, sent: Request, model: str) -> Iterator[str]:
    """What the agent had to do without for its request to be accepted, for the person to read."""
    if asked.constrain_to is None:  # a reply that is held to a schema uses no tools anyway
        kept = {tool.name for tool in sent.briefing.tools}
        for name in (tool.name for tool in asked.briefing.tools if tool.name not in kept):
            yield tr("{model} refused the tool {name}, so agents go without it.", model=model, name=name)
    if sent.messages != asked.messages:
        yield tr("{model} refused images, so agents go without them.", model=model)


def _refused_mcp_tool(request: Request, complaint: str) -> ToolSpec | None:
    """The MCP tool whose schema the complaint is about. Providers give its name or its place in the list."""
    if not re.search("schema|parameters", complaint, re.I):
        return None
    tools, names = request.briefing.tools, re.findall(r"[\w-]+", complaint)
    named = [tool for tool in tools if tool.name.startswith("mcp__") and tool.name in names]
    placed = [tools[int(at)] for at in _TOOL_PLACE.findall(complaint) if int(at) < len(tools)]
    return next((tool for tool in named or placed if tool.name.startswith("mcp__")), None)


def _with_schemas(request: Request, change: Callable[[Json], Json]) -> Request:
    """The request with `change` applied to each of its schemas, and to each schema inside those."""
    tools = [replace(tool, parameters=map_schema(tool.parameters, change)) for tool in request.briefing.tools]
    briefing = replace(request.briefing, tools=tools)
    return replace(request, briefing=briefing, constrain_to=map_schema(request.constrain_to, change))


def _typed(schema: Json) -> Json:
    """Spells out the type that a schema implies. Where it implies none, the model is asked for text."""
    if not schema.keys() & {"type", "$ref", "anyOf", "oneOf", "allOf"}:
        values = schema.get("enum") or [schema.get("const")]
        kinds = {_TYPE_OF[type(value)] for value in values if value is not None}
        kinds = {"number"} if kinds == {"integer", "number"} else kinds
        implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
        schema = schema | {"type": kinds.pop() if len(kinds) == 1 else implied}
    return {"items": {}} | schema if schema.get("type") == "array" else schema


def _without_images(message: WireMessage) -> WireMessage:
    if not (isinstance(message, ToolResult) and message.images):
        return message
    return replace(
        message, images=[], text=f"{message.text}\n(The image was left out: this model refused it.)"
    )
