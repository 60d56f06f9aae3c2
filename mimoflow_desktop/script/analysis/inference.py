"""What a launch form can learn from a script's code: the arguments it reads, and whether it isolates."""

from contextlib import suppress

from tree_sitter import Node

from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.syntax import FUNCTIONS, Syntax, ancestors, field, parts, text

SCOPES = FUNCTIONS | {"statement_block", "for_statement", "for_in_statement", "catch_clause"}
DEEPEST = 40  # of an expression that is followed
NUMBER_READERS = {"Number", "parseInt", "parseFloat", "Number.isInteger", "Number.isFinite"}
NUMBER_READERS |= {"Math.min", "Math.max", "Math.floor"}
LIST_METHODS = {"map", "filter", "forEach", "join", "flatMap", "some", "every", "reduce", "entries"}
PASS_THROUGH = {"JSON.parse", "Object.assign", "Object.freeze", "structuredClone"}
TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
Variable = tuple[int, str]  # the id of the scope that declares it, and its name


def uses_worktrees(syntax: Syntax) -> bool:
    strings = syntax.nodes("string", "template_string")
    return bool(syntax.calls("worktree")) or any(text(node)[1:-1] == "worktree" for node in strings)


def inferred_args(syntax: Syntax) -> Json:
    """A guess at a schema for `args`. A script's own fallbacks are `examples`, so none is ever sent."""
    flow = _Flow(syntax)
    properties: dict[str, Json] = {}
    for node in syntax.nodes("member_expression", "subscript_expression", "object_pattern"):
        for name, guess in flow.reads(node):
            properties[name] = guess | properties.get(name, {})
    uses = [node for node in syntax.nodes("identifier") if text(node) == "args" and flow.carries(node)]
    if properties or not uses:
        return {"type": "object", "properties": {name: _settled(each) for name, each in properties.items()}}
    guesses = [flow.guess(node) for node in uses]
    is_text = any(guess.get("type") == "string" for guess in guesses)
    whole = next((guess for guess in guesses if guess and not is_text), {})
    return {"title": "Input", "format": "multiline"} | _settled(whole)


def _settled(guess: dict[str, Json]) -> Json:
    return (
        {"items": {"type": "string"}} | guess if guess.get("type") == "array" else {"type": "string"} | guess
    )


