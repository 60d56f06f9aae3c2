"""Which file a tool means, and whether it may go there."""

import os
from pathlib import Path

from mimoflow_desktop.agents.permissions.needs import Denied, Need
from mimoflow_desktop.agents.permissions.paths import check_writable, is_secret, shows_keys
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.tool import Call, ToolFailed
from mimoflow_desktop.core.paths import definition_folders

LONGEST_PATH = 4096


def subject_for(path: Path, place: Place) -> str:
    """A path as rules see it: from the root if it is inside, so that one rule serves every worktree."""
    return (path.relative_to(place.root) if path.is_relative_to(place.root) else path).as_posix()


def is_scratch(path: Path, call: Call) -> bool:
    return call.temp.path is not None and path.is_relative_to(call.temp.path)


async def for_reading(given: str, call: Call) -> Path:
    """The real path, once reading it is allowed."""
    place = call.place
    named, real = _locate(given, call)
    inside = any(real.is_relative_to(folder) for folder in (place.root, place.project, *place.readable))
    if not (inside or is_scratch(real, call) or _in_skill(real, place)) or _secret(named, real):
        await call.host.require(Need("external", subject_for(real, place)))
    return real


async def for_writing(given: str, call: Call) -> Path:
    """The real path, once going there is allowed. The change itself is still to be approved."""
    named, real = _locate(given, call)
    check_writable(named)
    if is_scratch(real, call):
        return real
    # `.mcp.json` names programs that run outside the sandbox.
    if not real.is_relative_to(call.place.root) or _secret(named, real) or real.name.lower() == ".mcp.json":
        try:
            await call.host.require(Need("external", subject_for(real, call.place)))
        except Denied as denied:
            raise Denied(f"{denied} Scratch files can go in {call.temp.make()}.") from None
    return real


async def approve_change(path: Path, diff: str, call: Call) -> bool:
    """Raises Denied. Returns whether the change is beyond the root, as `before_change` asks."""
    inside, scratch = path.is_relative_to(call.place.root), is_scratch(path, call)
    if not (scratch or (inside and call.place.in_worktree)):
        await call.host.require(Need("edit", subject_for(path, call.place), diff))
    return not (inside or scratch)


def _locate(given: str, call: Call) -> tuple[Path, Path]:
    if "\0" in given or len(given) > LONGEST_PATH:
        raise ToolFailed(f"A path cannot hold a NUL character or more than {LONGEST_PATH} characters.")
    first, slash, rest = given.partition("/")
    if first == "$TMPDIR":
        named = call.temp.make() / rest
    else:
        named = Path.home() / rest if first == "~" and slash else call.place.folder / given
    resolved = os.path.realpath(named)
    real = named if resolved == str(named) else Path(resolved)
    if shows_keys(real):
        raise Denied(f"{given} holds keys, which no tool may read.")
    return named, real


def _secret(named: Path, real: Path) -> bool:
    return is_secret(real) or (named != real and ".." not in named.parts and is_secret(named))


def _in_skill(path: Path, place: Place) -> bool:
    """The user's skills refer to files beside them, and are often links to a folder elsewhere."""
    folders = [folder for scope, folder in definition_folders("skills", place.project) if scope != "project"]
    return any(path.is_relative_to(skill.resolve()) for folder in folders for skill in folder.iterdir())
