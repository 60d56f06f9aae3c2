"""Matches paths to a glob, since ripgrep's own `--glob` would bring back what `.gitignore` leaves out."""

import re
from collections.abc import Callable

from mimoflow_desktop.agents.tools.tool import ToolFailed

MOST_STARS = 8  # matching time grows steeply with them
TOKEN = re.compile(r"\*\*/|\*\*|\[!?[^]/]+\]|\\?.", re.S)
MEANING = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def matcher(glob: str) -> Callable[[str], object]:
    """A glob without a slash matches at any depth, and a leading `!` turns one round."""
    if glob.startswith("!"):
        excluded = matcher(glob[1:])
        return lambda name: not excluded(name)
    if len(re.findall(r"\*+", glob)) > MOST_STARS:
        raise ToolFailed(f"A glob can have at most {MOST_STARS} stars.")
    pieces = [] if "/" in glob else [MEANING["**/"]]
    open_braces = 0
    for token in TOKEN.findall(glob.removeprefix("./")):
        open_braces += {"{": 1, "}": -1}.get(token, 0)
        if token.startswith("[") and len(token) > 1:
            pieces.append(_one_of(token))
        elif token == "," and open_braces:
            pieces.append("|")
        else:
            pieces.append(MEANING.get(token, re.escape(token[-1])))
    try:
        return re.compile("".join(pieces), re.S).fullmatch
    except re.error:
        raise ToolFailed(f"{glob!r} is not a valid glob. Check its braces and brackets.") from None


def _one_of(token: str) -> str:
    """Brackets hold a set of characters, or are part of a name, as in `[id]`."""
    negation = "^" if token.startswith("[!") else ""
    members = re.escape(token[1:-1].removeprefix("!")).replace(r"\-", "-")
    return f"(?:[{negation}{members}]|{re.escape(token)})"
