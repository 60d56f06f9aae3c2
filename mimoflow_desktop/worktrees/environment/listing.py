"""Which of a checkout's ignored files come to a worktree. Everything here blocks."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.core.paths import TOOL_FOLDERS, home
from mimoflow_desktop.worktrees.folder import Baseline
from mimoflow_desktop.worktrees.git import Git

IsSecret = Callable[[Path], bool]

# For each ignored file or folder. Installed packages have no limit.
MOST_BYTES, MOST_FILES = 2 << 30, 100_000
BULK_BYTES = 64 << 20  # this much data in one ignored file or folder is linked instead of copied
DATA_SUFFIXES = (
    ".csv", ".tsv", ".jsonl", ".ndjson", ".csv.gz", ".tsv.gz", ".jsonl.gz", ".parquet", ".arrow", ".feather",
    ".avro", ".orc", ".h5", ".hdf5", ".nc", ".mat", ".npy", ".npz", ".pkl", ".tfrecord",
    ".pt", ".ckpt", ".safetensors", ".gguf", ".onnx",
    ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".wav", ".flac", ".mp3", ".mp4", ".mov", ".mkv", ".iso",
)  # fmt: skip
PACKAGE_FOLDERS = {"node_modules", "vendor", "Pods", ".yarn", ".pixi", "__pypackages__"}
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# They hold what was learnt from the checkout's own code, and are quickly made again.
CODE_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_JUNCTION = 0xA0000003  # the reparse tag of Windows' links to folders


class IgnoredFile(Struct, frozen=True, gc=False):
    """A file, folder or link in the checkout."""

    path: str  # from the top of the checkout
    status: os.stat_result
    in_packages: bool

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.status.st_mode) or getattr(self.status, "st_reparse_tag", 0) == _JUNCTION

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode) and not self.is_link

    @property
    def is_data(self) -> bool:
        named_so = not self.in_packages and self.path.lower().endswith(DATA_SUFFIXES)
        return named_so and stat.S_ISREG(self.status.st_mode)


class FilesToBring(Struct, frozen=True):
    """What comes along of one ignored file or folder."""

    copied: list[IgnoredFile]  # each folder before what it holds
    linked: list[str]  # bulky data

    @property
    def size(self) -> int:
        return sum(file.status.st_size for file in self.copied)


def ignored_paths(top: Path, baseline: Baseline, *, of_worktree: bool = False) -> list[str]:
    """The outermost files and folders that git ignores in a checkout or worktree, and in its submodules."""
    options = ("--untracked-files=normal", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
    git = baseline.git(top) if of_worktree else Git(str(top))
    listed = git.fields("status", "-z", "--porcelain", *options)
    paths = _outermost([entry[3:].removesuffix("/") for entry in listed if entry[0] == "!"])
    for name, inner in baseline.submodules.items():
        if (top / name / ".git").exists():
            paths += [f"{name}/{path}" for path in ignored_paths(top / name, inner, of_worktree=of_worktree)]
    unwanted = {*TOOL_FOLDERS, *CODE_CACHES}
    return [path for path in paths if unwanted.isdisjoint(path.split("/"))]


def contents(top: Path, path: str, is_secret: IsSecret) -> FilesToBring | None:
    """What to bring of an ignored file or folder, or None if it is too large to copy for each worktree."""
    files, others = [], 0
    for file in _walk(str(top), path, False, str(home())):
        if file.in_packages or file.is_folder or not is_secret(top / file.path):
            files.append(file)
        others += not file.in_packages
        if others > MOST_FILES:
            return None
    linked = []
    if sum(file.status.st_size for file in files if file.is_data) >= BULK_BYTES:
        linked = [file.path for file in files if file.is_data]
        files = [file for file in files if not file.is_data]
    if sum(file.status.st_size for file in files if not file.in_packages) > MOST_BYTES:
        return None
    return FilesToBring(files, linked)


def _outermost(paths: list[str]) -> list[str]:
    """The paths with each virtual environment as one. Git lists the parts of one that ignores itself."""
    environments = {path.removesuffix("/pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg")}
    return [*sorted(environments), *(path for path in paths if path.rpartition("/")[0] not in environments)]


def _is_worktree(git: Path) -> bool:
    return git.is_file() and b"/worktrees/" in git.read_bytes()


def _walk(top: str, path: str, in_packages: bool, own_data: str) -> Iterator[IgnoredFile]:
    """All below a path, but for our data folder, other worktrees, sockets, and what is gone or unreadable."""
    whole, name = f"{top}/{path}", path.rpartition("/")[2]
    with suppress(FileNotFoundError, PermissionError):
        file = IgnoredFile(path, os.lstat(whole), in_packages)
        if file.is_link or stat.S_ISREG(file.status.st_mode):
            yield file
        elif file.is_folder and os.path.normpath(whole) != own_data:
            names = os.listdir(whole)  # noqa: PTH208
            if ".git" in names and _is_worktree(Path(whole, ".git")):
                return
            in_packages |= name in PACKAGE_FOLDERS or any(mark in names for mark in ENVIRONMENT_MARKS)
            yield IgnoredFile(path, file.status, in_packages)
            for inner in names:
                if in_packages or inner not in CODE_CACHES:
                    yield from _walk(top, f"{path}/{inner}", in_packages, own_data)
