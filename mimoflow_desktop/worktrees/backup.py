"""The files that git is about to replace in a folder, kept so that a half-made change can be taken back.

They are kept as hard links, so putting them back needs neither disk space nor a working filter.
"""

import filecmp
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.git import GITLINK, Git, GitFailed
from mimoflow_desktop.worktrees.staging import Difference, TreeEntry, folders_of

PATHS_A_COMMAND = 100


class Settlement(NamedTuple):
    """How a change ended: wholly made, or wholly taken back."""

    made: bool  # or else it was taken back
    remarks: list[str]  # for the user


class Backup:
    """A backup, kept in `place`, of some files of `git`'s folder. Each step can be killed and repeated."""

    def __init__(self, git: Git, place: Path) -> None:
        self._git, self._top, self._place = git, Path(git.folder), place
        self._files, self._written = place / "files", place / "written"

    @property
    def exists(self) -> bool:
        """Whether it has been made whole, and not yet dropped."""
        return self._files.is_dir()

    @property
    def made_at(self) -> float:
        return self._files.stat().st_mtime

    def make(self, changes: Mapping[str, Difference]) -> None:
        partial = self._place / "partial"
        partial.mkdir(parents=True)
        for path, (old, _) in changes.items():
            if old.exists and is_file(self._top, path):
                _link(self._top / path, partial / path)
        partial.rename(self._files)

    def note_written(self) -> None:
        """Notes that git has written every file whole, so someone else shortened any that is short."""
        self._written.touch()

    def put_back(self, changes: Mapping[str, Difference], force: bool = False) -> list[str]:
        """Restores the files, and gives those that someone has edited since. Only `force` restores those."""
        replaced = [path for path in changes if is_file(self._top, path) and not self._is_as_kept(path)]
        by_git = self._written_by_git({path: changes[path].new for path in replaced})
        edited = [path for path in replaced if path not in by_git]
        for path in replaced if force else by_git:
            (self._top / path).unlink(missing_ok=True)
        self._remove_empty_folders(path for path, (old, _) in changes.items() if not old.exists)
        for path, (old, _) in changes.items():
            target = self._top / path
            if any(is_file(self._top, folder) for folder in folders_of(path)):
                continue
            if old.mode == GITLINK and not os.path.lexists(target):
                target.mkdir(parents=True)
            elif is_file(self._files, path) and not os.path.lexists(target):
                _link(self._files / path, target)
        return [path for path in edited if force or not self._is_as_kept(path)]

    def drop(self) -> None:
        if self.exists:
            self._files.rename(self._place / "dropped")
        shutil.rmtree(self._place, ignore_errors=True)

    def _is_as_kept(self, path: str) -> bool:
        if not (is_file(self._files, path) and is_file(self._top, path)):
            return False
        kept, now = self._files / path, self._top / path
        if kept.lstat().st_mode != now.lstat().st_mode:
            return False
        if now.is_symlink():
            return now.readlink() == kept.readlink()
        return now.samefile(kept) or filecmp.cmp(kept, now, shallow=False)

    def _written_by_git(self, wanted: Mapping[str, TreeEntry]) -> set[str]:
        """The files that hold the wanted version, or as much of it as git had written when it stopped."""
        files = [path for path, new in wanted.items() if new.exists and new.mode != GITLINK]
        plain, whole = [path for path in files if not (self._top / path).is_symlink()], set[str]()
        for start in range(0, len(plain), PATHS_A_COMMAND):
            some = plain[start : start + PATHS_A_COMMAND]
            with suppress(GitFailed):  # a filter fails
                blobs = zip(some, self._git.line("hash-object", "--", *some).split(), strict=True)
                whole.update(path for path, blob in blobs if blob == wanted[path].blob)
        return {path for path in files if path in whole or self._holds(path, wanted[path].blob)}

    def _holds(self, path: str, blob: str) -> bool:
        file = self._top / path
        if file.is_symlink():
            return str(file.readlink()) == str(Path(self._git.line("cat-file", "blob", blob)))
        content = b""
        with suppress(GitFailed):  # a filter fails, and then git wrote nothing either
            content = self._git("cat-file", "--filters", f"--path={path}", blob)
        found = file.read_bytes()
        return found == content if self._written.exists() else content.startswith(found)

    def _remove_empty_folders(self, paths: Iterable[str]) -> None:
        folders = {name for path in paths for name in (path, *folders_of(path))}
        for path in sorted(folders, reverse=True):
            if _is_inside(self._top, path):
                with suppress(OSError):
                    (self._top / path).rmdir()


def spared_remarks(files: list[str]) -> list[str]:
    text = tr("These files were edited meanwhile and are left as they are, so may hold some of it: {files}.")
    return [text.format(files=", ".join(files))] if files else []


def is_file(top: Path, path: str) -> bool:
    """Whether a file or a link is at the path, without going through a link."""
    return ((top / path).is_symlink() or (top / path).is_file()) and _is_inside(top, path)


def _is_inside(top: Path, path: str) -> bool:
    return not any((top / folder).is_symlink() for folder in folders_of(path))


def _link(source: Path, target: Path) -> None:
    """Makes a hard link, or a copy where the file system cannot."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if not source.is_symlink():
        with suppress(OSError):
            target.hardlink_to(source)
            return
    shutil.copy2(source, target, follow_symlinks=False)
