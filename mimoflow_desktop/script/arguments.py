"""A run's `args`, completed and checked against `meta.args`."""

import copy

import msgspec
from msgspec import UNSET

from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.script.source import Script

WORDS = {"true": True, "yes": True, "false": False, "no": False}
COMMAND_FORMATS = ("command", "check")  # of an argument that is a shell command


def prepare_args(script: Script, args: Json) -> Json:
    """What the script gets as `args`. Absent arguments are `msgspec.UNSET`, in and out."""
    schema = _schema(script)
    if schema is None:
        return args
    if args is UNSET:
        args = schema.get("default", UNSET)
    if "object" in _types(schema) or "properties" in schema or "required" in schema:
        args = _as_object(script, schema, args)
    if args is UNSET:
        return args
    args = _with_defaults(schema, args)
    if found := schemas.problems(schema, args):
        details = "; ".join("args" + problem.removeprefix("$") for problem in found)
        raise Refused(
            tr("The arguments do not fit {name}: {details}", name=script.meta.name, details=details)
        )
    return args


def coerce_arg(script: Script, key: str, text: str) -> Json:
    """The value of `--arg KEY=VALUE`: of the type that `meta.args` gives it, or else the text."""
    schema = (_schema(script) or {}).get("properties", {}).get(key)
    try:
        return _coerced(schema, text)
    except ValueError:
        message = tr("The argument {name} must be of type {types}, not {given}.")
        types, given = " | ".join(_types(schema)), repr(one_line(text, 60))
        raise Refused(message.format(name=key, types=types, given=given)) from None


def properties_of_format(schema: Json, *formats: str) -> list[str]:
    """The names of the schema's own properties that have one of these formats."""
    properties = schema.get("properties", {}) if isinstance(schema, dict) else {}
    return [
        name for name, part in properties.items() if isinstance(part, dict) and part.get("format") in formats
    ]


def _as_object(script: Script, schema: Json, args: Json) -> Json:
    """A bare string stands for the first required property."""
    if args is UNSET or args is None:
        return {}
    if isinstance(args, str) and "string" not in _types(schema) and schema.get("required"):
        first = schema["required"][0]
        return {first: coerce_arg(script, first, args)}
    return args


def _schema(script: Script) -> Json:
    if script.meta.args is not None and (problem := schemas.schema_problem(script.meta.args)):
        message = tr("meta.args is not a usable JSON Schema: {problem}", problem=problem)
        raise Refused(f"{script.file}: {message}")
    return script.meta.args


def _coerced(schema: Json, text: str) -> Json:
    types = _types(schema)
    if not types or "string" in types:
        return text
    word = text.strip().lower()
    if "boolean" in types and word in WORDS:
        return WORDS[word]
    if "array" in types and not word.startswith("["):
        return [_coerced(schema.get("items"), item.strip()) for item in text.split(",") if item.strip()]
    return msgspec.json.decode(text)


def _types(schema: Json) -> list[str]:
    if not isinstance(schema, dict):
        return []
    if named := schema.get("type"):
        return named if isinstance(named, list) else [named]
    if choices := schema.get("enum"):
        return ["string" if any(isinstance(choice, str) for choice in choices) else "number"]
    return [name for branch in schema.get("anyOf") or schema.get("oneOf") or () for name in _types(branch)]


def _with_defaults(schema: Json, value: Json) -> Json:
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [_with_defaults(schema.get("items"), item) for item in value]
    if not isinstance(value, dict):
        return value
    properties = schema.get("properties", {})
    missing = {
        key: copy.deepcopy(part["default"])
        for key, part in properties.items()
        if key not in value and isinstance(part, dict) and "default" in part
    }
    return {key: _with_defaults(properties.get(key), item) for key, item in (value | missing).items()}
