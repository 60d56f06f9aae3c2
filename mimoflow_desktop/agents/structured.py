"""A result that must fit a JSON Schema: how it is asked for, and how it is read."""

import json
import re
from contextlib import suppress

from mimoflow_desktop.agents import prompts
from mimoflow_desktop.core.conversation import ToolSpec
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas import problems_for_model
from mimoflow_desktop.core.values import Json, parse_json

TOOL = "structured_output"
WRAPPER = "result"


class Unfit(Exception):
    """The value does not fit. The message lists why."""


class Output:
    """The schema of an agent's result, as a tool to offer and as a check of what comes back."""

    def __init__(self, schema: Json) -> None:
        self.schema = schema
        # Providers want an object at the root of a tool's parameters, with no alternatives.
        plain = isinstance(schema, dict) and not schema.keys() & {"anyOf", "oneOf", "allOf", "$ref"}
        self._wrapped = not (plain and schema.get("type", "properties" in schema and "object") == "object")

    def spec(self) -> ToolSpec:
        if not self._wrapped:
            return ToolSpec(TOOL, prompts.OUTPUT_TOOL, self.schema | {"type": "object"})
        inner = json.loads(
            re.sub(r'("\$ref": "#)(?=[/"])', rf"\1/properties/{WRAPPER}", json.dumps(self.schema))
        )
        wrapper = {"type": "object", "properties": {WRAPPER: inner}, "required": [WRAPPER]}
        return ToolSpec(TOOL, prompts.OUTPUT_TOOL, wrapper)

    def from_call(self, arguments: dict[str, Json]) -> Json:
        if self._wrapped and WRAPPER not in arguments:
            raise Unfit(f"- the result belongs in the property {WRAPPER!r}")
        return self._fitted(arguments[WRAPPER] if self._wrapped else arguments)

    def from_text(self, text: str) -> Json:
        """The result in a reply that is nothing but JSON, which is as good as a call. Raises Unfit."""
        unfenced = text.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
        try:
            return self._fitted(parse_json(unfenced))
        except ValueError:
            raise Unfit(tr("it answered in prose and never called {tool}", tool=TOOL)) from None

    def _fitted(self, value: Json) -> Json:
        if not problems_for_model(self.schema, value):
            return value
        value = _decoded(self.schema, value)
        if found := problems_for_model(self.schema, value):
            raise Unfit("\n".join(f"- {problem}" for problem in found))
        return value


def _decoded(schema: Json, value: Json) -> Json:
    """Some models send nested objects and arrays as JSON text. Decodes those where no text is wanted."""
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[") and "string" not in schema.get("type", ""):
        with suppress(ValueError):
            value = parse_json(value)
    if isinstance(value, dict):
        return {name: _decoded(schema.get("properties", {}).get(name), item) for name, item in value.items()}
    if isinstance(value, list):
        return [_decoded(schema.get("items"), item) for item in value]
    return value
