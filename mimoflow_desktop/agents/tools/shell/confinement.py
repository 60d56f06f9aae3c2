"""What a command in a given place may touch. All but `survey_for` blocks."""

import asyncio
import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.permissions import paths
from mimoflow_desktop.agents.permissions.needs import Denied, Need
from mimoflow_desktop.agents.permissions.paths import is_within
from mimoflow_desktop.agents.permissions.sandbox import TMP, Plan
from mimoflow_desktop.agents.tools.files.access import subject_for
from mimoflow_desktop.agents.tools.host import ToolHost
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.shell.environment import package_cache
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, up_to_repository

SURVEY_ENTRIES = 50_000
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
    secrets: list[Path] = []
    repositories: list[Path] = []  # each `.git`, be it a folder or a pointer


async def survey_for(place: Place, host: ToolHost) -> Survey:
    """Without the secrets that a rule lets it see."""
    found = await asyncio.to_thread(survey, place)
    found.secrets = [
        path for path in found.secrets if not host.allows(Need("external", subject_for(path, place)))
    ]
    return found


def survey(place: Place) -> Survey:
    found = Survey()
    for entry in islice(_entries([place.root, _top(place), *place.readable]), SURVEY_ENTRIES):
        if entry.name == ".git":
            found.repositories.append(Path(entry.path))
        elif paths.SECRET_NAME.fullmatch(entry.name) and Path(entry).is_file():
            found.secrets.append(Path(entry.path))
    found.secrets = [path for path in found.secrets if paths.is_secret(path) and not _committed(path)]
    return found


def plan_for(place: Place, found: Survey, temp: Path, added: list[str], network: bool) -> Plan:
    if place.root.resolve() != place.root:
        refusal = tr("{folder} has become a link to another folder, so no command runs there.")
        raise Denied(refusal.format(folder=place.root))
    cache = package_cache(place)
    cache.mkdir(parents=True, exist_ok=True)
    private = [path for path in (home(), *paths.credential_stores()) if path != place.root]
    writable = [temp, cache]
    frozen = [*place.git_frozen, *paths.user_git_config(), place.project / ".mcp.json"]
    if not place.read_only:
        folders = (Path(folder).expanduser() for folder in added)
        writable += [place.root, *_real(path for path in folders if not path.is_relative_to(place.root))]
        writable += [path for path in place.git_writable if path.exists() and not path.is_symlink()]
        # A folder that the plan names by itself cannot be moved aside, with what it shields, and replaced.
        shielded = _real([*private, *paths.user_git_config()])
        writable += {way for path in shielded for way in path.parents if is_within(way, writable)}
        for git in found.repositories:
            if git.is_dir() and not git.is_symlink() and git.is_relative_to(place.root):
                writable.append(git)
                frozen += _git_settings(git)
            else:
                frozen.append(git)
    visible = _real([Path.home(), _top(place), *place.readable, place.root, home() / "skills"])
    visible += [path for path in _real(_needed_from_tmp(place)) if not is_within(path, private)]
    return Plan(
        folder=place.folder,
        temp=temp,
        writable=writable,
        frozen=[
            path for path in _real(frozen) if is_within(path, writable) and not _shut(path, private, writable)
        ],
        hidden=private + _real(found.secrets),
        visible=[path for path in visible if not is_within(path, writable)],
        network=network,
    )


def undo_redirects(found: Survey, place: Place) -> None:
    """A `commondir` file sends git elsewhere for hooks and config, and no mount can forbid a new name."""
    for git in found.repositories:
        if git.is_relative_to(place.root) and git.is_dir() and not git.is_symlink():
            with suppress(OSError):
                (git / "commondir").unlink()


def _entries(tops: list[Path]) -> Iterator[os.DirEntry[str]]:
    """Each folder's tree in turn, shallowest first."""
    seen = set()
    for top in tops:
        pending = deque([str(top)])
        while pending:
            if (folder := pending.popleft()) not in seen:
                seen.add(folder)
                with suppress(OSError), os.scandir(folder) as entries:
                    for entry in entries:
                        yield entry
                        if entry.is_dir(follow_symlinks=False) and entry.name not in NOT_SURVEYED:
                            pending.append(entry.path)


def _top(place: Place) -> Path:
    return up_to_repository(place.project)[-1]


def _needed_from_tmp(place: Place) -> list[Path]:
    """A command has a /tmp of its own, and would miss the git folders and programs in the real one."""
    gits = [folder for folder in _git_folders(_top(place)) if (folder / "HEAD").is_file()]
    programs = [Path(folder.removesuffix("/bin")) for folder in os.get_exec_path()]
    return gits + [folder for folder in programs if TMP in folder.parents and TMP in folder.resolve().parents]


def _shut(path: Path, hidden: list[Path], writable: list[Path]) -> bool:
    """Whether the nearest folder above it that the plan names is a hidden one."""
    return next((above for above in path.parents if above in hidden or above in writable), None) in hidden


def _git_folders(checkout: Path) -> list[Path]:
    """A checkout's own git folder, then the one it shares, if it is a linked worktree."""
    git = checkout / ".git"
    if not git.is_file():
        return [git]
    own = checkout / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    return [own, own.parent.parent] if own.parent.name == "worktrees" else [own]


def _git_settings(git: Path) -> list[Path]:
    with suppress(OSError):
        (git / "hooks").mkdir()  # only what exists can be frozen
    modules = [head.parent for depth in ("*", "*/*", "*/*/*") for head in git.glob(f"modules/{depth}/HEAD")]
    names = ("hooks", "config", "config.worktree", "worktrees")
    return [folder / name for folder in (git, *modules) for name in names]


def _committed(path: Path) -> bool:
    """Whether git holds this very content. Hiding it would then keep nothing, and break `git add`."""
    try:
        index = (_git_folders(up_to_repository(path.parent)[-1])[0] / "index").read_bytes()
        with path.open("rb") as file:
            content = file.read(1 << 20)
    except (OSError, ValueError):
        return False
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).digest() in index


def _real(candidates: Iterable[Path]) -> list[Path]:
    return [path.resolve() for path in candidates if path.exists()]
