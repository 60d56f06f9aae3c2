"""Findings: faults at places in a project's files, read from whatever spelling a script gave them."""

import re
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, one_line

Severity = Literal["critical", "high", "medium", "low", ""]
State = Literal["open", "refuted", "dismissed"]

# Spellings are compared in lower case, without `_`, `-` or spaces. The first that is present wins.
LISTS = ("findings", "confirmedfindings", "confirmed", "issues", "bugs", "vulnerabilities", "problems")
FIELDS = {
    "file": ("file", "path", "filepath", "filename", "location"),
    "line": ("line", "linenumber", "lineno", "startline", "linestart", "lines", "linerange"),
    "severity": ("severity", "priority", "level", "risk"),
    "title": ("title", "summary", "headline", "issue", "problem", "finding", "claim", "message", "name"),
    "detail": ("detail", "details", "description", "desc", "explanation", "body", "why", "message", "reason"),
    "quote": ("quote", "quotation", "snippet", "codesnippet"),
    "verdict": ("verdict",),
}
SEVERITIES: dict[Severity, tuple[str, ...]] = {
    "critical": ("critical", "blocker", "blocking", "fatal", "p0", "严重"),
    "high": ("high", "major", "error", "important", "p1", "高"),
    "medium": ("medium", "moderate", "warning", "warn", "p2", "中"),
    "low": ("low", "minor", "nit", "info", "note", "suggestion", "trivial", "p3", "低"),
    "": (),
}
FILE_AND_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-:,]L?\d+)*")
SAMPLE = 50  # objects that tell whether a list holds findings, so that a large table is not read through
LONGEST_TITLE, LONGEST_PATH = 160, 1000


class Finding(Struct, frozen=True):
    """One finding. `line` counts from 1, and is 0 if the finding names none."""

    file: str
    line: int
    severity: Severity
    title: str
    detail: str = ""
    quote: str = ""  # the code that it is about
    verdict: str = ""  # what whoever checked it said
    others: dict[str, str] = {}  # its remaining fields, such as a suggested fix
    record: dict[str, Json] = {}  # as the script returned it
    state: State = "open"

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


def severity_name(severity: Severity) -> str:
    names = {"critical": tr("Critical"), "high": tr("High"), "medium": tr("Medium"), "low": tr("Low")}
    return names.get(severity, "")


def findings_in(fields: dict[str, Json]) -> tuple[str, list[Finding]] | None:
    """The key under which a result lists findings, and those. A result that is a list has the key ""."""
    keys = {_plain(key): key for key in fields}
    for name in (name for name in (*LISTS, "") if name in keys):
        records = fields[keys[name]]
        if name == "findings" and records == []:
            return keys[name], []
        sample = read_findings(records[:SAMPLE]) if isinstance(records, list) else []
        # The less the key says, the more the objects must, or a plain table of files would count.
        is_likely = any(
            each.file and (each.severity or (name and each.line) or name == "findings") for each in sample
        )
        if is_likely and (findings := read_findings(records)):
            return keys[name], findings
    return None


def count_findings(result: Json) -> int | None:
    """How many a run's result lists, or None if it is of another kind, as one with an `answer` is."""
    fields = result if isinstance(result, dict) else {"": result}
    listed = None if fields.get("answer") else findings_in(fields)
    return len(listed[1]) if listed else None


def read_findings(records: Json, state: State = "open") -> list[Finding]:
    """The findings in a list, most severe first. It gives none unless every object in the list is one."""
    if not isinstance(records, list) or not all(each is None or isinstance(each, dict) for each in records):
        return []
    findings = [_finding(record, state) for record in records if record]
    if not all(finding.title for finding in findings):
        return []
    return sorted(findings, key=lambda finding: list(SEVERITIES).index(finding.severity))


def _finding(record: dict[str, Json], state: State) -> Finding:
    cells = dict(record)
    for key, value in record.items():
        if _plain(key) == "location" and isinstance(value, dict):
            del cells[key]
            cells = value | cells
    rest = {key: as_text(value).strip() for key, value in cells.items() if value not in (None, "", [], {})}
    keys = {_plain(key): key for key in rest}

    def take(field: str) -> str:
        return next((rest.pop(keys.pop(name)) for name in FIELDS[field] if name in keys), "")

    file, line, rating, title, detail, quote, verdict = map(take, FIELDS)
    file = file[:LONGEST_PATH].strip("`").replace("\\", "/").removeprefix("./")
    if joined := FILE_AND_LINE.fullmatch(file):
        file, line = joined[1], line or joined[2]
    number = re.search(r"\d{1,9}", line)
    severity: Severity = next((name for name, words in SEVERITIES.items() if _plain(rating) in words), "")
    if rating and not severity:
        rest["severity"] = rating
    if len(title) > LONGEST_TITLE:
        detail = f"{title}\n\n{detail}".strip()
    title = one_line(title or detail, LONGEST_TITLE)
    detail = "" if detail == title else detail
    return Finding(
        file, int(number[0]) if number else 0, severity, title, detail, quote, verdict, rest, record, state
    )


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
