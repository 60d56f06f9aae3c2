"""Turns a script into the function that QuickJS runs, and QuickJS's positions back into the file's.

Edits never add or remove a line. `$host` is the function's parameter, which the prelude supplies.
"""

import bisect
import functools
import re
from collections.abc import Iterator

from tree_sitter import Node

from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.syntax import (
    FUNCTIONS,
    LOOPS,
    Syntax,
    ancestors,
    field,
    line_starts,
    parts,
    text,
)
from mimoflow_desktop.script.vocabulary import PRIMITIVES

Edit = tuple[int, int, str]  # from, to, replacement
# Brackets, so that a stray `})` in the script cannot close the wrapper and pass for valid.
HEAD, TAIL = "[async function ($host) {", "\n}][0]"
CALLEES = {name: name for name in PRIMITIVES} | {"setTimeout": "timer", "setInterval": "timer"}
EXPORT = re.compile(rb"export(\s+default\b)?")
CONTINUES = re.compile(rb"(?:\s|//[^\n]*+|/\*.*?\*/)*+[(\[`+\-/]", re.DOTALL)
TYPESCRIPT = re.compile(
    r"^\s*(export\s+)?(interface\s+\w+|enum\s+\w+\s*\{|type\s+\w+\s*(<.*>)?\s*=)"
    r"|\b(const|let|var)\s+[\w$]+\s*:\s*\S|[\w\])}]\s+(as|satisfies)\s+(const|any|string|number|[A-Z]\w*)\b"
    r"|[(,]\s*\w+\??\s*:\s*(string|number|boolean|any|unknown|[A-Z]\w*)(\[\]|<.*>)?\s*[,)=]"
    r"|\)\s*:\s*[\w<>\[\]]+\s*(\{|=>)|\w<\w+(\[\])?>\("
)


class Body:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._position = functools.cache(syntax.position)
        self._sites: dict[tuple[str, int], list[tuple[int, int]]] = {}  # a primitive's calls on a line
        for name, kind in CALLEES.items():
            for site in syntax.calls(name):
                for line in range(syntax.line_of(site.start_byte), syntax.line_of(site.end_byte) + 1):
                    self._sites.setdefault((kind, line), []).append(site.byte_range)
        # Each stretch of unedited text: where it starts in `code`, and where it starts and ends in the file.
        self._stretches: list[tuple[int, int, int]] = []
        edits = [(0, 0, HEAD), *sorted(_edits(syntax), key=lambda edit: edit[:2])]
        code, done = bytearray(), 0
        for start, end, replacement in [*edits, (len(syntax.data), len(syntax.data), _ending(syntax))]:
            if start >= done:
                self._stretches.append((len(code), done, start))
                code += syntax.data[done:start] + replacement.encode()
                code += b"\n" * syntax.data.count(b"\n", start, end)
                done = end
        self.code = bytes(code)
        self._lines = line_starts(self.code)

    def position(self, line: int, column: int, call: str = "") -> tuple[int, int] | None:
        """Where QuickJS's position is in the file. With `call`, where that call starts.

        QuickJS places a call at the last of its arguments that it evaluated.
        """
        offset = self._offset(line, column)
        if offset is None:
            return None
        # A primitive that is itself a stage or a thunk is placed at its batch.
        kinds = (call, "pipeline", "parallel") if call else ()
        sites = next((self._sites[kind, line] for kind in kinds if (kind, line) in self._sites), [])
        for index in reversed(range(bisect.bisect(sites, (offset + 1,)))):
            if offset < sites[index][1]:
                return self._position(sites[index][0])
        return self._position(sites[0][0] if sites else offset)

    def loop(self, line: int, column: int) -> tuple[int, int] | None:
        """The loop that an interrupted function was in. QuickJS knows only the last call it made."""
        offset = self._offset(line, column)
        node = self._syntax.root.descendant_for_byte_range(offset, offset) if offset else None
        owner = _owner(node) if node else None
        for loop in self._syntax.nodes(*LOOPS):
            if loop.end_byte > (offset or 0) and _owner(loop) == owner:
                return self._syntax.position(loop.start_byte)
        return self.position(line, column)

    def syntax_error(self, report: str) -> ScriptError:
        """From what QuickJS says when it cannot compile `code`."""
        message = report.partition("\n")[0]
        if message.startswith("RangeError"):
            message = "The script's brackets or calls are nested too deeply to compile."
        found = re.search(r"\n\s+at <input>:(\d+):(\d+)", report)
        offset = (self._offset(int(found[1]), int(found[2])) or 0) if found else self._bad_pattern()
        stray = [node.start_byte for node in self._syntax.nodes("ERROR") if text(node) == "}"]
        if stray and stray[0] <= offset:
            return self._syntax.error(stray[0], "SyntaxError: this } closes nothing")
        if offset >= len(self._syntax.data) and "expect" in message:
            return self._syntax.error(offset, "SyntaxError: the script ends with something still open")
        line = self._syntax.data.split(b"\n")[self._syntax.line_of(offset) - 1]
        if TYPESCRIPT.search(line[:400].decode(errors="ignore")):
            message += ". This looks like TypeScript; a workflow is plain JavaScript."
        return self._syntax.error(offset, message)

    def _bad_pattern(self) -> int:
        """QuickJS gives no position for a broken regular expression."""
        patterns = self._syntax.nodes("regex")
        return next((node.start_byte for node in patterns if compile_report(text(node))), 0)

    def _offset(self, line: int, column: int) -> int | None:
        if line < 1 or (line == 1 and column <= len(HEAD)):
            return None
        if line >= len(self._lines):
            return len(self._syntax.data)
        at = min(self._lines[line - 1] + max(column, 1), self._lines[line]) - 1
        start, first, last = self._stretches[bisect.bisect(self._stretches, at, key=lambda s: s[0]) - 1]
        return min(first + at - start, last)


