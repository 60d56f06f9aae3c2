"""A worktree's files on disk: writing them, registering them with git, and deleting them."""

import functools
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import erase, write_atomically
from mimoflow_desktop.worktrees.git import GITLINK, Git, lines, locked
from mimoflow_desktop.worktrees.project import listed_includes, locate
from mimoflow_desktop.worktrees.records import Worktree
from mimoflow_desktop.worktrees.staging import folders_of

_UNFINISHED = ("index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_UNFINISHED_FOLDERS = ("rebase-merge", "rebase-apply", "sequencer")
Stamp = tuple[int, int]  # when a file was last written, and its size


class Checkout(Struct, frozen=True):
    """A commit that was written to a folder. Its index never changes, so it tells what has."""

    git_dir: str
    commit: str
    index: str
    submodules: dict[str, "Checkout"]

    def git(self, folder: Path | str) -> Git:
        return Git(str(folder), self.git_dir, self.index)


class Filling(Struct, frozen=True):
    """What was put in a worktree's folder by anyone but those who work in it."""

    checkout: Checkout
    at: int
    foreign: list[str]  # copied includes and what setup made: files and whole folders
    # Tracked files that setup changed: the blob it left, and the mode and blob from before.
    rewritten: dict[str, tuple[str, str, str]] = {}
    leftovers: dict[str, Stamp] = {}  # files that a check made, as it left them

    def within(self, submodule: str) -> "Filling":
        prefix = f"{submodule}/"
        return Filling(
            self.checkout.submodules[submodule],
            self.at,
            [path.removeprefix(prefix) for path in self.foreign if path.startswith(prefix)],
            leftovers={
                path.removeprefix(prefix): left
                for path, left in self.leftovers.items()
                if path.startswith(prefix)
            },
        )


def stamp(path: Path) -> Stamp | None:
    """None if it is not there."""
    try:
        status = path.lstat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def exists(worktree: Worktree) -> bool:
    directory = Path(worktree.directory)
    return directory.is_dir() and not directory.is_symlink()


def read_filling(worktree: Worktree) -> Filling:
    path = worktree.private / "filling.json"
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Filling)
    except (OSError, ValueError) as error:
        text = tr(
            "Cannot tell what changed in {folder}, because {path} is unreadable ({cause}). "
            "Move the folder away, and it will be made again from its branch."
        )
        raise Refused(text.format(folder=worktree.directory, path=path, cause=error)) from error


def write_filling(worktree: Worktree, filling: Filling) -> None:
    # Unlike msgspec, the standard encoder takes file names that are not UTF-8.
    write_atomically(worktree.private / "filling.json", json.dumps(msgspec.to_builtins(filling)).encode())


def fill(worktree: Worktree, commit: str) -> None:
    """The folder appears whole or not at all, so a crash is never mistaken for deleted files."""
    delete(worktree)
    fresh = worktree.private / "fresh"
    fresh.mkdir(parents=True)
    checkout = _check_out(worktree.git_dir, commit, fresh, Path(worktree.repository), worktree.private)
    (fresh / worktree.subfolder).mkdir(parents=True, exist_ok=True)
    write_filling(worktree, Filling(checkout, int(time.time()), _copy_includes(worktree, fresh)))
    fresh.rename(worktree.directory)
    register(worktree)


def move(worktree: Worktree, sealed: str, commit: str) -> bytes:
    """Turns the files of one commit into another's, and gives their index. Ignored files stay."""
    directory, original = Path(worktree.directory), Path(worktree.repository)
    filling = read_filling(worktree)
    checkout = _check_out(worktree.git_dir, commit, directory, original, worktree.private, sealed)
    write_filling(worktree, replace(filling, checkout=checkout, rewritten={}))
    erase(Path(filling.checkout.index).parent)
    return Path(checkout.index).read_bytes()


def register(worktree: Worktree) -> None:
    """Writes what `git worktree add` would, which can neither finish nor mend an earlier attempt."""
    pointer = Path(worktree.directory, ".git")
    if not (worktree.admin / "gitdir").exists():
        with tempfile.TemporaryDirectory(dir=worktree.git_dir, prefix="mimoflow-") as scratch:
            fresh = Path(scratch, "admin")
            fresh.mkdir()
            files = {"gitdir": str(pointer), "commondir": "../..", "HEAD": f"ref: {worktree.ref}"}
            for name, line in files.items():
                (fresh / name).write_bytes(lines([line]))
            (fresh / "config.worktree").touch()
            shutil.copy2(read_filling(worktree).checkout.index, fresh / "index")
            with locked(worktree.git_dir, "refs"):
                erase(worktree.admin)
                worktree.admin.parent.mkdir(exist_ok=True)
                fresh.rename(worktree.admin)
    _put(pointer, lines([f"gitdir: {worktree.admin}"]))


def settle(worktree: Worktree, index: bytes) -> None:
    """Puts the worktree back on its branch, with this index and no merge or rebase under way."""
    register(worktree)
    for name in _UNFINISHED + _UNFINISHED_FOLDERS:
        erase(worktree.admin / name)
    _put(worktree.admin / "HEAD", lines([f"ref: {worktree.ref}"]))
    _put(worktree.admin / "index", index)


def delete(worktree: Worktree) -> None:
    for path in (Path(worktree.directory), worktree.private):
        erase(path)
    with locked(worktree.git_dir, "refs"):
        erase(worktree.admin)


def _put(path: Path, content: bytes) -> None:
    """Writes where an agent may have left a link."""
    if not path.is_symlink() and path.is_file() and path.read_bytes() == content:
        return
    if path.is_dir():
        erase(path)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as fresh:
        fresh.write(content)
    Path(fresh.name).replace(path)


def _check_out(
    git_dir: str, commit: str, folder: Path, original: Path, private: Path, over: str | None = None
) -> Checkout:
    """Submodules become plain files, read from the user's own copies, so no network is needed."""
    index = Path(tempfile.mkdtemp(dir=private), "index")
    git = Git(str(folder), git_dir, str(index))
    if over:
        git("read-tree", over)
    git("read-tree", "--reset", "-u", commit)
    submodules = {}
    for entry in git.fields("ls-files", "-z", "--stage") if (folder / ".gitmodules").exists() else ():
        meta, path = entry.split("\t", 1)
        mode, pinned, _ = meta.split()
        if mode == GITLINK and (original / path / ".git").exists():
            inner = locate(original / path)
            erase(folder / path)
            (folder / path).mkdir()
            if inner.git.resolve(pinned)[0]:
                submodules[path] = _check_out(inner.git_dir, pinned, folder / path, original / path, private)
    return Checkout(git_dir, commit, str(index), submodules)


def _copy_includes(worktree: Worktree, folder: Path) -> list[str]:
    copied = []
    # A copied virtual environment would go on importing the code of the user's checkout.
    is_environment = functools.cache(lambda name: Path(worktree.repository, name, "pyvenv.cfg").exists())
    for path in listed_includes(worktree.repository, worktree.subfolder):
        target = folder / path
        if any(map(is_environment, folders_of(path))):
            continue
        if not os.path.lexists(target) and target.resolve().is_relative_to(folder):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(Path(worktree.repository, path), target, follow_symlinks=False)
            copied.append(path)
    return copied
