"""Child processes. Only those of `start_unattached` outlive their job or the app."""

import asyncio
import functools
import importlib.util
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from mimoflow_desktop.core import bundle, guardian
from mimoflow_desktop.core.system import OWN_GROUP, PROGRAM_SUFFIX
from mimoflow_desktop.core.threads import on_cancel, outcome

if sys.platform == "win32":
    from mimoflow_desktop.core import windows_jobs

_NOWHERE: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
_telling = threading.Lock()


def python_child(module: str, *arguments: object, bare: bool = False) -> list[str]:
    """The command that runs one of our modules as a program, from a checkout, a wheel or a frozen build.

    A `bare` one starts in a few milliseconds, but finds only the standard library.
    """
    if bundle.FOLDER:
        program = [str(Path(sys.executable).with_name(bundle.CHILD_PROGRAM + PROGRAM_SUFFIX)), module]
    elif bare:
        found = importlib.util.find_spec(module)
        assert found and found.origin
        program = [sys.executable, "-I", "-S", found.origin]
    else:
        program = [sys.executable, "-P", "-m", module]
    return [*program, *map(str, arguments)]


@asynccontextmanager
async def child_process(argv: Sequence[str], **options: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    """Starts a process group, and ends all of it on the way out or when the app dies.

    `options` go to `asyncio.create_subprocess_exec`. Streams that they do not name lead nowhere.
    """
    options = _new_group() | _NOWHERE | options
    starting = asyncio.create_task(asyncio.create_subprocess_exec(argv[0], *argv[1:], **options))
    try:
        # Cancelled half way, asyncio would end the process alone, and wait for pipes that its children hold.
        process = await outcome(starting)
    except asyncio.CancelledError:
        if not starting.cancelled() and not starting.exception():
            async with _owned(starting.result()):
                pass
        raise
    async with _owned(process):
        yield process


@asynccontextmanager
async def _owned(process: asyncio.subprocess.Process) -> AsyncIterator[None]:
    """Ends the process's group on the way out, and waits for the process."""
    try:
        with _held_group(process.pid):
            yield
    finally:
        # wait() also waits for the pipes, which a process that left the group may hold open.
        for descriptor in range(3):
            if pipe := process._transport.get_pipe_transport(descriptor):  # type: ignore[attr-defined]
                pipe.close()
        await process.wait()


def end_group(pid: int) -> None:
    """Ends a `child_process` and all that it has started, even if it has itself exited."""
    if sys.platform == "win32":
        windows_jobs.end(pid)
    else:
        guardian.end_group(pid)


def _new_group() -> dict[str, Any]:
    if sys.platform == "win32":  # or it could start children before it is in its job
        return {"creationflags": OWN_GROUP["creationflags"] | windows_jobs.SUSPENDED}
    return OWN_GROUP


@contextmanager
def _held_group(pid: int) -> Iterator[None]:
    if sys.platform == "win32":
        held = windows_jobs.job_for(pid)
    else:
        held = _watched("group", str(pid))
    with held:
        try:
            yield
        finally:
            end_group(pid)


def run_program(
    argv: Sequence[str],
    folder: Path | str,
    stdin: bytes = b"",
    timeout: float | None = None,
    env: dict[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Starts a program in a group of its own, and waits for it as `communicate` does. Blocks."""
    pipe = subprocess.PIPE
    process = subprocess.Popen(argv, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe, **OWN_GROUP)
    return communicate(process, stdin, timeout)


def start_unattached(argv: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Starts a program that may outlive the app. Its streams lead nowhere, unless `options` say otherwise."""
    process = subprocess.Popen(argv, **OWN_GROUP | _NOWHERE | options)
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def communicate(
    process: subprocess.Popen[bytes], stdin: bytes = b"", timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Waits for a program. It is stopped if the app dies, its `cancellable` work is cancelled, or time is up.

    If it ends by itself, what it left in the background stays, such as git's credential cache.
    """
    stop = functools.partial(guardian.stop_programs, [process.pid])
    with _watched("program", str(process.pid)), on_cancel(lambda: threading.Thread(target=stop).start()):
        try:
            out, complaint = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            stop()
            process.communicate()
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, out, complaint)


@contextmanager
def scratch_folder(parent: Path | str | None = None) -> Iterator[Path]:
    """A temporary folder that is deleted on the way out, or when the app dies."""
    start = Path(parent or tempfile.gettempdir(), f"mimoflow-{os.urandom(6).hex()}")
    with (
        _watched("folder", os.fsencode(start).hex()),  # first, or a kill could fall between the two
        tempfile.TemporaryDirectory(prefix=start.name, dir=start.parent) as made,
    ):
        yield Path(made)


@contextmanager
def _watched(kind: str, name: str) -> Iterator[None]:
    """Has the guardian clear something away if the app dies meanwhile."""
    _tell_guardian(f"+{kind} {name}")
    try:
        yield
    finally:
        _tell_guardian(f"-{kind} {name}")


def _tell_guardian(line: str) -> None:
    with _telling, suppress(BrokenPipeError):  # two threads must not start a guardian each
        _guardian().write(f"{line}\n".encode())


@functools.cache
def _guardian() -> IO[bytes]:
    process = subprocess.Popen(
        python_child(guardian.__name__, bare=True),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        **OWN_GROUP,
    )
    assert process.stdin
    return process.stdin
