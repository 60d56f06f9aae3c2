"""What a launch form can learn from a script's code: the arguments it reads, and whether it isolates."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET
from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.analysis.flow import ArgsFlow
from mimoflow_desktop.script.reading.literals import literal_or_unset
from mimoflow_desktop.script.reading.syntax import Syntax, ancestors, field, parts, text

NUMBER_READERS = {"Number", "parseInt", "parseFloat", "Number.isInteger", "Number.isFinite"}
NUMBER_READERS |= {"Math.min", "Math.max", "Math.floor"}
LIST_METHODS = {"map", "filter", "forEach", "join", "flatMap", "some", "every", "reduce", "entries"}
TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
# A value inside one of these may still be what the code further out works on.
PASSING = {"&&", "||", "??", "parenthesized_expression", "call_expression"}
Guess = dict[str, Json]  # part of a schema


def uses_worktrees(syntax: Syntax) -> bool:
    strings = syntax.nodes("string", "template_string")
    return bool(syntax.calls("worktree")) or any(text(node)[1:-1] == "worktree" for node in strings)


def inferred_args(syntax: Syntax) -> Json:
    """A guess at a schema for `args`. A script's own fallbacks are `examples`, so none is ever sent."""
    flow = ArgsFlow(syntax)
    properties: dict[str, Guess] = {}
    for node in syntax.nodes("member_expression", "subscript_expression", "object_pattern"):
        reads = _unpacked(flow, node) if node.type == "object_pattern" else _accessed(flow, node)
        for name, guess in reads:
            properties[name] = guess | properties.get(name, {})
    uses = [node for node in syntax.nodes("identifier") if text(node) == "args" and flow.carries(node)]
    if uses and not properties:
        return _used_whole([_guess(flow, node) for node in uses])
    return {"type": "object", "properties": {name: _settled(guess) for name, guess in properties.items()}}


def _used_whole(guesses: list[Guess]) -> Json:
    is_text = any(guess.get("type") == "string" for guess in guesses)
    chosen = {} if is_text else _first_known(guesses)
    return {"title": tr("Input"), "format": "multiline"} | _settled(chosen)


def _first_known(guesses: Iterable[Guess]) -> Guess:
    return next((guess for guess in guesses if guess), {})


def _settled(guess: Guess) -> Json:
    """What nothing is known of is text."""
    if guess.get("type") == "array":
        return {"items": {"type": "string"}} | guess
    return {"type": "string"} | guess


def _unpacked(flow: ArgsFlow, pattern: Node) -> Iterator[tuple[str, Guess]]:
    """The properties in `const { a, b = 2 } = args`."""
    assert pattern.parent
    source = pattern.parent.child_by_field_name("value") or pattern.parent.child_by_field_name("right")
    if not source or not flow.carries(source):
        return
    for part in parts(pattern):
        name, default = field(field(part, "key"), "left"), field(field(part, "value"), "right")
        if name.type in ("property_identifier", "shorthand_property_identifier_pattern"):
            yield text(name), _like(flow.syntax, default)


def _accessed(flow: ArgsFlow, node: Node) -> Iterator[tuple[str, Guess]]:
    """The property in `args.a` or `args["a"]`, or those that a helper's `args[name]` is called for."""
    assert node.parent
    key = field(field(node, "property"), "index")
    is_method = field(node.parent, "function") == node or text(key) in ("length", "join")
    is_written = node.parent.type == "assignment_expression" and field(node.parent, "left") == node
    if is_method or is_written or not flow.carries(field(node, "object")):
        return
    named = flow.passed_as(key) if key.type == "identifier" else [(key, node)]
    for name, use in named:
        if name.type in ("property_identifier", "string"):
            yield text(name).strip("'\""), _guess(flow, use)


def _guess(flow: ArgsFlow, node: Node, direct: bool = True) -> Guess:
    """What the code around a value says of its type. A `direct` one is followed into its variable."""
    guess: Guess = {}
    for outer in ancestors(node):
        if outer.type == "arguments" and _callee(outer) in NUMBER_READERS:
            guess, node = {"type": "number"}, outer.parent or outer
            continue
        if outer.type == "variable_declarator" and direct and not guess:
            return _first_known(_guess(flow, use, direct=False) for use in flow.uses_of(field(outer, "name")))
        if (certain := _shown_by(outer, direct)) is not None:
            return certain
        if like := _like_fallback(flow.syntax, node, outer):
            return like | guess
        if field(outer, "operator").type not in PASSING:
            break
        node = outer
    return guess


def _callee(arguments: Node) -> str:
    return text(field(arguments.parent or arguments, "function"))


def _shown_by(outer: Node, direct: bool) -> Guess | None:
    """The type that a test or an operation needs. None if this is neither."""
    parent, operator, right = outer.parent or outer, field(outer, "operator").type, field(outer, "right")
    match outer.type:
        case "arguments" if _callee(outer) == "Array.isArray":
            return {"type": "array"}
        case "member_expression" if text(field(outer, "property")) in LIST_METHODS:
            return {"type": "array"}
        case "for_in_statement" if operator == "of":
            return {"type": "array"}
        case "unary_expression" if operator == "!" and direct and text(parent).startswith("!!"):
            return {"type": "boolean"}
        case "unary_expression" if operator == "typeof":
            kind = text(field(parent, "right"))[1:-1]
            return {"type": kind} if kind in ("string", "number", "boolean") else {}
        case "binary_expression" if "=" in operator and right.type == "true":
            return {"type": "boolean"}
        case "binary_expression" if "=" in operator and right.type == "false":
            return {"type": "boolean", "default": True}
    return None


def _like_fallback(syntax: Syntax, node: Node, outer: Node) -> Guess:
    """From `node || fallback`, or `test ? node : fallback`."""
    if field(outer, "operator").type in ("||", "??") and field(outer, "right") != node:
        return _like(syntax, field(outer, "right"))
    if outer.type == "ternary_expression" and field(outer, "consequence") == node:
        return _like(syntax, field(outer, "alternative"))
    return {}


def _like(syntax: Syntax, fallback: Node) -> Guess:
    """The schema of a fallback that is a literal, or a constant that holds one."""
    if fallback.type == "identifier":
        for declarator in syntax.nodes("variable_declarator"):
            if text(field(declarator, "name")) == text(fallback):
                fallback = field(declarator, "value")
                break
    value = literal_or_unset(syntax, fallback)
    if value is UNSET or value is None:
        return {}
    if value is True:
        return {"type": "boolean", "default": True}
    if not value:
        return {"type": TYPES[type(value)]}
    if isinstance(value, list):
        return {"type": "array", "items": {"type": TYPES.get(type(value[0]), "string")}}
    return {"type": TYPES[type(value)], "examples": [value]}
