"""Titles for people: of a name in code, and of a run, from its arguments."""

import re

from mimoflow_desktop.core.keys import is_secret_argument
from mimoflow_desktop.core.values import Json, one_line

LONGEST = 80
REQUEST_NAMES = ("task", "question", "goal", "change", "prompt", "request", "query", "claim", "message")
COMMAND_NAME = re.compile(r"verify|check|.*(cmd|command)", re.IGNORECASE)
PROSE = re.compile(r"\S\s+\S|[\u3040-\u9fff]{4}")


def readable(name: str) -> str:
    """`max-files`, `max_files` and `maxFiles` all read "Max files"."""
    words = re.sub(r"(?<=[a-z])[A-Z](?![A-Z])", lambda letter: f" {letter[0].lower()}", name)
    words = re.sub(r"[-_]+", " ", words).strip() or name
    return words[:1].upper() + words[1:]


def headline(text: str) -> str:
    """Its first line, without the marks of a heading."""
    return one_line(re.sub(r"^#+ ", "", text.strip()).partition("\n")[0], LONGEST)


def title_from(args: Json, workflow: str) -> str:
    """What these arguments ask for. If they do not say, the workflow's title, with their only text if any."""
    given = args if isinstance(args, dict) else {"": args}
    texts = {
        name: value
        for name, value in given.items()
        if isinstance(value, str) and value.strip(". \n")
        if not is_secret_argument(name, value) and not COMMAND_NAME.fullmatch(name)
    }
    named = [texts[name] for name in REQUEST_NAMES if name in texts]
    if requests := named or sorted(filter(PROSE.search, texts.values()), key=len, reverse=True):
        return headline(requests[0])
    return headline(": ".join([workflow, *texts.values()])) if len(texts) == 1 else workflow
