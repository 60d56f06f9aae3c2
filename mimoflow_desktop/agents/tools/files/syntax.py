"""Finds out whether a change has broken a file's syntax, so that the model hears of it at once."""

import json
import platform
import re
import tomllib
import warnings
from collections.abc import Callable
from pathlib import PurePath

from mimoflow_desktop.core.values import one_line

LARGEST_BYTES = 300_000  # the parsers hold Python's lock, so a larger file would make the window stutter
CHECKED = "<checked>"  # the name under which Python source is compiled

warnings.filterwarnings("ignore", module=CHECKED)


def syntax_warning(name: str, before: bytes | None, after: bytes) -> str:
    """Empty unless the file is new or parsed before, and does not parse now. Blocks."""
    check = CHECKS.get(PurePath(name).suffix.lower())
    if not check or max(len(before or b""), len(after)) > LARGEST_BYTES:
        return ""
    try:
        problem = check(after)
        if not problem or (before and check(before)):
            return ""
    except (RecursionError, MemoryError):  # nested too deeply to tell
        return ""
    return f"Warning: {name} now seems to have a syntax error. {one_line(problem, 300)}"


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


def _javascript(content: bytes) -> str:
    import tree_sitter_javascript

    return _by_grammar(tree_sitter_javascript.language(), content)


def _typescript(content: bytes) -> str:
    import tree_sitter_typescript

    return _by_grammar(tree_sitter_typescript.language_typescript(), content)


def _tsx(content: bytes) -> str:
    import tree_sitter_typescript

    return _by_grammar(tree_sitter_typescript.language_tsx(), content)


def _shell(content: bytes) -> str:
    import tree_sitter_bash

    return _by_grammar(tree_sitter_bash.language(), content)


def _by_grammar(grammar: object, content: bytes) -> str:
    from tree_sitter import Language, Parser

    node = Parser(Language(grammar)).parse(content).root_node
    if not node.has_error:
        return ""
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    line = content.count(b"\n", 0, node.start_byte) + 1
    return (
        f"Line {line}: {f'{node.type} is missing' if node.is_missing else 'it cannot be parsed from here'}."
    )


CHECKS: dict[str, Callable[[bytes], str]] = {
    **dict.fromkeys((".py", ".pyi"), _python),
    **dict.fromkeys((".json", ".ipynb"), _json),
    **dict.fromkeys((".yaml", ".yml"), _yaml),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), _javascript),
    **dict.fromkeys((".ts", ".mts", ".cts"), _typescript),
    **dict.fromkeys((".sh", ".bash"), _shell),
    ".tsx": _tsx,
    ".toml": _toml,
}
