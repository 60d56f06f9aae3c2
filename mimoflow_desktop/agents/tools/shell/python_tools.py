"""Makes `uv run`, `poetry run` and `pipenv run` use the user's packages in a worktree. All of it blocks."""

import base64
import hashlib
import os
import re
from pathlib import Path

import platformdirs

from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.paths import up_to_repository
from mimoflow_desktop.worktrees.folder import read_filling
from mimoflow_desktop.worktrees.records import Worktree

_INSTALLS = re.compile(r"\b(?:poetry|pipenv|pdm) (?:install|sync|add|remove|update)\b")


def adjusted(env: dict[str, str], command: str, place: WorkDir, *, network: bool) -> dict[str, str]:
    """The variables for a command. Outside a worktree they stay as they are."""
    if not (worktree := place.worktree):
        return env
    folders, active = up_to_repository(place.folder), env.get("VIRTUAL_ENV")
    if _INSTALLS.search(command):
        if active and not Path(active).is_relative_to(worktree.directory):  # they would install into it
            return {name: value for name, value in env.items() if name != "VIRTUAL_ENV"}
    elif any((folder / ".venv").is_dir() for folder in folders):
        if not network and not _counts_on_rebuilding(worktree):
            # uv would install the project again, as its files are new, and download a build backend.
            return env | {"UV_NO_SYNC": "1"}
    elif not active and (found := _kept_elsewhere(worktree, folders)):
        return env | {"VIRTUAL_ENV": str(found)}
    return env


def _counts_on_rebuilding(worktree: Worktree) -> bool:
    """Whether uv is told to rebuild on changes. Without that, the checkout's build would be tested."""
    git = read_filling(worktree).checkout.git(worktree.directory)
    search = ("--no-literal-pathspecs", "grep", "-lF", "cache-keys", "--", "*pyproject.toml", "*uv.toml")
    return bool(git(*search, ok=(0, 1)))


def _kept_elsewhere(worktree: Worktree, folders: list[Path]) -> Path | None:
    """The checkout's newest Poetry or Pipenv environment. Both name it after a hash of the project's path."""
    poetry = Path(os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", False))
    pipenv = Path(os.environ.get("WORKON_HOME") or Path.home() / ".local/share/virtualenvs")
    for folder in (each for each in folders if each.is_relative_to(worktree.directory)):
        original = worktree.repository / folder.relative_to(worktree.directory)
        found = [
            *poetry.glob(f"virtualenvs/*-{_hash(os.path.normcase(original))}-py*"),
            *pipenv.glob(f"*-{_hash(str(original / 'Pipfile'))}*"),
        ]
        if found:
            return max(found, key=lambda path: path.stat().st_mtime)
    return None


def _hash(path: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]
