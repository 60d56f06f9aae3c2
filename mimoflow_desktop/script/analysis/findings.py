"""What the linter's rules give back, placed by syntax node."""

import difflib
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from tree_sitter import Node

Severity = Literal["error", "warning"]
Edit = tuple[int, int, str]  # from and to in bytes, and the replacement
# How alike two words must be for one to be suggested, and for the suggestion to be certain.
LIKE, SURE = 0.6, 0.8


class Finding(NamedTuple):
    node: Node
    message: str
    fix: Edit | None = None
    severity: Severity = "warning"


def misspelt(
    node: Node, word: str, known: Iterable[str], message: str, written: Callable[[str], str] = str
) -> Finding:
    """Suggests the nearest known word, with a fix where it is close and no other comes near it."""
    folded = {name.casefold(): name for name in known}
    word = word.casefold()[:200]
    near = difflib.get_close_matches(word, folded, 2, LIKE)
    if not near:
        return Finding(node, message)
    best, second = (_likeness(word, name) for name in (*near, "")[:2])
    sure = best >= SURE and (best == 1 or second < SURE)
    name = folded[near[0]]
    fix = (node.start_byte, node.end_byte, written(name)) if sure else None
    return Finding(node, f"{message} Did you mean “{name}”?", fix)


def _likeness(word: str, name: str) -> float:
    return difflib.SequenceMatcher(None, name, word).ratio()
