"""Titles a launch by what it asks, with the help of its script's `meta`."""

import re
from pathlib import Path

from mimoflow_desktop.core.keys import is_secret_argument
from mimoflow_desktop.core.language import translated
from mimoflow_desktop.core.paths import is_built_in
from mimoflow_desktop.core.titles import headline, title_from
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.arguments import COMMAND_FORMATS, properties_of_format
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.worktrees.git import branch_of

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def workflow_title(script: Script) -> str:
    return _shown(script, script.meta.title)


def launch_title(script: Script, args: Json, workspace: Path, *, later: bool = False) -> str:
    """The first of `meta.runTitle` that can be filled in, or else what the arguments say. Blocks.

    A launch for `later` has no `{branch}`, which may have changed by then.
    """
    given = args if isinstance(args, dict) else {}
    hidden = properties_of_format(script.meta.args, "password")
    given = {key: part for key, part in given.items() if key not in hidden}
    for template in script.meta.run_titles:
        values = _placeholders(script, given, workspace)
        if "{branch}" in template and "branch" not in values and not later:
            values["branch"] = branch_of(workspace)
        parts = PLACEHOLDER.split(_shown(script, template))
        parts[1::2] = names = [headline(values.get(name, "")) for name in parts[1::2]]
        if all(names):
            return headline("".join(parts))
    return title_from(_telling(script, given) if isinstance(args, dict) else args, workflow_title(script))


def _placeholders(script: Script, args: dict[str, Json], workspace: Path) -> dict[str, str]:
    """The arguments as a title shows them: of a path, only its last part."""
    paths = properties_of_format(script.meta.args, "path", "folder", "attachment")
    return {
        key: (workspace / part).name if key in paths and isinstance(part, str) and part else str(part)
        for key, part in args.items()
        if isinstance(part, str | int | float) and not is_secret_argument(key, part)
    }


def _telling(script: Script, args: dict[str, Json]) -> dict[str, Json]:
    """The required texts, or else all arguments. Defaults, choices and commands tell nothing."""
    schema = script.meta.args or {}
    dull = properties_of_format(schema, *COMMAND_FORMATS, "date") + [
        key
        for key, part in schema.get("properties", {}).items()
        if isinstance(part, dict) and ("enum" in part or part.get("default") == args.get(key))
    ]
    args = {key: part for key, part in args.items() if key not in dull}
    return {key: args[key] for key in schema.get("required", ()) if isinstance(args.get(key), str)} or args


def _shown(script: Script, text: str) -> str:
    return translated(text) if is_built_in(script.path) else text
