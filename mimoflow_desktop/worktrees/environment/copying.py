"""Copying ignored files out of the checkout, as clones where the file system has them. All of it blocks."""

import ctypes
import os
import re
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.worktrees.environment.listing import IgnoredFile
from mimoflow_desktop.worktrees.environment.relocation import Relocation

LARGEST_REWRITTEN = 8 << 20
# Among packages, only what the installer generated holds the checkout's path.
_BY_INSTALLER = re.compile(
    r"/(?:bin|\.bin|Scripts)/[^/]+$"
    r"|/(?:\.|__editable__|_editable_)[^/]+$|\.(?:pth|egg-link)$|/(?:pyvenv\.cfg|direct_url\.json)$"
)


def copy(file: IgnoredFile, staging: Path, relocation: Relocation, latest_ns: int) -> None:
    """Copies it to the same path below `staging`.

    No copy is dated after `latest_ns`, or make and Cargo would take the checkout's build output to be
    newer than the worktree's code, and test that instead.
    """
    source, target = f"{relocation.checkout}/{file.path}", f"{staging}/{file.path}"
    if file.is_folder:
        Path(target).mkdir()
        return
    with suppress(FileNotFoundError, PermissionError):  # the user may be building there
        if file.is_link:
            _link(Path(target), relocation.link(file.path), Path(source))
            return
        if (rewritten := _rewritten(file, source, relocation)) is None:
            clone(source, target)
        else:
            Path(target).write_bytes(rewritten)
        os.utime(target, ns=(file.status.st_atime_ns, min(file.status.st_mtime_ns, latest_ns)))
        os.chmod(target, stat.S_IMODE(file.status.st_mode))  # noqa: PTH101


def _rewritten(file: IgnoredFile, source: str, relocation: Relocation) -> bytes | None:
    """A file's content with the worktree's path for the checkout's, or None if it need not change."""
    if file.status.st_size > LARGEST_REWRITTEN or (file.in_packages and not _BY_INSTALLER.search(file.path)):
        return None
    content = Path(source).read_bytes()
    rewritten = relocation.text(content)
    return None if rewritten == content else rewritten


def _link(path: Path, target: Path, original: Path) -> None:
    if sys.platform == "win32" and not original.is_symlink():  # a junction, as pnpm makes
        import _winapi

        target.mkdir(parents=True, exist_ok=True)  # it must exist, and its files are moved in later
        _winapi.CreateJunction(str(target), str(path))
    else:
        path.symlink_to(target, original.is_dir())


def clone(source: str, target: str) -> None:
    """Copies a file's content. On APFS, Btrfs and XFS the two share their blocks until one is written."""
    if sys.platform == "darwin":
        if ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            return
    elif hasattr(os, "copy_file_range"):
        # The call is refused between two file systems.
        with open(source, "rb", 0) as old, open(target, "wb", 0) as new, suppress(OSError):  # noqa: PTH123
            while os.copy_file_range(old.fileno(), new.fileno(), 1 << 30):
                pass
            return
    shutil.copyfile(source, target)
