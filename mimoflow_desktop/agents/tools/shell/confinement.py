"""What a command in a given place may touch. All but `survey_for` blocks."""

import asyncio
import os
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from mimoflow_desktop.agents.permissions import paths
from mimoflow_desktop.agents.permissions.paths import is_within
from mimoflow_desktop.agents.permissions.sandbox import TMP, Plan, confines_fully
from mimoflow_desktop.agents.tools.context import ToolContext, WorkDir
from mimoflow_desktop.agents.tools.files.access import subject_for
from mimoflow_desktop.agents.tools.shell import caches, secret_files, worktree_git
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, up_to_repository
from mimoflow_desktop.core.questions import Denied, PermissionRequest

CLOCK_TICK_S = 0.02  # files get their times from a coarser clock
NOT_SURVEYED = {
    ".git",
    "node_modules",
    "site-packages",
    "__pycache__",
    ".venv",
    ".tox",
    ".mypy_cache",
    "target",
}


class Survey(Struct):
    """What was found on the disk before a command."""

    secrets: list[Path] = []  # files and credential stores that are hidden from it
    granted: list[Path] = []  # those, or parts of those, that a rule lets it see
    repositories: list[Path] = []  # each `.git`, be it a folder or a pointer
    at: float = field(default_factory=time.time)


async def survey_for(workdir: WorkDir, context: ToolContext) -> Survey:
    found, in_stores = await asyncio.to_thread(_survey, workdir)
    found.granted = [
        path
        for path in (*found.secrets, *in_stores)
        if context.allows(PermissionRequest("external", subject_for(path, workdir)))
    ]
    found.secrets = [path for path in found.secrets if path not in found.granted]
    return found


def _survey(workdir: WorkDir) -> tuple[Survey, list[Path]]:
    """Surveys the disk. Also gives what is directly inside the credential stores, which a rule may name."""
    found, stores = Survey(), paths.credential_stores()
    for entry in _entries([workdir.root, _top(workdir), *workdir.readable]):
        if entry.name == ".git":
            found.repositories.append(Path(entry.path))
        elif _looks_secret(entry) and secret_files.is_hidden(Path(entry)):
            found.secrets.append(Path(entry.path))
    found.secrets += stores
    return found, [path for store in stores for path in store.glob("*") if not path.is_symlink()]


def note_written(found: Survey, workdir: WorkDir, command: str) -> None:
    """After a sandboxed command: the secret-looking files that it wrote stay in sight of the next ones.

    In the checkout the user may have written one meanwhile, so there the command must have named it.
    """
    named = {word for word in re.findall(r"[\w.-]+", command) if paths.SECRET_NAME.fullmatch(word)}
    if workdir.read_only or not (named or workdir.worktree):
        return
    with suppress(OSError):
        secret_files.note_written(
            Path(entry)
            for entry in _entries([workdir.root])
            if (workdir.worktree or entry.name in named)
            and _looks_secret(entry)
            and not entry.is_symlink()
            and entry.stat().st_mtime >= found.at - CLOCK_TICK_S
            and Path(entry) not in (*found.secrets, *found.granted)
        )


