"""Submodules that a command has cloned in a worktree, because the user's checkout lacked them."""

import os
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import folder, repository
from mimoflow_desktop.worktrees.folder import Baseline
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.project import locate


def with_cloned(baseline: Baseline, directory: Path, original: Path) -> Baseline:
    """Adds the cloned submodules that hold work, which is saved in the user's copy of each.

    Raises Refused while there is no such copy, so that the worktree's folder is kept.
    """
    git, submodules = baseline.git(directory), {}
    for path, pinned in folder.gitlinks(git, baseline.commit).items():
        inner = baseline.submodules.get(path)
        if not inner and _is_cloned(directory / path) and _holds_work(git, directory / path):
            inner = _from_users_copy(original / path, pinned, Path(baseline.index).parent)
        if inner:
            there = (directory / path).is_dir()
            submodules[path] = with_cloned(inner, directory / path, original / path) if there else inner
    return replace(baseline, submodules=baseline.submodules | submodules)


def added(git: Git, new: list[str]) -> list[str]:
    """The submodules that `git submodule add` has put among the new files, unless they hold work."""
    directory = Path(git.folder)
    if not new or not (directory / ".gitmodules").is_file():
        return []
    listing = git("config", "-z", "--file=.gitmodules", "--get-regexp", r"\.path$", ok=(0, 1, 128))
    declared = [entry.partition("\n")[2] for entry in os.fsdecode(listing).split("\0")[:-1]]
    return [
        path
        for path in declared
        if any(name.startswith(f"{path}/") for name in new)
        and _is_cloned(directory / path)
        and not _holds_work(git, directory / path)
    ]


def _is_cloned(path: Path) -> bool:
    return path.resolve() == path and (path / ".git").exists() and bool(repository.commit_at(path, "HEAD"))


def _holds_work(outer: Git, path: Path) -> bool:
    """Whether it has commits or edits that its origin lacks. Files are read with the user's settings."""
    if repository.query(path, "rev-list", "-1", "HEAD", "--not", "--remotes", "--tags", "--"):
        return True
    head = str(repository.commit_at(path, "HEAD"))
    objects = repository.query(path, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    env = {"GIT_OBJECT_DIRECTORY": os.fsdecode(objects).removesuffix("\n")}
    with replace(outer, folder=str(path)).scratch_index() as git:
        git("read-tree", head, env=env)
        git("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1), env=env)
        edited = git("diff-files", "--name-only", "--ignore-submodules=dirty", env=env)
        return bool(edited or git("ls-files", "--others", "--exclude-standard"))


def _from_users_copy(copy: Path, pinned: str, private: Path) -> Baseline:
    if not (copy / ".git").exists() or not Git(str(copy)).resolve(pinned)[0]:
        text = tr(
            "Changes inside the submodule {path} can be saved only in your copy of it. "
            "Run `git submodule update --init --recursive` in your checkout, and try again."
        )
        raise Refused(text.format(path=copy))
    inner = Baseline(locate(copy).git_dir, pinned, str(private / pinned), {})
    if not Path(inner.index).exists():
        inner.git(copy)("read-tree", pinned)
    return inner
