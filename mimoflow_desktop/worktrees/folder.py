"""A worktree's files on disk: writing them, registering them with git, and deleting them."""

import functools
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import erase, write_atomically
from mimoflow_desktop.core.processes import scratch_folder
from mimoflow_desktop.worktrees import repository, sparse
from mimoflow_desktop.worktrees.git import GITLINK, Git, lines, locked
from mimoflow_desktop.worktrees.project import listed_includes, locate
from mimoflow_desktop.worktrees.records import Worktree
from mimoflow_desktop.worktrees.staging import folders_of, tree_entries

STATE = "filling.json"  # in its private folder
T = TypeVar("T")
Stamp = tuple[int, int]  # when a file was last written, and its size


class Baseline(Struct, frozen=True):
    """A commit that was written to a folder, with an index that never changes and so shows every edit."""

    git_dir: str
    commit: str
    index: str
    submodules: dict[str, "Baseline"]

    def git(self, folder: Path | str) -> Git:
        return Git(str(folder), self.git_dir, self.index)

    def index_at(self, folder: Path, commit: str) -> bytes:
        """An index of another commit, which still knows the files that are unchanged or left out."""
        if commit == self.commit:
            return Path(self.index).read_bytes()
        with self.git(folder).scratch_index(Path(self.index)) as git:
            git("read-tree", "--reset", "-i", commit)
            return Path(str(git.index)).read_bytes()


class FolderState(Struct, frozen=True):
    """What a worktree's folder holds that is not work: the commit it was made from, copies and byproducts."""

    baseline: Baseline = field(name="checkout")
    at: int
    foreign: list[str]  # copied includes and what setup made: files and whole folders
    # Tracked files that setup changed: the blob it left, and the mode and blob from before.
    rewritten: dict[str, tuple[str, str, str]] = {}
    leftovers: dict[str, Stamp] = {}  # files that a check made, as it left them
    settled: str = ""  # the commit at which we last left its branch, if that was since it was filled
    copied: dict[str, int] = {}  # ignored files and folders of the user's, and the latest date in each copy

    def within(self, submodule: str) -> "FolderState":
        prefix = f"{submodule}/"

        def inside(paths: dict[str, T]) -> dict[str, T]:
            return {path.removeprefix(prefix): paths[path] for path in paths if path.startswith(prefix)}

        return FolderState(
            self.baseline.submodules[submodule],
            self.at,
            list(inside(dict.fromkeys(self.foreign))),
            leftovers=inside(self.leftovers),
            copied=inside(self.copied),
        )


def stamp(path: Path) -> Stamp | None:
    """When a file was last written, and its size. None if it is not there."""
    try:
        status = path.lstat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def exists(worktree: Worktree) -> bool:
    directory = Path(worktree.directory)
    return directory.is_dir() and not directory.is_symlink()


def read_state(worktree: Worktree) -> FolderState:
    path = worktree.private / STATE
    try:
        return msgspec.convert(json.loads(path.read_bytes()), FolderState)
    except (OSError, ValueError) as error:
        text = tr(
            "Cannot tell what changed in {folder}, because {path} is unreadable ({cause}). "
            "Move the folder away, and it will be made again from its branch."
        )
        raise Refused(text.format(folder=worktree.directory, path=path, cause=error)) from error


def write_state(worktree: Worktree, state: FolderState) -> None:
    # Unlike msgspec, the standard encoder takes file names that are not UTF-8.
    write_atomically(worktree.private / STATE, json.dumps(msgspec.to_builtins(state)).encode())


def fill(worktree: Worktree, commit: str) -> None:
    """Writes the folder afresh. It appears whole or not at all, so a crash never looks like deleted files."""
    delete(worktree)
    fresh = worktree.private / "fresh"
    fresh.mkdir(parents=True)
    baseline = _check_out(worktree, worktree.git_dir, commit, fresh, Path(worktree.repository))
    (fresh / worktree.subfolder).mkdir(parents=True, exist_ok=True)
    write_state(worktree, FolderState(baseline, int(time.time()), _copy_includes(worktree, fresh)))
    fresh.rename(worktree.directory)
    register(worktree)


def switch_files(worktree: Worktree, old: str, commit: str) -> None:
    """Turns the files of one commit into another's. Ignored files stay."""
    directory, original = Path(worktree.directory), Path(worktree.repository)
    state = read_state(worktree)
    baseline = _check_out(worktree, worktree.git_dir, commit, directory, original, old)
    write_state(worktree, replace(state, baseline=baseline, rewritten={}))
    erase(Path(state.baseline.index).parent)


def register(worktree: Worktree) -> None:
    """Gives the worktree and its submodules their own repositories, or shows those the user's latest refs."""
    for path, baseline, branch in _baselines(worktree):
        directory, original = Path(worktree.directory, path), Path(worktree.repository, path)
        if repository.exists(directory):
            repository.refresh(directory, baseline.git_dir, branch)
            continue
        # A folder that is linked to the user's repository, as version 0.1 made them, keeps its commit.
        head = repository.export(directory, "HEAD", baseline.git(directory), baseline.commit)
        commit = head or (branch and worktree.git.resolve(branch)[0]) or baseline.commit
        index = baseline.index_at(directory, commit)
        repository.create(directory, baseline.git_dir, original, branch, commit, index)
        if branch and (patterns := sparse.patterns_of(original)):
            repository.write_file(directory, sparse.PATTERNS, patterns.read_bytes())
    _reserve_branch(worktree)


