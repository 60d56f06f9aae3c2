"""What commands share: running on the service, printing, and exit codes."""

import asyncio
import functools
import json
import logging
import re
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.login import adopt_login_path
from mimoflow_desktop.core.values import Json

Command = Callable[..., None]
REFUSED, CANCELLED = 2, 130
# Text from models and files must not drive the terminal.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def current_folder() -> Path | None:
    """None if it has been deleted, as a worktree's is once that is merged or discarded."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


class LocalPath(click.Path):
    """A path on the command line. A relative one needs the current folder to be there."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value)
        if not (path.is_absolute() or current_folder()):
            self.fail("The current folder has been deleted. Change to another one.", param, ctx)
        return path


workspace_option = click.option("--workspace", type=LocalPath(), default=".", help="The project folder.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""
    return lambda command: functools.reduce(lambda made, option: option(made), reversed(options), command)


@contextmanager
def refusals_exit() -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        logging.getLogger(__name__).info("The command was refused", exc_info=refused)
        warn(str(refused))
        sys.exit(REFUSED)
    except KeyboardInterrupt:
        sys.exit(CANCELLED)


def on_loop(command: Callable[..., Awaitable[int | None]]) -> Command:
    """Runs an async command. It returns its exit code."""

    async def attend(options: dict[str, Any]) -> int:
        if sys.platform == "darwin":  # where an app that starts `mimoflow mcp` has next to no PATH
            await adopt_login_path()
        return await command(**options) or 0

    @functools.wraps(command)
    def run(**options: Any) -> None:
        with refusals_exit():
            sys.exit(asyncio.run(attend(options)))

    return run


def with_service(command: Callable[..., Awaitable[int | None]]) -> Command:
    """Runs an async command that takes the open service as its first argument."""

    @functools.wraps(command)
    async def run(**options: Any) -> int | None:
        from mimoflow_desktop.runtime import open_service

        async with open_service() as service:
            service.tell = warn
            await service.recover()
            return await command(service, **options)

    return on_loop(run)


def harmless(text: str) -> str:
    return CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str) -> None:
    click.echo(harmless(text) if sys.stdout.isatty() else text, color=True)


def warn(text: str) -> None:
    click.echo(harmless(text), err=True)


def say_json(value: Json) -> None:
    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def say_table(rows: list[list[str]]) -> None:
    """Prints rows in aligned columns."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for *cells, last in rows:
        say("  ".join([*map(set_cell_size, cells, widths), last]).rstrip())
