"""Makes a value that fits a schema, for a dry run."""

import functools
import itertools
import math
import re
import string
from collections.abc import Iterable, Iterator
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from mimoflow_desktop.core.schemas.validation import Unusable, check_stack, listed, validator_for
from mimoflow_desktop.core.values import Json

FULL_DEPTH = 8  # deeper than this, a placeholder holds only what is required
MOST_PARTS = 20_000
FORMATS = {
    "date": "2000-01-{:02}",
    "date-time": "2000-01-{:02}T00:00:00Z",
    "email": "user{}@example.invalid",
    "uri": "https://example.invalid/{}",
    "url": "https://example.invalid/{}",
    "uuid": "00000000-0000-4000-8000-{:012}",
}
LONGEST_TEXT = 20_000
CLASS_SAMPLES = {"Lu": "A", "N": "1", "Nd": "1"}  # for Unicode classes; any other is taken for a letter


def make_placeholder(schema: Json) -> Json:
    try:
        return _Maker(schema).make(schema, "text", (), 0)
    except (Unusable, Unresolvable, re.error, RecursionError):
        return None


class _Maker:
    """Builds a placeholder. `trail` is the names and references above a value; `nth` varies siblings."""

    def __init__(self, root: Json) -> None:
        self._validator = validator_for(root)
        self._keywords = {*self._validator.VALIDATORS, "exclusiveMinimum", "exclusiveMaximum"}
        self._root = root
        self._serial = itertools.count(1)
        self._parts = 0

    def make(self, schema: Json, name: str, trail: tuple[str, ...], nth: int) -> Json:
        check_stack()
        self._parts += 1
        if self._parts > MOST_PARTS:
            raise Unusable
        schema = {key: part for key, part in _merged(schema, {}).items() if key in self._keywords}
        if "$ref" in schema:
            if trail.count(schema["$ref"]) > 2:
                return None
            merged = _merged(_without(schema, "$ref"), self._target(schema["$ref"]))
            return self.make(merged, name, (*trail, schema["$ref"]), nth)
        if "allOf" in schema:
            merged = functools.reduce(_merged, schema["allOf"], _without(schema, "allOf"))
            return self.make(merged, name, trail, nth)
        for keyword in "anyOf", "oneOf":
            if keyword in schema:
                rest = _without(schema, keyword)
                branches = sorted(schema[keyword], key=lambda branch: branch == {"type": "null"})
                made = (self.make(_merged(rest, branch), name, trail, nth) for branch in branches)
                return self._fitting(schema, made)
        if "const" in schema:
            return schema["const"]
        if schema.get("enum"):
            choices = [choice for choice in schema["enum"] if choice is not None] or [None]
            return self._fitting(schema, choices[nth % len(choices) :] + schema["enum"])
        kinds = listed(schema.get("type") or _implied_type(schema))
        kinds = sorted(kinds, key=lambda kind: kind == "null")  # null last
        made = (self._of_type(kind, schema, name, trail, nth) for kind in kinds)
        return self._fitting(schema, made) if len(kinds) > 1 else next(made)

    def _of_type(self, kind: str, schema: Json, name: str, trail: tuple[str, ...], nth: int) -> Json:
        references = [step for step in trail if step]
        recursive = len(set(references)) < len(references)
        lean = recursive or len(trail) > FULL_DEPTH
        match kind:
            case "object":
                return self._object(schema, (*trail, ""), nth, lean)
            case "array":
                return self._array(schema, name, (*trail, ""), lean)
            case "string":
                return self._string(schema, name)
            case "integer" | "number":
                return self._fitting(schema, _numbers(schema))
            case "boolean":
                return True
        return None

    def _object(self, schema: Json, trail: tuple[str, ...], nth: int, lean: bool) -> Json:
        properties = schema.get("properties", {})
        required = schema.get("required", [])
        optional = [key for key, part in properties.items() if key not in required and part is not False]
        if lean:
            optional = []
        elif "maxProperties" in schema:
            optional = optional[: max(int(schema["maxProperties"]) - len(required), 0)]
        keys = [key for key in properties if key in required or key in optional]
        keys += [key for key in required if key not in properties]
        keys += [f"key{n}" for n in range(len(keys), min(int(schema.get("minProperties", 0)), MOST_PARTS))]
        other = schema.get("additionalProperties")
        return {key: self.make(properties.get(key, other), key, trail, nth) for key in keys}

    def _array(self, schema: Json, name: str, trail: tuple[str, ...], lean: bool) -> Json:
        first, rest = schema.get("prefixItems", []), schema.get("items")
        if isinstance(rest, list):
            first, rest = rest, schema.get("additionalItems")
        if "contains" in schema and not first:
            first = [_merged(rest, schema["contains"])]
        count = len(first) or (0 if lean else 2)
        count = max(count, int(schema.get("minItems", 0)))
        count = min(count, int(schema.get("maxItems", count)))
        if rest is False:
            count = min(count, len(first))
        items: list[Json] = []
        for nth in range(count):
            part = first[nth] if nth < len(first) else rest
            item = self.make(part, name, trail, nth)
            if schema.get("uniqueItems") and item in items:
                item = self.make(_merged(part, {"not": {"enum": items}}), name, trail, nth)
            if not (schema.get("uniqueItems") and item in items):
                items.append(item)
        return items

    def _string(self, schema: Json, name: str) -> Json:
        serial = next(self._serial)
        shortest = min(int(schema.get("minLength", 0)), LONGEST_TEXT)
        longest = int(schema.get("maxLength", LONGEST_TEXT))
        if schema.get("format") in FORMATS:
            return FORMATS[schema["format"]].format(serial % 28 + 1)
        text = f"{name}-{serial}".rjust(shortest, "x")[-longest:] if longest else ""
        if "pattern" not in schema:
            return text
        matches = (_matching(schema["pattern"], serial, repeats) for repeats in (1, 2, shortest))
        return self._fitting(schema, itertools.chain([text], matches))

    def _fitting(self, schema: Json, candidates: Iterable[Json]) -> Json:
        validator = self._validator.evolve(schema=schema)
        misses = []
        for candidate in candidates:
            if validator.is_valid(candidate):
                return candidate
            misses.append(candidate)
        return misses[0]

    def _target(self, reference: str) -> Json:
        root = DRAFT202012.create_resource(self._root)
        return Registry().resolver_with_root(root).lookup(reference).contents


