"""The linter's rules: on names that mean nothing, phases, the use of results, and schemas."""

import re
from collections.abc import Iterator, Mapping

from msgspec import UNSET
from tree_sitter import Node

from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.analysis.mistakes import Mistake, misspelt, nearest, quoted
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.lookup import NAME, SUFFIXES
from mimoflow_desktop.script.reading.meta import Meta
from mimoflow_desktop.script.reading.syntax import (
    FUNCTIONS,
    Edit,
    ancestors,
    field,
    function_around,
    parts,
    text,
    value_of,
)
from mimoflow_desktop.script.vocabulary import Signature

# What an option, or `workflow()`, can name in some project, each with a line of help.
Names = Mapping[str, Mapping[str, str]]
MOST_UNDEFINED = 20  # each suggestion compares a name with all the others
PROMISE_METHODS = {"then", "catch", "finally"}
PASSING_OPERATORS = {"&&", "||", "??", "==", "!=", "===", "!==", "instanceof"}
NULLABLE = ("agent", "workflow")
# A result that stands in one of these is only handed on. Anywhere else, it may be being tested.
HANDED_ON = {"pair", "object", "array", "template_substitution", "return_statement", "spread_element"}


def mistakes_in(usage: NameUsage, names: Names, meta: Meta, meta_node: Node) -> Iterator[Mistake]:
    for rule in (_undefined, _racing_phases, _unawaited, _unguarded):
        yield from rule(usage)
    yield from _unknown_names(usage, names)
    yield from _unusable_schemas(usage, meta, meta_node)
    if declared := [phase.title for phase in meta.phases]:
        written = [*usage.first_arguments("phase"), *usage.given_as("phase", "agent", "skill")]
        uses = [usage.resolved(node) for node in written]
        yield from _undeclared_phases(usage, uses, declared, meta_node)
        yield from _unused_phases(usage, uses, declared, meta_node)


def _unknown_names(usage: NameUsage, names: Names) -> Iterator[Mistake]:
    for primitive in usage.vocabulary.values():
        for call in usage.calls(primitive.name):
            yield from _unknown_options(primitive, usage.options(primitive, call))

    types, models = (usage.given_as(option, "agent", "skill") for option in ("agentType", "model"))
    workflows = usage.first_arguments("workflow")
    for nodes, kind, message in (
        (types, "agentType", tr("There is no agent type “{name}”.")),
        (models, "model", tr("“{name}” names no model, so the run's model is used.")),
        (workflows, "workflow", tr("There is no workflow named “{name}”.")),
    ):
        if kind in names:
            yield from _unlisted(usage, nodes, names[kind], message)


def _undefined(usage: NameUsage) -> Iterator[Mistake]:
    for name in usage.undeclared()[:MOST_UNDEFINED]:
        defined = (*usage.declared, *sorted(usage.globals))
        alike = [each for each in defined if each[0].lower() == name[0].lower()]
        first = usage.uses[name][0]
        written = str if first.type == "identifier" else f"{name}: {{}}".format  # as in `{ name }`
        yield misspelt(first, tr("“{name}” is not defined.", name=name), nearest(name, alike), written)


def _unknown_options(primitive: Signature, given: dict[str, Node]) -> Iterator[Mistake]:
    known = {name for option in primitive.options for name in (option.name, *option.spellings)}
    unused = [option.name for option in primitive.options if option.name not in given]
    for name, entry in given.items():
        if name not in known:
            message = tr("{call}() has no option “{name}”.", call=primitive.name, name=name)
            written = str if entry.type == "pair" else f"{{}}: {name}".format  # as in `{ name }`
            yield misspelt(field(entry, "key"), message, nearest(name, unused), written)


def _unlisted(
    usage: NameUsage, nodes: list[Node], known: Mapping[str, str], message: str
) -> Iterator[Mistake]:
    """Paths, source text and `provider/model` are not names."""
    folded = {name.casefold() for name in known}
    for node in nodes:
        word = usage.value(node)
        is_name = isinstance(word, str) and NAME.fullmatch(word) and not word.endswith(SUFFIXES)
        if is_name and word.casefold() not in folded:
            yield misspelt(node, message.format(name=word), nearest(word, known), quoted)


def _racing_phases(usage: NameUsage) -> Iterator[Mistake]:
    for call in usage.calls("phase"):
        if batch := _batch_around(call):
            message = tr(
                "phase() inside {batch}() also moves the agents of other branches. "
                "Give the agent a “phase” option instead."
            )
            yield Mistake(field(call, "function"), message.format(batch=batch))


def _undeclared_phases(
    usage: NameUsage, uses: list[Node], declared: list[str], meta_node: Node
) -> Iterator[Mistake]:
    listed = parts(value_of(meta_node, "phases"))
    for use in uses:
        title = usage.value(use)
        if not isinstance(title, str) or title in declared:
            continue
        message = tr("The phase “{title}” is not in meta.phases.", title=title)
        if suggestion := nearest(title, declared):
            yield misspelt(use, message, suggestion, quoted)
        elif len(listed) == len(declared):
            end = listed[-1].end_byte
            yield Mistake(use, message, Edit(end, end, f", {quoted(title)}"))
        else:
            yield Mistake(use, message)


