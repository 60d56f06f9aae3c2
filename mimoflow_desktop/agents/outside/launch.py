"""Whether an outside agent may start, and the sandbox and environment that it starts in."""

import asyncio
import os
import shlex
import sys
from pathlib import Path
from string import Template

from msgspec.structs import replace

from mimoflow_desktop.agents.outside.model import OutsideModel
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.needs import Denied, Kind, Need
from mimoflow_desktop.agents.tools.host import ToolHost
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.shell import confinement, environment
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.settings import Settings

RELAY = Path(__file__).resolve().with_name("relay.py")
XDG = {
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_STATE_HOME": "~/.local/state",
    "XDG_CACHE_HOME": "~/.cache",
    "XDG_CONFIG_HOME": "~/.config",
}


async def permit(model: OutsideModel, toolbox: Toolbox, host: ToolHost) -> bool:
    """Raises Denied. Returns whether the agent is to run in a sandbox."""
    place, row = toolbox.place, model.row
    if not (sandboxed := await asyncio.to_thread(sandbox.confines_fully)):
        if place.read_only:
            raise Denied(f"{row.name} cannot be kept read-only: this system has no full sandbox.")
        await host.require(Need("external", shlex.join(row.command), confined=False, is_command=True))
    if row.asks:
        return sandboxed
    why = f"{row.name} may edit files, run commands and use the network without asking"
    if not (toolbox.has("bash") and (place.read_only or toolbox.has("write") or toolbox.has("edit"))):
        raise Denied(f"{why}, so it cannot be held to this list of tools.")
    kinds: list[Kind] = ["bash", "web"] if place.read_only or place.in_worktree else ["edit", "bash", "web"]
    if lacking := [kind for kind in kinds if not host.allows(Need(kind, "*"))]:
        flags = " ".join(f"--allow {kind}" for kind in lacking)
        raise Denied(f"{why}, so it starts only where that is granted. {flags} would grant it.")
    await host.before_change(beyond_root=not sandboxed)
    return sandboxed


def start_folder(model: OutsideModel, place: Place, temp: Path) -> Path:
    """In the project, `npx` would run whatever its `node_modules` or `.npmrc` offers under that name."""
    return temp if Path(model.command[0]).stem.lower() == "npx" else place.folder


def wrapper(model: OutsideModel, place: Place, found: confinement.Survey, temp: Path) -> list[str]:
    """A command's sandbox, with the network, the agent's own state and its login added. Blocks."""
    plan = confinement.plan_for(place, found, temp, [], network=True)
    state = [*_paths(model.row.state), _cache(model)]
    hidden = [path for path in plan.hidden if not any(path.is_relative_to(own) for own in state)]
    programs = [Path(model.command[0]), Path(sys.executable), Path(sys.base_prefix), RELAY]
    needed = {_installation(way) for program in programs for way in (program, program.resolve())}
    plan = replace(
        plan,
        folder=start_folder(model, place, temp),
        writable=plan.writable + state,
        frozen=plan.frozen + _paths(model.row.frozen),
        hidden=hidden,
        # The sandbox has a /tmp of its own, and shows the rest of the disk anyway.
        visible=plan.visible + [path for path in needed if sandbox.TMP in path.parents],
    )
    return sandbox.wrapper(plan)


def variables(model: OutsideModel, place: Place, temp: Path, settings: Settings) -> dict[str, str]:
    """No key, which would change who is billed, and no address, which would be sent its login. Blocks."""
    env = environment.for_command(place, temp, settings, sandboxed=True)
    env = {name: env[name] for name in env.keys() - environment.CACHES if not name.endswith("_BASE_URL")}
    env |= {name: os.environ[name] for name in (*XDG, *model.row.pass_env) if name in os.environ}
    return (
        env
        | {"PWD": str(start_folder(model, place, temp)), "npm_config_cache": str(_cache(model))}
        | model.row.env
    )


def _cache(model: OutsideModel) -> Path:
    """Not the project's package cache, where any command could replace the agent's program."""
    cache = home() / "caches" / model.name
    cache.mkdir(parents=True, exist_ok=True)
    return cache


def _installation(program: Path) -> Path:
    packages = [folder for folder in program.parents if folder.name == "node_modules"]
    return packages[-1] if packages else program.parent if program.parent != sandbox.TMP else program


def _paths(entries: tuple[str, ...]) -> list[Path]:
    """Those that exist, once the folders are made. One that names an unset variable is left out."""
    known, paths = XDG | {name: value for name, value in os.environ.items() if value}, []
    for entry in entries:
        path = Path(Template(entry).safe_substitute(known)).expanduser()
        if path.is_absolute():
            if entry.endswith("/"):
                path.mkdir(mode=0o700, parents=True, exist_ok=True)
            paths += [path.resolve()] * path.exists()
    return paths
