"""What a form needs to know of a schema. Validation is left to `core.schemas`."""

from mimoflow_desktop.core.titles import readable
from mimoflow_desktop.core.values import Json, as_text, one_line


def simplified(schema: Json, root: Json) -> dict[str, Json]:
    """With a local reference followed, and "or null" left out."""
    if not isinstance(schema, dict):
        return {}
    if str(schema.get("$ref")).startswith("#"):
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        schema = (target if isinstance(target, dict) else {}) | schema
    branches = [branch for branch in _branches(schema) if branch.get("type") != "null"]
    return dict(branches[0] | schema if len(branches) == 1 else schema)


def kind_of(schema: dict[str, Json]) -> str:
    """A schema's type: the first of several, or "" if it names none."""
    if named := schema.get("type"):
        names = named if isinstance(named, list) else [named]
    elif "properties" in schema:
        names = ["object"]
    elif "items" in schema:
        names = ["array"]
    else:
        names = [kind_of(branch) for branch in _branches(schema)]
    return str(next((name for name in names if name != "null"), ""))


def choices_of(schema: dict[str, Json]) -> list[tuple[str, Json]]:
    """Each allowed value with its name, where they are listed."""
    branches = _branches(schema)
    if branches and all("const" in branch for branch in branches):
        return [(one_line(as_text(each.get("title", each["const"]))), each["const"]) for each in branches]
    listed = schema.get("enum")
    return [(one_line(as_text(each), 400), each) for each in listed] if isinstance(listed, list) else []


def title_of(key: str, schema: dict[str, Json]) -> str:
    return as_text(schema.get("title") or readable(key))


def _branches(schema: dict[str, Json]) -> list[dict[str, Json]]:
    found = schema.get("anyOf") or schema.get("oneOf")
    return [branch for branch in found if isinstance(branch, dict)] if isinstance(found, list) else []
