"""Checks values with jsonschema, and words each fault as `path: message` for a person or for a model."""

import functools
import itertools
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jsonschema import Draft4Validator, Draft7Validator, Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, one_line

MAX_NESTING = 64
MOST_FAULTS = 10
DRAFTS = (Draft202012Validator, Draft7Validator, Draft4Validator)
PATTERN_SECONDS = 0.1  # some patterns take exponential time, on the loop
SchemaFault = ValidationError | Exception  # the second kind stopped the check


class Unusable(Exception):
    """Says why something is not a usable schema."""


def validator_for(schema: Json) -> Validator:
    """A schema's validator, which is made only once. Raises Unusable."""
    return _validator(json.dumps(schema))


def faults(schema: Json, value: Json) -> list[SchemaFault]:
    try:
        return list(itertools.islice(validator_for(schema).iter_errors(value), MOST_FAULTS))
    except (Unusable, Unresolvable, re.error, RecursionError) as error:
        return [error]


@functools.lru_cache(maxsize=256)
def _validator(text: str) -> Validator:
    schema = json.loads(text)
    if not isinstance(schema, dict | bool):
        raise Unusable(tr("a schema must be an object, not {value}", value=one_line(text, 40)))
    if _deeper_than(MAX_NESTING, schema):
        raise Unusable(tr("the schema is nested more than {n} levels deep", n=MAX_NESTING))
    if isinstance(schema, dict):
        schema.pop("$schema", None)
    try:
        draft = _draft_of(schema)
        _check_parts(schema, draft.META_SCHEMA["$schema"])
        # A registry of our own has no way to retrieve a remote reference.
        validator: Validator = extend(draft, KEYWORDS)(schema, registry=Registry())  # type: ignore[no-untyped-call]
        validator.is_valid(None)  # meets a reference that leads only to itself
    except RecursionError:
        raise Unusable(tr("the schema refers to itself without end")) from None
    return validator


def _draft_of(schema: Json) -> Any:
    """The newest draft of JSON Schema that accepts the schema, since scripts seldom name theirs."""
    refusals: list[ValidationError] = []
    for draft in DRAFTS:
        errors = draft(draft.META_SCHEMA).iter_errors(schema)
        refusal = next((error for error in errors if error.validator != "uniqueItems"), None)
        if refusal is None:
            return draft
        refusals.append(refusal)
    raise Unusable(for_person(refusals[0]))


def _check_parts(schema: Json, draft: str) -> None:
    """Raises Unusable for a broken reference or pattern, before any answer is paid for."""

    def check(resource: Any, resolver: Any) -> None:
        resolver = resolver.in_subresource(resource)
        if "$ref" in resource.contents:
            try:
                target = resolver.lookup(resource.contents["$ref"]).contents
            except (Unresolvable, ValueError, AttributeError, TypeError):
                target = None
            if not isinstance(target, dict | bool):
                message = tr("$ref {target} is not in this schema", target=repr(resource.contents["$ref"]))
                raise Unusable(message)
        if isinstance(pattern := resource.contents.get("pattern"), str):
            with suppress(TimeoutError):
                _matches(pattern, "")
        for part in specification.subresources_of(resource.contents):
            if isinstance(part, dict):
                check(specification.create_resource(part), resolver)

    if isinstance(schema, dict):
        specification = specification_with(draft)
        root = specification.create_resource(schema)
        check(root, Registry().resolver_with_root(root))


def _deeper_than(levels: int, value: Json) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(levels - 1, item) for item in inner)


def listed(types: Json) -> list[str]:
    return types if isinstance(types, list) else [types]


def allowed_types(schema: Json) -> list[str]:
    """Honours OpenAPI's `nullable`, as JavaScript's validators do."""
    names = listed(schema["type"])
    return [*names, "null"] if schema.get("nullable") is True else names


def check_stack() -> None:
    """Raises RecursionError short of Python's limit, at which jsonschema's Rust parts would panic."""
    try:
        sys._getframe(sys.getrecursionlimit() - 300)
    except ValueError:
        return
    raise RecursionError


def _reference(validator: Validator, target: str, value: Json, schema: Json) -> Iterator[ValidationError]:
    check_stack()
    yield from Draft202012Validator.VALIDATORS["$ref"](validator, target, value, schema)


def _pattern(validator: Validator, pattern: str, value: Json, schema: Json) -> Iterator[ValidationError]:
    try:
        if isinstance(value, str) and not _matches(pattern, value):
            yield ValidationError(f"{value!r} does not match {pattern}")
    except TimeoutError as error:
        yield ValidationError(f"{value!r} could not be matched to {pattern} in time", cause=error)


