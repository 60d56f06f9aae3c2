"""What the linter's rules give back, placed by syntax node."""

import difflib
import json
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.reading.syntax import Edit

Severity = Literal["error", "warning", "note"]
# How alike two words must be for one to be suggested, and for the suggestion to be certain.
LIKE, SURE = 0.6, 0.8


class Mistake(NamedTuple):
    node: Node
    message: str
    fix: Edit | None = None
    severity: Severity = "warning"


class Suggestion(NamedTuple):
    name: str
    sure: bool  # it is close, and no other comes near it


def nearest(word: str, known: Iterable[str]) -> Suggestion | None:
    folded = {name.casefold(): name for name in known}
    word = word.casefold()[:200]
    near = difflib.get_close_matches(word, folded, 2, LIKE)
    if not near:
        return None
    best, *others = (difflib.SequenceMatcher(None, name, word).ratio() for name in near)
    stands_out = best >= SURE and all(other < SURE for other in others)
    return Suggestion(folded[near[0]], sure=best == 1 or stands_out)


def misspelt(
    node: Node, message: str, suggestion: Suggestion | None, written: Callable[[str], str] = str
) -> Mistake:
    """A sure suggestion is a fix too. `written` gives the code that replaces the node."""
    if not suggestion:
        return Mistake(node, message)
    fix = Edit(node.start_byte, node.end_byte, written(suggestion.name)) if suggestion.sure else None
    return Mistake(node, tr("{error} Did you mean “{name}”?", error=message, name=suggestion.name), fix)


def quoted(word: str) -> str:
    return json.dumps(word, ensure_ascii=False)
