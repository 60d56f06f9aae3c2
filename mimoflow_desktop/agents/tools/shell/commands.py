"""The one way a command runs, for the bash tool, a script's `sh()` and a `check` alike."""

import asyncio
import codecs
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE, STDOUT

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.tools.context import ToolContext, WorkDir
from mimoflow_desktop.agents.tools.files.access import subject_for
from mimoflow_desktop.agents.tools.shell import (
    confinement,
    environment,
    obstacles,
    python_tools,
    worktree_environment,
    worktree_git,
)
from mimoflow_desktop.agents.tools.temp_folder import TempFolder
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.processes import child_process, end_group
from mimoflow_desktop.core.questions import Denied, PermissionRequest
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.worktrees.environment import copies

LONGEST_COMMAND = 120_000  # bytes; Linux takes 128 kB in one argument
KEPT_BYTES = 4 << 20  # of a stream's start, and again of its end
EXIT_POLL_S = 0.2
TIMED_OUT, NOT_STARTED = 124, 126  # as a shell reports them
WHOLE_NETWORK = PermissionRequest("web", "*")
NO_SANDBOX = PermissionRequest(
    "external", "*", confined=False, is_command=True
)  # only plain `external` grants it


class CommandResult(Struct, frozen=True):
    code: int
    stdout: str
    stderr: str
    timed_out: bool = False
    obstacle: str = ""  # what of the sandbox seems to have made it fail; `stderr` ends with it too


async def run_command(
    command: str,
    workdir: WorkDir,
    context: ToolContext,
    settings: Settings,
    timeout_seconds: float,
    *,
    temp: TempFolder | None = None,
    outside_sandbox: bool = False,
    one_stream: bool = False,
    is_check: bool = False,
) -> CommandResult:
    """Runs a command, or raises Denied. Without `temp` it has a temporary folder to itself."""
    command = well_formed(command)
    if "\0" in command or len(command.encode()) > LONGEST_COMMAND:
        raise Denied(f"A command cannot hold a NUL character or more than {LONGEST_COMMAND:,} bytes.")
    sandboxed = await permit_command(command, workdir, context, outside_sandbox)
    await worktree_environment.prepare(workdir, context, sandboxed=sandboxed)
    async with context.command_slot(command):
        folder = temp or TempFolder()
        found = confinement.Survey()
        try:
            if sandboxed:
                found = await confinement.survey_for(workdir, context)
            added, network = settings.tools.writable, context.allows(WHOLE_NETWORK)
            leaves_sandbox = (
                not sandboxed and sandbox.detect()[0] != "none" and not context.allows(NO_SANDBOX)
            )

            def prepare() -> tuple[list[str], dict[str, str]]:
                made, wrapper = folder.make(), []
                env = environment.for_command(workdir, made, settings, sandboxed=sandboxed, command=command)
                env = python_tools.adjusted(env, command, workdir, network=network or not sandboxed)
                if sandboxed:
                    plan = confinement.plan_for(workdir, found, made, added, network)
                    wrapper = sandbox.wrapper(worktree_environment.replace_checkout(workdir, plan))
                    worktree_git.pass_over(workdir, found.secrets, wrapper, env)
                elif leaves_sandbox:
                    worktree_git.reset_settings(workdir)
                text = (
                    python_tools.unconfined_check(command, workdir, env)
                    if is_check and not sandboxed
                    else command
                )
                return [*wrapper, environment.shell(), "-c", text], env

            argv, env = await cancellable(prepare)
            await context.before_change(beyond_root=not sandboxed or (bool(added) and not workdir.read_only))
            done = await _execute(argv, env, workdir.folder, context.output, timeout_seconds, one_stream)

            def finish() -> CommandResult:
                obstacle = ""
                if sandboxed:
                    confinement.note_written(found, workdir, command)
                    obstacle = _obstacle(command, done, workdir, found, network)
                left_behind = copies.left_behind(workdir.worktree) if done.code and workdir.worktree else ""
                notes = "".join(f"\n[{note}]\n" for note in (left_behind, obstacle) if note)
                return replace(done, stderr=done.stderr + notes, obstacle=obstacle)

            return await asyncio.to_thread(finish)
        finally:
            confinement.undo_redirects(found, workdir)
            if temp is None:
                await folder.remove()


