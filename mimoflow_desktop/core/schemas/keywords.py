"""The keywords that we check differently from jsonschema."""

import sys
from collections.abc import Iterator

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.protocols import Validator

from mimoflow_desktop.core.values import Json

PATTERN_SECONDS = 0.1  # some patterns take exponential time, on the loop


def listed(types: Json) -> list[str]:
    return types if isinstance(types, list) else [types]


def allowed_types(schema: Json) -> list[str]:
    """Honours OpenAPI's `nullable`, as JavaScript's validators do."""
    names = listed(schema["type"])
    return [*names, "null"] if schema.get("nullable") is True else names


def check_stack() -> None:
    """Stops short of Python's own limit, which jsonschema's Rust parts would turn into a panic."""
    try:
        sys._getframe(sys.getrecursionlimit() - 300)
    except ValueError:
        return
    raise RecursionError


def _reference(validator: Validator, target: str, value: Json, schema: Json) -> Iterator[ValidationError]:
    check_stack()
    yield from Draft202012Validator.VALIDATORS["$ref"](validator, target, value, schema)


def _pattern(validator: Validator, pattern: str, value: Json, schema: Json) -> Iterator[ValidationError]:
    """A pattern in syntax that only JavaScript has is not enforced."""
    import regex

    try:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=PATTERN_SECONDS):
            yield ValidationError(f"{value!r} does not match {pattern}")
    except TimeoutError as error:
        yield ValidationError(f"{value!r} could not be matched to {pattern} in time", cause=error)
    except regex.error:
        return


def _type(validator: Validator, types: Json, value: Json, schema: Json) -> Iterator[ValidationError]:
    names = allowed_types(schema)
    if not any(validator.is_type(value, name) for name in names):
        yield ValidationError(f"{value!r} is not of type {' or '.join(names)}")


KEYWORDS = {"pattern": _pattern, "type": _type, "$ref": _reference}
