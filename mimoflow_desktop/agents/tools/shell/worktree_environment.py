"""Gives a command in a worktree the user's packages, and keeps it from running the checkout's code."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.paths import is_secret, is_within
from mimoflow_desktop.agents.tools.context import ToolContext, WorkDir
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, resource
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.worktrees.environment import copies
from mimoflow_desktop.worktrees.environment.relocation import Relocation

_copying = Slots(2)  # so that git never waits for a thread behind gigabytes of packages


async def prepare(workdir: WorkDir, context: ToolContext, *, sandboxed: bool) -> None:
    """Brings the checkout's ignored files, unless they are there. Raises Denied."""
    await context.room_for_copy(workdir)
    worktree = workdir.worktree
    if not worktree or await asyncio.to_thread(copies.is_ready, worktree, link_data=sandboxed):
        return
    with context.waiting(Wait("preparing", tr("Copying your packages and other ignored files"))):
        try:
            async with _copying:
                await cancellable(copies.bring, worktree, is_secret, link_data=sandboxed)
        except Refused as refused:
            raise Denied(str(refused)) from None


def variables(workdir: WorkDir, env: dict[str, str], temp: Path, *, sandboxed: bool) -> dict[str, str]:
    """The user's variables, with every path into the checkout leading to the worktree. Blocks.

    Where no mount puts the worktree at the checkout's path, they also redirect what was installed from it.
    """
    if not (worktree := workdir.worktree) or not copies.applies_to(worktree):
        return env
    relocation = Relocation(worktree.repository, worktree.directory)
    env = {name: relocation.variable(value) for name, value in env.items()}
    if sandboxed and sandbox.detect()[0] == "bubblewrap":
        return env
    path = os.get_exec_path(env)
    if programs := relocation.linked_programs(path):
        path.insert(0, str(temp / ".linked-programs"))
        Path(path[0]).mkdir(exist_ok=True)
        for name, target in programs.items():
            with suppress(FileExistsError):
                Path(path[0], name).symlink_to(target)
    return env | {
        "PATH": os.pathsep.join(path),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(resource("python")), env.get("PYTHONPATH")])),
        "MIMOFLOW_CHECKOUT": worktree.repository,
        "MIMOFLOW_WORKTREE": worktree.directory,
    }


def replace_checkout(workdir: WorkDir, plan: sandbox.Plan) -> sandbox.Plan:
    """Hides the checkout but for git's folder and linked data, and puts the worktree at its path. Blocks."""
    if not (worktree := workdir.worktree) or not copies.applies_to(worktree):
        return plan
    checkout, top = Path(worktree.repository), Path(worktree.directory)
    kept = [checkout / ".git", Path(worktree.git_dir), *copies.data_folders(worktree)]
    if sandbox.detect()[0] != "bubblewrap":
        kept.append(resource("python"))
    kept = [path.resolve() for path in kept if path.exists()]
    shown = [*kept, home()]
    visible = [path for path in plan.visible if is_within(path, shown) or not is_within(path, [checkout])]
    plan = replace(plan, hidden=[*plan.hidden, checkout], visible=[*visible, *kept])
    mounted = [path for path, how in plan.layers() if how != "hide" and is_within(path, [checkout])]
    return replace(plan, links=_links(checkout, top, mounted))


def _links(original: Path, counterpart: Path, mounted: list[Path]) -> dict[Path, Path]:
    """For each entry of a worktree's folder, a link in the checkout's. They go around what is mounted."""
    links = {}
    for entry in counterpart.iterdir():
        path = original / entry.name
        if not (below := [each for each in mounted if is_within(each, [path])]):
            links[path] = entry
        elif path not in below and entry.is_dir() and not entry.is_symlink():
            links |= _links(path, entry, below)
    return links