async def permit_command(
    command: str, workdir: WorkDir, context: ToolContext, outside_sandbox: bool = False
) -> bool:
    """Gets permission for a command, or raises Denied. Returns whether it is to run in a sandbox."""
    if outside_sandbox and workdir.read_only:
        raise Denied("A read-only agent cannot run a command outside the sandbox.")
    means, _ = await asyncio.to_thread(sandbox.detect)
    leave = PermissionRequest("external", command, confined=False, is_command=True)
    outside = outside_sandbox or (not workdir.read_only and context.allows(leave))
    await context.require(
        PermissionRequest("bash", command, confined=sandbox.confines_fully() and not outside)
    )
    if outside:
        await context.require(leave)
    return means != "none" and not outside


def _obstacle(
    command: str, done: CommandResult, workdir: WorkDir, found: confinement.Survey, network: bool
) -> str:
    if not obstacles.may_have_failed(command, done.code):
        return ""
    included = worktree_git.included(workdir) if done.code and found.secrets else set()
    hidden = {subject_for(path, workdir): path in included for path in found.secrets}
    return obstacles.explain(done.stdout + done.stderr, network=network, hidden=hidden)


class _Capture:
    """A stream's start and end. Only the start is shown live, so that a flood cannot swamp the window."""

    def __init__(self) -> None:
        self._start, self._end, self._size = bytearray(), bytearray(), 0

    async def fill(self, stream: asyncio.StreamReader, show: Callable[[str], None]) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while piece := await stream.read(1 << 16):
            self._size += len(piece)
            if len(self._start) < KEPT_BYTES:
                self._start += piece
                show(decoder.decode(piece))
            else:
                self._end += piece
                del self._end[:-KEPT_BYTES]

    def text(self) -> str:
        lost = self._size - len(self._start) - len(self._end)
        gap = f"\n[{lost:,} bytes of output were dropped here]\n" if lost else ""
        return (self._start + gap.encode() + self._end).decode(errors="replace")


async def _execute(
    argv: list[str],
    env: dict[str, str],
    folder: Path,
    show: Callable[[str], None],
    seconds: float,
    one_stream: bool,
) -> CommandResult:
    out, err = _Capture(), _Capture()
    streams = {"stdout": PIPE, "stderr": STDOUT if one_stream else PIPE}
    try:
        async with child_process(argv, cwd=folder, env=env, **streams) as process, time_limit(seconds):
            await _collect(process, out, err, show)
    except TimeoutError:
        return CommandResult(TIMED_OUT, out.text(), err.text(), timed_out=True)
    except OSError as error:
        return CommandResult(NOT_STARTED, "", f"The command could not start: {error}\n")
    assert process.returncode is not None
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return CommandResult(code, out.text(), err.text())


async def _collect(
    process: asyncio.subprocess.Process, out: _Capture, err: _Capture, show: Callable[[str], None]
) -> None:
    """Returns once the command has exited and its output is in."""
    pipes = ((out, process.stdout), (err, process.stderr))
    everything = asyncio.gather(*(kept.fill(pipe, show) for kept, pipe in pipes if pipe), process.wait())
    try:
        # What the command left in the background holds its pipes open after it has exited.
        while process.returncode is None and not everything.done():
            await asyncio.wait([everything], timeout=EXIT_POLL_S)
        if not everything.done():
            end_group(process.pid)
            await asyncio.wait([everything], timeout=5 * EXIT_POLL_S)
    finally:
        everything.cancel()
        await asyncio.gather(everything, return_exceptions=True)
