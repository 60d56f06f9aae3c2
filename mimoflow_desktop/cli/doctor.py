"""`mimoflow doctor`."""

import asyncio
import sys

import click
import msgspec

from mimoflow_desktop.cli.common import json_option, say, say_json
from mimoflow_desktop.runtime.doctor import run_checks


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
