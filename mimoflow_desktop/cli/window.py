"""`mimoflow open`. A second launch only raises the first window, so it loads no runtime."""

import asyncio
import sys
from pathlib import Path

import click

from mimoflow_desktop.cli.common import refusals_exit
from mimoflow_desktop.core.errors import Refused


@click.command("open")
@click.argument("target", metavar="[FOLDER|RUN]", required=False)
def open_window(target: str | None) -> None:
    """Open the window on a project folder or a run."""
    from mimoflow_desktop.ui.app import run_window

    if not target:
        sys.exit(run_window(None, None))
    if (folder := Path(target).expanduser().resolve()).is_dir():
        sys.exit(run_window(folder, None))
    with refusals_exit():
        run_id = asyncio.run(_find_run(target))
    sys.exit(run_window(None, run_id))


async def _find_run(start: str) -> str:
    from mimoflow_desktop.runtime import open_service

    try:
        async with open_service() as service:
            return await service.history.find(start)
    except Refused as refused:
        raise Refused(f"There is no folder {start}. {refused}") from None
