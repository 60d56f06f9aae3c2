"""What the commits that we make say."""

from collections.abc import Sequence
from contextlib import suppress

from mimoflow_desktop.core.values import clip, one_line, parse_json

SUBJECT = 72
BODY = 2000


def commit_message(label: str, result: str) -> str:
    """Without a label, the first line of the agent's result is the subject. It may come out empty."""
    said = clip(prose(result), BODY)
    first, _, rest = said.partition("\n")
    subject = one_line(label or first.lstrip("# "), SUBJECT)
    return f"{subject}\n\n{(rest if first == subject else said).strip()}".strip()


def naming(paths: Sequence[str]) -> str:
    """For work that nobody has described."""
    names = ", ".join(path.rpartition("/")[2] for path in paths)
    return one_line(f"Update {names}" if len(paths) <= 3 else f"Update {len(paths)} files", SUBJECT)


def prose(result: str) -> str:
    """Of a structured result, only its `summary`."""
    with suppress(ValueError):
        match parse_json(result):
            case {"summary": str(summary)}:
                return summary.strip()
            case _:
                return ""
    return result.strip()
