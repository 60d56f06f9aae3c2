"""A change to a file, as people and `git apply` read it."""

import difflib
import re

CONTEXT = 3
COMPARED_LINES = 3000  # difflib is quadratic: a longer change shows as all out, then all in


def unified_diff(name: str, before: bytes | None, after: bytes | None) -> str:
    """The change from one content to another. None stands for no file."""
    old, new = _lines(before or b""), _lines(after or b"")
    # Only the middle is compared, with enough of the shared start and end for context.
    start = max(_shared_start(old, new) - CONTEXT, 0)
    end = max(_shared_start(old[start:][::-1], new[start:][::-1]) - 2 * CONTEXT, 0)
    source = "/dev/null" if before is None else f"a/{name}"
    target = "/dev/null" if after is None else f"b/{name}"
    text = [f"--- {source}\n+++ {target}\n"]
    for line in _hunks(old[start : len(old) - end], new[start : len(new) - end]):
        if line.startswith("@@"):
            text.append(re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + start), line))
        else:
            text.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(text)


def _lines(content: bytes) -> list[str]:
    return re.findall(r".*\n|.+", content.decode(errors="replace"))


def _hunks(old: list[str], new: list[str]) -> list[str]:
    if min(len(old), len(new)) <= COMPARED_LINES:
        return list(difflib.unified_diff(old, new, n=CONTEXT))[2:]
    heading = f"@@ -1,{len(old)} +1,{len(new)} @@\n"
    return [heading, *(f"-{line}" for line in old), *(f"+{line}" for line in new)]


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
