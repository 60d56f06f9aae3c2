"""A change to a file, as people and `git apply` read it."""

import difflib
import re

CONTEXT = 3
COMPARED_LINES = 3000  # difflib is quadratic: a longer change shows as all out, then all in


def unified_diff(name: str, before: bytes | None, after: bytes) -> str:
    old, new = (re.findall(r".*\n|.+", side.decode(errors="replace")) for side in (before or b"", after))
    start = max(_shared_start(old, new) - CONTEXT, 0)
    end = max(_shared_start(old[start:][::-1], new[start:][::-1]) - 2 * CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if min(len(old), len(new)) > COMPARED_LINES:
        lines = [f"@@ -1,{len(old)} +1,{len(new)} @@\n", *(f"-{o}" for o in old), *(f"+{n}" for n in new)]
    else:
        lines = list(difflib.unified_diff(old, new, n=CONTEXT))[2:]
    text = [f"--- {'/dev/null' if before is None else f'a/{name}'}\n+++ b/{name}\n"]
    for line in lines:
        if line.startswith("@@"):
            text.append(re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + start), line))
        else:
            text.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(text)


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
