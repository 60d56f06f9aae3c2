"""A worktree's own repository, as commands use it. Everything here blocks.

A person's git or editor would run whatever its settings and hooks name, so the sandbox freezes them.
Hook installers and `git submodule` need to write them, so bubblewrap shows commands copies in their place.
"""

import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.paths import is_within
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import erase
from mimoflow_desktop.core.processes import run_program
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.worktrees import folder, repository
from mimoflow_desktop.worktrees.records import Worktree

# A tracked file is marked as unchanged, and any other is ignored.
_PASS_OVER = """
for path; do
    cd "${path%/*}" && name=${path##*/} || continue
    git update-index --skip-worktree -- "$name" || git check-ignore -q -- "$name" ||
        printf '\\n/%s\\n' "$(git rev-parse --show-prefix)$name" >> "$(git rev-parse --git-path info/exclude)"
done
"""
_PASS_OVER_S = 30
_freezing = threading.Lock()


def folders(workdir: WorkDir) -> list[Path]:
    """The worktree's `.git`, which commands may write in but not replace. A broken one is made anew."""
    if not (worktree := workdir.worktree):
        return []
    git = Path(worktree.directory, ".git")
    try:
        if not repository.exists(git.parent):
            folder.register(worktree)
        with _freezing:
            if not (git / "hooks").exists():  # a reset was cut short
                folder.reset_settings(worktree)
    except Refused as refused:
        raise Denied(str(refused)) from None
    return [git]


def freeze_settings(workdir: WorkDir, plan: sandbox.Plan) -> sandbox.Plan:
    """The plan, with the settings and hooks of the worktree's repository out of the command's reach."""
    if not (worktree := workdir.worktree) or workdir.read_only or not sandbox.confines_fully():
        return plan
    git = Path(worktree.directory, ".git")
    with _freezing:
        # This file could send git elsewhere for its settings, and only what exists can be frozen.
        # libgit2 reads a path in it as relative only if it starts with "./".
        repository.write_file(git.parent, "commondir", b"./\n")
        copies = _writable_copies(worktree) if sandbox.detect()[0] == "bubblewrap" else {}
    frozen = [git / name for name in ("commondir", "config", "hooks")]
    return replace(plan, frozen=plan.frozen + frozen, substitutes=plan.substitutes | copies)


def _writable_copies(worktree: Worktree) -> dict[Path, Path]:
    """What to mount over parts of `.git`, so that commands have settings and hooks of their own."""
    git, copies = Path(worktree.directory, ".git"), worktree.sandbox_settings
    if not (copies / "commondir").exists() or not (git / repository.SANDBOX_VIEW / "config").is_file():
        erase(copies)
        shutil.copytree(git / "hooks", copies / "hooks", symlinks=True)
        repository.make_sandbox_view(git.parent, worktree.base)
        (copies / "commondir").write_text(f"./{repository.SANDBOX_VIEW}\n")
    return {git / name: copies / name for name in ("commondir", "hooks")}


def reset_settings(workdir: WorkDir) -> None:
    """Puts back the settings and hooks that confined commands could write, before one leaves the sandbox."""
    if workdir.worktree:
        try:
            folder.register(workdir.worktree)
            folder.reset_settings(workdir.worktree, submodules_only=sandbox.confines_fully())
        except Refused as refused:
            raise Denied(str(refused)) from None


def pass_over(workdir: WorkDir, hidden: list[Path], wrapper: list[str], env: dict[str, str]) -> None:
    """Has git leave the worktree's hidden files alone, since `git add -A` would fail on them."""
    files = [str(path) for path in hidden if is_within(path, [workdir.root])]
    if files and workdir.worktree and not workdir.read_only:
        with suppress(OSError, subprocess.TimeoutExpired):
            argv = [*wrapper, "/bin/sh", "-c", _PASS_OVER, "sh", *files]
            run_program(argv, workdir.folder, timeout=_PASS_OVER_S, env=env)


def included(workdir: WorkDir) -> set[Path]:
    """The files that were copied to the worktree because the user listed them."""
    if worktree := workdir.worktree:
        with suppress(Refused):
            return {Path(worktree.directory, path) for path in folder.read_state(worktree).foreign}
    return set()
