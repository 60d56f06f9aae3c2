"""Which names a script declares and uses. Scopes are not told apart: a name declared twice is unknown."""

import functools
import re
from collections import Counter

from tree_sitter import Node

from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.reading.literals import literal_or_unset
from mimoflow_desktop.script.reading.syntax import Syntax, arguments, entries, field, parts, text
from mimoflow_desktop.script.vocabulary import Signature, Vocabulary

# What the prelude adds to the engine's own globals, besides the primitives, and what it takes away.
ADDED = {"console", "URL", "URLSearchParams", "structuredClone", "arguments"}
ADDED |= {"setTimeout", "setInterval", "clearTimeout", "clearInterval"}
REMOVED = {"WeakRef", "FinalizationRegistry"}
BINDERS = {
    "name": (
        "variable_declarator",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "class_declaration",
        "class",
    ),
    "parameter": ("arrow_function", "catch_clause"),
    "left": ("for_in_statement", "assignment_pattern"),
    "value": ("pair_pattern",),
}


class NameUsage:
    def __init__(self, syntax: Syntax, vocabulary: Vocabulary) -> None:
        self.syntax, self.vocabulary = syntax, vocabulary
        self.globals = engine_globals() | set(vocabulary)  # all that a script can use without declaring it
        self._options: dict[Node, dict[str, Node]] = {}  # several rules ask for each call's

    def calls(self, name: str) -> list[Node]:
        """Calls of a primitive, unless the script has something of its own by that name."""
        return [] if self.declared[name] else self.syntax.calls(name)

    def options(self, primitive: Signature, call: Node) -> dict[str, Node]:
        if call not in self._options:
            given = arguments(call) if primitive.options else []
            has_options = given and len(given) == len(primitive.parameters or ())
            self._options[call] = entries(given[-1]) if has_options else {}
        return self._options[call]

    def given_as(self, option: str, *primitives: str) -> list[Node]:
        """Every value that is written for an option, in calls of these primitives."""
        found = []
        for name in primitives:
            for call in self.calls(name):
                if entry := self.options(self.vocabulary[name], call).get(option):
                    found.append(field(entry, "value"))
        return found

    def first_arguments(self, name: str) -> list[Node]:
        return [first for call in self.calls(name) for first in arguments(call)[:1]]

    def value(self, node: Node) -> Json:
        """Of a literal, or else UNSET."""
        return literal_or_unset(self.syntax, node)

    def resolved(self, node: Node) -> Node:
        """A constant's value in place of its name."""
        constant = self.constant(text(node)) if node.type == "identifier" else None
        return constant or node

    def constant(self, name: str) -> Node | None:
        return self._constants.get(name) if self.declared[name] == 1 else None

    def undeclared(self) -> list[str]:
        """The names that nothing defines, and that the script does not test for."""
        unknown = self.uses.keys() - self.declared.keys() - self.globals
        if not unknown or self.syntax.nodes("with_statement") or {"globalThis", "eval"} & self.uses.keys():
            return []
        assigned = {text(field(node, "left")) for node in self.syntax.nodes("assignment_expression")}
        exported = {text(field(node, "alias")) for node in self.syntax.nodes("export_specifier")}
        return sorted(unknown - assigned - self.tested - exported)

    @functools.cached_property
    def tested(self) -> set[str]:
        """The names that the script asks the `typeof`, as it does to see whether they exist."""
        return set(re.findall(r"\btypeof[\s(]+([\w$]+)", text(self.syntax.root)))

    @functools.cached_property
    def declared(self) -> Counter[str]:
        nodes = self.syntax.nodes
        names = [field(node, name) for name, types in BINDERS.items() for node in nodes(*types)]
        lists = nodes("formal_parameters", "array_pattern", "rest_pattern")
        names += [part for node in lists for part in parts(node)]
        declared = Counter(text(name) for name in names if name.type == "identifier")
        # `({ agent }) => ...` is how a default export is given the real primitives.
        unpacked = map(text, nodes("shorthand_property_identifier_pattern"))
        declared.update(name for name in unpacked if name not in self.vocabulary)
        return declared

    @functools.cached_property
    def uses(self) -> dict[str, list[Node]]:
        """Every place where a name stands, its declaration too."""
        index: dict[str, list[Node]] = {}
        for node in self.syntax.nodes("identifier", "shorthand_property_identifier"):
            index.setdefault(text(node), []).append(node)
        return index

    @functools.cached_property
    def _constants(self) -> dict[str, Node]:
        return {
            text(field(declarator, "name")): field(declarator, "value")
            for declaration in self.syntax.nodes("lexical_declaration")
            if declaration.children[0].type == "const"
            for declarator in parts(declaration)
        }


@functools.cache
def engine_globals() -> frozenset[str]:
    """The names that JavaScript itself defines here."""
    import _quickjs

    own = _quickjs.Context().eval("Object.getOwnPropertyNames(globalThis).join()").split(",")
    return frozenset({*own, *ADDED} - REMOVED)
