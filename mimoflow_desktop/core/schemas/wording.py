"""A value's fault as `path: message`, for a person or for a model."""

import json

from jsonschema import ValidationError
from jsonschema.exceptions import best_match

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas.keywords import allowed_types
from mimoflow_desktop.core.values import Json, one_line

SchemaFault = ValidationError | Exception  # the second kind stopped the check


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
