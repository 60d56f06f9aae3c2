"""What kind of thing a run's result is. The window, Copy and every export go by `read_result`."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.documents import Table, cell_text
from mimoflow_desktop.runtime.record.findings import Finding, findings_in, read_findings, severity_name

Records = list[dict[str, Json] | None]  # a failed agent may have left a null
MOST_COLUMNS = 200
LONGEST_CAPTION = 400
COMMIT = re.compile(r"[0-9a-f]{40,64}")
MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!]")
CODE_OR_MARKUP = re.compile(rf"((?<!`)`[^`]+`(?!`))|{MARKUP.pattern}")
FENCED_CODE = re.compile(r"```\w*\n(.*?)\n```", re.DOTALL)


class Result(Struct, frozen=True):
    """A result in the parts that people read. `details` is the rest, and all there is of `data`."""

    kind: Literal["nothing", "report", "table", "findings", "data"]
    value: Json = None  # as the script returned it
    prose: str = ""  # Markdown: the report, or a table's caption
    chart: Json = None
    tables: dict[str, Records] = {}  # by key; a result that is a list has the key ""
    details: Json = None
    findings: list[Finding] = []  # the refuted ones too
    commit: str = ""  # that the findings are about, or "" for the files on disk
    repeats: frozenset[int] = frozenset()  # the positions of open findings that may repeat a dismissed one
    new_columns: list[str] = []  # of a table, which the window shows after the first. Files keep their order

    @property
    def has_long_prose(self) -> bool:
        """Whether the prose is too long to stand as a caption."""
        return len(self.prose) > LONGEST_CAPTION


def read_result(value: Json) -> Result:
    if value is None:
        return Result("nothing")
    if listed := findings_in({"": value}):
        return Result("findings", value, findings=listed[1])
    if columns_of(value):
        return Result("table", value, tables={"": value})
    if isinstance(value, list) and value:
        return Result("data", value, details=value)
    if not (isinstance(value, dict) and value):
        return Result("report", value, as_text(value))
    rest = dict(value)
    texts = {key: rest.pop(key) for key in ("answer", "summary") if isinstance(rest.get(key), str)}
    prose = "\n\n".join(texts.values())
    if not texts.get("answer") and (listed := findings_in(rest)):
        del rest[listed[0]]
        return _findings_result(value, prose, listed[1], rest)
    # An answer is complete, so any list beside it is working material. A summary is a summary of the lists.
    tables = (
        {} if texts.get("answer") else {key: rest.pop(key) for key in list(rest) if columns_of(rest[key])}
    )
    chart = rest.get("chart")
    if len(tables) == 1 and len(prose) <= LONGEST_CAPTION and not chart:
        new = rest.get("newColumns")
        columns = columns_of(*tables.values()) if new else []
        is_named = isinstance(new, list) and all(name in columns for name in new)
        new_columns = rest.pop("newColumns") if is_named else []
        return Result("table", value, prose, None, tables, rest, new_columns=new_columns)
    return Result("report" if prose or tables else "data", value, prose, chart, tables, rest)


def _findings_result(value: Json, prose: str, findings: list[Finding], rest: dict[str, Json]) -> Result:
    refuted = read_findings(rest.get("refuted"), "refuted")
    if refuted or rest.get("refuted") == []:
        del rest["refuted"]
    commit = rest.pop("commit") if COMMIT.fullmatch(as_text(rest.get("commit"))) else ""
    return Result("findings", value, prose, rest.get("chart"), {}, rest, findings + refuted, str(commit))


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
    if result.kind == "findings":
        parts += _findings_markdown(result.findings)
    for name, records in result.tables.items():
        heading = f"## {_literal(name)}\n\n" if result.kind == "report" else ""
        table = table_of(records)
        lines = [map(_literal, table.columns), ["---"] * len(table.columns)]
        lines += (map(_literal, row) for row in table.rows)
        parts.append(heading + "\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(parts)


def _findings_markdown(findings: list[Finding]) -> list[str]:
    """Each open finding in full, and then how many others there are."""
    parts = []
    for finding in (each for each in findings if each.state == "open"):
        where = " · ".join(filter(None, [severity_name(finding.severity), finding.place]))
        others = (f"{name}: {text}" for name, text in finding.others.items())
        texts = [where, finding.detail, *others, finding.verdict]
        parts += [f"## {_literal(finding.title)}", *(block for text in texts for block in _blocks(text))]
        if finding.quote:
            parts.append(_code_block(finding.quote))
    states = [finding.state for finding in findings]
    if "open" not in states:
        parts.append(tr("No findings."))
    refuted, dismissed = states.count("refuted"), states.count("dismissed")
    if refuted or dismissed:
        parts.append(
            tr("Left out: {refuted} refuted, {dismissed} dismissed.", refuted=refuted, dismissed=dismissed)
        )
    return parts


def _blocks(text: str) -> Iterator[str]:
    """A model's text as paragraphs of Markdown, in which only its code is still marked up."""
    for at, piece in enumerate(FENCED_CODE.split(text)):
        if at % 2:
            yield _code_block(piece)
        else:
            for paragraph in filter(None, (" ".join(each.split()) for each in piece.split("\n\n"))):
                yield CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", paragraph)


def _code_block(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _literal(value: Json) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(cell_text(value).split()))