def plan_for(workdir: WorkDir, found: Survey, temp: Path, added: list[str], network: bool) -> Plan:
    if workdir.root.resolve() != workdir.root:
        refusal = tr("{folder} has become a link to another folder, so no command runs there.")
        raise Denied(refusal.format(folder=workdir.root))
    cache = caches.package_cache(workdir)
    cache.mkdir(parents=True, exist_ok=True)
    stores = [store for store in paths.credential_stores() if store not in found.granted]
    private = [path for path in (home(), *stores) if path != workdir.root]
    writable = [temp, cache]
    frozen = [*paths.user_git_config(), workdir.project / ".mcp.json"]
    if not workdir.read_only:
        folders = (Path(folder).expanduser() for folder in added)
        writable += [workdir.root, *_real(path for path in folders if not path.is_relative_to(workdir.root))]
        writable += worktree_git.folders(workdir)
        # A folder that the plan names by itself cannot be moved aside, with what it shields, and replaced.
        shielded = _real([*private, *paths.user_git_config()])
        writable += {way for path in shielded for way in path.parents if is_within(way, writable)}
        for git in found.repositories:
            if workdir.worktree and is_within(git, writable):
                continue  # see `worktree_git`
            if git.is_dir() and not git.is_symlink() and git.is_relative_to(workdir.root):
                writable.append(git)
                frozen += _git_settings(git)
            else:
                frozen.append(git)
    visible = _real(
        [Path.home(), _top(workdir), *workdir.readable, workdir.root, home() / "skills", *found.granted]
    )
    visible += [path for path in _real(_needed_from_tmp(workdir)) if not is_within(path, private)]
    plan = Plan(
        folder=workdir.folder,
        temp=temp,
        writable=writable,
        frozen=[
            path for path in _real(frozen) if is_within(path, writable) and not _shut(path, private, writable)
        ],
        hidden=private + [path for path in _real(found.secrets) if path not in (*private, workdir.root)],
        visible=[path for path in visible if not is_within(path, writable) or is_within(path, stores)],
        network=network,
        substitutes=caches.substitutes(workdir, writable),
    )
    return worktree_git.freeze_settings(workdir, plan)


def undo_redirects(found: Survey, workdir: WorkDir) -> None:
    """Removes any `commondir` file that a command made, which would send git elsewhere for its settings."""
    for git in found.repositories:
        if workdir.worktree and git.parent == Path(workdir.worktree.directory) and confines_fully():
            continue  # the file is ours, and frozen
        if git.is_relative_to(workdir.root) and git.is_dir() and not git.is_symlink():
            with suppress(OSError):
                (git / "commondir").unlink()


def _entries(tops: list[Path]) -> Iterator[os.DirEntry[str]]:
    """Everything in these folders' trees, once. Any limit here would leave a secret in sight."""
    seen, pending = set(), deque(map(str, tops))
    while pending:
        if (folder := pending.popleft()) not in seen:
            seen.add(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    yield entry
                    if entry.is_dir(follow_symlinks=False) and entry.name not in NOT_SURVEYED:
                        pending.append(entry.path)


def _top(workdir: WorkDir) -> Path:
    return up_to_repository(workdir.project)[-1]


def _needed_from_tmp(workdir: WorkDir) -> list[Path]:
    """The git folders and programs in the real /tmp, which a command with its own /tmp would miss."""
    gits = [folder for folder in paths.git_folders(_top(workdir)) if (folder / "HEAD").is_file()]
    folders = map(os.path.realpath, filter(os.path.isabs, os.get_exec_path()))
    programs = [Path(re.sub(r"/\.?bin$", "", folder)) for folder in folders]
    return gits + [folder for folder in programs if TMP in folder.parents]


def _shut(path: Path, hidden: list[Path], writable: list[Path]) -> bool:
    """Whether the nearest folder above it that the plan names is a hidden one."""
    return next((above for above in path.parents if above in hidden or above in writable), None) in hidden


def _git_settings(git: Path) -> list[Path]:
    with suppress(OSError):
        (git / "hooks").mkdir()  # only what exists can be frozen
    modules = [head.parent for depth in ("*", "*/*", "*/*/*") for head in git.glob(f"modules/{depth}/HEAD")]
    names = ("hooks", "config", "config.worktree", "worktrees")
    return [folder / name for folder in (git, *modules) for name in names]


def _looks_secret(entry: os.DirEntry[str]) -> bool:
    return bool(paths.SECRET_NAME.fullmatch(entry.name)) and Path(entry).is_file()


def _real(candidates: Iterable[Path]) -> list[Path]:
    return [path.resolve() for path in candidates if path.exists()]
