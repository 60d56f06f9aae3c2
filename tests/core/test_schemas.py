import functools
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.core import language
from mimoflow_desktop.core.schemas import placeholder, problems, problems_for_model, schema_problem

TEXT = {"type": "string"}
NODE = {"$ref": "#/$defs/node"}


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def array(items, **more):
    return {"type": "array", "items": items, **more}


USABLE = {
    "anything": {},
    "true": True,
    "record": record(a=TEXT, b={"type": "boolean"}, c=array(record(d={"type": "number"}))),
    "undeclared required": {"required": ["a"], "additionalProperties": {"type": "integer"}},
    "property counts": {"properties": {"a": TEXT, "b": TEXT}, "maxProperties": 1, "minProperties": 1},
    "enum and const": record(a={"type": "integer", "enum": ["x", 2]}, b={"const": None}),
    "low bound": {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 7},
    "high bound": {"type": "number", "maximum": -2.5},
    "narrow bounds": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    "draft 4 bound": {"type": "integer", "minimum": 5, "exclusiveMinimum": True},
    "lengths": record(a=TEXT | {"minLength": 50}, b=TEXT | {"maxLength": 2}, c=TEXT | {"maxLength": 0}),
    "pattern": TEXT | {"pattern": r"^(fix|feat)/[A-Z]{2,}-\d+[^\s]?\.md$"},
    "JavaScript pattern": TEXT | {"pattern": r"^(?<word>\p{L}+)$"},
    "tuple": {"type": "array", "prefixItems": [TEXT, {"type": "integer"}], "items": False},
    "draft 7 tuple": array([TEXT, {"type": "null"}]),
    "unique numbers": array({"type": "integer"}, uniqueItems=True, minItems=4),
    "unique choices": array({"enum": ["only"]}, uniqueItems=True),
    "contains": array(TEXT, contains={"const": "x"}),
    "one of": {"oneOf": [{"type": "integer"}, {"type": "number"}, TEXT]},
    "all of": {"allOf": [record(a={"type": "number", "minimum": 3}), record(a={"type": "integer"}, b=TEXT)]},
    "tree": {"$defs": {"node": record(name=TEXT, children=array(NODE))}} | NODE,
    "list": {"$defs": {"node": record(next={"anyOf": [NODE, {"type": "null"}]})}} | NODE,
    "optional self": {"type": "object", "properties": {"left": {"$ref": "#"}, "right": {"$ref": "#"}}},
    "definitions": {"definitions": {"a b": TEXT}} | record(a={"$ref": "#/definitions/a%20b"}),
    "deep arrays": functools.reduce(lambda inner, _: array(inner), range(63), TEXT),
    "unknown draft and keywords": {"$schema": "https://example.invalid/s", "colour": 1} | TEXT,
    "a property named $ref": record(**{"$ref": TEXT}),
    "required twice": {"type": "object", "required": ["a", "a"]},
}


@pytest.mark.parametrize("case", USABLE)
def test_a_placeholder_fits(case):
    schema = USABLE[case]
    assert schema_problem(schema) is None
    assert problems(schema, placeholder(schema)) == []


def test_a_placeholder_exercises_a_script():
    schema = record(ok={"type": "boolean"}, files=array(TEXT), one=array(TEXT, maxItems=1))
    schema["properties"]["note"] = {"type": ["null", "string"]}
    assert placeholder(schema) == {
        "ok": True,
        "files": ["files-1", "files-2"],
        "one": ["one-3"],
        "note": "note-4",
    }


def test_a_placeholder_has_a_bounded_size():
    assert placeholder(array(array(TEXT, minItems=10**9), minItems=10**9)) is None


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("object", "must be an object"),
        (record(a={"type": "text"}), '$.properties.a.type: "text" is not'),
        ({"required": "a"}, "$.required"),
        ({"$ref": "#/$defs/none"}, "is not in this schema"),
        (record(a={"$ref": "http://127.0.0.1:1/s.json"}), "is not in this schema"),
        ({"$ref": "#"}, "refers to itself"),
        (record(a={"pattern": "("}), "is not a regular expression"),
        ({"type": "null", "not": {"$ref": "#"}}, "refers to itself"),
        ({"required": ["a"], "$ref": "#/required"}, "is not in this schema"),
        (functools.reduce(lambda inner, _: array(inner), range(400), TEXT), "more than 64 levels"),
    ],
)
def test_an_unusable_schema(schema, message):
    assert message in schema_problem(schema)
    assert "cannot be used" in problems(schema, 1)[0]