class _Flow:
    """Follows `args` into the variables that hold it whole, as in `const a = JSON.parse(args) || {}`."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._functions = {_name_of(node): node for node in syntax.nodes(*FUNCTIONS)}
        self._declared = {
            (_scope(name), text(name))
            for node in syntax.nodes("variable_declarator", "for_in_statement", *FUNCTIONS)
            for name in _declared_by(node)
        }
        self._holders: set[Variable] = {(0, "args")}
        self._names = {"args"}
        self._returns: dict[int, list[Node]] = {}
        for node in syntax.nodes("return_statement"):
            if function := next((up for up in ancestors(node) if up.type in FUNCTIONS), None):
                self._returns.setdefault(function.id, []).extend(parts(node))
        bindings = [(field(n, "name"), field(n, "value")) for n in syntax.nodes("variable_declarator")]
        bindings += [(field(n, "left"), field(n, "right")) for n in syntax.nodes("assignment_expression")]
        for name, function in self._functions.items():
            for call in syntax.calls(name):
                bindings += _bound(function, call)
        bindings = [(name, value) for name, value in bindings if name.type == "identifier"]
        while new := {self._variable(n) for n, value in bindings if self.carries(value)} - self._holders:
            self._holders |= new
            self._names |= {name for _, name in new}

    def carries(self, node: Node, trail: tuple[int, ...] = ()) -> bool:
        """Whether the expression can be `args` itself."""
        if node.type == "identifier":
            return text(node) in self._names and self._variable(node) in self._holders
        if len(trail) > DEEPEST or node.id in trail:
            return False
        return any(self.carries(source, (*trail, node.id)) for source in self._sources(node))

    def reads(self, node: Node) -> list[tuple[str, dict[str, Json]]]:
        """The properties of `args` that the node reads, each with what that says of its type."""
        assert node.parent
        if node.type == "object_pattern":
            source = node.parent.child_by_field_name("value") or node.parent.child_by_field_name("right")
            found = []
            for part in parts(node) if source and self.carries(source) else ():
                name, default = field(field(part, "key"), "left"), field(field(part, "value"), "right")
                if name.type.endswith(("property_identifier", "property_identifier_pattern")):
                    found.append((text(name), self._like(default)))
            return found
        key = field(field(node, "property"), "index")
        is_method = field(node.parent, "function") == node or text(key) in ("length", "join")
        is_written = node.parent.type == "assignment_expression" and field(node.parent, "left") == node
        if is_method or is_written or not self.carries(field(node, "object")):
            return []
        named = [(key, node)] if key.type != "identifier" else self._passed_as(key)
        literal = ("property_identifier", "string")
        return [(text(name).strip("'\""), self.guess(use)) for name, use in named if name.type in literal]

    def _passed_as(self, parameter: Node) -> list[tuple[Node, Node]]:
        """For a helper that reads `args[name]`: each name that it is called with, and that call."""
        function = next((up for up in ancestors(parameter) if up.type in FUNCTIONS), None)
        return [
            (given, call)
            for call in (self._syntax.calls(_name_of(function)) if function else ())
            for name, given in _bound(function or call, call)
            if text(name) == text(parameter)
        ]

    def guess(self, node: Node, follow: bool = True) -> dict[str, Json]:
        """What the code around a value says of its type."""
        guess: dict[str, Json] = {}
        for up in ancestors(node):
            operator, right = text(field(up, "operator")), field(up, "right")
            if up.type == "arguments" and up.parent:
                callee = text(field(up.parent, "function"))
                if callee == "Array.isArray":
                    return {"type": "array"}
                if callee not in NUMBER_READERS:
                    break
                guess, up = {"type": "number"}, up.parent
            elif up.type == "variable_declarator" and follow and not guess:
                name = field(up, "name")
                same = (use for use in self._syntax.nodes("identifier") if text(use) == text(name))
                uses = (use for use in same if self._variable(use) == self._variable(name))
                return next(filter(None, (self.guess(use, follow=False) for use in uses)), {})
            elif operator == "!" and up.parent and text(up.parent).startswith("!!") and follow:
                return {"type": "boolean"}
            elif up.type == "member_expression":
                return {"type": "array"} if text(field(up, "property")) in LIST_METHODS else guess
            elif up.type == "for_in_statement" and operator == "of":
                return {"type": "array"}
            elif up.type == "unary_expression" and operator == "typeof" and up.parent:
                kind = text(field(up.parent, "right"))[1:-1]
                return {"type": kind} if kind in ("string", "number", "boolean") else {}
            elif up.type == "binary_expression" and right.type in ("true", "false") and "=" in operator:
                return {"type": "boolean", **({"default": True} if right.type == "false" else {})}
            elif operator in ("||", "??") and right != node and (like := self._like(right)):
                return like | guess
            elif up.type == "ternary_expression" and field(up, "consequence") == node:
                return self._like(field(up, "alternative")) | guess
            elif operator not in ("&&", "||", "??") and up.type not in (
                "parenthesized_expression",
                "call_expression",
            ):
                break
            node = up
        return guess

    def _like(self, fallback: Node) -> dict[str, Json]:
        """The schema of a fallback that is a literal, or a constant that holds one."""
        if fallback.type == "identifier":
            constants = self._syntax.nodes("variable_declarator")
            named = (
                field(each, "value") for each in constants if text(field(each, "name")) == text(fallback)
            )
            fallback = next(named, fallback)
        with suppress(ScriptError):
            value = self._syntax.literal(fallback)
            if value is True:
                return {"type": "boolean", "default": True}
            if isinstance(value, list) and value:
                return {"type": "array", "items": {"type": TYPES.get(type(value[0]), "string")}}
            if value is not None:
                return {"type": TYPES[type(value)], **({"examples": [value]} if value else {})}
        return {}

    def _sources(self, node: Node) -> list[Node]:
        match node.type:
            case "parenthesized_expression" | "spread_element":
                return parts(node)
            case "object":
                return [part for part in parts(node) if part.type == "spread_element"]
            case "ternary_expression":
                return [field(node, "consequence"), field(node, "alternative")]
            case "binary_expression" if (operator := text(field(node, "operator"))) in ("||", "??", "&&"):
                return [field(node, "right")] + [field(node, "left")] * (operator != "&&")
            case "call_expression":
                callee = field(node, "function")
                if text(callee) in PASS_THROUGH:
                    return parts(field(node, "arguments"))
                inline = parts(callee)[0] if callee.type == "parenthesized_expression" else callee
                function = self._functions.get(text(callee), inline)
                return self._returns.get(function.id) or [field(function, "body")] * (
                    function.type in FUNCTIONS
                )
        return []

    def _variable(self, name: Node) -> Variable:
        candidates = ((up.id, text(name)) for up in ancestors(name))
        return next((each for each in candidates if each in self._declared), (0, text(name)))


def _scope(name: Node) -> int:
    return next((up.id for up in ancestors(name) if up.type in SCOPES), 0)


def _declared_by(node: Node) -> list[Node]:
    if node.type not in FUNCTIONS:
        return [field(field(node, "left"), "name")]
    listed = node.child_by_field_name("parameters")
    return [field(each, "left") for each in parts(listed)] if listed else [field(node, "parameter")]


def _bound(function: Node, call: Node) -> list[tuple[Node, Node]]:
    return list(zip(_declared_by(function), parts(field(call, "arguments")), strict=False))


def _name_of(function: Node) -> str:
    named = function.child_by_field_name("name") or (
        function.parent and function.parent.child_by_field_name("name")
    )
    return text(named) if named else ""
