"""Follows `args` into the variables that hold it whole, as in `const a = JSON.parse(args) || {}`."""

from tree_sitter import Node

from mimoflow_desktop.script.reading.syntax import (
    FUNCTIONS,
    Syntax,
    ancestors,
    arguments,
    field,
    function_around,
    parts,
    text,
)

SCOPES = FUNCTIONS | {"statement_block", "for_statement", "for_in_statement", "catch_clause"}
DEEPEST = 40  # of an expression that is followed
PASS_THROUGH = {"JSON.parse", "Object.assign", "Object.freeze", "structuredClone"}
TOP_LEVEL = 0
Variable = tuple[int, str]  # the id of the scope that declares it, and its name


class ArgsFlow:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self._functions = {_name_of(node): node for node in syntax.nodes(*FUNCTIONS)}
        self._declared = {
            (_scope(name), text(name))
            for node in syntax.nodes("variable_declarator", "for_in_statement", *FUNCTIONS)
            for name in _declared_by(node)
        }
        self._returns: dict[int, list[Node]] = {}
        for node in syntax.nodes("return_statement"):
            if function := function_around(node):
                self._returns.setdefault(function.id, []).extend(parts(node))
        self._holders: set[Variable] = {(TOP_LEVEL, "args")}
        self._holder_names = {"args"}  # saves looking for the scope of every other name
        self._find_holders()

    def carries(self, node: Node, trail: tuple[int, ...] = ()) -> bool:
        """Whether the expression can be `args` itself."""
        if node.type == "identifier":
            return text(node) in self._holder_names and self._variable(node) in self._holders
        if len(trail) > DEEPEST or node.id in trail:
            return False
        return any(self.carries(source, (*trail, node.id)) for source in self._sources(node))

    def uses_of(self, name: Node) -> list[Node]:
        """Every place where that variable stands, its declaration too."""
        alike = [use for use in self.syntax.nodes("identifier") if text(use) == text(name)]
        return [use for use in alike if self._variable(use) == self._variable(name)]

    def passed_as(self, parameter: Node) -> list[tuple[Node, Node]]:
        """Each argument that is given for a parameter of the function around it, with that call."""
        function = function_around(parameter)
        if not function:
            return []
        return [
            (given, call)
            for call in self.syntax.calls(_name_of(function))
            for name, given in _bound(function, call)
            if text(name) == text(parameter)
        ]

    def _find_holders(self) -> None:
        bindings = self._bindings()
        while True:
            found = {self._variable(name) for name, value in bindings if self.carries(value)}
            if found <= self._holders:
                return
            self._holders |= found
            self._holder_names |= {name for _, name in found}

    def _bindings(self) -> list[tuple[Node, Node]]:
        """Each name that is given a value by a declaration, an assignment or a call, with that value."""
        nodes = self.syntax.nodes
        bindings = [(field(node, "name"), field(node, "value")) for node in nodes("variable_declarator")]
        bindings += [(field(node, "left"), field(node, "right")) for node in nodes("assignment_expression")]
        for name, function in self._functions.items():
            for call in self.syntax.calls(name):
                bindings += _bound(function, call)
        return [(name, value) for name, value in bindings if name.type == "identifier"]

    def _sources(self, node: Node) -> list[Node]:
        """The expressions whose value this one can have."""
        operator = field(node, "operator").type
        match node.type:
            case "parenthesized_expression" | "spread_element":
                return parts(node)
            case "object":
                return [part for part in parts(node) if part.type == "spread_element"]
            case "ternary_expression":
                return [field(node, "consequence"), field(node, "alternative")]
            case "binary_expression" if operator in ("||", "??"):
                return [field(node, "left"), field(node, "right")]
            case "binary_expression" if operator == "&&":
                return [field(node, "right")]
            case "call_expression":
                return self._results(node)
        return []

    def _results(self, call: Node) -> list[Node]:
        callee = field(call, "function")
        if text(callee) in PASS_THROUGH:
            return arguments(call)
        inline = parts(callee)[0] if callee.type == "parenthesized_expression" else callee
        function = self._functions.get(text(callee), inline)
        if function.type not in FUNCTIONS:
            return []
        return self._returns.get(function.id) or [field(function, "body")]

    def _variable(self, name: Node) -> Variable:
        word = text(name)
        for outer in ancestors(name):
            if (outer.id, word) in self._declared:
                return outer.id, word
        return TOP_LEVEL, word


def _scope(name: Node) -> int:
    return next((outer.id for outer in ancestors(name) if outer.type in SCOPES), TOP_LEVEL)


def _declared_by(node: Node) -> list[Node]:
    if node.type not in FUNCTIONS:
        return [field(field(node, "left"), "name")]
    listed = node.child_by_field_name("parameters")
    return [field(each, "left") for each in parts(listed)] if listed else [field(node, "parameter")]


def _bound(function: Node, call: Node) -> list[tuple[Node, Node]]:
    return list(zip(_declared_by(function), arguments(call), strict=False))


def _name_of(function: Node) -> str:
    """Its own, or that of the variable it is declared as."""
    name = function.child_by_field_name("name") or (function.parent or function).child_by_field_name("name")
    return text(name) if name else ""