def test_a_pattern_that_only_javascript_reads_is_enforced():
    schema = {"pattern": r"^(?<twice>\u{6587})\k<twice>[^]$"}
    assert not problems(schema, "文文\n") and "does not match" in problems(schema, "文x\n")[0]


def test_problems_are_short_and_say_where():
    schema = record(items=array(record(n={"type": "integer"})), note=TEXT | {"nullable": True})
    assert problems(schema, {"items": [{"n": 1}, {"n": True}, {}], "note": None}) == [
        "$.items[1].n: true is not of type integer",
        "$.items[2]: 'n' is a required property",
    ]
    many = problems(array(TEXT | {"maxLength": 1}), ["文" * 10_000] * 100)
    assert len(many) == 10 and all(len(line) < 100 and "is too long" in line for line in many)


@pytest.mark.parametrize(
    ("schema", "value", "message"),
    [
        ({"required": ["a", "{b}"]}, {"a": 1}, "'{b}' is a required property"),
        (TEXT | {"nullable": True}, 1, "1 is not of type string | null"),
        (record(a=TEXT) | {"additionalProperties": False}, {"a": "", "b": 1}, 'only these properties are allowed: ["a"]'),
        ({"enum": ["文"]}, "{x}", '"{x}" is not one of ["文"]'),
        ({"const": None}, 1, "1 is not null"),
        ({"pattern": r"\S"}, " ", r'" " does not match \S'),
        ({"exclusiveMinimum": 1}, 1, "1 is the limit itself, which is not allowed"),
        ({"maximum": 1}, 2, "2 is greater than the maximum of 1"),
        ({"minItems": 2}, [1], "[1] is too short: the least is 2"),
        ({"not": TEXT}, "a", '"a" breaks the rule not: {"type": "string"}'),
        (False, 1, "1 is not allowed here"),
    ],
)  # fmt: skip
def test_a_person_is_told_in_their_language_and_a_model_in_english(monkeypatch, schema, value, message):
    for_model = problems_for_model(schema, value)
    monkeypatch.setattr(language, "_translate", "«{}»".format)
    assert problems(schema, value) == [f"$: «{message}»"]
    assert problems_for_model(schema, value) == for_model and len(for_model) == 1


def test_jsonschema_is_not_imported_until_needed():
    code = "import sys, mimoflow_desktop.script.analysis.lint; sys.exit('jsonschema' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def schemas_of(inner):
    counts, numbers = st.integers(0, 3), st.sampled_from([-1, 0, 0.5, 7, 1e300])
    names, kinds = st.sampled_from("ab"), st.sampled_from(["object", "array", "string", "integer", "null"])
    keywords = {
        "type": kinds | st.lists(kinds, max_size=2),
        "enum": st.lists(st.sampled_from([None, 1, "a"]), max_size=2),
        "required": st.lists(names, max_size=2) | st.booleans(),
        "items": inner | st.lists(inner, max_size=2),
        "pattern": st.sampled_from(["^a+$", "(", "(?=b)c"]),
        "$ref": st.sampled_from(["#", "#/properties/a", "#/required", "#/type/x", "#a"]),
        "exclusiveMinimum": numbers | st.booleans(),
        "patternProperties": st.dictionaries(st.sampled_from(["a", "("]), inner, max_size=1),
        "properties": st.dictionaries(names, inner),
        **dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], st.lists(inner, max_size=2)),
        **dict.fromkeys(["not", "contains", "additionalProperties"], inner),
        **dict.fromkeys(["minItems", "maxItems", "minLength", "maxProperties"], counts),
        **dict.fromkeys(["minimum", "maximum", "multipleOf"], numbers),
    }
    chosen = st.lists(st.sampled_from(list(keywords)), max_size=4)
    return chosen.flatmap(lambda keys: st.fixed_dictionaries({key: keywords[key] for key in keys}))


@settings(max_examples=200)
@given(st.recursive(st.booleans() | st.just(TEXT), schemas_of, max_leaves=6))
def test_any_schema_gets_an_answer(schema):
    found = problems(schema, placeholder(schema))
    assert all(line.startswith("$") for line in found)
    assert found or schema_problem(schema) is None
