"""What kind of thing a run's result is. The window, Copy and every export go by `read_result`."""

import re
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.documents import Table, cell_text

Records = list[dict[str, Json] | None]  # a failed agent may have left a null
MOST_COLUMNS = 200
LONGEST_CAPTION = 400
MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!]")


class Result(Struct, frozen=True):
    """A result in the parts that people read. `details` is the rest, and all there is of `data`."""

    kind: Literal["nothing", "report", "table", "data"]
    value: Json = None  # as the script returned it
    prose: str = ""  # Markdown: the report, or a table's caption
    chart: Json = None
    tables: dict[str, Records] = {}  # by key; a result that is a list has the key ""
    details: Json = None


def read_result(value: Json) -> Result:
    if value is None:
        return Result("nothing")
    if columns_of(value):
        return Result("table", value, tables={"": value})
    if isinstance(value, list) and value:
        return Result("data", value, details=value)
    if not (isinstance(value, dict) and value):
        return Result("report", value, as_text(value))
    rest = dict(value)
    texts = {key: rest.pop(key) for key in ("answer", "summary") if isinstance(rest.get(key), str)}
    prose = "\n\n".join(texts.values())
    # An answer is complete, so any list beside it is working material. A summary is a summary of the lists.
    tables = (
        {} if texts.get("answer") else {key: rest.pop(key) for key in list(rest) if columns_of(rest[key])}
    )
    chart = rest.get("chart")
    if len(tables) == 1 and len(prose) <= LONGEST_CAPTION and not chart:
        return Result("table", value, prose, None, tables, rest)
    return Result("report" if prose or tables else "data", value, prose, chart, tables, rest)


def columns_of(value: Json) -> list[str]:
    """The columns of a list of like objects. Anything else has none."""
    if not isinstance(value, list) or not all(each is None or isinstance(each, dict) for each in value):
        return []
    names = dict.fromkeys(name for record in value if record for name in record if name != "_worktree")
    return list(names) if len(names) <= MOST_COLUMNS else []


def table_of(records: Records) -> Table:
    columns = columns_of(records)
    return Table(columns, [[(record or {}).get(name) for name in columns] for record in records])


def markdown_of(result: Result) -> str:
    """The prose and the tables, without the details."""
    if result.kind == "data":
        return "".join(f"    {line}\n" for line in as_text(result.value, 2).split("\n"))
    parts = [result.prose] if result.prose else []
    for name, records in result.tables.items():
        heading = f"## {_literal(name)}\n\n" if result.kind == "report" else ""
        table = table_of(records)
        lines = [map(_literal, table.columns), ["---"] * len(table.columns)]
        lines += (map(_literal, row) for row in table.rows)
        parts.append(heading + "\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(parts)


def _literal(value: Json) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(cell_text(value).split()))
