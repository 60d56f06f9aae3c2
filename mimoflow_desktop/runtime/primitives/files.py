"""A script's file calls, confined to its workspace and the run's worktrees."""

import asyncio
import os
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path, PurePath
from typing import TypeVar

from mimoflow_desktop.agents.permissions.paths import check_writable, is_guarded, is_within
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.paths import resolved, write_atomically
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import ScriptToolContext
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.primitives.worktrees import RunWorktrees

T = TypeVar("T")


class ScriptFiles:
    """The files as a script sees them, with what a dry run has written to `memory`. All of it blocks."""

    def __init__(
        self, folder: Path, worktrees: Sequence[Path], most_mb: int, memory: dict[Path, str]
    ) -> None:
        self.folder, self.worktrees, self.memory = folder, worktrees, memory
        self._roots, self._most_mb = (folder, *worktrees), most_mb

    def locate(self, name: str) -> Path:
        path = resolved(self.folder, name)
        if not is_within(path, self._roots):
            raise Refused(f"{name} is outside the workspace")
        return path

    def read(self, path: Path) -> str | None:
        if path in self.memory:
            return self.memory[path]
        if not path.is_file():
            if not path.exists():
                return None
            raise Refused(f"{path} is not a file")
        if path.stat().st_size > self._most_mb << 20:
            raise Refused(f"{path} is larger than {self._most_mb} MB (limits.value_mb)")
        try:
            return path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Refused(f"{path} is not UTF-8 text (line {line}). Save it as UTF-8, or use iconv") from None

    def exists(self, path: Path) -> bool:
        return path.exists() or path in self._remembered()

    def glob(self, pattern: str) -> list[str]:
        """The matches, relative to the workspace. An absolute pattern in a worktree gives absolute ones."""
        written = PurePath(pattern)
        root = next((root for root in self._roots if written.is_relative_to(root)), self.folder)
        relative = written.relative_to(root) if written.is_relative_to(root) else written
        if relative.is_absolute() or ".." in relative.parts:
            raise Refused(f"{pattern} is outside the workspace")
        wanted = relative.as_posix() + "/" * pattern.endswith("/")
        found = self._matches(root, wanted)
        # A link may lead out of the workspace.
        parents = {path.parent for path in found}
        inside = {parent for parent in parents if is_within(resolved(root, str(parent)), self._roots)}
        shown_from = PurePath() if root == self.folder else root
        return sorted(well_formed((shown_from / path).as_posix()) for path in found if path.parent in inside)

    def _matches(self, root: Path, pattern: str) -> set[PurePath]:
        from wcmatch import glob
        from wcmatch._wcparse import PatternLimitException

        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE
        if root.is_dir():
            os.scandir(root).close()  # wcmatch takes a folder that it cannot open for an empty one
        try:
            found = {PurePath(name) for name in glob.iglob(pattern, root_dir=root, flags=flags)}
        except PatternLimitException:
            raise Refused("the pattern's braces make more than 1,000 patterns") from None
        remembered = (path.relative_to(root) for path in self._remembered() if path.is_relative_to(root))
        return found | {path for path in remembered if glob.globmatch(path, pattern, flags=flags)}

    def _remembered(self) -> set[Path]:
        return {folder for path in list(self.memory) for folder in (path, *path.parents)}


class _RunFiles:
    """What the file calls of one pass share."""

    def __init__(self, run: RunContext) -> None:
        self.turn = asyncio.Lock()  # they take effect in the order in which the script made them
        self.dry_writes: dict[Path, str] = {}


def files_of(call: CallContext) -> ScriptFiles:
    run = call.run
    folders, memory = run.state(RunWorktrees).folders, run.state(_RunFiles).dry_writes
    return ScriptFiles(call.scope.folder, folders, run.limits.value_mb, memory)


@asynccontextmanager
async def file_turn(call: CallContext) -> AsyncIterator[ScriptFiles]:
    """Waits for the script's earlier file calls."""
    async with call.run.state(_RunFiles).turn:
        call.run.require_workspace()
        await call.run.state(RunWorktrees).load()
        yield files_of(call)


async def read_file(call: CallContext) -> CallFinished:
    async with file_turn(call) as files:
        return call.result(await with_path(call, files, files.read))


async def exists(call: CallContext) -> CallFinished:
    async with file_turn(call) as files:
        return call.result(await with_path(call, files, files.exists, guarded=False))


async def glob(call: CallContext) -> CallFinished:
    async with file_turn(call) as files:
        await call.run.state(RunWorktrees).reach(call, Path(call.args["pattern"]))
        return call.result(await asyncio.to_thread(files.glob, call.args["pattern"]))


async def write_file(call: CallContext) -> CallFinished:
    async with file_turn(call) as files:
        path = await with_path(call, files, writable)
        await ScriptToolContext(call).before_change()
        await to_the_end(lambda: _write(path, call.args["content"]))
    return _written(call)


async def dry_write_file(call: CallContext) -> CallFinished:
    async with file_turn(call) as files:
        files.memory[await with_path(call, files, writable)] = call.args["content"]
    return _written(call)


async def with_path(
    call: CallContext, files: ScriptFiles, use: Callable[[Path], T], *, guarded: bool = True
) -> T:
    """Runs `use` on a thread with the call's `path`, once its worktree is open and it is permitted.

    After each wait the path is found anew, as it may lead elsewhere by then.
    """
    name, cleared = call.args["path"], set[Path | PermissionRequest]()

    def attempt() -> tuple[T] | Path | PermissionRequest:
        path = files.locate(name)
        if is_within(path, files.worktrees) and path not in cleared:
            return path
        request = PermissionRequest("external", str(path))
        if guarded and request not in cleared and is_guarded(files.folder / name, path, writing=call.changes):
            return request
        return (use(path),)

    while not isinstance(outcome := await asyncio.to_thread(attempt), tuple):
        if isinstance(outcome, Path):
            await call.run.state(RunWorktrees).reach(call, outcome)
        else:
            await ScriptToolContext(call).require(outcome)
        cleared.add(outcome)
    return outcome[0]


def _written(call: CallContext) -> CallFinished:
    return CallFinished(call.id, wrote=shown_path(call.run.workspace, call.scope.folder / call.args["path"]))


def _write(path: Path, content: str) -> None:
    """Writes a file, keeping any byte order mark that it had, since reading drops one."""
    marked = _has_byte_order_mark(path) and not content.startswith("\ufeff")
    write_atomically(path, content.encode("utf-8-sig" if marked else "utf-8"))


def _has_byte_order_mark(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(BOM_UTF8)) == BOM_UTF8


def writable(path: Path) -> Path:
    check_writable(path)
    return path


def shown_path(workspace: Path, path: Path) -> str:
    """How a written file is listed. Empty for one in a worktree, which Review shows instead."""
    path = Path(os.path.normpath(path))
    return path.relative_to(workspace).as_posix() if path.is_relative_to(workspace) else ""
