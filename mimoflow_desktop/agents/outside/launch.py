"""Starts an outside agent's process, in its sandbox and its environment."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from string import Template

from msgspec.structs import replace

from mimoflow_desktop.agents.models.outside_agents import OutsideModel
from mimoflow_desktop.agents.outside.connection import (
    AcpConnection,
    PermissionQuestion,
    SessionUpdate,
    connected,
)
from mimoflow_desktop.agents.outside.mimo_proxy import password_proxy
from mimoflow_desktop.agents.outside.quirks import prepare
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.shell import caches, confinement, environment, worktree_environment
from mimoflow_desktop.agents.tools.tool import Invocation
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import Json

RELAY = Path(__file__).resolve().with_name("relay.py")
XDG = {
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_STATE_HOME": "~/.local/state",
    "XDG_CACHE_HOME": "~/.cache",
    "XDG_CONFIG_HOME": "~/.config",
}


@asynccontextmanager
async def launched(
    model: OutsideModel,
    call: Invocation,
    server: Json,
    sandboxed: bool,
    notify: Callable[[SessionUpdate | PermissionQuestion], None],
) -> AsyncIterator[AcpConnection]:
    """Runs the agent, to which `server` lends our tools. Raises Denied, OSError or ValueError."""
    workdir, argv, found = call.workdir, model.command, confinement.Survey()
    await worktree_environment.prepare(workdir, call.context, sandboxed=sandboxed)
    temp = await asyncio.to_thread(call.temp.make)
    if sandboxed:
        found = await confinement.survey_for(workdir, call.context)
        argv = [*await asyncio.to_thread(_sandbox_wrapper, model, workdir, found, temp), *argv]
    env = await cancellable(_variables, model, workdir, temp, call.settings())
    env |= await cancellable(prepare, model.row, server, workdir.project)
    async with AsyncExitStack() as stack:
        stack.callback(confinement.undo_redirects, found, workdir)
        if model.row.id == "mimo":
            arguments, variables = await stack.enter_async_context(password_proxy(env))
            argv, env = [*argv, *arguments], env | variables
        async with connected(model.row, argv, env, _start_folder(model, workdir, temp), notify) as acp:
            yield acp


def _start_folder(model: OutsideModel, workdir: WorkDir, temp: Path) -> Path:
    """Where its process starts. In the project, `npx` would run what `node_modules` or `.npmrc` offers."""
    return temp if Path(model.command[0]).stem.lower() == "npx" else workdir.folder


def _sandbox_wrapper(
    model: OutsideModel, workdir: WorkDir, found: confinement.Survey, temp: Path
) -> list[str]:
    """A command's sandbox, with the network, the agent's own state and its login added. Blocks."""
    plan = confinement.plan_for(workdir, found, temp, [], network=True)
    state = [*_paths(model.row.state), _cache(model)]
    settings = [path.resolve() for path in model.row.project_settings(workdir.folder)]
    hidden = [*plan.hidden, *settings]
    # Its git takes a hidden folder's files for deleted, and must not commit that on the user's branch.
    misled = not workdir.worktree and any(path.is_dir() for path in settings)
    gits = [git for git in found.repositories if misled and git in plan.writable]
    plan = replace(
        plan,
        folder=_start_folder(model, workdir, temp),
        writable=[path for path in plan.writable + state if path not in gits],
        frozen=plan.frozen + gits + _paths(model.row.frozen),
        hidden=[path for path in hidden if not any(path.is_relative_to(own) for own in state)],
        visible=plan.visible + _needed_from_tmp(model),
    )
    return sandbox.wrapper(worktree_environment.replace_checkout(workdir, plan))


def _needed_from_tmp(model: OutsideModel) -> list[Path]:
    """The parts of the agent and the relay that are in the real /tmp, which the sandbox replaces."""
    programs = [Path(model.command[0]), Path(sys.executable), RELAY]
    needed = {_installation(way) for program in programs for way in (program, program.resolve())}
    return [path for path in {*needed, Path(sys.base_prefix)} if sandbox.TMP in path.parents]


def _installation(program: Path) -> Path:
    """The folder of a program together with its libraries, which lie beside its `bin` folder."""
    if packages := [folder for folder in program.parents if folder.name == "node_modules"]:
        return packages[-1]
    folder = program.parent
    if folder.name == "bin" and folder.parent != sandbox.TMP:
        return folder.parent
    return program if folder == sandbox.TMP else folder


def _variables(model: OutsideModel, workdir: WorkDir, temp: Path, settings: Settings) -> dict[str, str]:
    """Its environment: no key, which would change who is billed, and no address to send its login to."""
    env = environment.for_command(workdir, temp, settings, sandboxed=True)
    env = {name: env[name] for name in env.keys() - caches.FOLDERS if not name.endswith("_BASE_URL")}
    env |= {name: os.environ[name] for name in (*XDG, *model.row.pass_env) if name in os.environ}
    env |= {"PWD": str(_start_folder(model, workdir, temp)), "npm_config_cache": str(_cache(model))}
    return env


def _cache(model: OutsideModel) -> Path:
    """The agent's own package cache. In the project's, any command could replace the agent's program."""
    cache = home() / "caches" / model.name
    cache.mkdir(parents=True, exist_ok=True)
    return cache


def _paths(entries: tuple[str, ...]) -> list[Path]:
    """Those that exist, once the folders are made. One that names an unset variable is left out."""
    variables = XDG | {name: value for name, value in os.environ.items() if value}
    paths = []
    for entry in entries:
        path = Path(Template(entry).safe_substitute(variables)).expanduser()
        if not path.is_absolute():
            continue
        if entry.endswith("/"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists():
            paths.append(path.resolve())
    return paths
