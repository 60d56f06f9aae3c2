"""`runs`, `show` and `export`: commands that read the store."""

import time
from pathlib import Path

import click

from mimoflow_desktop.cli import summaries
from mimoflow_desktop.cli.common import json_option, say, say_json, say_table, warn, with_service
from mimoflow_desktop.cli.progress import transcript_line
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import write_atomically
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.runtime import RunView, Service

MARKS = {"completed": "✓", "failed": "✗", "running": "◐", "queued": "○", "pending": "·", "stopped": "–"}


@click.command()
@click.option("--limit", type=click.IntRange(1), help="Only the newest so many.")
@json_option
@with_service
async def runs(service: Service, limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    found = await service.history.runs(limit=limit)
    if as_json:
        return say_json(await service.brief_reports(found))
    if not found:
        return warn("No runs yet. `mimoflow workflows` lists what you can run.")
    rows = [
        [
            run.id,
            time.strftime("%Y-%m-%d %H:%M", time.localtime(run.created)),
            one_line(run.name, 24),
            one_line(run.shown_title, 40),
            summaries.status_of(run),
            f"{summaries.agents_of(run)}; {summaries.spending(run.usage)}",
        ]
        for run in found
    ]
    return say_table(rows)


@click.command()
@click.argument("run_id", metavar="RUN")
@json_option
@with_service
async def show(service: Service, run_id: str, as_json: bool) -> None:
    """Show a run's tree, log and result."""
    view = await service.history.view(await service.history.find(run_id))
    report = await service.report(view)
    if as_json:
        return say_json(report)
    log = [transcript_line(line) for line in view.transcript if line.kind != "phase"]
    result = "" if report["result"] is None else as_text(report["result"], indent=2)
    return say(
        "\n\n".join(filter(None, [summaries.closing(view), _tree(report["nodes"]), "\n".join(log), result]))
    )


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A file, not stdout.")
@click.option("--result", "only_result", is_flag=True, help="As HTML or JSON, only the result.")
@json_option
@with_service
async def export(
    service: Service, run_id: str, output: Path | None, only_result: bool, as_json: bool
) -> None:
    """Write a run's result as .md, .pdf, .csv, .xlsx or .sarif, or the whole run as HTML or JSON."""
    from mimoflow_desktop.runtime.results import export_run

    view = await service.history.view(await service.history.find(run_id))
    ending = ".json" if as_json else output.suffix.lower() if output else ".html"
    if ending in (".md", ".pdf", ".csv", ".xlsx", ".sarif"):
        content = _result_file(view, ending)
    elif only_result:
        content = _result_file(view, ".json" if ending == ".json" else ".html")
    else:
        content = (await export_run(service, view.id, "json" if ending == ".json" else "html")).encode()
    if not output:
        return say(content.decode())
    try:
        return write_atomically(output, content)
    except OSError as error:
        raise Refused(f"{output} cannot be written: {error.strerror}.") from None


def _result_file(view: RunView, ending: str) -> bytes:
    from mimoflow_desktop.runtime.results import html_of, read_result, result_file, with_dismissals

    if not view.ended or view.status != "completed" or view.ended.result is None:
        raise Refused(f"The run has no result ({view.status}). Export it as .html or .json instead.")
    if view.problems:
        warn("The run completed with errors, so its result may be incomplete.")
    elif view.root.counts["skipped"]:
        warn("Some agents were skipped, so the run's result may be incomplete.")
    result = with_dismissals(read_result(view.ended.result), Path(view.started.workspace))
    title = view.summary().shown_title
    if ending != ".pdf":
        return result_file(result, ending, title)
    try:
        from mimoflow_desktop.ui.pdf import pdf_of
    except ImportError as error:
        raise Refused(f"PDF needs Qt's libraries, as the window does: {error}") from None
    return pdf_of(html_of(result), title)


def _tree(nodes: list[Json]) -> str:
    depths: dict[str | None, int] = {None: 0}
    lines = []
    for node in nodes:
        depth = depths[node["parent"]]
        depths[node["id"]] = depth + 1
        mark = MARKS["stopped" if node["reason"] == "skipped" else node["status"]]
        line = f"{'  ' * depth}{mark} {node['label']}"
        note = node["reason"] or ("reused" if node.get("reused") else "")
        lines.append(f"{line} ({note})" if note else line)
    return "\n".join(lines)
