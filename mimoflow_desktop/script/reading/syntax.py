"""A JavaScript text's syntax tree, and ways to get about in it."""

import bisect
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.abandoning import Abandoned, given_up, stop_if_given_up

PIECE_BYTES = 2048
JAVASCRIPT = Language(tree_sitter_javascript.language())
FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}


class Edit(NamedTuple):
    """Replaces the bytes from `start` to `end`."""

    start: int
    end: int
    text: str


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
    """A parsed script. Offsets count UTF-8 bytes, as tree-sitter and QuickJS both do."""

    def __init__(self, source: str, file: str) -> None:
        self.file = file
        self.data = source.encode()
        self._parsed = _parsed(self.data)
        self.root, self._lines = self._parsed.root, self._parsed.lines

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        before = self.data[self._lines[line - 1] : offset].decode(errors="ignore")
        return line, len(before) + 1

    def line_of(self, offset: int) -> int:
        return bisect.bisect(self._lines, offset)

    def error(self, at: Node | int, message: str) -> ScriptError:
        line, column = self.position(at if isinstance(at, int) else at.start_byte)
        return ScriptError(self.file, line, column, message)

    def nodes(self, *types: str) -> list[Node]:
        """Every node of these types, in the order of the text."""
        stop_if_given_up()
        found = [node for name in types for node in self._parsed.by_type.get(name, ())]
        return sorted(found, key=lambda node: node.start_byte)

    def calls(self, *names: str) -> list[Node]:
        stop_if_given_up()
        return [call for name in names for call in self._parsed.calls.get(name, ())]


def line_starts(data: bytes) -> list[int]:
    return [0, *(match.end() for match in re.finditer(b"\n", data))]


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. In a broken tree that lacks it, the node itself."""
    return node.child_by_field_name(name) or node


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def arguments(call: Node) -> list[Node]:
    return parts(field(call, "arguments"))


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def function_around(node: Node) -> Node | None:
    """None for what is in the script's own body."""
    return next((outer for outer in ancestors(node) if outer.type in FUNCTIONS), None)


def entries(node: Node) -> dict[str, Node]:
    """The properties of an object literal that have a plain key."""
    found = {}
    for part in parts(node) if node.type == "object" else ():
        key = field(part, "key")
        if key.type in ("property_identifier", "shorthand_property_identifier", "string"):
            found[text(key).strip("'\"")] = part
    return found


def value_of(node: Node, key: str) -> Node:
    """Of a property of an object literal. Where the key is not plain, the object itself."""
    return field(entries(node).get(key, node), "value")
