"""The shell that runs commands, and the environment that child programs get. Everything here blocks."""

import functools
import os
from pathlib import Path

from mimoflow_desktop.agents.models.provider_rows import BUILT_IN
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.shell import caches, worktree_environment
from mimoflow_desktop.core.keys import variable, without_keys
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.system import find_shell
from mimoflow_desktop.worktrees.git import Git

# No terminal is attached, so a program that waited for a person would wait until its time is up.
UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true"}
DESKTOP = ("DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY")
OTHER_KEY_OWNERS = ("tavily", "brave", "bocha", "mimoflow")


def for_command(
    workdir: WorkDir, temp: Path, settings: Settings, *, sandboxed: bool, command: str = ""
) -> dict[str, str]:
    """The user's environment, changed as little as can be, since a project's tests may notice any change."""
    env = worktree_environment.variables(workdir, without_provider_keys(settings), temp, sandboxed=sandboxed)
    if sandboxed:
        env = {name: value for name, value in without_keys(env).items() if name not in DESKTOP}
        env |= caches.variables(workdir, command)
        env["PATH"] = os.pathsep.join(map(_reachable, os.get_exec_path(env)))
    if workdir.in_worktree:  # the user's signing key is out of reach; their merge is what gets signed
        unsigned = f"{env.get('GIT_CONFIG_PARAMETERS', '')} 'commit.gpgsign=false'".lstrip()
        env |= Git(str(workdir.project)).missing_identity() | {"GIT_CONFIG_PARAMETERS": unsigned}
    env |= dict.fromkeys({"TMPDIR", *env.keys() & {"TEMP", "TMP"}}, str(temp))
    return env | UNATTENDED | {"PWD": str(workdir.folder)}


def _reachable(folder: str) -> str:
    """Where a folder of PATH really is, if the sandbox covers the link to it, as it does fnm's to Node.js."""
    return os.path.realpath(folder) if folder.startswith(("/run/", "/tmp/")) else folder


def without_provider_keys(settings: Settings) -> dict[str, str]:
    """The user's environment, with other credentials kept."""
    owners = (*(provider.id for provider in BUILT_IN), *settings.models.providers, *OTHER_KEY_OWNERS)
    vendors = (provider.key_variable for provider in BUILT_IN if provider.key_variable)
    prefixes = (*(variable(owner, "") for owner in owners), *vendors)
    env = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    return env | without_keys({name: value for name, value in os.environ.items() if name not in env})


@functools.cache
def shell() -> str:
    if found := find_shell():
        return found
    raise Denied(tr("Commands need the bash of Git for Windows. Install it, and put `git` on PATH."))