def _matches(pattern: str, text: str) -> bool:
    """Reads the pattern as JavaScript's if it is not Python's. Raises TimeoutError, or Unusable."""
    import regex

    with suppress(regex.error):
        return bool(regex.search(pattern, text, timeout=PATTERN_SECONDS))
    import _quickjs

    engine = _quickjs.Context()
    engine.set_time_limit(PATTERN_SECONDS)
    for flags in ("u", ""):
        try:
            return bool(engine.eval(f"RegExp({json.dumps(pattern)}, '{flags}').test({json.dumps(text)})"))
        except _quickjs.JSException as error:
            if not str(error).startswith("SyntaxError"):
                raise TimeoutError from None
    raise Unusable(tr("the pattern {pattern} is not a regular expression", pattern=one_line(pattern, 80)))


def _type(validator: Validator, types: Json, value: Json, schema: Json) -> Iterator[ValidationError]:
    names = allowed_types(schema)
    if not any(validator.is_type(value, name) for name in names):
        yield ValidationError(f"{value!r} is not of type {' or '.join(names)}")


# The keywords that we check differently from jsonschema.
KEYWORDS = {"pattern": _pattern, "type": _type, "$ref": _reference}


def for_model(fault: SchemaFault) -> str:
    """jsonschema's own words, with the value as JSON."""
    if not isinstance(fault, ValidationError):
        return f"$: it cannot be checked: {one_line(str(fault)) or 'it is nested too deeply'}"
    error = best_match([fault])
    message, as_python = error.message, repr(error.instance)
    if message.startswith(as_python):
        message = _shown(error.instance) + message.removeprefix(as_python)
    return _at_path(error, message)


def for_person(fault: SchemaFault) -> str:
    if isinstance(fault, RecursionError):
        return "$: " + tr("the value is nested too deeply, or the schema refers to itself without end")
    if not isinstance(fault, ValidationError):
        return "$: " + tr("the schema cannot be used: {error}", error=one_line(str(fault)))
    error = best_match([fault])
    message = _sentence(error).format(
        value=_shown(error.instance), rule=_rule(error), keyword=error.validator
    )
    return _at_path(error, message)


def _sentence(error: ValidationError) -> str:
    match error.validator:
        case "type":
            return tr("{value} is not of type {rule}")
        case "required":
            return tr("{rule} is a required property")
        case "additionalProperties":
            return tr("only these properties are allowed: {rule}")
        case "enum":
            return tr("{value} is not one of {rule}")
        case "const":
            return tr("{value} is not {rule}")
        case "pattern" if error.cause:
            return tr("{value} could not be matched to {rule} in time")
        case "pattern":
            return tr("{value} does not match {rule}")
        case "minimum" | "exclusiveMinimum" | "maximum" | "exclusiveMaximum" if (
            error.instance == error.validator_value
        ):
            return tr("{value} is the limit itself, which is not allowed")
        case "minimum" | "exclusiveMinimum":
            return tr("{value} is less than the minimum of {rule}")
        case "maximum" | "exclusiveMaximum":
            return tr("{value} is greater than the maximum of {rule}")
        case "multipleOf":
            return tr("{value} is not a multiple of {rule}")
        case "minLength" | "minItems" | "minProperties":
            return tr("{value} is too short: the least is {rule}")
        case "maxLength" | "maxItems" | "maxProperties":
            return tr("{value} is too long: the most is {rule}")
        case "uniqueItems":
            return tr("{value} holds an item twice")
        case "anyOf":
            return tr("{value} is not one of the allowed kinds of value")
        case "oneOf":
            return tr("{value} is not exactly one of the allowed kinds of value")
        case None:
            return tr("{value} is not allowed here")
    return tr("{value} breaks the rule {keyword}: {rule}")


def _rule(error: ValidationError) -> str:
    """What the schema asks for."""
    schema: Json = error.schema
    rule: Json = error.validator_value
    match error.validator:
        case "type":
            return " | ".join(allowed_types(schema))
        case "required":  # each missing property has an error, which names it only in its message
            return next(repr(name) for name in rule if error.message.startswith(repr(name)))
        case "additionalProperties":
            rule = [*schema.get("properties", ()), *schema.get("patternProperties", ())]
        case "pattern":
            return str(rule)
    return json.dumps(rule, ensure_ascii=False)


def _shown(value: Json) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), 60)


def _at_path(error: ValidationError, message: str) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)
    return f"${path}: {one_line(message, 400)}"
