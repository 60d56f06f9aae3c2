"""Text for people, in their language. It is English until the window installs a translator."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def translate_with(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def tr(text: str, /, **values: object) -> str:
    """Translates a text, which must be one whole literal. Any `values` fill in its `{names}`."""
    return _translate(text).format_map(values) if values else _translate(text)


def translated(text: str) -> str:
    """For shipped text that is no literal in the code: the titles in a built-in's `meta`."""
    return _translate(text)


def plural(n: int, one: str, many: str) -> str:
    """As in `plural(n, tr("1 agent"), tr("{n} agents"))`."""
    return one if n == 1 else many.replace("{n}", f"{n:,}")


def sentences(*parts: str) -> str:
    """Joins those that are not empty into a paragraph. A Chinese full stop has no space after it."""
    return "".join(part if part.endswith("。") else f"{part} " for part in parts if part).rstrip()
