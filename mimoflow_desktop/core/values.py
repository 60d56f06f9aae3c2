"""JSON values, as scripts and models exchange them."""

import json
import re
from typing import Any, TypeAlias

Json: TypeAlias = Any
DEEPEST = 100
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep"


def well_formed(text: str) -> str:
    """Joins split surrogate pairs and replaces lone ones, which SQLite and providers refuse."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(value: Json, indent: int | None = None) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def spelled_out(text: str) -> str:
    """Characters that would hide or reorder part of what is approved are shown as escapes."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def one_line(text: str, width: int = 160) -> str:
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def parse_json(text: str) -> Json:
    """Strict JSON from a model or a person, fit to store. Raises ValueError."""
    try:
        # The round trip finds NaN and infinity, and brings escaped surrogates into the open.
        plain = json.dumps(json.loads(text, strict=False), ensure_ascii=False, allow_nan=False)
        level = [value := json.loads(well_formed(plain))]
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    for _ in range(DEEPEST + 1):
        nested = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        if not (level := [item for items in nested for item in items]):
            return value
    raise ValueError(TOO_DEEP)


def without_colours(output: str) -> str:
    """A program's output without the escape codes that it meant for a terminal."""
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)


def clip(text: str, size: int) -> str:
    """The start and the end of a text that is too long."""
    if len(text) <= size:
        return text
    return f"{text[: size // 2]}\n[{len(text) - size} characters left out]\n{text[len(text) - size // 2 :]}"
