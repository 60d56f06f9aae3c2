"""A run's result as a file. PDF needs Qt, so `ui/pdf.py` makes that from the HTML here."""

from html import escape
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.values import as_text
from mimoflow_desktop.documents import write_csv, write_xlsx
from mimoflow_desktop.runtime.results.dismissals import Dismissals
from mimoflow_desktop.runtime.results.export import MARKDOWN, PAGE
from mimoflow_desktop.runtime.results.finding_code import ProjectCode
from mimoflow_desktop.runtime.results.result import Result, columns_of, markdown_of, read_result, table_of
from mimoflow_desktop.runtime.results.sarif import sarif_of
from mimoflow_desktop.runtime.service import Service


def with_dismissals(result: Result, workspace: Path) -> Result:
    """The result with the project's dismissals applied, and its findings' paths made relative. Blocks."""
    if not result.findings:
        return result
    code = ProjectCode(workspace, result.commit)
    named = [replace(finding, file=code.name(finding.file) or finding.file) for finding in result.findings]
    findings, repeats = Dismissals(code).applied_to(named)
    return replace(result, findings=findings, repeats=repeats)


def count_dismissed(service: Service, run: RunSummary) -> int:
    """How many of a completed run's findings the user has dismissed. Blocks."""
    workspace = Path(run.workspace)
    if not Dismissals(ProjectCode(workspace)).exist():  # which saves reading the result
        return 0
    result = with_dismissals(read_result(service.store.runs.results([run.id]).get(run.id)), workspace)
    return sum(finding.state == "dismissed" for finding in result.findings)


def html_of(result: Result) -> str:
    """A fragment that loads nothing."""
    return str(MARKDOWN.render(markdown_of(result)))


def result_file(result: Result, ending: str, title: str) -> bytes:
    """`ending` is `.md`, `.html`, `.json`, `.sarif`, `.csv` or `.xlsx`."""
    match ending:
        case ".md":
            return f"{markdown_of(result).rstrip()}\n".encode()
        case ".html":
            style = resource("export.css").read_text("utf-8")
            return PAGE.format(title=escape(title), style=style, body=html_of(result)).encode()
        case ".json":
            return as_text(result.value, 2).encode()
        case ".sarif":
            if result.kind != "findings":
                raise Refused(tr("The result has no findings, so it cannot be saved as SARIF."))
            return as_text(sarif_of(result.findings), 2).encode()
    fields = result.value if isinstance(result.value, dict) else {"": result.value}
    tables = {name: value for name, value in fields.items() if columns_of(value)}
    if result.findings:
        tables = {"": [each.record for each in result.findings if each.state == "open"]}
    if not tables:
        raise Refused(tr("The result is not a table. Save it as .md, .pdf or .json."))
    if len(tables) > 1:
        text = tr("The result has several tables: {names}. Save each from the Result tab, or all as .json.")
        raise Refused(text.format(names=", ".join(tables)))
    return {".csv": write_csv, ".xlsx": write_xlsx}[ending](table_of(*tables.values()))
