"""Code assistance for half-written scripts: matching brackets, completions and help.

Positions count characters.
"""

import functools
import re
from collections.abc import Iterator, Mapping

from mimoflow_desktop.runtime import VOCABULARY
from mimoflow_desktop.runtime.authoring import Names
from mimoflow_desktop.ui.language import vocabulary_help

REACH = 30_000  # to a bracket's partner
STRIDE = 2000
PAIRS = {"(": ")", "[": "]", "{": "}"}
BRACKET = re.compile(r"[][(){}]")
PROSE = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:[^"\\\n]+|\\.)*+"?|'(?:[^'\\\n]+|\\.)*+'?"""
    r"|`(?:[^`\\]+|\\[\s\S])*+`?|/(?:(?<=[(=]/)|(?<=[=,:] /))(?:[^/\\\n]+|\\.)++/"
)
NAMED = re.compile(r"""(?:\b(model|agentType|isolation)\s*:|\b(workflow)\()\s*["']([^"'\n]*)\Z""")
WORD = re.compile(r"[\w$]*\Z")
HIDDEN = "\0"


def code_of(text: str, at: int, ahead: int = 0) -> str:
    """Up to the end of the line that is `ahead` of `at`, with strings, comments and patterns hidden.

    All else keeps its place. Typing seldom changes the text far above it, so that part comes from the cache.
    """
    above = _hide_prose(text[: at - at % STRIDE])
    start = above.rfind("\n") + 1  # a line break that is not hidden is in code
    end = text.find("\n", at + ahead)
    return above[:start] + _hide_prose(text[start : end if end >= 0 else None])


@functools.lru_cache(maxsize=4)
def _hide_prose(text: str) -> str:
    return PROSE.sub(lambda found: HIDDEN * len(found[0]), text)


def starts_in_code(text: str, line_start: int) -> bool:
    return not code_of(text, line_start).endswith(HIDDEN, 0, line_start)


def bracket_pair(text: str, at: int) -> tuple[int, int] | None:
    """The bracket just before or after `at`, and its partner."""
    for place in (at - 1, at):
        if place < 0 or not BRACKET.match(text, place):
            continue
        opens = text[place] in PAIRS
        code = code_of(text, place, REACH if opens else 0)
        if code[place] != HIDDEN:
            other = next(_unmatched(code, place + 1 if opens else place, forward=opens), place)
            first, last = sorted((place, other))
            return (first, last) if PAIRS.get(code[first]) == code[last] else None
    return None


def offers(text: str, at: int, names: Names) -> tuple[str, Mapping[str, str]]:
    """What has been typed of a name that ends at `at`, and the names that fit there, with their help."""
    start = max(0, at - 200)
    if named := NAMED.search(text[start:at]):
        kind = named[1] or named[2]
        return named[3], {"worktree": ""} if kind == "isolation" else names.get(kind, {})
    code = code_of(text, at)
    word = WORD.findall(code[start:at])[0]
    before = code[start : at - len(word)]
    if before.endswith((HIDDEN, ".")):
        return word, {}
    around = _unmatched(code, at, forward=False)
    inner, outer = next(around, 0), next(around, 0)
    if inner and code[inner] == "{" and before.rstrip(f" \t\n{HIDDEN}").endswith(("{", ",")):
        called = VOCABULARY.get(WORD.findall(code[max(0, outer - 40) : outer])[0])
        return word, {each.name: vocabulary_help(each.help) for each in called.options} if called else {}
    return word, {name: vocabulary_help(primitive.help) for name, primitive in VOCABULARY.items()}


def help_at(text: str, at: int, names: Names) -> str:
    for rest in re.findall(r"^[\w$]*", text[at : at + 200]) + re.findall(r"^[\w./:-]+", text[at : at + 200]):
        word, fitting = offers(text, at + len(rest), names)
        if said := fitting.get(word):
            is_primitive = word in VOCABULARY and said == vocabulary_help(VOCABULARY[word].help)
            return f"{VOCABULARY[word].usage if is_primitive else word}\n{said}"
    return ""


def _unmatched(code: str, at: int, *, forward: bool) -> Iterator[int]:
    """The brackets that enclose a place, on one side of it, nearest first."""
    side = code[at : at + REACH] if forward else code[max(0, at - REACH) : at][::-1]
    depth = 0
    for found in BRACKET.finditer(side):
        if (found[0] in PAIRS) == forward:
            depth += 1
        elif depth:
            depth -= 1
        else:
            yield at + found.start() if forward else at - 1 - found.start()