def reset_branch(worktree: Worktree, commit: str, index: bytes) -> None:
    """Puts the worktree on its branch at this commit, with this index and no merge or rebase under way."""
    register(worktree)
    top = Path(worktree.directory)
    commits = {top: commit}
    for path, baseline, branch in _baselines(worktree):
        directory = top / path
        if at := commits.get(directory):
            repository.reset_head(
                directory, branch, at, index if branch else baseline.index_at(directory, at)
            )
            if baseline.submodules:
                pinned = gitlinks(baseline.git(directory), at)
                commits |= {directory / inner: pinned[inner] for inner in pinned}
    if (state := read_state(worktree)).settled != commit:
        write_state(worktree, replace(state, settled=commit))


def reset_settings(worktree: Worktree, *, submodules_only: bool = False) -> None:
    """Gives its repositories the user's git settings and hooks again."""
    for path, baseline, is_top in _baselines(worktree):
        directory = Path(worktree.directory, path)
        if repository.exists(directory) and not (is_top and submodules_only):
            repository.reset_settings(directory, baseline.git_dir, Path(worktree.repository, path))


def gitlinks(git: Git, commit: str) -> dict[str, str]:
    """The commit at which this one has each of its submodules, by path."""
    entries = tree_entries(git, commit, "-r", "-d") if Path(git.folder, ".gitmodules").exists() else {}
    return {path: pinned for path, (mode, pinned) in entries.items() if mode == GITLINK}


def has_untracked_files(worktree: Worktree) -> bool:
    """Whether its folder holds any file that was not checked out, ignored ones included."""
    return exists(worktree) and any(
        baseline.git(Path(worktree.directory, path))("ls-files", "-o", "--directory", "--no-empty-directory")
        for path, baseline, _ in _baselines(worktree)
    )


def delete(worktree: Worktree) -> None:
    for path in (Path(worktree.directory), worktree.private):
        erase(path)
    with locked(worktree.git_dir, "refs"):
        erase(worktree.admin)


def _reserve_branch(worktree: Worktree) -> None:
    """Lists it among the user's worktrees, so that git lets nobody check out or delete its branch."""
    is_linked = (worktree.admin / "index").exists()  # commands could write such an entry
    if (worktree.admin / "gitdir").exists() and not is_linked:
        return
    with scratch_folder(worktree.git_dir) as scratch:
        fresh = scratch / "admin"
        fresh.mkdir()
        (fresh / "gitdir").write_bytes(lines([str(Path(worktree.directory, ".git"))]))
        (fresh / "commondir").write_bytes(lines(["../.."]))
        (fresh / "HEAD").write_bytes(lines([f"ref: {worktree.ref}"]))
        with locked(worktree.git_dir, "refs"):
            erase(worktree.admin)
            worktree.admin.parent.mkdir(exist_ok=True)
            fresh.rename(worktree.admin)


def _baselines(worktree: Worktree) -> Iterator[tuple[Path, Baseline, str | None]]:
    """The worktree's top and its remaining submodules: the path, the baseline, and for the top the branch."""
    pending: list[tuple[Path, Baseline, str | None]] = [(Path(), read_state(worktree).baseline, worktree.ref)]
    while pending:
        path, baseline, _ = found = pending.pop()
        yield found
        for name, inner in baseline.submodules.items():
            if is_filled(Path(worktree.directory, path, name)):
                pending.append((path / name, inner, None))


def is_filled(path: Path) -> bool:
    """Whether a submodule's folder has files, and is reached without going through a link."""
    return path.is_dir() and path.resolve() == path and any(path.iterdir())


def _check_out(
    worktree: Worktree, git_dir: str, commit: str, folder: Path, original: Path, over: str | None = None
) -> Baseline:
    """Writes a commit's files. Submodules come from the user's own copies, so no network is needed."""
    index = Path(tempfile.mkdtemp(dir=worktree.private), "index")
    git = Git(str(folder), git_dir, str(index))
    if over:
        git("read-tree", over)
    if git_dir == worktree.git_dir and (patterns := sparse.patterns_of(original)):
        sparse.check_out(git, commit, worktree.base, patterns)
    else:
        git("read-tree", "--reset", "-u", commit)
    submodules = {}
    for path, pinned in gitlinks(git, commit).items():
        if (original / path / ".git").exists() and (folder / path).exists():
            inner = locate(original / path)
            erase(folder / path)
            (folder / path).mkdir()
            if inner.git.resolve(pinned)[0]:
                submodules[path] = _check_out(worktree, inner.git_dir, pinned, folder / path, original / path)
    return Baseline(git_dir, commit, str(index), submodules)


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
