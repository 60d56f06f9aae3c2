"""Turns the input schemas that MCP servers really publish into ones that providers accept."""

from mimoflow_desktop.core.schemas import NAMED_SUBSCHEMAS, map_schema
from mimoflow_desktop.core.values import Json

ALTERNATIVES = ("anyOf", "oneOf", "allOf")


def parameters(schema: Json) -> Json:
    """A tool's parameters as one object schema, whatever the server gave.

    Providers refuse a whole request over alternatives at a tool's root, so their properties become
    optional ones. The server still checks each call.
    """
    schema = map_schema(schema, _mended) if isinstance(schema, dict) else {}
    properties: dict[str, Json] = {}
    for part in (*(branch for word in ALTERNATIVES for branch in schema.get(word) or ()), schema):
        if isinstance(part, dict):
            properties |= part.get("properties", {})
    rest = {word: value for word, value in schema.items() if word not in ALTERNATIVES}
    return rest | {"type": "object", "properties": properties}


def _mended(schema: Json) -> Json:
    """Gives every array its `items`, and drops keywords whose value has the wrong type."""
    mended: dict[str, Json] = {}
    for word, value in schema.items():
        if word in NAMED_SUBSCHEMAS:
            if isinstance(value, dict):
                mended[word] = {name: each or {} for name, each in value.items()}
        elif word == "required":
            if isinstance(value, list):
                mended[word] = value
        elif value is not None or word in ("default", "const"):
            mended[word] = value
    kind = mended.get("type")
    if kind == "array" or (isinstance(kind, list) and "array" in kind):
        mended.setdefault("items", {})
    return mended
