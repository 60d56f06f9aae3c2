"""The ignored files that were made in a worktree, which outlast its folder. Everything here blocks.

No branch holds them, so they are moved aside when the folder goes, and moved back if it is made again.
"""

import filecmp
import os
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import erase, home
from mimoflow_desktop.core.values import clip, well_formed
from mimoflow_desktop.worktrees import folder
from mimoflow_desktop.worktrees.environment import listing
from mimoflow_desktop.worktrees.records import Worktree

# Folders that a tool makes again are known by their name, or by a file in them.
REMADE = {*listing.PACKAGE_FOLDERS, *listing.CODE_CACHES}
REMADE_MARKS = (*listing.ENVIRONMENT_MARKS, "CACHEDIR.TAG")


def set_aside(worktree: Worktree) -> None:
    """Takes all but packages, caches, and files that the checkout has just the same."""
    top, place = Path(worktree.directory), _places() / worktree.id
    if folder.exists(worktree):
        for ignored in listing.ignored_paths(top, folder.read_state(worktree).baseline, of_worktree=True):
            for file in _files(top / ignored):
                original = worktree.repository / file.relative_to(top)
                with suppress(PermissionError):  # or a read-only cache would keep the folder from going
                    if not (original.is_file() and filecmp.cmp(file, original)):
                        _move(file, place / file.relative_to(top))
    if place.exists():
        os.utime(place)  # its days count from now


def bring_back(worktree: Worktree) -> None:
    """A file whose place has been taken stays aside."""
    place = _places() / worktree.id
    for file in _files(place):
        target = worktree.directory / file.relative_to(place)
        is_blocked = any(way.is_file() for way in target.parents) or target.resolve() != target
        if not (is_blocked or target.exists()):
            _move(file, target)
    if not any(_files(place)):
        erase(place)


def whereabouts(worktrees: Sequence[Worktree]) -> str:
    """A sentence that names what was set aside of these, or nothing."""
    places = [place for each in worktrees if (place := _places() / each.id).is_dir()]
    names = sorted({path.name for place in places for path in place.iterdir()})
    if not names:
        return ""
    text = tr("Files that git ignores ({names}) are kept for 30 days in {folder}.")
    return text.format(names=clip(well_formed(", ".join(names)), 100), folder=os.path.commonpath(places))


def expire(oldest: float, keep: Container[str]) -> None:
    """Deletes those that were set aside before that time, except of the worktrees with these ids."""
    for place in _places().glob("*"):
        if place.name not in keep and place.stat().st_mtime < oldest:
            erase(place)


def _places() -> Path:
    return home() / "ignored-files"


def _files(path: Path) -> Iterator[Path]:
    if path.is_symlink() or path.name in REMADE:
        return
    if path.is_file():
        yield path
    elif (
        os.access(path, os.R_OK | os.X_OK)
        and path.is_dir()
        and not any((path / mark).exists() for mark in REMADE_MARKS)
    ):
        for inner in list(path.iterdir()):
            yield from _files(inner)


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    file.replace(target)
