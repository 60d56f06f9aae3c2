"""A script's syntax tree, and the literals in it read as data."""

import bisect
import functools
import math
import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from mimoflow_desktop.core.values import Json, one_line, well_formed
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.abandoning import Abandoned, given_up, stop_if_given_up

MAX_NESTING = 100
PIECE_BYTES = 2048
JAVASCRIPT = Language(tree_sitter_javascript.language())
FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
ESCAPE = re.compile(
    r"\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))", re.DOTALL
)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v"}
ESCAPED |= dict.fromkeys("\n\u2028\u2029", "")
CONSTANTS = {"true": True, "false": False, "null": None}


class _Parsed:
    """One text's tree and indexes, which the reader, the compiler and the linter share."""

    def __init__(self, data: bytes) -> None:
        # The parser keeps the GIL except while it asks for text, so it is fed in pieces: the window paints
        # in between. The second parse only reuses that tree, to give its nodes the whole text.
        parser, cancelled = Parser(JAVASCRIPT), given_up.get()
        tree = parser.parse(lambda at, _: b"" if cancelled() else data[at : at + PIECE_BYTES])
        stop_if_given_up()
        self.root = parser.parse(data, tree).root_node
        self.lines = line_starts(data)

    @functools.cached_property
    def by_type(self) -> dict[str, list[Node]]:
        index: dict[str, list[Node]] = {}
        cursor, cancelled = self.root.walk(), given_up.get()
        while True:
            if node := cursor.node:
                index.setdefault(node.type, []).append(node)
            if not cursor.goto_first_child():
                while not cursor.goto_next_sibling():
                    if not cursor.goto_parent():
                        return index
                    if cancelled():
                        raise Abandoned

    @functools.cached_property
    def calls(self) -> dict[str, list[Node]]:
        index: dict[str, list[Node]] = {}
        for call in self.by_type.get("call_expression", ()):
            if (callee := field(call, "function")).type == "identifier":
                index.setdefault(text(callee), []).append(call)
        return index


_parsed = functools.lru_cache(maxsize=2)(_Parsed)


class Syntax:
    """Offsets count UTF-8 bytes, as tree-sitter and QuickJS both do."""

    def __init__(self, source: str, file: str) -> None:
        self.file = file
        self.data = source.encode()
        self._parsed = _parsed(self.data)
        self.root, self._lines = self._parsed.root, self._parsed.lines

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect(self._lines, offset)
        return line, len(self.data[self._lines[line - 1] : offset].decode(errors="ignore")) + 1

    def line_of(self, offset: int) -> int:
        return bisect.bisect(self._lines, offset)

    def error(self, at: Node | int, message: str) -> ScriptError:
        return ScriptError(self.file, *self.position(at if isinstance(at, int) else at.start_byte), message)

    def nodes(self, *types: str) -> list[Node]:
        """Every node of these types, in the order of the text."""
        stop_if_given_up()
        found = [node for name in types for node in self._parsed.by_type.get(name, ())]
        return sorted(found, key=lambda node: node.start_byte)

    def calls(self, *names: str) -> list[Node]:
        stop_if_given_up()
        return [call for name in names for call in self._parsed.calls.get(name, ())]

    def literal(self, node: Node, depth: int = 0) -> Json:
        """The value of a literal. Raises ScriptError at the first part that is anything else."""
        stop_if_given_up()
        if depth > MAX_NESTING:
            raise self.error(node, f"This is nested more than {MAX_NESTING} levels deep.")
        inner = parts(node)
        operator = node.child_by_field_name("operator")
        match node.type:
            case _ if node.has_error:
                pass
            case "true" | "false" | "null":
                return CONSTANTS[node.type]
            case "number":
                return self._number(node)
            case "string" | "template_string" if all(part.type != "template_substitution" for part in inner):
                return self._unescaped(node, text(node)[1:-1])
            case "array" if not _has_hole(node):
                return [self.literal(item, depth + 1) for item in inner]
            case "object":
                pairs = [(self._key(pair), field(pair, "value")) for pair in inner]
                return {k: self.literal(v, depth + 1) for k, v in pairs if v.type != "undefined"}
            case "parenthesized_expression":
                return self.literal(inner[0], depth + 1)
            case "unary_expression" if operator and operator.type in "+-" and inner[0].type == "number":
                return self._number(inner[0]) * (-1 if operator.type == "-" else 1)
            case "binary_expression" if _is_sum(node):
                terms = [self.literal(term, depth + 1) for term in _terms(node)]
                if all(isinstance(term, str) for term in terms):
                    return "".join(terms)
        raise self._not_literal(node)

    def _not_literal(self, node: Node) -> ScriptError:
        return self.error(
            node, f"meta is read as data and holds only literals, not `{one_line(text(node), 40)}`."
        )

    def _key(self, pair: Node) -> str:
        if pair.type != "pair":
            raise self._not_literal(pair)
        key = field(pair, "key")
        if key.type == "property_identifier":
            return self._unescaped(key, text(key))
        name = str(self.literal(key))
        if key.type == "number" and "e" in name:  # JavaScript spells such numbers otherwise
            raise self.error(key, "Put this key in quotes.")
        return name

    def _unescaped(self, node: Node, written: str) -> str:
        def unescape(match: re.Match[str]) -> str:
            if match[5]:
                return ESCAPED.get(match[5], match[5])
            return chr(int(match[match.lastindex or 0], 8 if match[4] else 16))

        try:
            return well_formed(ESCAPE.sub(unescape, written))
        except (ValueError, OverflowError):
            raise self.error(node, "This string has an escape that is no character.") from None

    def _number(self, node: Node) -> float:
        digits = re.sub(r"^0(?=[0-7]+$)", "0o", text(node).lower())
        try:
            number = float(int(digits, 0) if digits[:2] in ("0x", "0o", "0b") else digits)
        except (ValueError, OverflowError):
            number = math.inf
        if math.isinf(number):
            raise self.error(node, f"JSON cannot hold the number {one_line(digits, 40)}.")
        return int(number) if number.is_integer() and number <= 2**53 else number


def line_starts(data: bytes) -> list[int]:
    return [0, *(match.end() for match in re.finditer(b"\n", data))]


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. In a broken tree that lacks it, the node itself."""
    return node.child_by_field_name(name) or node


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def entries(node: Node) -> dict[str, Node]:
    """The properties of an object literal that have a plain key."""
    found = {}
    for part in parts(node) if node.type == "object" else ():
        key = field(part, "key")
        if key.type in ("property_identifier", "shorthand_property_identifier", "string"):
            found[text(key).strip("'\"")] = part
    return found


def _has_hole(array: Node) -> bool:
    kinds = [child.type for child in array.children if child.type != "comment"]
    return any(pair in (("[", ","), (",", ",")) for pair in pairwise(kinds))


def _is_sum(node: Node) -> bool:
    return node.type == "binary_expression" and field(node, "operator").type == "+"


def _terms(node: Node) -> list[Node]:
    """A long sum leans left, so it is followed without recursion."""
    terms = []
    while _is_sum(node):
        terms.append(field(node, "right"))
        node = field(node, "left")
    return [node, *reversed(terms)]
