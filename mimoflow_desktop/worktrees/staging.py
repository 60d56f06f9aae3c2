"""Reading a folder into an index. `git add` is avoided: it runs git inside nested repositories."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from mimoflow_desktop.core.paths import TEMPORARY_FILES, TRASH_FOLDERS
from mimoflow_desktop.worktrees.git import Git, lines

# With these, git reads a file that a sparse index leaves out, if it is there after all.
SPARSE = ("-c", "core.sparseCheckout=true", "-c", "index.sparse=false")


class TreeEntry(NamedTuple):
    """A file in a tree. Where there is no such file, both fields are zeros."""

    mode: str
    blob: str  # a commit, for a submodule

    @property
    def exists(self) -> bool:
        return self.mode != "000000"


class Difference(NamedTuple):
    old: TreeEntry
    new: TreeEntry


def edited(git: Git) -> dict[str, bool]:
    """The index's paths that may differ in the folder, each with whether it is still there."""
    is_sparse = git.git_dir and Path(git.folder, ".git/info/sparse-checkout").exists()
    options = SPARSE if is_sparse else ()
    fields = git.fields(*options, "diff-files", "-z", "--name-status", "--ignore-submodules=dirty")
    return {path: status != "D" for status, path in zip(fields[::2], fields[1::2], strict=True)}


def untracked(git: Git) -> list[str]:
    """Untracked paths, but not ignored, half-written or half-erased ones. A nested repository ends in `/`."""
    ours = (f"--exclude={pattern}" for pattern in (TEMPORARY_FILES, TRASH_FOLDERS))
    return git.fields("ls-files", "-z", "--others", "--exclude-standard", *ours)


def untracked_files(git: Git) -> list[str]:
    """As `untracked`, with the files of nested repositories, of which a bare link would save nothing."""
    files = []
    for path in untracked(git):
        if path.endswith("/"):
            with replace(git, folder=str(Path(git.folder, path))).scratch_index() as nested:
                files += [path + inner for inner in untracked_files(nested)]
        else:
            files.append(path)
    return files


def stage(git: Git, paths: dict[str, bool]) -> None:
    """Adds the paths that are there and removes the others."""
    for there, options in ((False, ["--force-remove"]), (True, ["--add", "--remove", "--replace"])):
        if chosen := [path for path in paths if paths[path] == there]:
            git("update-index", *options, "-z", "--stdin", stdin=lines(chosen, "\0"))


def set_entries(git: Git, versions: Mapping[str, TreeEntry]) -> None:
    """Puts entries in the index, by path. One that does not exist removes its path."""
    if listing := lines((f"{mode} {blob}\t{path}" for path, (mode, blob) in versions.items()), "\0"):
        git("update-index", "-z", "--index-info", stdin=listing)


def tree_entries(git: Git, tree: str, *options: str, paths: Iterable[str] = ()) -> dict[str, TreeEntry]:
    """What `git ls-tree` lists, by path."""
    rows = (row.split("\t", 1) for row in git.fields("ls-tree", "-z", *options, tree, "--", *paths))
    return {path: TreeEntry(*meta.split()[::2]) for meta, path in rows}


def differences(git: Git, old: str, new: str) -> dict[str, Difference]:
    """The files that differ between two trees, by path."""
    fields = git.fields("diff-tree", "-r", "-z", "--ignore-submodules=none", old, new, "--")
    found = {}
    for meta, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = meta.removeprefix(":").split()
        found[path] = Difference(TreeEntry(old_mode, old_blob), TreeEntry(new_mode, new_blob))
    return found


def folders_of(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents][:-1]
