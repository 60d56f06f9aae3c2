"""Keeping what setup and checks leave in a worktree out of its work."""

import json
from collections.abc import Container
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import write_atomically
from mimoflow_desktop.core.values import clip, well_formed
from mimoflow_desktop.worktrees import content, folder, staging
from mimoflow_desktop.worktrees.folder import Baseline, FolderState, Stamp
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.records import Worktree

Stamps = dict[str, Stamp | None]  # by path; None for a deleted file
RUNNING_CHECK = "running-check.json"


def record_setup(worktree: Worktree) -> None:
    """Declares that whatever its branch does not hold is the product of setup, and not work.

    Call it after the setup command, which must have run on a new or committed worktree. A tracked file
    that setup rewrote counts again once it is changed further.
    """
    state, tip = folder.read_state(worktree), content.tip_of(worktree)
    with state.baseline.git(worktree.directory).scratch_index(Path(state.baseline.index)) as git:
        git("read-tree", "--reset", "-i", tip)
        foreign = sorted({*state.foreign, *_products(git, state.baseline)})
        staging.stage(git, staging.edited(git))
        changed = staging.differences(git, tip, git.line("write-tree"))
    rewritten = {
        path: (new.blob if new.exists else "", old.mode, old.blob)
        for path, (old, new) in changed.items()
        if "\n" not in path
    }
    folder.write_state(worktree, replace(state, foreign=foreign, rewritten=rewritten))


def before_check(worktree: Worktree) -> Stamps:
    """The stamps of the files that are work so far, for `record_leftovers`."""
    edited, new = _stamps(folder.read_state(worktree), Path(worktree.directory))
    return edited | new


def record_leftovers(
    worktree: Worktree, before: Stamps, spared: Container[Path] = (), *, attended: bool = False
) -> str:
    """Declares that the files a check has added are not work, until they are written again or committed.

    Those `spared` do count. So do all if a file is gone, since it may have been moved, or if any other
    file changed in an `attended` folder, where a person may be at work. Gives a line for the check's output.
    """
    state, directory = folder.read_state(worktree), Path(worktree.directory)
    edited, new = _stamps(state, directory)
    made = {
        path: left
        for path, left in new.items()
        if left and path not in before and directory / path not in spared
    }
    after = edited | new
    changed = {path for path, _ in before.items() ^ after.items()} - made.keys()
    removed = [path for path in changed if not folder.stamp(directory / path)]
    if not made or removed or (attended and changed):
        return ""
    copy = content.current(worktree).tip  # lasts as long as a discard, in case a file was a person's
    folder.write_state(worktree, replace(state, leftovers=state.leftovers | made))
    text = tr(
        "These appeared during the check, and are left out of the work unless they are written again: "
        "{files}. Commit {commit} has a copy."
    )
    return "\n" + text.format(files=clip(well_formed(", ".join(made)), 1000), commit=copy[:12])


def note_running_check(worktree: Worktree, before: Stamps) -> None:
    """Stores `before` on disk, so that a check's leftovers can be told from work even after a crash."""
    write_atomically(worktree.private / RUNNING_CHECK, json.dumps(before).encode())


def forget_running_check(worktree: Worktree) -> None:
    (worktree.private / RUNNING_CHECK).unlink(missing_ok=True)


def record_killed_check(worktree: Worktree) -> None:
    """Records the leftovers of a check that was running when the app died, if there was one."""
    note = worktree.private / RUNNING_CHECK
    if note.exists() and folder.exists(worktree):
        before = {path: stamp and tuple(stamp) for path, stamp in json.loads(note.read_bytes()).items()}
        record_leftovers(worktree, before, attended=True)  # a person may have been in the folder since
    forget_running_check(worktree)


def leftovers(worktree: Worktree) -> dict[str, Stamp]:
    return folder.read_state(worktree).leftovers


def count_as_work(worktree: Worktree, earlier: dict[str, Stamp]) -> None:
    """Makes work of the `earlier` leftovers that no check has written since."""
    state = folder.read_state(worktree)
    others = {path: left for path, left in state.leftovers.items() if earlier.get(path) != left}
    folder.write_state(worktree, replace(state, leftovers=others))


def _stamps(state: FolderState, directory: Path) -> tuple[Stamps, Stamps]:
    """The stamps of the edited files, and those of the new ones, in submodules too."""
    edited, new = (
        {path: folder.stamp(directory / path) for path in paths}
        for paths in content.touched(state, state.baseline.git(directory))
    )
    for submodule in state.baseline.submodules:
        if (directory / submodule).is_dir() and not (directory / submodule).is_symlink():
            inner_edited, inner_new = _stamps(state.within(submodule), directory / submodule)
            edited |= {f"{submodule}/{path}": stamp for path, stamp in inner_edited.items()}
            new |= {f"{submodule}/{path}": stamp for path, stamp in inner_new.items()}
    return edited, new


def _products(git: Git, baseline: Baseline) -> list[str]:
    options = ("--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
    listed = git.fields("status", "-z", "--porcelain", *options)
    products = [entry[3:].removesuffix("/") for entry in listed if entry[0] in "?!"]
    for path, inner in baseline.submodules.items():
        products += [f"{path}/{product}" for product in _products(inner.git(Path(git.folder, path)), inner)]
    return products
