"""Finds a JavaScript script's `meta`, and checks its shape."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Struct
from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.titles import headline, readable
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.reading.literals import literal
from mimoflow_desktop.script.reading.syntax import Syntax, entries, field, parts, text

Dialect = Literal["claude", "mimo"]
Filled = Annotated[str, msgspec.Meta(pattern=r"\S")]


class PhaseSpec(Struct, frozen=True):
    title: str
    detail: str = ""
    model: str | None = None


class PermissionSpec(Struct, frozen=True):
    permission: str
    patterns: list[str] = []
    reason: str = ""


class Meta(Struct, frozen=True):
    name: str
    description: str
    title: str
    group: str = ""
    run_titles: list[str] = []  # with an argument in place of each `{name}`
    when_to_use: str = ""
    model: str | None = None
    phases: list[PhaseSpec] = []
    permissions: list[PermissionSpec] = []
    args: Json | None = None  # a JSON Schema
    raw: dict[str, Json] = {}
    dialect: Dialect | None = None


class _Written(Struct, rename="camel"):
    """`meta` as a script may spell it."""

    name: Filled
    description: Filled
    when_to_use: str | None = None
    model: str | None = None
    phases: list[str | PhaseSpec] | None = None
    permissions: list[PermissionSpec] | None = None
    args: Json = None
    dialect: Dialect | None = None


def read_meta(syntax: Syntax) -> Meta:
    """Raises ScriptError."""
    declaration = meta_declaration(syntax)
    if not declaration:
        message = tr("A script starts with `export const meta = { name: ..., description: ... }`.")
        raise syntax.error(0, message)
    node = meta_value(declaration)
    raw = literal(syntax, node)
    try:
        written = msgspec.convert(raw, _Written)
    except msgspec.ValidationError as error:
        fault, _, path = str(error).partition(" - at `$")
        path = path.removesuffix("`")
        raise syntax.error(_node_at(node, path), f"meta{path}: {_reworded(fault)}") from None
    templates = raw.get("runTitle")
    return Meta(
        name=written.name,
        description=written.description,
        title=_line(raw.get("title")) or readable(written.name),
        group=_line(raw.get("group")),
        run_titles=list(filter(None, map(_line, templates if isinstance(templates, list) else [templates]))),
        when_to_use=written.when_to_use or "",
        model=written.model or None,
        phases=[PhaseSpec(phase) if isinstance(phase, str) else phase for phase in written.phases or ()],
        permissions=written.permissions or [],
        args=written.args if _is_schema(written.args) else None,
        raw=raw,
        dialect=written.dialect,
    )


def meta_declaration(syntax: Syntax) -> Node | None:
    for statement in syntax.root.named_children:
        if statement.type == "export_statement":
            for declarator in parts(field(statement, "declaration")):
                if declarator.type == "variable_declarator" and text(field(declarator, "name")) == "meta":
                    return declarator
    return None


def meta_value(declaration: Node) -> Node:
    """`meta` ends with its object, even if no `;` follows and the next line starts with a bracket."""
    first = value = field(declaration, "value")
    while first.type != "object" and first.children:
        first = first.children[0]
    rest = (value.text or b"")[first.end_byte - value.start_byte :]
    return first if first.type == "object" and re.match(rb"[ \t]*(\n|//)", rest) else value


def _node_at(node: Node, path: str) -> Node:
    """As far along a path such as `.phases[1]` as the text can be followed."""
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", path):
        if key in entries(node):
            node = field(entries(node)[key], "value")
        elif index and node.type == "array":
            node = parts(node)[int(index)]
    return node


def _reworded(fault: str) -> str:
    """What msgspec found, in the reader's language."""
    if "matching regex" in fault:
        return tr("It cannot be empty.")
    if found := re.fullmatch(r"Invalid enum value (.*)", fault):
        return tr('Expected "claude" or "mimo", got {given}.', given=found[1])
    if found := re.fullmatch(r"Object missing required field (.*)", fault):
        return tr("The required field {name} is missing.", name=found[1])
    if found := re.fullmatch(r"Expected (.*), got (.*)", fault):
        return tr("Expected {wanted}, got {given}.", wanted=found[1], given=found[2])
    return f"{fault}."


def _line(value: Json) -> str:
    """Anything but text is passed over, since other systems let a script keep what it likes in `meta`."""
    return headline(value) if isinstance(value, str) else ""


def _is_schema(args: Json) -> bool:
    """Whether `args` is a JSON Schema. Scripts for other systems keep notes of any shape there."""
    if not isinstance(args, dict):
        return False
    return isinstance(args.get("type"), str | list) or any(
        isinstance(args.get(keyword), shape)
        for keyword, shape in {"properties": dict, "required": list, "anyOf": list, "oneOf": list}.items()
    )
