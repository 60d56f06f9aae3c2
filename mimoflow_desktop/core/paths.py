"""Where settings, data, resources and a project's definitions live."""

import functools
import os
import shutil
import tempfile
import zlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal

import platformdirs

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line

Scope = Literal["project", "user", "built-in"]
TOOL_FOLDERS = (".mimoflow", ".mimocode", ".claude", ".octo")
TEMPORARY_FILES = ".mimoflow-" + "[0-9a-f]" * 8  # of `write_atomically`, as a glob
TRASH_FOLDERS = ".trash-" + "[0-9a-f]" * 8 + "-*"  # of `erase`, as a glob
WRITE_LOCKS = 64


def home() -> Path:
    """The one folder for settings and data."""
    return Path(os.environ.get("MIMOFLOW_HOME") or platformdirs.user_data_dir("mimoflow", False)).resolve()


def window_lock_path() -> Path:
    """The file that the open window keeps locked."""
    return home() / "window.lock"


def resource(*parts: str) -> Path:
    """A shipped file: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    base = package if (package / "resources").is_dir() else package.parent
    return base.joinpath("resources", *parts)


def manual_folder() -> Path:
    """It ships as the resources do."""
    return resource().with_name("docs").resolve()


@functools.lru_cache(256)  # the window asks at each repaint
def is_built_in(path: str) -> bool:
    return Path(path).is_relative_to(resource())


def up_to_repository(workspace: Path) -> list[Path]:
    """The workspace and its parents up to the repository root; outside a repository, itself alone."""
    chain = [workspace, *workspace.parents]
    top = next((at for at, folder in enumerate(chain) if (folder / ".git").exists()), 0)
    return chain[: top + 1]


def definition_folders(kind: str, workspace: Path) -> list[tuple[Scope, Path]]:
    """The existing `workflows`, `agents` or `skills` folders that apply to a workspace, nearest first."""
    user = Path.home()
    bases: list[tuple[Scope, Path]] = [
        ("project", folder / tool) for folder in up_to_repository(workspace) for tool in TOOL_FOLDERS
    ]
    bases += [("user", home()), ("user", user / ".config/mimocode")]
    bases += [("user", user / tool) for tool in TOOL_FOLDERS]
    bases.append(("built-in", resource()))
    return [(scope, base / kind) for scope, base in bases if (base / kind).is_dir()]


def resolved(folder: Path, written: str) -> Path:
    """Where a path from a script leads, links followed. It need not exist."""
    try:
        path = (folder / written).resolve()
        path.exists()
    except (OSError, RuntimeError, ValueError) as error:  # too long, a loop of links, a NUL
        raise Refused(
            tr(
                "{written!r} cannot be used as a path: {error}",
                written=one_line(written, 80),
                error=one_line(str(error), 60),
            )
        ) from None
    return path


def write_lock(path: Path) -> AbstractContextManager[object]:
    """Keeps other threads and processes from writing a file. Its holder may take it again.

    Files share a few locks, so hold only one at a time.
    """
    return _lock(home() / "locks" / f"file-{zlib.crc32(os.fsencode(str(path).casefold())) % WRITE_LOCKS}")


@functools.cache
def _lock(file: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(file, poll_interval=0.002)


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one. An existing file keeps its mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = _temporary_for(path)
    with write_lock(path):
        temporary.unlink(missing_ok=True)
        try:
            with temporary.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, temporary)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        except OSError:
            temporary.unlink(missing_ok=True)
            raise


def clear_killed_write(path: Path) -> None:
    """Removes the temporary file that `write_atomically` leaves if its process is killed."""
    with write_lock(path):
        _temporary_for(path).unlink(missing_ok=True)


def _temporary_for(path: Path) -> Path:
    """Always the same, so that it can be found after a kill. Apps that share no locks get different ones."""
    return path.with_name(f".mimoflow-{zlib.crc32(os.fsencode(home() / path.name)):08x}")


def erase(path: Path) -> None:
    """Takes a file, link or folder away in one step, even if read-only, and follows no link."""
    clear_trash(path)
    if os.path.lexists(path):
        _erase(path, _trash_prefix(path))


def clear_trash(path: Path) -> None:
    """Removes what `erase` leaves beside the path if its process is killed."""
    prefix = _trash_prefix(path)
    for trash in list(path.parent.glob(f"{prefix}*")):
        _erase(trash, prefix)


def _trash_prefix(path: Path) -> str:
    return f".trash-{zlib.crc32(os.fsencode(path.name)):08x}-"


def _erase(path: Path, prefix: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=prefix) as trash:
        path.rename(Path(trash, "old"))
        shutil.rmtree(trash, ignore_errors=True)
        # Left to itself, Python before 3.11.8 would unlock what a link in a read-only folder leads to.
        for parent, folders, _ in os.walk(trash):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
