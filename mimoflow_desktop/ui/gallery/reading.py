"""What is learnt of a script, off the loop, before its launch form is made."""

import re
from pathlib import Path
from typing import NamedTuple

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import Scope
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.analysis.inference import inferred_args, uses_worktrees
from mimoflow_desktop.script.arguments import properties_of_format
from mimoflow_desktop.script.reading.syntax import Syntax
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.worktrees.check_command import propose_check

NO_ARGS = {"type": "object", "properties": {}}


class LaunchInfo(NamedTuple):
    script: Script
    scope: Scope
    schema: Json
    isolates: bool
    writes: bool  # with `writeFile`, which needs no approval
    confined: bool
    check: str  # the command proposed for the project's tests, if the script takes one


def read_for_launch(script: Script, scope: Scope, project: Path | None) -> LaunchInfo:
    """Blocks; raises Refused."""
    declared = shown_meta(script.meta, scope).args
    if declared is not None and (problem := schemas.schema_problem(declared)):
        raise Refused(tr("meta.args is not a usable JSON Schema: {problem}", problem=problem))
    check = propose_check(project) if project and properties_of_format(declared, "check") else ""
    if script.language == "ruby":
        isolates = bool(re.search(r"isolation\W+worktree", script.source))
        return LaunchInfo(
            script, scope, declared or NO_ARGS, isolates, False, sandbox.confines_fully(), check
        )
    syntax = Syntax(script.source, script.file)
    schema = inferred_args(syntax) if declared is None else declared
    writes = bool(syntax.calls("writeFile"))
    return LaunchInfo(script, scope, schema, uses_worktrees(syntax), writes, sandbox.confines_fully(), check)
