"""The edits that make a script the body of an async function.

None adds or removes a line. `$host` is the function's parameter, which the prelude supplies.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from mimoflow_desktop.script.reading.meta import meta_declaration, meta_value
from mimoflow_desktop.script.reading.syntax import Edit, Syntax, field, function_around, parts, text

# Brackets, so that a stray `})` in the script cannot close the wrapper and pass for valid.
HEAD, TAIL = "[async function ($host) {", "\n}][0]"
TAIL_CALLING_MAIN = "\n;return $host.callMain() }][0]"
EXPORT = re.compile(rb"export(?P<default>\s+default\b)?")
CONTINUES = re.compile(rb"(?:\s|//[^\n]*+|/\*.*?\*/)*+[(\[`+\-/]", re.DOTALL)
NOT_ERRORS = {"string", "template_string", "object", "binary_expression"}


def edits(syntax: Syntax) -> list[Edit]:
    """All the edits, in the order of the text. Skip one that starts inside an earlier one."""
    found = list(_opening(syntax))
    if not syntax.root.has_error:
        found += [*_watches(syntax), *_marks(syntax)]
    found += _exports(syntax)
    found.sort(key=lambda edit: (edit.start, edit.end))
    tail = TAIL_CALLING_MAIN if _has_uncalled_default(syntax) else TAIL
    return [_insert(0, HEAD), *found, _insert(len(syntax.data), tail)]


def _insert(at: int, code: str) -> Edit:
    return Edit(at, at, code)


def _wrap(node: Node, before: str, after: str) -> list[Edit]:
    return [_insert(node.start_byte, before), _insert(node.end_byte, after)]


def _opening(syntax: Syntax) -> Iterator[Edit]:
    if syntax.data.startswith(b"#!"):
        yield Edit(0, 2, "//")
    if meta := meta_declaration(syntax):
        yield _insert(meta.start_byte, "$")  # `meta` is a global, so that the script may declare its own
        end = meta_value(meta).end_byte
        if end < meta.end_byte:
            yield _insert(end, ";")


def _watches(syntax: Syntax) -> Iterator[Edit]:
    """Wraps async functions so that the prelude sees their rejections, which QuickJS does not report."""
    for node in syntax.nodes("arrow_function", "function_expression", "function_declaration"):
        if node.children[0].type != "async" or not node.parent:
            continue
        if node.type == "function_declaration":
            yield from _watch_declaration(node, node.parent)
        elif not CONTINUES.match(syntax.data, node.end_byte):  # a `)` there would join two statements
            label = node.parent.child_by_field_name("name") or field(node.parent, "key")
            named = label.type in ("identifier", "property_identifier")
            yield from _wrap(node, " $host.watched(", f', "{text(label)}")' if named else ")")


def _watch_declaration(function: Node, parent: Node) -> Iterator[Edit]:
    """A declared function is hoisted, so it is replaced at the start of its block."""
    name = text(field(function, "name"))
    replacement = f"{name} = $host.watched({name});"
    if parent.type == "statement_block":
        yield _insert(parent.start_byte + 1, replacement)
    elif parent.type in ("program", "export_statement"):
        yield _insert(0, replacement)


def _marks(syntax: Syntax) -> Iterator[Edit]:
    """Gives a position to errors that have none: throwing what is not an Error, and taking null apart."""
    for statement in syntax.nodes("throw_statement"):
        thrown = parts(statement)[0]
        if thrown.type in NOT_ERRORS:
            yield from _wrap(thrown, " $host.throwing(", ")")
    for declarator in syntax.nodes("variable_declarator"):
        value = declarator.child_by_field_name("value")
        if value and field(declarator, "name").type != "identifier":
            yield from _wrap(value, "$host.unpacked(", ")")


def _exports(syntax: Syntax) -> Iterator[Edit]:
    # In a broken tree the keyword may have been taken for a name.
    words = syntax.nodes("export", "identifier") if syntax.root.has_error else syntax.nodes("export")
    for word in words:
        statement = word.parent or word
        if text(word) == "export" and (statement.has_error or statement.parent == syntax.root):
            keywords = EXPORT.match(syntax.data, word.start_byte)
            assert keywords
            yield from _export(statement, keywords)


def _export(statement: Node, keywords: re.Match[bytes]) -> Iterator[Edit]:
    start, end = keywords.span()
    name = field(statement, "declaration").child_by_field_name("name")
    if any(part.type == "export_clause" for part in parts(statement)):
        yield Edit(start, statement.end_byte, ";")
    elif not keywords["default"]:
        yield Edit(start, end, ";")
    elif name:
        yield Edit(start, end, f";$host.main = () => {text(name)};")
    else:
        yield Edit(start, end, ";$host.main = () => $main; const $main =")
        if not statement.has_error:
            yield _insert(statement.end_byte, ";")


def _has_uncalled_default(syntax: Syntax) -> bool:
    """A default export is called once the body ends, unless the body calls it itself."""
    for statement in syntax.root.named_children:
        if statement.type == "export_statement" and any(c.type == "default" for c in statement.children):
            name = statement.child_by_field_name("value") or field(field(statement, "declaration"), "name")
            if all(function_around(call) for call in syntax.calls(text(name))):
                return True
    return False
