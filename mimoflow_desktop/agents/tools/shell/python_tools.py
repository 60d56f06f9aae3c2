"""Makes Python and its package managers run a worktree's code, with the user's packages. All of it blocks."""

import os
import re
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import up_to_repository
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.worktrees.environment import copies
from mimoflow_desktop.worktrees.environment.relocation import Relocation
from mimoflow_desktop.worktrees.folder import read_state
from mimoflow_desktop.worktrees.project_commands import managed_environments
from mimoflow_desktop.worktrees.records import Worktree

_INSTALLS = re.compile(r"\b(?:poetry|pipenv|pdm) (?:install|sync|add|remove|update)\b")
# These keep Python from loading our `sitecustomize`, which it finds through PYTHONPATH.
_DROPS_PYTHONPATH = re.compile(
    r"(python[\d.]*|\bpy|PYTHON[)}]?)(\.exe)?[\"']?( +-[a-zA-Z]+)*? +-[a-zA-Z]*[IE]"
    r"|\benv +(-i|-|--ignore-environment) |(unset|-u) +PYTHONPATH|\bPYTHONPATH *:?=(?!\S*\$[{(]?PYTHONPATH)"
)
_RUNNERS = {"make": "Makefile", "just": "justfile"} | dict.fromkeys(("npm", "pnpm", "yarn"), "package.json")
_LONGEST_SCRIPT = 1 << 20


def adjusted(env: dict[str, str], command: str, workdir: WorkDir, *, network: bool) -> dict[str, str]:
    """The variables for a command. Outside a worktree they stay as they are."""
    if not (worktree := workdir.worktree):
        return env
    folders, active = up_to_repository(workdir.folder), env.get("VIRTUAL_ENV")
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


def unconfined_check(command: str, workdir: WorkDir, env: dict[str, str]) -> str:
    """A check as it is to run with no sandbox: the checkout's path in it leads to the worktree.

    Raises Denied if it, or a script that it names, would have Python import the checkout's code.
    """
    if not (worktree := workdir.worktree) or not copies.applies_to(worktree):
        return command
    relocation = Relocation(worktree.repository, worktree.directory)
    command = relocation.variable(command)
    named = (workdir.folder / _RUNNERS.get(word, word) for word in re.findall(r"""[^\s'";&|()=]+""", command))
    files = list(filter(os.path.isfile, named))
    if not (found := _DROPS_PYTHONPATH.search("\n".join([command, *map(_script_text, files)]))):
        return command
    folders = [*map(Path, os.get_exec_path(env)), *(file.parent for file in files)]
    active = Path(env.get("VIRTUAL_ENV", workdir.folder))
    for environment in (active, *folders, *(folder.parent for folder in folders)):
        if relocation.is_installed_in(environment):
            text = tr(
                "With no sandbox, `{words}` would make the check test your checkout and not the worktree, "
                "since {environment} has it installed as editable. Leave that out, or keep the environment "
                "inside the project."
            )
            raise Denied(text.format(words=found[0].strip(), environment=environment))
    return command


def _script_text(file: Path) -> str:
    """A file's text, or nothing if it is binary or unreadable."""
    with suppress(OSError), file.open(errors="replace") as opened:
        if "\0" not in (text := opened.read(_LONGEST_SCRIPT)):
            return text
    return ""


def _counts_on_rebuilding(worktree: Worktree) -> bool:
    """Whether uv is told to rebuild on changes. Without that, the checkout's build would be tested."""
    git = read_state(worktree).baseline.git(worktree.directory)
    search = ("--no-literal-pathspecs", "grep", "-lF", "cache-keys", "--", "*pyproject.toml", "*uv.toml")
    return bool(git(*search, ok=(0, 1)))


def _kept_elsewhere(worktree: Worktree, folders: list[Path]) -> Path | None:
    """The Poetry or Pipenv environment of the nearest of these folders, as they are in the checkout."""
    inside = (
        each.relative_to(worktree.directory) for each in folders if each.is_relative_to(worktree.directory)
    )
    return next(
        (found for path in inside for found in managed_environments(worktree.repository / path)), None
    )
