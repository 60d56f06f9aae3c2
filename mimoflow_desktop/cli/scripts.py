"""`workflows` and `check`: commands that read scripts and run none."""

from pathlib import Path

import click
import msgspec

from mimoflow_desktop.cli.common import (
    REFUSED,
    current_folder,
    json_option,
    say,
    say_json,
    say_table,
    warn,
    with_service,
    workspace_option,
)
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime import Service, existing_folder
from mimoflow_desktop.runtime.authoring import check_file
from mimoflow_desktop.runtime.workflows import Listing, list_workflows


@click.command()
@workspace_option
@json_option
@with_service
async def workflows(service: Service, workspace: Path, as_json: bool) -> None:
    """List the project's, your own and the built-in workflows."""
    found = list_workflows(existing_folder(workspace), service.settings.limits)
    if as_json:
        say_json([_as_json(each) for each in found])
    else:
        say_table([[one_line(each.name, 200), each.scope, one_line(_about(each), 200)] for each in found])


def _as_json(listing: Listing) -> Json:
    meta = listing.script and listing.script.meta
    return {
        "name": listing.name,
        "scope": listing.scope,
        "path": str(listing.path),
        "description": meta and meta.description,
        "args": meta and meta.args,
        "error": listing.error or listing.needs or None,
    }


def _about(listing: Listing) -> str:
    if not listing.script:
        return f"broken: {listing.error}"
    return listing.needs or listing.script.meta.description


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@json_option
@with_service
async def check(service: Service, path: Path, as_json: bool) -> int:
    """Find a script's mistakes without running it."""
    problems = await check_file(service, path, current_folder() or path.parent)
    if as_json:
        say_json([{"file": str(path)} | msgspec.to_builtins(problem) for problem in problems])
    else:
        for problem in problems:
            say(f"{path}:{problem.line}:{problem.column}: {problem.severity}: {problem.message}")
        if not problems:
            warn(f"{path}: no problems.")
    return REFUSED if any(problem.severity == "error" for problem in problems) else 0
