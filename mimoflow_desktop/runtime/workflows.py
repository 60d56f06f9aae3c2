"""Public API for workflows: listing, finding, reading and saving them, and what a launch needs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.rules import ALL, declared_rules
from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import Scope
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.attachments import attachment_rules, check_attachments
from mimoflow_desktop.script.arguments import COMMAND_FORMATS, coerce_arg, properties_of_format
from mimoflow_desktop.script.lookup import Listing, find_workflow, list_workflows
from mimoflow_desktop.script.reading.meta import Meta
from mimoflow_desktop.script.reading.syntax import Syntax
from mimoflow_desktop.script.saving import NameTaken, SaveScope, save_workflow
from mimoflow_desktop.script.source import (
    INLINE,
    MIMO_FOLDER,
    Language,
    Script,
    language_of,
    load_script,
    read_script,
    read_source,
)

__all__ = [
    "COMMAND_FORMATS",
    "INLINE",
    "MIMO_FOLDER",
    "Grant",
    "Language",
    "LaunchInfo",
    "Listing",
    "Meta",
    "NameTaken",
    "SaveScope",
    "Script",
    "attachment_rules",
    "check_attachments",
    "coerce_arg",
    "find_workflow",
    "language_of",
    "launch_info",
    "list_workflows",
    "load_script",
    "properties_of_format",
    "read_script",
    "read_source",
    "save_workflow",
]

NO_ARGS = {"type": "object", "properties": {}}


class Grant(NamedTuple):
    """One permission that a launch form offers."""

    kind: str
    rules: tuple[str, ...]
    reason: str
    ticked: bool

    @property
    def key(self) -> str:
        return "\n".join(self.rules)


class LaunchInfo(NamedTuple):
    script: Script
    scope: Scope
    schema: Json
    isolates: bool
    writes: bool  # with `writeFile` or `writeTable`, which need no approval
    confined: bool
    check: str  # the command proposed for the project's tests, if the script takes one
    grants: list[Grant]


def launch_info(script: Script, scope: Scope, meta: Meta, project: Path | None) -> LaunchInfo:
    """Reads a script for its launch form. `meta` is its meta as shown, perhaps translated. Blocks."""
    from mimoflow_desktop.script.analysis.inference import inferred_args, uses_worktrees
    from mimoflow_desktop.worktrees.project_commands import propose_check

    declared = meta.args
    if declared is not None and (problem := schemas.schema_problem(declared)):
        raise Refused(tr("meta.args is not a usable JSON Schema: {problem}", problem=problem))
    check = propose_check(project) if project and properties_of_format(declared, "check") else ""
    confined = sandbox.confines_fully()
    grants = list(_grants(meta, scope, confined))
    if script.language == "ruby":
        isolates = bool(re.search(r"isolation\W+worktree", script.source))
        return LaunchInfo(script, scope, declared or NO_ARGS, isolates, False, confined, check, grants)
    syntax = Syntax(script.source, script.file)
    schema = inferred_args(syntax) if declared is None else declared
    writes = bool(syntax.calls("writeFile") or syntax.calls("writeTable"))
    return LaunchInfo(script, scope, schema, uses_worktrees(syntax), writes, confined, check, grants)


def _grants(meta: Meta, scope: Scope, confined: bool) -> Iterator[Grant]:
    """What the script asks for, and then the wider grants that would spare the user questions."""
    seen: set[str] = set()
    for spec in meta.permissions:
        rules = declared_rules(spec.permission, spec.patterns)
        for group in [[kind] for kind in ALL] if rules == ["all"] else [rules]:
            if new := tuple(rule for rule in group if rule not in seen):
                seen.update(new)
                kind = new[0].partition(":")[0]
                unbounded = new == ("external",) or (new == ("bash",) and not confined)
                untrusted = scope == "project" and kind == "external"
                yield Grant(kind, new, spec.reason, ticked=not unbounded and not untrusted)
    is_silent = "permissions" not in meta.raw and scope != "built-in"
    for kind in ("edit", "bash", "web"):
        narrow = kind == "bash" and any(rule.startswith("bash:") for rule in seen)
        if kind not in seen and (is_silent or narrow):
            yield Grant(kind, (kind,), "", ticked=False)
