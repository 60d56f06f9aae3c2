"""Findings as a SARIF 2.1.0 log, which code hosts and editors read."""

from collections.abc import Sequence
from urllib.parse import quote

from mimoflow_desktop import __version__
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.record.findings import Finding

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note", "": "warning"}


def sarif_of(findings: Sequence[Finding]) -> Json:
    """Refuted findings are left out, and dismissed ones are marked as suppressed."""
    results = [_result(finding) for finding in findings if finding.state != "refuted"]
    rules = [{"id": rule} for rule in dict.fromkeys(result["ruleId"] for result in results)]
    driver = {"name": "MiMoFlow", "version": __version__, "rules": rules}
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _result(finding: Finding) -> dict[str, Json]:
    result: dict[str, Json] = {
        "ruleId": finding.severity or "finding",
        "level": LEVELS[finding.severity],
        "message": {"text": _literal(f"{finding.title}\n\n{finding.detail}".strip())},
        "suppressions": [{"kind": "external"}] if finding.state == "dismissed" else [],
    }
    if finding.file:
        place: dict[str, Json] = {"artifactLocation": {"uri": quote(finding.file)}}
        if finding.line:
            place["region"] = {"startLine": finding.line}
        result["locations"] = [{"physicalLocation": place}]
    return result


def _literal(text: str) -> str:
    """In a SARIF message, braces make a placeholder and square brackets a link."""
    return text.translate(str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"}))
