"""An agent's answer in a few readable words, which lists show without loading the answer itself."""

from itertools import islice

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import Json, as_text, one_line

MOST_PARTS = 12  # of an object or a list
LONGEST_NAME = 40


def fields_of(answer: Json) -> dict[str, str]:
    """A line for each of an object's first fields, with a lone object inside it opened. Others have none."""
    if not isinstance(answer, dict):
        return {}
    inner = [value for value in answer.values() if isinstance(value, dict)]
    if len(inner) == 1 and inner[0] and inner[0].keys().isdisjoint(answer):
        answer = inner[0] | {name: value for name, value in answer.items() if value is not inner[0]}
    items = islice(answer.items(), MOST_PARTS)
    return {one_line(name, LONGEST_NAME): one_line(_in_words(value)) for name, value in items}


def gist_of(answer: Json) -> str:
    """One line: the text, or an object's own summary, or else its fields."""
    fields = fields_of(answer)
    own = (answer.get(name) for name in ("summary", "purpose") if fields)
    listed = " · ".join(f"{name}: {value}" for name, value in fields.items() if value)
    return one_line(next((text for text in own if isinstance(text, str)), "") or listed or _in_words(answer))


def _in_words(value: Json, depth: int = 2) -> str:
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    if not isinstance(value, dict | list):
        return "" if value is None else as_text(value)
    if not value:
        return tr("none")
    if isinstance(value, dict) and (title := value.get("title")) and isinstance(title, str):
        return title
    if not depth:
        return "…"
    parts = islice(value.values() if isinstance(value, dict) else value, MOST_PARTS)
    words = [one_line(_in_words(part, depth - 1)) for part in parts] + ["…"] * (len(value) > MOST_PARTS)
    if isinstance(value, list) and isinstance(value[0], dict | list):
        return f"{plural(len(value), tr('1 item'), tr('{n} items'))}: {'; '.join(words)}"
    return ", ".join(filter(None, words))
