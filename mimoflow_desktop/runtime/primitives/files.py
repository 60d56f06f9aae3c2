"""A script's file calls, confined to its workspace and the run's worktrees."""

import asyncio
import os
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path, PurePath

from mimoflow_desktop.agents.permissions.paths import check_writable, is_guarded, is_within
from mimoflow_desktop.agents.permissions.requests import PermissionRequest
from mimoflow_desktop.agents.tools.context import ToolContext
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import resolved, write_atomically
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import Json, well_formed


class Files:
    """All of it blocks. With `memory`, as in a dry run, writes go there and reads see them."""

    def __init__(
        self, folder: Path, worktrees: Sequence[Path], most_mb: int, memory: dict[Path, str] | None = None
    ) -> None:
        self.folder, self.worktrees = folder, worktrees
        self._roots, self._most_mb, self._memory = (folder, *worktrees), most_mb, memory

    def locate(self, name: str) -> Path:
        path = resolved(self.folder, name)
        if not is_within(path, self._roots):
            raise Refused(f"{name} is outside the workspace")
        return path

    def read(self, path: Path) -> str | None:
        if self._memory and path in self._memory:
            return self._memory[path]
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

    def write(self, path: Path, content: str) -> None:
        """`read` drops a byte order mark, so a file that has one keeps it."""
        if self._memory is None:
            marked = _has_byte_order_mark(path) and not content.startswith("\ufeff")
            write_atomically(path, content.encode("utf-8-sig" if marked else "utf-8"))
        else:
            self._memory[path] = content

    def exists(self, path: Path) -> bool:
        return path.exists() or path in self._remembered()

    def glob(self, pattern: str) -> list[str]:
        """Relative to the workspace, except in a worktree, which only an absolute pattern reaches."""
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
        return {folder for path in list(self._memory or ()) for folder in (path, *path.parents)}


class FileCall:
    """`reach` opens the worktree that a path is in, if it is in one."""

    def __init__(
        self, kind: str, files: Files, host: ToolContext, reach: Callable[[Path], Awaitable[None]]
    ) -> None:
        self._kind, self._files, self._host, self._reach = kind, files, host, reach
        self._cleared: set[Path | PermissionRequest] = set()

    async def run(self, args: dict[str, Json]) -> Json:
        files = self._files
        match self._kind:
            case "glob":
                await self._reach(Path(args["pattern"]))
                return await asyncio.to_thread(files.glob, args["pattern"])
            case "exists":
                return await self._with_path(args["path"], files.exists)
            case "readFile":
                return await self._with_path(args["path"], files.read)
        path = await self._with_path(args["path"], _writable)
        await self._host.before_change()
        return await to_the_end(lambda: files.write(path, args["content"]))

    async def _with_path(self, name: str, use: Callable[[Path], Json]) -> Json:
        """Mostly one trip to a thread. After a wait the path is found anew, as it may now lead elsewhere."""

        def attempt() -> tuple[Path | PermissionRequest | None, Json]:
            path = self._files.locate(name)
            obstacle = self._obstacle(self._files.folder / name, path)
            return obstacle, None if obstacle else use(path)

        while True:
            obstacle, value = await asyncio.to_thread(attempt)
            if obstacle is None:
                return value
            await (
                self._host.require(obstacle)
                if isinstance(obstacle, PermissionRequest)
                else self._reach(obstacle)
            )
            self._cleared.add(obstacle)

    def _obstacle(self, named: Path, real: Path) -> Path | PermissionRequest | None:
        """The path, if its worktree is still to be opened; or else a need still to be granted."""
        if is_within(real, self._files.worktrees) and real not in self._cleared:
            return real
        if self._kind == "exists" or not is_guarded(named, real, writing=self._kind == "writeFile"):
            return None
        need = PermissionRequest("external", str(real))
        return None if need in self._cleared else need


def _has_byte_order_mark(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(BOM_UTF8)) == BOM_UTF8


def _writable(path: Path) -> Path:
    check_writable(path)
    return path


def shown_path(workspace: Path, path: Path) -> str:
    """How a written file is listed. Empty for one in a worktree, which Review shows instead."""
    path = Path(os.path.normpath(path))
    return path.relative_to(workspace).as_posix() if path.is_relative_to(workspace) else ""