def compile_report(code: str) -> str | None:
    """Why QuickJS cannot compile this, if so. Nothing runs."""
    import _quickjs

    try:
        _quickjs.Context().compile(code)
    except _quickjs.JSException as error:
        return str(error)
    return None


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


def _edits(syntax: Syntax) -> Iterator[Edit]:
    if syntax.data.startswith(b"#!"):
        yield 0, 2, "//"
    if meta := meta_declaration(syntax):  # `meta` is a global, so that the script may declare its own
        yield meta.start_byte, meta.start_byte, "$"
        if (end := meta_value(meta).end_byte) < meta.end_byte:
            yield end, end, ";"
    if not syntax.root.has_error:
        yield from _watches(syntax)
        yield from _marks(syntax)
    yield from _exports(syntax)


def _marks(syntax: Syntax) -> Iterator[Edit]:
    """Gives a position to errors that have none: taking null apart, and throwing what is not an Error."""
    for statement in syntax.nodes("throw_statement"):
        if (thrown := parts(statement)[0]).type in (
            "string",
            "template_string",
            "object",
            "binary_expression",
        ):
            yield thrown.start_byte, thrown.start_byte, " $host.throwing("
            yield thrown.end_byte, thrown.end_byte, ")"
    for declarator in syntax.nodes("variable_declarator"):
        value = declarator.child_by_field_name("value")
        if value and field(declarator, "name").type != "identifier":
            yield value.start_byte, value.start_byte, "$host.unpacked("
            yield value.end_byte, value.end_byte, ")"


def _exports(syntax: Syntax) -> Iterator[Edit]:
    # In a broken tree the keyword may have been taken for a name.
    for word in syntax.nodes("export", *(["identifier"] if syntax.root.has_error else [])):
        if text(word) != "export" or not (match := EXPORT.match(syntax.data, word.start_byte)):
            continue
        start, end = match.span()
        statement = word.parent or word
        if not statement.has_error and statement.parent != syntax.root:
            continue
        name = field(statement, "declaration").child_by_field_name("name")
        if any(part.type == "export_clause" for part in parts(statement)):
            yield start, statement.end_byte, ";"
        elif not match[1]:
            yield start, end, ";"
        elif name:
            yield start, end, f";$host.main = () => {text(name)};"
        else:
            yield start, end, ";$host.main = () => $main; const $main ="
            if not statement.has_error:
                yield statement.end_byte, statement.end_byte, ";"


def _ending(syntax: Syntax) -> str:
    """A default export is called once the body ends, unless the body calls it itself."""
    for statement in syntax.root.named_children:
        if statement.type == "export_statement" and any(c.type == "default" for c in statement.children):
            name = statement.child_by_field_name("value") or field(field(statement, "declaration"), "name")
            if all(_owner(call) for call in syntax.calls(text(name))):
                return "\n;return $host.callMain() }][0]"
    return TAIL


def _watches(syntax: Syntax) -> Iterator[Edit]:
    """The engine reports no unhandled rejection, so async functions show the prelude their promises."""
    for node in syntax.nodes("arrow_function", "function_expression", "function_declaration"):
        if node.children[0].type != "async" or not node.parent:
            continue
        if node.type != "function_declaration":
            if not CONTINUES.match(syntax.data, node.end_byte):  # a `)` there would join two statements
                yield node.start_byte, node.start_byte, " $host.watched("
                label = node.parent.child_by_field_name("name") or field(node.parent, "key")
                named = label.type in ("identifier", "property_identifier")
                yield node.end_byte, node.end_byte, f', "{text(label)}")' if named else ")"
        elif node.parent.type in ("program", "statement_block", "export_statement"):
            start = node.parent.start_byte + 1 if node.parent.type == "statement_block" else 0
            name = text(field(node, "name"))
            yield start, start, f"{name} = $host.watched({name});"


def _owner(node: Node) -> Node | None:
    """The function that a node is in; None for the script's own body."""
    return next((outer for outer in (node, *ancestors(node)) if outer.type in FUNCTIONS), None)
