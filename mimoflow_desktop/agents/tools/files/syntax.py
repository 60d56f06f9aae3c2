"""Finds out whether a change has broken a file's syntax, so that the model hears of it at once."""

import importlib
import json
import platform
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import TYPE_CHECKING

from mimoflow_desktop.core.values import one_line

if TYPE_CHECKING:
    from tree_sitter import Node

SYNTAX_WARNING = "now seems to have a syntax error."
LARGEST_BYTES = 300_000  # the parsers hold Python's lock, so a larger file would make the window stutter
CHECKED = "<checked>"  # the name under which Python source is compiled

warnings.filterwarnings("ignore", module=CHECKED)


def syntax_warning(name: str, before: bytes | None, after: bytes) -> str:
    """A warning for the model if the change made the file's syntax worse, and else empty. Blocks."""
    suffix = PurePath(name).suffix.lower()
    if max(len(before or b""), len(after)) > LARGEST_BYTES:
        return ""
    problem = ""
    with suppress(RecursionError, MemoryError):  # nested too deeply to tell
        if check := CHECKS.get(suffix):
            problem = "" if before and check(before) else check(after)
        elif before and suffix in GRAMMARS:
            problem = _new_error(GRAMMARS[suffix], before, after)
    return problem and f"Warning: {name} {SYNTAX_WARNING} {one_line(problem, 300)}"


def _python(content: bytes) -> str:
    try:
        compile(content, CHECKED, "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"Line {error.lineno}: {error.msg} (as Python {platform.python_version()} reads it)."
    except ValueError as error:
        return str(error)
    return ""


def _json(content: bytes) -> str:
    try:
        json.loads(content.strip() or "null")
    except ValueError as error:
        is_lenient = re.search(rb'(^|\s)(//|/\*)|"compilerOptions"', content)  # comments, trailing commas
        return "" if is_lenient else str(error)
    return ""


def _toml(content: bytes) -> str:
    try:
        tomllib.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        return str(error)
    return ""


def _yaml(content: bytes) -> str:
    import yaml

    try:
        for _ in yaml.parse(content, yaml.SafeLoader):
            pass
    except yaml.YAMLError as error:
        is_template = re.search(rb"(?<!\$)\{[{%]", content)
        return "" if is_template else str(error)
    return ""


def _new_error(grammar: tuple[str, str], before: bytes, after: bytes) -> str:
    """An error that the change added. Grammars stumble on some valid code, so old errors do not count."""
    from tree_sitter import Language, Parser

    module, function = grammar
    parser = Parser(Language(getattr(importlib.import_module(module), function)()))
    old, new = (list(_errors(parser.parse(content).root_node)) for content in (before, after))
    if len(new) <= len(old):
        return ""
    known = {node.text for node in old}
    node = next((node for node in new if node.text not in known), new[-1])
    line = after.count(b"\n", 0, node.start_byte) + 1
    return f"Line {line}: {f'{node.type} is missing' if node.is_missing else 'it cannot be parsed'}."


def _errors(node: "Node") -> Iterator["Node"]:
    """The innermost nodes that could not be parsed."""
    faulty = [child for child in node.children if child.has_error]
    if node.has_error and not faulty:
        yield node
    for child in faulty:
        yield from _errors(child)


CHECKS: dict[str, Callable[[bytes], str]] = {
    **dict.fromkeys((".py", ".pyi"), _python),
    **dict.fromkeys((".json", ".ipynb"), _json),
    **dict.fromkeys((".yaml", ".yml"), _yaml),
    ".toml": _toml,
}
# Each tree-sitter grammar's module, and the function in it that loads the grammar.
GRAMMARS = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), ("tree_sitter_javascript", "language")),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("tree_sitter_typescript", "language_typescript")),
    **dict.fromkeys((".sh", ".bash"), ("tree_sitter_bash", "language")),
    ".tsx": ("tree_sitter_typescript", "language_tsx"),
}