def _implied_type(schema: Json) -> str:
    if schema.keys() & {"properties", "required", "additionalProperties"}:
        return "object"
    if schema.keys() & {"items", "prefixItems", "minItems"}:
        return "array"
    return "number" if schema.keys() & {"minimum", "maximum"} else "string"


def _without(schema: Json, keyword: str) -> Json:
    return {key: value for key, value in schema.items() if key != keyword}


def _merged(one: Json, other: Json) -> Json:
    """One schema that asks for what both do, as near as a placeholder needs."""
    one, other = (part if isinstance(part, dict) else {} for part in (one, other))
    merged = one | other
    for key in one.keys() & other.keys():
        first, second = one[key], other[key]
        if key == "properties":
            both = first.keys() & second.keys()
            merged[key] = first | second | {name: {"allOf": [first[name], second[name]]} for name in both}
        elif key == "required":
            merged[key] = list(dict.fromkeys(first + second))
        elif key == "allOf":
            merged[key] = first + second
        elif key == "items" and isinstance(first, dict) and isinstance(second, dict):
            merged[key] = {"allOf": [first, second]}
        elif key == "$ref":
            merged["allOf"] = [*merged.get("allOf", []), {"$ref": first}]
        elif key == "type":  # the only unlike types that overlap are number and integer
            merged[key] = [kind for kind in listed(first) if kind in listed(second)] or "integer"
        elif key == "enum":
            merged[key] = [choice for choice in first if choice in second]
        elif key.startswith(("min", "exclusiveMin")):
            merged[key] = max(first, second)
        elif key.startswith(("max", "exclusiveMax")):
            merged[key] = min(first, second)
    return merged


def _numbers(schema: Json) -> Iterator[float]:
    """Numbers that may fit the schema: 1, then steps inward from each bound."""
    step = schema.get("multipleOf", 1)
    names = "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"
    bounds = [schema[name] for name in names if type(schema.get(name)) in (int, float)]
    yield 1
    for distance in range(100):
        for bound in bounds or [1]:
            yield (math.ceil(bound / step) + distance) * step
            yield (math.floor(bound / step) - distance) * step
    if bounds:
        yield (min(bounds) + max(bounds)) / 2


def _matching(pattern: str, serial: int, repeats: int) -> str:
    """Text for a regular expression: its first alternatives, each repeat taken `repeats` times if it may."""
    parser, compiler = re._parser, re._compiler  # type: ignore[attr-defined]

    def write(parts: Any) -> Iterator[str]:
        for operator, operand in parts:
            match operator.name:
                case "LITERAL":
                    yield chr(operand)
                case "IN" | "ANY" | "NOT_LITERAL":
                    one = compiler.compile(parser.SubPattern(parts.state, [(operator, operand)]))
                    allowed = [character for character in string.printable + "文" if one.match(character)]
                    yield allowed[serial % min(len(allowed), 10)] if allowed else ""
                case "BRANCH":
                    yield from write(operand[1][0])
                case "SUBPATTERN":
                    yield from write(operand[-1])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    for _ in range(min(max(operand[0], repeats), operand[1], LONGEST_TEXT)):
                        yield from write(operand[2])

    # The standard parser lacks JavaScript's named groups and Unicode classes.
    plain = re.sub(r"\(\?<\w+>", "(", pattern)
    plain = re.sub(r"\\p\{(\w+)\}", lambda found: CLASS_SAMPLES.get(found[1], "a"), plain)
    return "".join(itertools.islice(write(parser.parse(plain)), LONGEST_TEXT))
