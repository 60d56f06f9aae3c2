"""Few models say beforehand what they take, so a refused request goes again without what was refused."""

import re

from msgspec.structs import replace

from mimoflow_desktop.agents.models.base import Request
from mimoflow_desktop.core.conversation import ToolResult, WireMessage
from mimoflow_desktop.core.values import Json

# Gemini takes a subset of JSON Schema. Results are checked here, against the whole schema.
_UNKNOWN_KEYWORD = re.compile(r"""Unknown name "([^"]+)" at 'tools""")


def without_refused_part(request: Request, complaint: str) -> Request | None:
    """None if the complaint names nothing that the request can do without."""
    briefing, words = request.briefing, complaint.lower()
    if keywords := set(_UNKNOWN_KEYWORD.findall(complaint)):
        tools = [replace(tool, parameters=_without(keywords, tool.parameters)) for tool in briefing.tools]
        plainer = replace(request, briefing=replace(briefing, tools=tools))
    elif request.effort and re.search("effort|thinking|reasoning", words):
        plainer = replace(request, effort=None)
    elif request.constrain_to is not None and re.search("response_format|schema|grammar", words):
        plainer = replace(request, constrain_to=None, briefing=replace(briefing, tools=[]))
    elif re.search("image|vision|multimodal", words):
        plainer = replace(request, messages=list(map(_without_images, request.messages)))
    else:
        return None
    return plainer if plainer != request else None


def _without(keywords: set[str], schema: Json) -> Json:
    if isinstance(schema, list):
        return [_without(keywords, each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key not in keywords}
    for key, value in kept.items():
        if key == "properties" and isinstance(value, dict):  # whose keys are names, not keywords
            kept[key] = {name: _without(keywords, each) for name, each in value.items()}
        else:
            kept[key] = _without(keywords, value)
    return kept


def _without_images(message: WireMessage) -> WireMessage:
    if not (isinstance(message, ToolResult) and message.images):
        return message
    return replace(
        message, images=[], text=f"{message.text}\n(The image was left out: this model refused it.)"
    )
