"""Makes a schema's validator, once, and finds a value's faults with it."""

import functools
import itertools
import json
import re
from typing import Any

from jsonschema import Draft4Validator, Draft7Validator, Draft202012Validator, ValidationError
from jsonschema.protocols import Validator
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas.keywords import KEYWORDS
from mimoflow_desktop.core.schemas.wording import SchemaFault, for_person
from mimoflow_desktop.core.values import Json, one_line

MAX_NESTING = 64
MOST_FAULTS = 10
DRAFTS = (Draft202012Validator, Draft7Validator, Draft4Validator)


class Unusable(Exception):
    """Says why something is not a usable schema."""


def validator_for(schema: Json) -> Validator:
    """Raises Unusable."""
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
        _check_references(schema, draft.META_SCHEMA["$schema"])
        # A registry of our own has no way to retrieve a remote reference.
        validator: Validator = extend(draft, KEYWORDS)(schema, registry=Registry())  # type: ignore[no-untyped-call]
        validator.is_valid(None)  # meets a reference that leads only to itself
    except RecursionError:
        raise Unusable(tr("the schema refers to itself without end")) from None
    return validator


def _draft_of(schema: Json) -> Any:
    """Scripts seldom name their draft, so the newest one that accepts the schema reads it."""
    refusals: list[ValidationError] = []
    for draft in DRAFTS:
        errors = draft(draft.META_SCHEMA).iter_errors(schema)
        refusal = next((error for error in errors if error.validator != "uniqueItems"), None)
        if refusal is None:
            return draft
        refusals.append(refusal)
    raise Unusable(for_person(refusals[0]))


def _check_references(schema: Json, draft: str) -> None:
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