def _unused_phases(
    usage: NameUsage, uses: list[Node], declared: list[str], meta_node: Node
) -> Iterator[Mistake]:
    titles = [usage.value(use) for use in uses]
    passed_on = len(usage.uses.get("phase", ())) > len(usage.calls("phase"))
    if UNSET in titles or usage.calls("workflow") or passed_on:
        return  # a computed title, or a child workflow's, may be any of them
    body = usage.syntax.data[meta_node.end_byte :].decode()
    for node, title in zip(parts(value_of(meta_node, "phases")), declared, strict=False):
        if title not in titles and not re.search(f"""(["'`]){re.escape(title)}\\1""", body):
            yield Mistake(node, tr("The phase “{title}” is declared but never used.", title=title))


def _unawaited(usage: NameUsage) -> Iterator[Mistake]:
    for name in (name for name, primitive in usage.vocabulary.items() if primitive.awaited):
        for call in usage.calls(name):
            parent = call.parent or call
            if parent.type == "expression_statement":
                message = tr("Nothing awaits this {name}(), so it is cancelled if the script ends first.")
            elif any(map(_takes_as_value, _uses(usage, call))):
                message = tr("{name}() gives a promise, which is used as its result. Add “await”.")
            else:
                continue
            sure = parent.type in ("expression_statement", "variable_declarator") and _may_await(call)
            fix = Edit(call.start_byte, call.start_byte, "await ") if sure else None
            yield Mistake(field(call, "function"), message.format(name=name), fix)


def _unguarded(usage: NameUsage) -> Iterator[Mistake]:
    for name in NULLABLE:
        for call in usage.calls(name):
            if not (result := call.parent) or result.type != "await_expression":
                continue
            uses = [_bracketed(use) for use in _uses(usage, result)]
            risky = [use for use in uses if _takes_apart(use)]
            only_used = all(use in risky or (use.parent or use).type in HANDED_ON for use in uses)
            if risky and only_used and not _is_caught(risky[0]):
                message = tr(
                    "{name}() gives null when it fails, and then this throws. Test the result first."
                )
                yield Mistake(risky[0], message.format(name=name))


def _batch_around(node: Node) -> str | None:
    """The name of the `parallel` or `pipeline` that this is in a branch of."""
    in_function = False
    for outer in ancestors(node):
        in_function |= outer.type in FUNCTIONS
        if in_function and outer.type == "call_expression":
            callee = field(outer, "function")
            if callee.type == "identifier" and text(callee) in ("parallel", "pipeline"):
                return text(callee)
    return None


def _uses(usage: NameUsage, value: Node) -> list[Node]:
    """Where a value is used: in place, or through the constant that it is given to."""
    parent = value.parent or value
    name = field(parent, "name")
    if parent.type == "variable_declarator" and name.type == "identifier" and usage.constant(text(name)):
        return [use for use in usage.uses[text(name)] if use != name]
    return [value]


def _may_await(node: Node) -> bool:
    owner = function_around(node)
    return not owner or any(child.type == "async" for child in owner.children)


def _is_caught(node: Node) -> bool:
    return any(outer.type == "try_statement" for outer in ancestors(node)) or bool(_batch_around(node))


def _bracketed(node: Node) -> Node:
    while node.parent and node.parent.type == "parenthesized_expression":
        node = node.parent
    return node


def _takes_apart(node: Node) -> bool:
    """Whether this use throws on null."""
    parent = node.parent or node
    match parent.type:
        case "member_expression" | "subscript_expression":
            return field(parent, "object") == node and not parent.child_by_field_name("optional_chain")
        case "variable_declarator":
            return field(parent, "name").type != "identifier"
    return parent.type == "for_in_statement" and field(parent, "operator").type == "of"


def _takes_as_value(node: Node) -> bool:
    """Whether this use makes no sense for a promise."""
    parent = node.parent or node
    match parent.type:
        case "member_expression":
            return text(field(parent, "property")) not in PROMISE_METHODS
        case "binary_expression":
            return field(parent, "operator").type not in PASSING_OPERATORS
        case "variable_declarator":
            return field(parent, "name").type != "identifier"
        case "arguments":
            return text(field(parent.parent or parent, "function")) in ("JSON.stringify", "JSON.parse", "log")
        case "parenthesized_expression":
            return (parent.parent or parent).type == "if_statement" or _takes_as_value(parent)
        case "unary_expression":
            return field(parent, "operator").type not in ("void", "typeof")
    return parent.type in (
        "template_substitution",
        "subscript_expression",
        "spread_element",
        "for_in_statement",
    )


def _unusable_schemas(usage: NameUsage, meta: Meta, meta_node: Node) -> Iterator[Mistake]:
    if meta.args is not None and (problem := schemas.schema_problem(meta.args)):
        message = tr("meta.args is not a usable JSON Schema: {problem}", problem=problem)
        yield Mistake(value_of(meta_node, "args"), message, severity="error")
    for node in set(map(usage.resolved, usage.given_as("schema", "agent", "skill", "ask"))):
        schema = usage.value(node)
        if schema not in (UNSET, None, False) and (problem := schemas.schema_problem(schema)):
            message = tr("This is not a usable JSON Schema: {problem}", problem=problem)
            yield Mistake(node, message, severity="error")
