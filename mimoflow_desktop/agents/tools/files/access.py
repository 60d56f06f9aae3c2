"""Which file a tool means, and whether it may go there."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from mimoflow_desktop.agents.permissions.paths import check_writable, is_guarded, is_within, shows_keys
from mimoflow_desktop.agents.tools.context import ToolFailed, WorkDir
from mimoflow_desktop.agents.tools.tool import Invocation
from mimoflow_desktop.core.paths import definition_folders
from mimoflow_desktop.core.questions import Denied, PermissionRequest

LONGEST_PATH = 4096
T = TypeVar("T")


def subject_for(path: Path, workdir: WorkDir) -> str:
    """A path as rules see it: from the root if it is inside, so that one rule serves every worktree."""
    return (path.relative_to(workdir.root) if path.is_relative_to(workdir.root) else path).as_posix()


async def with_readable(given: str, call: Invocation, use: Callable[[Path], T]) -> T:
    """Raises Denied. Gives `use` the real path once reading it is allowed, on the thread that found it."""

    def attempt(granted: PermissionRequest | None) -> T | PermissionRequest:
        path, request = _to_read(given, call)
        return use(path) if request is None or request == granted else request

    outcome = await asyncio.to_thread(attempt, None)
    while isinstance(outcome, PermissionRequest):
        await call.context.require(outcome)
        outcome = await asyncio.to_thread(attempt, outcome)
    return outcome


async def for_reading(given: str, call: Invocation) -> Path:
    """The real path, once reading it is allowed."""
    return await with_readable(given, call, lambda path: path)


async def for_writing(given: str, call: Invocation) -> Path:
    """The real path, once going there is allowed. The change itself is still to be approved."""
    path, request = await asyncio.to_thread(_to_write, given, call)
    if request:
        try:
            await call.context.require(request)
        except Denied as denied:
            scratch = await asyncio.to_thread(call.temp.make)
            raise Denied(f"{denied} Scratch files can go in {scratch}.") from None
    return path


async def approve_change(path: Path, diff: str, call: Invocation) -> bool:
    """Raises Denied. Returns whether the change is beyond the root, as `before_change` asks."""
    inside, scratch = is_within(path, [call.workdir.root]), _is_scratch(path, call)
    if not (scratch or (inside and call.workdir.in_worktree)):
        await call.context.require(PermissionRequest("edit", subject_for(path, call.workdir), diff))
    return not (inside or scratch)


def _to_read(given: str, call: Invocation) -> tuple[Path, PermissionRequest | None]:
    workdir = call.workdir
    named, real = _locate(given, call)
    inside = is_within(real, (workdir.root, workdir.project, *workdir.readable))
    is_open = inside or _is_scratch(real, call) or _in_skill(real, workdir)
    if is_open and not is_guarded(named, real, writing=False):
        return real, None
    return real, PermissionRequest("external", subject_for(real, workdir))


def _to_write(given: str, call: Invocation) -> tuple[Path, PermissionRequest | None]:
    named, real = _locate(given, call)
    check_writable(named)
    inside = is_within(real, [call.workdir.root])
    if _is_scratch(real, call) or (inside and not is_guarded(named, real, writing=True)):
        return real, None
    return real, PermissionRequest("external", subject_for(real, call.workdir))


def _locate(given: str, call: Invocation) -> tuple[Path, Path]:
    """The path as it is named, and with links followed."""
    if "\0" in given or len(given) > LONGEST_PATH:
        raise ToolFailed(f"A path cannot hold a NUL character or more than {LONGEST_PATH} characters.")
    first, slash, rest = given.partition("/")
    if first == "$TMPDIR":
        named = call.temp.make() / rest
    elif first == "~" and slash:
        named = Path.home() / rest
    else:
        named = call.workdir.folder / given
    resolved = os.path.realpath(named)
    real = named if resolved == str(named) else Path(resolved)
    if shows_keys(real):
        raise Denied(f"{given} holds keys, which no tool may read.")
    return named, real


def _is_scratch(path: Path, call: Invocation) -> bool:
    return call.temp.path is not None and is_within(path, [call.temp.path])


def _in_skill(path: Path, workdir: WorkDir) -> bool:
    """Whether a path is in one of the user's skills, which are often links to a folder elsewhere."""
    folders = [
        folder for scope, folder in definition_folders("skills", workdir.project) if scope != "project"
    ]
    return is_within(path, (skill.resolve() for folder in folders for skill in folder.iterdir()))
