"""Finds workflows by name in the project's, the user's and the built-in folders."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import Scope, definition_folders
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.script.execution.ruby.interpreter import missing_step
from mimoflow_desktop.script.source import Script, load_script

SUFFIXES = (".js", ".mjs", ".rb")
NAME = re.compile(r"[\w.-]+")


class Listing(Struct, frozen=True):
    name: str  # `find_workflow` gives this file for it
    path: Path
    scope: Scope
    script: Script | None
    error: str | None
    needs: str = ""  # the step that must be taken before a sound script can run


def list_workflows(workspace: Path, limits: Limits) -> list[Listing]:
    """Every workflow that a name leads to, nearest first."""
    listings: list[Listing] = []
    taken: set[str] = set()
    for scope, paths in _folders(workspace):
        # In one folder a file's name comes before another's `meta.name`, and the first such file wins.
        stems = {path.stem.casefold(): path for path in reversed(paths)}
        for path in paths:
            script, error = _try(path, limits)
            names = [
                name
                for name in (*_own_name(script), path.stem)
                if name.casefold() not in taken and stems.get(name.casefold(), path) == path
            ]
            if names:
                needs = missing_step() if script and script.language == "ruby" else ""
                listings.append(Listing(names[0], path, scope, script, error, needs))
                taken.update(name.casefold() for name in names)
    return listings


def find_workflow(ref: str, workspace: Path, limits: Limits) -> Script:
    """`ref` is a file's name, a `meta.name`, or a path, which may be relative to the workspace."""
    file = workspace / Path(ref).expanduser() if ref.startswith("~/") else workspace / ref
    is_path = file.suffix.lower() in SUFFIXES or Path(ref).name != ref
    if is_path and _is_file(file):
        return load_script(file, limits)
    wanted = ref.casefold()
    for _, paths in _folders(workspace):
        for path in paths:
            if wanted in (path.stem.casefold(), path.name.casefold()):
                return load_script(path, limits)
        for path in paths:
            script, _ = _try(path, limits)
            if script and script.meta.name.casefold() == wanted:
                return script
    if is_path:
        raise Refused(tr("There is no script file at {path}.", path=one_line(str(file), 400)))
    raise _unknown_name(ref, [listing.name for listing in list_workflows(workspace, limits)])


def _unknown_name(ref: str, known: list[str]) -> Refused:
    name = repr(one_line(ref, 80))
    if near := difflib.get_close_matches(ref.casefold()[:200], known):
        message = tr("There is no workflow named {name}. Did you mean {names}?")
        return Refused(message.format(name=name, names=", ".join(near)))
    return Refused(tr("There is no workflow named {name}. `mimoflow workflows` lists them.", name=name))


def _folders(workspace: Path) -> Iterator[tuple[Scope, list[Path]]]:
    for scope, folder in definition_folders("workflows", workspace):
        paths = (path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)
        yield scope, sorted(path for path in paths if _is_file(path))


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # such as a name that is too long
        return False


def _own_name(script: Script | None) -> list[str]:
    return [script.meta.name] if script and NAME.fullmatch(script.meta.name) else []


def _try(path: Path, limits: Limits) -> tuple[Script | None, str | None]:
    try:
        return load_script(path, limits), None
    except Refused as error:
        return None, str(error)
