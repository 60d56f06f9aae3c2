"""`doctor` and `setup-ruby`: commands that check this machine and prepare it."""

import asyncio
import sys
from pathlib import Path

import click
import msgspec

from mimoflow_desktop.cli.common import json_option, refusals_exit, say, say_json, warn
from mimoflow_desktop.runtime.setup import install_ruby, run_checks

STAGES = {
    "download": "Downloading the interpreter (30 MB)…",
    "compile": "Compiling it for this computer, which can take a minute…",
}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the settings, git, sandbox, store and providers, and say how to mend each."""
    checks = asyncio.run(run_checks())
    if as_json:
        say_json(msgspec.to_builtins(checks))
    else:
        for check in checks:
            say(f"{check.state:8} {check.name}: {check.found}")
            if check.cure:
                say(f"{'':8} {check.cure}")
    sys.exit(int(any(check.state == "failed" for check in checks)))


@click.command("setup-ruby")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def setup_ruby(file: Path | None) -> None:
    """Get the interpreter for Ruby workflows, with npm or from its package's FILE."""
    with refusals_exit():
        asyncio.run(install_ruby(file, lambda stage: warn(STAGES[stage])))
    warn("Ruby workflows can run now.")
