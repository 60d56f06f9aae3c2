"""Works out what a `workflow()` call means, before its script starts."""

import os
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import definition_folders, resolved, up_to_repository
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.engine.approval import require_approved
from mimoflow_desktop.runtime.primitives.options import ChildOptions, read_options
from mimoflow_desktop.script.arguments import prepare_args
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.protocol import Call
from mimoflow_desktop.script.lookup import find_workflow
from mimoflow_desktop.script.source import Script, load_script, read_script


class Miswired(Exception):
    """A `workflow()` call that can never work. No script can catch this, so the whole run fails."""


class Child(NamedTuple):
    script: Script
    args: Json
    workspace: Path
    width: int | None  # its own limit on agents at once


def find_child(call: Call, folder: Path, ancestors: list[Script], run: RunContext) -> Child:
    """Raises Miswired, or Refused where the child alone fails. Blocks."""
    limits = run.limits
    try:
        options = read_options(call.args.get("options") or {}, ChildOptions)
        workspace = _narrowed(folder, options.workspace)
        if len(ancestors) > limits.depth:
            text = tr("workflows are nested more than {depth} deep (limits.depth)")
            raise Refused(text.format(depth=limits.depth))
        script = _script(call.args.get("ref"), folder, ancestors[0], limits)
        require_approved(script, run.options)
    except ScriptError:
        raise
    except Refused as refused:
        raise Miswired(str(refused)) from None
    if any(ancestor.source == script.source for ancestor in ancestors):
        names = " → ".join(each.meta.name for each in [*ancestors, script])
        raise Miswired(tr("workflows call each other in a cycle: {error}", error=names))
    args = prepare_args(script, call.args.get("args", UNSET))
    return Child(script, args, workspace, options.max_concurrent_agents)


def _narrowed(folder: Path, written: str) -> Path:
    narrowed = resolved(folder, written)
    if not narrowed.is_relative_to(folder):
        text = tr("a child's workspace may only narrow, and {workspace} is outside {folder}")
        raise Refused(text.format(workspace=written, folder=folder))
    if not narrowed.is_dir():
        raise Refused(tr("the child's workspace {narrowed} is not a folder", narrowed=narrowed))
    return narrowed


def _script(ref: Json, folder: Path, root: Script, limits: Limits) -> Script:
    match ref:
        case {"scriptPath": str(path)}:
            return _at_path(path, folder, root, limits)
        case str() if "meta" in ref and "{" in ref:
            return read_script(ref, "", limits)
        case str() if Path(ref).name != ref:
            return _at_path(ref, folder, root, limits)
        case str():
            return find_workflow(ref, folder, limits)
    raise Refused(tr("workflow() takes a name, a script's source or {scriptPath}"))


def _at_path(written: str, folder: Path, root: Script, limits: Limits) -> Script:
    path = resolved(folder, os.path.expanduser(written))  # noqa: PTH111  (Path's raises for an unknown user)
    places = [up_to_repository(folder)[-1], *(place for _, place in definition_folders("workflows", folder))]
    places += [Path(root.path).parent] if root.path else []
    if not any(path.is_relative_to(place.resolve()) for place in places):
        text = tr("{written} is not in the project, in a workflows folder or beside the run's script")
        raise Refused(text.format(written=written))
    if not path.is_file():
        raise Refused(tr("there is no script at {written}", written=written))
    return load_script(path, limits)
