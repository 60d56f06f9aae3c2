"""Bringing the checkout's ignored files to a worktree, and giving their space back. All of it blocks."""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import erase, write_atomically
from mimoflow_desktop.core.threads import stop_if_cancelled
from mimoflow_desktop.core.values import clip, well_formed
from mimoflow_desktop.worktrees import folder, repository
from mimoflow_desktop.worktrees.environment import copying, listing
from mimoflow_desktop.worktrees.environment.listing import FilesToBring, IsSecret
from mimoflow_desktop.worktrees.environment.relocation import Relocation
from mimoflow_desktop.worktrees.git import lines
from mimoflow_desktop.worktrees.records import Worktree

SPARE_BYTES = 1 << 30  # a copy must leave this much of the disk free, or its own size if that is less
BLOCK_BYTES = 4096  # a file takes whole blocks of the disk
# What merely running the tests writes among packages.
_INCIDENTAL = {*listing.CODE_CACHES, ".cache", ".vite", ".vite-temp"}


class Copies(Struct):
    """What a worktree has been given of the checkout's ignored files. Paths are from the top."""

    complete: bool = False
    brought: dict[str, str] = {}  # each file or folder, with its fingerprint as it came
    data: dict[str, list[str]] = {}  # the bulky files in each of those, which are linked and not copied
    data_linked: bool = False  # whether the links are in place
    too_large: list[str] = []


def read(worktree: Worktree) -> Copies:
    try:
        return msgspec.convert(json.loads(_path(worktree).read_bytes()), Copies)
    except FileNotFoundError:
        return Copies()


def applies_to(worktree: Worktree) -> bool:
    """False if the checkout is the home folder, whose ignored files are all that the user has."""
    return not Path.home().resolve().is_relative_to(worktree.repository)


def is_ready(worktree: Worktree, *, link_data: bool) -> bool:
    """Whether `bring` has nothing to do."""
    copies = read(worktree)
    in_place = copies.complete and (not copies.data or copies.data_linked == link_data)
    return in_place or not applies_to(worktree)


def whole_size(worktree: Worktree, is_secret: IsSecret) -> int:
    """The bytes of disk that a whole copy takes, unless it is made of clones."""
    if not applies_to(worktree):
        return 0
    checkout = Path(worktree.repository)
    paths = listing.ignored_paths(checkout, folder.read_state(worktree).baseline)
    found = filter(None, (listing.contents(checkout, path, is_secret) for path in paths))
    blocks = sum(math.ceil(file.status.st_size / BLOCK_BYTES) for each in found for file in each.copied)
    return blocks * BLOCK_BYTES


def space_needed(size: int) -> int:
    """The bytes that must be free to make a copy of this size."""
    return size + min(size, SPARE_BYTES)


def bring(worktree: Worktree, is_secret: IsSecret, *, link_data: bool | None) -> None:
    """Copies what the worktree lacks, and replaces nothing in it. Raises Refused.

    Ask for `link_data` only where a sandbox keeps the checkout from being written through a link; None
    leaves the links as they are. If it is cancelled, the next call goes on from there.
    """
    try:
        with _editing(worktree) as copies:
            if not copies.complete and applies_to(worktree):
                _copy_missing(worktree, copies, is_secret)
            if link_data is not None:
                _set_links(worktree, copies, link_data)
    except OSError as error:
        text = tr("The ignored files of {folder} could not be copied to a worktree: {cause}")
        raise Refused(text.format(folder=worktree.repository, cause=error)) from error


def release(worktree: Worktree) -> None:
    """Removes the links, and the copies that are still as they came. `bring` gets them afresh."""
    if not folder.exists(worktree) or not _path(worktree).exists():
        return
    top = Path(worktree.directory)
    with _editing(worktree) as copies:
        _set_links(worktree, copies, False)
        unchanged = {
            path
            for path, fingerprint in copies.brought.items()
            if _is_plain_way(top / path) and fingerprint == _fingerprint(top / path)
        }
        if unchanged:
            unchanged -= set(worktree.git.fields("ls-tree", "-r", "-t", "-z", "--name-only", worktree.ref))
        copies.complete = False
        copies.brought = {path: each for path, each in copies.brought.items() if path not in unchanged}
        copies.data = {path: files for path, files in copies.data.items() if path not in unchanged}
        _save(worktree, copies)  # first, so that a crash cannot leave anything missing for good
        trash = worktree.private / "released"
        erase(trash)  # what a crash left
        trash.mkdir()
        for number, path in enumerate(unchanged):  # erasing each in place would list its folder each time
            with suppress(FileNotFoundError):
                (top / path).rename(trash / str(number))
        erase(trash)


def unlink_data(worktree: Worktree) -> None:
    """Removes the links to bulky data. Call it between commands, so nothing else writes through one."""
    if folder.exists(worktree) and read(worktree).data_linked:
        with _editing(worktree) as copies:
            _set_links(worktree, copies, False)


def data_folders(worktree: Worktree) -> list[Path]:
    """The parts of the checkout that the links lead to."""
    return [Path(worktree.repository, os.path.commonpath(files)) for files in read(worktree).data.values()]


def left_behind(worktree: Worktree) -> str:
    """A sentence that names what the worktree lacks for its size, or nothing."""
    copies = read(worktree)
    missing = [*copies.too_large, *(() if copies.data_linked else copies.data)]
    text = tr("These ignored files are too large to copy, and are not in the worktree: {paths}")
    return text.format(paths=clip(well_formed(", ".join(missing)), 500)) if missing else ""


@contextmanager
def _editing(worktree: Worktree) -> Iterator[Copies]:
    """Reads the record of the copies under a lock, and saves it afterwards."""
    with FileLock(worktree.private / "copies.flock"):
        copies = read(worktree)
        try:
            yield copies
        finally:
            _save(worktree, copies)


