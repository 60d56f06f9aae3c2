"""The `mimoflow` command. Only the subcommand that was asked for is imported."""

import pkgutil
from collections import UserDict
from typing import Any

import click

from mimoflow_desktop import __version__
from mimoflow_desktop.cli.streams import ignore_closed_output
from mimoflow_desktop.core.log import start_log
from mimoflow_desktop.core.system import lift_limits

COMMANDS = {
    "open": "window:open_window",
    "run": "running:run",
    "resume": "running:resume",
    "wait": "running:wait",
    "pause": "running:pause",
    "cancel": "running:cancel",
    "steer": "steering:steer",
    "inbox": "steering:inbox",
    "answer": "steering:answer",
    "schedule": "schedules:schedule",
    "runs": "history:runs",
    "show": "history:show",
    "export": "history:export",
    "workflows": "scripts:workflows",
    "check": "scripts:check",
    "worktrees": "worktrees:worktrees",
    "mcp": "servers:mcp",
    "serve": "servers:serve",
    "setup-ruby": "setup:setup_ruby",
    "doctor": "setup:doctor",
}


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.data[name]}")


@click.group(
    commands=_LazyCommands(COMMANDS),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
@click.pass_context
def mimoflow(context: click.Context) -> None:
    """Run, review and resume multi-agent workflows. With no command, opens the window."""
    start_log(context.invoked_subcommand or "open")
    lift_limits()
    ignore_closed_output()
    if not context.invoked_subcommand:
        context.invoke(mimoflow.commands["open"], target=None)
