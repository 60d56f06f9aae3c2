"""The `bash` tool."""

from typing import Annotated

from msgspec import Struct

from mimoflow_desktop.agents.tools.shell.commands import run_command
from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import without_colours

USUAL_SECONDS = 120


class BashArguments(Struct):
    command: str
    timeout: Annotated[float, f"Seconds, {USUAL_SECONDS} by default"] = USUAL_SECONDS
    outside_sandbox: Annotated[bool, "Only if it needs the user's credentials; takes their approval"] = False


@tool(
    "Run a shell command in the working folder; gives stdout and stderr together. Each call is a new "
    "shell with no input, and its background processes end with it. A sandbox limits writes to the "
    "workspace and $TMPDIR, hides credentials and may block the network. For files, prefer read, edit, "
    "glob and grep.",
    reads_only=False,
)
async def bash(call: Invocation, given: BashArguments) -> ToolResult:
    most = call.limits.command_seconds
    seconds = min(given.timeout if given.timeout > 0 else USUAL_SECONDS, most)
    done = await run_command(
        given.command,
        call.workdir,
        call.context,
        call.settings(),
        seconds,
        temp=call.temp,
        outside_sandbox=given.outside_sandbox,
        one_stream=True,
    )
    output = without_colours(done.stdout + done.stderr).rstrip()
    if done.timed_out:
        summary = tr("stopped after {seconds} s", seconds=f"{seconds:g}")
        ending = (
            f"[Stopped after {seconds:g} seconds. timeout can be up to {most:g} (limits.command_seconds).]"
        )
    else:
        summary = tr("exit {code}", code=done.code)
        ending = f"[Exit code {done.code}]" if done.code or not output else ""
    if done.code and call.workdir.read_only:
        ending += " [You are read-only: commands can write only in $TMPDIR.]"
    text = f"{output}\n{ending}".strip("\n")
    return ToolResult(call.id, text, failed=done.code != 0, summary=summary, obstacle=done.obstacle)
