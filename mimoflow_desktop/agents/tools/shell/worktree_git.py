"""A worktree's own repository, as commands use it. Everything here blocks.

Unlike the user's, its settings and hooks can be written in the sandbox, as hook installers and
`git submodule` need. They are put back before git runs there unconfined.
"""

import subprocess
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_within
from mimoflow_desktop.agents.permissions.requests import Denied
from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.processes import run_program
from mimoflow_desktop.worktrees import folder, repository

# A tracked file is marked as unchanged, and any other is ignored.
_PASS_OVER = """
for path; do
    cd "${path%/*}" && name=${path##*/} || continue
    git update-index --skip-worktree -- "$name" || git check-ignore -q -- "$name" ||
        printf '\\n/%s\\n' "$(git rev-parse --show-prefix)$name" >> "$(git rev-parse --git-path info/exclude)"
done
"""
_PASS_OVER_S = 30


def folders(place: WorkDir) -> list[Path]:
    """The worktree's `.git`, if it lies above what the command may change. A broken one is made anew."""
    if not (worktree := place.worktree):
        return []
    if not repository.exists(Path(worktree.directory)):
        try:
            folder.register(worktree)
        except Refused as refused:
            raise Denied(str(refused)) from None
    git = Path(worktree.directory, ".git")
    return [] if is_within(git, [place.root]) else [git]


def reset_settings(place: WorkDir) -> None:
    """Before a command leaves the sandbox, where it would run the hooks that confined ones wrote."""
    if place.worktree:
        try:
            folder.register(place.worktree)
            folder.reset_settings(place.worktree)
        except Refused as refused:
            raise Denied(str(refused)) from None


def pass_over(place: WorkDir, hidden: list[Path], wrapper: list[str], env: dict[str, str]) -> None:
    """Has git leave the worktree's hidden files alone, since `git add -A` would fail on them."""
    files = [str(path) for path in hidden if is_within(path, [place.root])]
    if files and place.worktree and not place.read_only:
        with suppress(OSError, subprocess.TimeoutExpired):
            argv = [*wrapper, "/bin/sh", "-c", _PASS_OVER, "sh", *files]
            run_program(argv, place.folder, timeout=_PASS_OVER_S, env=env)


def included(place: WorkDir) -> set[Path]:
    """The files that were copied to the worktree because the user listed them."""
    if worktree := place.worktree:
        with suppress(Refused):
            return {Path(worktree.directory, path) for path in folder.read_filling(worktree).foreign}
    return set()
