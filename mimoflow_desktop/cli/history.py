"""`runs`, `show` and `export`: commands that read the store."""

import time
from pathlib import Path

import click

from mimoflow_desktop.cli import words
from mimoflow_desktop.cli.common import json_option, say, say_json, say_table, warn, with_service
from mimoflow_desktop.cli.progress import transcript_line
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import write_atomically
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.runtime.record.report import brief_reports, full_report
from mimoflow_desktop.runtime.service import Service

MARKS = {"completed": "✓", "failed": "✗", "running": "◐", "queued": "○", "pending": "·", "stopped": "–"}


@click.command()
@click.option("--limit", type=click.IntRange(1), help="Only the newest so many.")
@json_option
@with_service
async def runs(service: Service, limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    found = await service.history.runs(limit=limit)
    if as_json:
        return say_json(brief_reports(service.shared, found))
    if not found:
        return warn("No runs yet. `mimoflow workflows` lists what you can run.")
    rows = [
        [
            run.id,
            time.strftime("%Y-%m-%d %H:%M", time.localtime(run.created)),
            one_line(run.title or run.name, 32),
            words.status_of(run),
            f"{words.agents_of(run)}; {words.spending(run.usage)}",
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
    report = full_report(service.shared, view)
    if as_json:
        return say_json(report)
    log = [transcript_line(line) for line in view.transcript if line.kind != "phase"]
    result = "" if report["result"] is None else as_text(report["result"], indent=2)
    return say(
        "\n\n".join(filter(None, [words.closing(view), _tree(report["nodes"]), "\n".join(log), result]))
    )


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A file, not stdout.")
@json_option
@with_service
async def export(service: Service, run_id: str, output: Path | None, as_json: bool) -> None:
    """Write a run, with its conversations, as one HTML page or as JSON."""
    from mimoflow_desktop.runtime.record.export import export_run

    as_json = as_json or (output is not None and output.suffix.lower() == ".json")
    text = await export_run(service, await service.history.find(run_id), "json" if as_json else "html")
    if not output:
        return say(text)
    try:
        return write_atomically(output, text.encode())
    except OSError as error:
        raise Refused(f"{output} cannot be written: {error.strerror}.") from None


def _tree(nodes: list[Json]) -> str:
    depths: dict[str | None, int] = {None: 0}
    lines = []
    for node in nodes:
        depth = depths[node["parent"]]
        depths[node["id"]] = depth + 1
        line = f"{'  ' * depth}{MARKS[node['status']]} {node['label']}"
        note = node["reason"] or ("reused" if node.get("reused") else "")
        lines.append(f"{line} ({note})" if note else line)
    return "\n".join(lines)
