"""Splits a command line into the simple commands that it would run.

The grammar serves editors, and reads some odd lines otherwise than bash does. So only plain
constructs are accepted, and what lies inside and between their tokens is checked as well.
"""

import functools
import re
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST = 20_000
GROUPS = {
    "program", "list", "pipeline", "subshell", "negated_command", "command", "command_name",
    "variable_assignment", "concatenation", "string", "simple_expansion", "expansion",
    "command_substitution", "process_substitution",
}  # fmt: skip
OPERATORS = {"&&", "||", "|", ";", "&", "!", "(", ")", "$(", "<(", '"', "=", "$", "${", "}"}
TOKENS = {
    "word": re.compile(rb"""(?:[^\s\\`$'"<>|&;()]|\\[^\n])+"""),
    "number": re.compile(rb"-?\w+"),
    "raw_string": re.compile(rb"'[^']*'"),
    "string_content": re.compile(rb"""(?:[^\\`$"]|\\[^\n]|\$(?![\w({\[\\]))*"""),
    "variable_name": re.compile(rb"\w+"),
    "special_variable_name": re.compile(rb"[?#@*$!0_-]"),
    "comment": re.compile(rb"#[^\n]*"),
}
BETWEEN_WORDS = re.compile(rb"(?:[ \t]+(?:\\\n)?)+")
BETWEEN_COMMANDS = re.compile(rb"(?:[ \t]\\\n|[ \t\n])*")
NOTHING = re.compile(rb"")
GAPS = {"command": BETWEEN_WORDS, "string": re.compile(rb"\s*")} | dict.fromkeys(
    ("concatenation", "variable_assignment", "simple_expansion", "expansion"), NOTHING
)
# These run what follows them, or change how it is read, yet the grammar takes them for programs.
KEYWORDS = {b"time", b"coproc", b"!", b"{", b"}"}


def simple_commands(line: str) -> list[str] | None:
    """The line's simple commands, or None if it has a redirection or another effect that they do not show."""
    source = line.strip(" \t\n").encode(errors="replace")
    if len(source) > LONGEST or re.search(rb"[\0-\x08\x0b-\x1f]", source):
        return None
    root = Parser(_language()).parse(source).root_node
    if root.has_error or root.byte_range != (0, len(source)):
        return None
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if not _is_plain(node, source):
            return None
        if node.type == "command":
            found.append(b" ".join(word.text or b"" for word in node.children))
        elif node.type == "variable_assignment" and node.parent and node.parent.type != "command":
            found.append(node.text or b"")
        pending += reversed(node.children)
    return [command.decode() for command in found] or None


def _is_plain(node: Node, source: bytes) -> bool:
    text, parts = node.text or b"", node.children
    if not node.is_named:
        return node.type in OPERATORS and text.strip() == node.type.encode()
    if node.type == "comment" and source[node.start_byte - 1 : node.start_byte] not in b" \t\n":
        return False
    if not parts:
        return node.type in TOKENS and bool(TOKENS[node.type].fullmatch(text))
    if node.type not in GROUPS or (node.type == "command_name" and text in KEYWORDS):
        return False
    if node.type == "expansion" and [part.type for part in parts] != ["${", "variable_name", "}"]:
        return False
    if node.type == "variable_assignment" and not re.match(rb"[A-Za-z_]\w*=", text):
        return False
    gap = GAPS.get(node.type, BETWEEN_COMMANDS)
    return (parts[0].start_byte, parts[-1].end_byte) == node.byte_range and all(
        gap.fullmatch(source, left.end_byte, right.start_byte) for left, right in pairwise(parts)
    )


@functools.cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())
