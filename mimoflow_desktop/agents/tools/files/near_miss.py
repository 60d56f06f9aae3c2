"""Shows a model the text that it probably meant, when what it wants to replace is not in a file."""

import re

from mimoflow_desktop.core.values import clip

TYPOGRAPHY = str.maketrans("“”„‘’‚‐‑‒–—−\u00a0\u202f\u3000", "\"\"\"'''------   ")
LINE_NUMBER = re.compile(r"^ *\d+\t", re.M)
SHOWN_CHARACTERS = 4000
SHORTEST_CLUE = 8  # a shorter line, such as `else:`, could be anywhere


def near_miss(content: bytes, wanted: str) -> str:
    """Advice to follow an error. It quotes the file's own lines where some are like `wanted`."""
    lines = re.split(r"\r?\n", content.decode(errors="replace"))
    sought = [_squeezed(line) for line in LINE_NUMBER.sub("", wanted).strip("\r\n").split("\n")]
    text, first = "\n".join(map(_squeezed, lines)), None
    # All of it but for spaces and typography, or else its longest line that is there just once.
    if any(sought) and (at := text.find("\n".join(sought))) >= 0:
        first = text.count("\n", 0, at)
    else:
        clues = sorted(enumerate(sought), key=lambda each: -len(each[1]))[:20]
        for offset, clue in clues:
            if len(clue) >= SHORTEST_CLUE and text.count(clue) == 1:
                first = max(text.count("\n", 0, text.find(clue)) - offset, 0)
                break
    if first is None:
        return "Read the file again and copy the text exactly, with its indentation and without line numbers."
    there = clip("\n".join(lines[first : first + len(sought)]), SHOWN_CHARACTERS)
    return f"The nearest text starts on line {first + 1}. Copy its spaces, tabs and quotes exactly:\n{there}"


def _squeezed(line: str) -> str:
    return "".join(line.translate(TYPOGRAPHY).split())
