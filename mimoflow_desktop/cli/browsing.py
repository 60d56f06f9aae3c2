"""`runs`, `show`, `export`, `workflows` and `check`: commands that only look."""

from __future__ import annotations

import asyncio
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from mimoflow_desktop.cli import words
from mimoflow_desktop.cli.common import REFUSED, json_option, say, say_json, say_table, warn, with_service
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import write_atomically
from mimoflow_desktop.core.values import as_text, one_line

if TYPE_CHECKING:
    from mimoflow_desktop.runtime.service import Service

MARKS = {"completed": "✓", "failed": "✗", "running": "◐", "queued": "○", "pending": "·", "stopped": "–"}


@click.command()
@click.option("--limit", type=click.IntRange(1), help="Only the newest so many.")
@json_option
@with_service
async def runs(service: Service, limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    from mimoflow_desktop.runtime.report import brief_reports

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
    from mimoflow_desktop.cli.progress import transcript_line
    from mimoflow_desktop.runtime.report import full_report

    view = await service.history.view(await service.history.find(run_id))
    report = full_report(service.shared, view)
    if as_json:
        return say_json(report)
    depths: dict[str | None, int] = {None: 0}
    tree = []
    for node in report["nodes"]:
        depths[node["id"]] = depths[node["parent"]] + 1
        note = node["reason"] or ("reused" if node.get("reused") else "")
        tree.append(
            f"{'  ' * depths[node['parent']]}{MARKS[node['status']]} {node['label']}"
            + f" ({note})" * bool(note)
        )
    log = [transcript_line(line) for line in view.transcript if line.kind != "phase"]
    result = "" if report["result"] is None else as_text(report["result"], indent=2)
    return say("\n\n".join(filter(None, [words.closing(view), "\n".join(tree), "\n".join(log), result])))


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A file, not stdout.")
@json_option
@with_service
async def export(service: Service, run_id: str, output: Path | None, as_json: bool) -> None:
    """Write a run, with its conversations, as one HTML page or as JSON."""
    from mimoflow_desktop.runtime.export import export_run

    as_json = as_json or (output is not None and output.suffix.lower() == ".json")
    text = await export_run(service, await service.history.find(run_id), "json" if as_json else "html")
    if not output:
        return say(text)
    try:
        return write_atomically(output, text.encode())
    except OSError as error:
        raise Refused(f"{output} cannot be written: {error.strerror}.") from None


@click.command()
@click.option("--workspace", type=click.Path(path_type=Path), default=".", help="The project folder.")
@json_option
@with_service
async def workflows(service: Service, workspace: Path, as_json: bool) -> None:
    """List the project's, your own and the built-in workflows."""
    from mimoflow_desktop.runtime.launch import existing_folder
    from mimoflow_desktop.script.lookup import list_workflows

    found = [
        {
            "name": each.name,
            "scope": each.scope,
            "path": str(each.path),
            "description": each.script and each.script.meta.description,
            "args": each.script and each.script.meta.args,
            "error": each.error or each.needs or None,
        }
        for each in list_workflows(existing_folder(workspace), service.settings.limits)
    ]
    if as_json:
        return say_json(found)
    rows = [
        (
            each["name"],
            each["scope"],
            f"{'' if each['description'] else 'broken: '}{each['error'] or each['description']}",
        )
        for each in found
    ]
    return say_table([[one_line(str(cell), 200) for cell in row] for row in rows])


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@json_option
@with_service
async def check(service: Service, path: Path, as_json: bool) -> int:
    """Find a script's mistakes without running it."""
    from mimoflow_desktop.runtime.authoring import known_names
    from mimoflow_desktop.script.analysis.lint import Problem, check_source
    from mimoflow_desktop.script.errors import ScriptError
    from mimoflow_desktop.script.source import read_source

    limits, names = service.settings.limits, await known_names(service, Path.cwd())
    try:
        problems = await check_source(read_source(path, limits), str(path), limits, names)
    except ScriptError as error:
        problems = [Problem(error.line, error.column, "error", error.message)]
    if as_json:
        say_json([{"file": str(path)} | msgspec.to_builtins(problem) for problem in problems])
    else:
        for problem in problems:
            say(f"{path}:{problem.line}:{problem.column}: {problem.severity}: {problem.message}")
        if not problems:
            warn(f"{path}: no problems.")
    return REFUSED if any(problem.severity == "error" for problem in problems) else 0


COMMANDS = (runs, show, export, workflows, check)


def run_named(start: str) -> str:
    """The id of the run that `open` was given, since it names no folder."""
    from mimoflow_desktop.runtime.service import open_service

    async def find() -> str:
        async with open_service() as service:
            return await service.history.find(start)

    try:
        return asyncio.run(find())
    except Refused as refused:
        warn(f"There is no folder {start}. {refused}")
        sys.exit(REFUSED)
