"""How a call's result is used: awaited first, and allowed to be null."""

from collections.abc import Iterator

from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.analysis.findings import Finding
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.reading.syntax import FUNCTIONS, Edit, ancestors, field, function_around, text

PROMISE_METHODS = {"then", "catch", "finally"}
PASSING_OPERATORS = {"&&", "||", "??", "==", "!=", "===", "!==", "instanceof"}
NULLABLE = ("agent", "workflow")
# A result that stands in one of these is only handed on. Anywhere else, it may be being tested.
HANDED_ON = {"pair", "object", "array", "template_substitution", "return_statement", "spread_element"}


def result_findings(usage: NameUsage) -> Iterator[Finding]:
    yield from _unawaited(usage)
    yield from _unguarded(usage)


def _unawaited(usage: NameUsage) -> Iterator[Finding]:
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
            yield Finding(field(call, "function"), message.format(name=name), fix)


def _unguarded(usage: NameUsage) -> Iterator[Finding]:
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
                yield Finding(risky[0], message.format(name=name))


def batch_around(node: Node) -> str | None:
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
    return any(outer.type == "try_statement" for outer in ancestors(node)) or bool(batch_around(node))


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
