"""`mimoflow setup-ruby`."""

import asyncio
from pathlib import Path

import click

from mimoflow_desktop.cli.common import refusals_exit, warn
from mimoflow_desktop.script.execution.ruby.interpreter import install

STAGES = {
    "download": "Downloading the interpreter (30 MB)…",
    "compile": "Compiling it for this computer, which can take a minute…",
}


@click.command("setup-ruby")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def setup_ruby(file: Path | None) -> None:
    """Get the interpreter for Ruby workflows, with npm or from its package's FILE."""
    with refusals_exit():
        asyncio.run(install(file, lambda stage: warn(STAGES[stage])))
    warn("Ruby workflows can run now.")
