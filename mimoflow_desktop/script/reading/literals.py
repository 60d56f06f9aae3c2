"""Reads JavaScript literals as data."""

import math
import re
from itertools import pairwise

from msgspec import UNSET
from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, one_line, well_formed
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.abandoning import stop_if_given_up
from mimoflow_desktop.script.reading.syntax import Syntax, field, parts, text

MAX_NESTING = 100
CONSTANTS = {"true": True, "false": False, "null": None}
ESCAPE = re.compile(
    r"\\(?:(?P<hex>u\{[\da-fA-F]+\}|u[\da-fA-F]{4}|x[\da-fA-F]{2})"
    r"|(?P<octal>[0-3][0-7]{0,2}|[4-7][0-7]?)"
    r"|(?P<other>.))",
    re.DOTALL,
)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v"}
ESCAPED |= dict.fromkeys("\n\u2028\u2029", "")


def literal(syntax: Syntax, node: Node, depth: int = 0) -> Json:
    """A literal's value. Raises ScriptError at the first part that is not a literal."""
    stop_if_given_up()
    if depth > MAX_NESTING:
        raise syntax.error(node, tr("This is nested more than {n} levels deep.", n=MAX_NESTING))
    if node.has_error:
        raise _not_literal(syntax, node)
    inner, operator = parts(node), field(node, "operator").type
    match node.type:
        case "true" | "false" | "null":
            return CONSTANTS[node.type]
        case "number":
            return _number(syntax, node)
        case "string" | "template_string" if all(part.type != "template_substitution" for part in inner):
            return _unescaped(syntax, node, text(node)[1:-1])
        case "array" if not _has_hole(node):
            return [literal(syntax, item, depth + 1) for item in inner]
        case "object":
            pairs = [(_key(syntax, pair), field(pair, "value")) for pair in inner]
            return {key: literal(syntax, item, depth + 1) for key, item in pairs if item.type != "undefined"}
        case "parenthesized_expression":
            return literal(syntax, inner[0], depth + 1)
        case "unary_expression" if operator in ("+", "-") and inner[0].type == "number":
            number = _number(syntax, inner[0])
            return -number if operator == "-" else number
        case "binary_expression" if operator == "+":
            terms = [literal(syntax, term, depth + 1) for term in _terms(node)]
            if all(isinstance(term, str) for term in terms):
                return "".join(terms)
    raise _not_literal(syntax, node)


def literal_or_unset(syntax: Syntax, node: Node) -> Json:
    try:
        return literal(syntax, node)
    except ScriptError:
        return UNSET


def _not_literal(syntax: Syntax, node: Node) -> ScriptError:
    message = tr("meta is read as data and holds only literals, not `{code}`.", code=one_line(text(node), 40))
    return syntax.error(node, message)


def _key(syntax: Syntax, pair: Node) -> str:
    if pair.type != "pair":
        raise _not_literal(syntax, pair)
    key = field(pair, "key")
    if key.type == "property_identifier":
        return _unescaped(syntax, key, text(key))
    name = str(literal(syntax, key))
    if key.type == "number" and "e" in name:  # JavaScript spells such numbers otherwise
        raise syntax.error(key, tr("Put this key in quotes."))
    return name


def _unescaped(syntax: Syntax, node: Node, written: str) -> str:
    try:
        return well_formed(ESCAPE.sub(_character, written))
    except (ValueError, OverflowError):
        raise syntax.error(node, tr("This string has an escape that is no character.")) from None


def _character(escape: re.Match[str]) -> str:
    if escape["hex"]:
        return chr(int(escape["hex"].strip("ux{}"), 16))
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    return ESCAPED.get(escape["other"], escape["other"])


def _number(syntax: Syntax, node: Node) -> float:
    digits = re.sub(r"^0(?=[0-7]+$)", "0o", text(node).lower())
    try:
        number = float(int(digits, 0) if digits.startswith(("0x", "0o", "0b")) else digits)
    except (ValueError, OverflowError):
        number = math.inf
    if math.isinf(number):
        raise syntax.error(node, tr("JSON cannot hold the number {number}.", number=one_line(digits, 40)))
    return int(number) if number.is_integer() and number <= 2**53 else number


def _has_hole(array: Node) -> bool:
    kinds = [child.type for child in array.children if child.type != "comment"]
    return any(pair in (("[", ","), (",", ",")) for pair in pairwise(kinds))


def _terms(node: Node) -> list[Node]:
    """The terms of a sum, found without recursion, since it may be long."""
    terms = []
    while node.type == "binary_expression" and field(node, "operator").type == "+":
        terms.append(field(node, "right"))
        node = field(node, "left")
    return [node, *reversed(terms)]