def _path(worktree: Worktree) -> Path:
    return worktree.private / "copies.json"


def _save(worktree: Worktree, copies: Copies) -> None:
    # Unlike msgspec, the standard encoder takes file names that are not UTF-8.
    if copies != read(worktree):  # a synced write may have to wait for all that was just copied
        write_atomically(_path(worktree), json.dumps(msgspec.to_builtins(copies)).encode())


def _copy_missing(worktree: Worktree, copies: Copies, is_secret: IsSecret) -> None:
    checkout, top, staging = Path(worktree.repository), Path(worktree.directory), worktree.private / "copying"
    wanted: dict[str, FilesToBring] = {}
    copies.too_large = []
    for path in listing.ignored_paths(checkout, folder.read_state(worktree).baseline):
        if path not in copies.brought and _is_plain_way(top / path):
            if (found := listing.contents(checkout, path, is_secret)) is None:
                copies.too_large.append(path)
            elif found.copied or found.linked:
                wanted[path] = found
    if not wanted:
        copies.complete = True
        return
    _require_space(worktree, sum(found.size for found in wanted.values()))
    relocation, latest = Relocation(worktree.repository, worktree.directory), _before_its_code(worktree)
    _keep_out_of_work(worktree, wanted, latest)
    erase(staging)  # what a crash left
    try:
        for path, found in wanted.items():
            (staging / path).parent.mkdir(parents=True, exist_ok=True)
            for file in found.copied:
                stop_if_cancelled()
                copying.copy(file, staging, relocation, latest)
            fingerprint = _fingerprint(staging / path)
            _move_in(staging / path, top / path)
            copies.brought[path] = fingerprint
            if found.linked:
                copies.data[path], copies.data_linked = found.linked, False
    finally:
        erase(staging)
    copies.complete = True


def _require_space(worktree: Worktree, size: int) -> None:
    free = shutil.disk_usage(worktree.directory).free
    if space_needed(size) > free:
        text = tr(
            "The disk has {free} MB free, too little for another copy of the project's {size} MB of packages "
            "and other ignored files. Make room, or run fewer agents at once."
        )
        raise Refused(text.format(free=f"{free >> 20:,}", size=f"{size >> 20:,}"))


def _keep_out_of_work(worktree: Worktree, wanted: dict[str, FilesToBring], latest_ns: int) -> None:
    """Keeps the user's ignored files from being committed, even if an agent changes `.gitignore`.

    Packages are never work, nor is what only an uncommitted rule ignores. Other copies are once written to.
    """
    state, top = folder.read_state(worktree), Path(worktree.directory)
    git = state.baseline.git(top)
    asked = {
        f"./{path}" + "/" * Path(worktree.repository, path).is_dir(): path
        for path in wanted
        if not os.path.lexists(top / path)
    }
    command = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", "--no-index")
    ignored = set(os.fsdecode(git(*command, stdin=lines(asked, "\0"), ok=(0, 1))).split("\0"))
    foreign = {
        path
        for name, path in asked.items()
        if name not in ignored or any(file.in_packages for file in wanted[path].copied[:1])
    }
    copied = state.copied | dict.fromkeys(wanted.keys() - foreign, latest_ns)
    folder.write_state(worktree, replace(state, foreign=sorted({*state.foreign, *foreign}), copied=copied))
    repository.exclude(top, wanted)


def _before_its_code(worktree: Worktree) -> int:
    """A time, in nanoseconds, before any of the worktree's tracked files was written."""
    state, top = folder.read_state(worktree), Path(worktree.directory)
    stamps = (folder.stamp(top / path) for path in state.baseline.git(top).fields("ls-files", "-z"))
    return min([state.at * 10**9, *(stamp[0] for stamp in stamps if stamp)]) - 2 * 10**9


def _move_in(staged: Path, target: Path) -> None:
    """Moves a staged copy into place. Whatever is already at the target stays."""
    if not os.path.lexists(staged):
        return
    if not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.rename(target)
    elif all(path.is_dir() and not path.is_symlink() for path in (staged, target)):
        for inner in list(staged.iterdir()):
            _move_in(inner, target / inner.name)


def _set_links(worktree: Worktree, copies: Copies, wanted: bool) -> None:
    """Makes or removes the links to bulky data. A file that has taken a link's place stays."""
    if not copies.data or copies.data_linked == wanted:
        return
    copies.data_linked = True  # until the last link is gone
    _save(worktree, copies)
    for path in (path for files in copies.data.values() for path in files):
        link, original = Path(worktree.directory, path), Path(worktree.repository, path)
        if not _is_plain_way(link):
            continue
        if wanted and not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(original)
        elif not wanted and link.is_symlink() and link.readlink() == original:
            link.unlink()
    copies.data_linked = wanted


def _is_plain_way(path: Path) -> bool:
    """Whether all that exists above the path is real folders, and no link or file."""
    nearest = next(parent for parent in path.parents if os.path.lexists(parent))
    return nearest.is_dir() and nearest.resolve() == nearest


def _fingerprint(path: Path) -> str:
    """A digest that changes when a file below the path is added, removed or written, unless it is a cache."""
    found = _stamps(str(path), "") if path.is_dir() and not path.is_symlink() else [("", folder.stamp(path))]
    return hashlib.sha256(ascii(sorted(found)).encode()).hexdigest()


def _stamps(path: str, prefix: str) -> list[tuple[str, folder.Stamp | None]]:
    found: list[tuple[str, folder.Stamp | None]] = []
    with os.scandir(path) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                found.append((prefix + entry.name, (status.st_mtime_ns, status.st_size)))
            elif entry.name not in _INCIDENTAL:
                found += _stamps(entry.path, f"{prefix}{entry.name}/")
    return found
