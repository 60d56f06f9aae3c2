"""`mcp` and `serve`: other programs run workflows. Runs still going at the end are left interrupted."""

import asyncio
import os
import re
import secrets
import signal
from pathlib import Path

import click

from mimoflow_desktop.cli.common import LocalPath, on_loop, say, together, with_service
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.startup import settle
from mimoflow_desktop.runtime import Service

server_options = together(
    click.option("--workspace", type=LocalPath(), default=".", help="Callers stay in this folder."),
    click.option(
        "--model", metavar="PROVIDER/MODEL", default="", help="The model for agents that name none."
    ),
    click.option("--allow", multiple=True, metavar="RULE", help="A permission that callers' runs get."),
)


@click.command()
@server_options
@with_service
async def mcp(service: Service, workspace: Path, model: str, allow: tuple[str, ...]) -> None:
    """Give a coding agent the `workflow` tool, as an MCP server on stdin and stdout."""
    from mimoflow_desktop.serve.gateway import Gateway
    from mimoflow_desktop.serve.mcp.server import serve_stdio

    gateway = Gateway(service, workspace, model, allow)
    # Python's own handler would wait for the thread that reads stdin. Every run is already stored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    settle()
    try:
        await serve_stdio(gateway)
    finally:
        await gateway.close()


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free port.")
@server_options
@on_loop
async def serve(port: int, workspace: Path, model: str, allow: tuple[str, ...]) -> None:
    """Serve HTTP routes on loopback. The token is MIMOFLOW_TOKEN, or a new one that is printed."""
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: loop.call_soon_threadsafe(stopped.set))
    given = os.environ.pop("MIMOFLOW_TOKEN", "")  # so that no agent's command inherits it
    if not re.fullmatch(r"[!-~]*", given):
        raise Refused("MIMOFLOW_TOKEN must be printable ASCII, with no spaces.")
    token = given or secrets.token_urlsafe(32)

    from mimoflow_desktop.serve.http.server import serving

    async with serving(workspace, model, allow, port, token) as (_, address):
        settle()
        say(f"Listening on {address}" + ("" if given else f"\nToken: {token}"))
        await stopped.wait()
