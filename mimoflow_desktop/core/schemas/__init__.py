"""JSON Schemas: whether one is usable, whether a value fits, and a stand-in value for dry runs.

Each function imports what it needs, because jsonschema takes 60 ms and most runs need none.
"""

from collections.abc import Callable

from mimoflow_desktop.core.values import Json

NAMED_SUBSCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
SUBSCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")


def schema_problem(schema: Json) -> str | None:
    """Why this is not a usable JSON Schema, or None if it is one."""
    from mimoflow_desktop.core.schemas.validation import Unusable, validator_for

    try:
        validator_for(schema)
    except Unusable as error:
        return str(error)
    return None


def problems(schema: Json, value: Json) -> list[str]:
    """How `value` fails to fit, each as `path: message` in the user's language. The value itself is `$`."""
    from mimoflow_desktop.core.schemas import validation

    return [validation.for_person(fault) for fault in validation.faults(schema, value)]


def problems_for_model(schema: Json, value: Json) -> list[str]:
    """As `problems`, but always in English."""
    from mimoflow_desktop.core.schemas import validation

    return [validation.for_model(fault) for fault in validation.faults(schema, value)]


def placeholder(schema: Json) -> Json:
    """A small value that fits. Where none is found, a near miss or None."""
    from mimoflow_desktop.core.schemas.placeholders import make_placeholder

    return make_placeholder(schema)


def map_schema(schema: Json, change: Callable[[Json], Json]) -> Json:
    """A copy with `change` applied to the schema, and then to each schema inside it."""
    if isinstance(schema, list):
        return [map_schema(each, change) for each in schema]
    if not isinstance(schema, dict):
        return schema
    changed = dict(change(schema))
    for key, value in changed.items():
        if key in NAMED_SUBSCHEMAS and isinstance(value, dict):
            changed[key] = {name: map_schema(each, change) for name, each in value.items()}
        elif key in SUBSCHEMAS:
            changed[key] = map_schema(value, change)
    return changed
