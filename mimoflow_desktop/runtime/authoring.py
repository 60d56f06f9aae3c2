"""Public API for writing a script: its problems, the names it can use, a dry run, and an agent to write it.

The agent works in an ordinary run, so that its cost shows and its work is kept.
"""

import asyncio
import json
import re
from collections.abc import Callable
from pathlib import Path
from string import Template

from msgspec import UNSET, Struct

from mimoflow_desktop.agents.definitions import BUILT_IN
from mimoflow_desktop.agents.models.catalog import GROUP_OF
from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.commands import Pick
from mimoflow_desktop.core.conversation import Prompt
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import AGENT_KINDS, CallFinished, CallIssued, MessageRecorded, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import definition_folders, resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.attachments import with_sample_attachments
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.primitives.table import PRIMITIVES, VOCABULARY
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.rehearsal import DRY_LIMITS, Failures, rehearse, rehearse_failures
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.analysis.inference import inferred_args
from mimoflow_desktop.script.analysis.lint import Checked, Fix, Names, Problem, checked
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.ruby.interpreter import missing_step
from mimoflow_desktop.script.lookup import list_workflows
from mimoflow_desktop.script.reading.abandoning import abandonable
from mimoflow_desktop.script.reading.syntax import FUNCTIONS, LOOPS, Syntax, ancestors
from mimoflow_desktop.script.source import Language, Script, read_script, read_source

__all__ = [
    "CORRECTIONS",
    "DRY_LIMITS",
    "Checked",
    "Failures",
    "Fix",
    "Names",
    "Problem",
    "Written",
    "check_file",
    "check_script",
    "dry_problems",
    "dry_prompts",
    "known_names",
    "rehearse",
    "rehearse_failures",
    "sample_args",
    "uncertain_calls",
    "write_script",
    "written_in",
]

TAG = "authoring"
CORRECTIONS = 3
MOST_PROBLEMS = 20
# A dry run's own warning starts with its place, whatever the language of the rest.
WARNING = re.compile(r"(<inline>|.+\.(m?js|rb)):\d+:\d+: ", re.IGNORECASE)
BRANCHES = {*FUNCTIONS, *LOOPS, "if_statement", "switch_statement", "catch_clause"}
BRANCHES |= {"ternary_expression", "binary_expression"}
SOURCE = """\
export const meta = {{ name: "write-script", description: "Writes a workflow from a description" }};

const BRIEF = {brief};
const schema = {{ type: "object", properties: {{ script: {{ type: "string" }} }}, required: ["script"] }};

const written = await agent(BRIEF + args.request, {{ label: "Write the script", readOnly: true, schema }});
return written?.script;
"""
NEW = "The job for the script:\n\n"
CHANGE = "The present script:\n\n```{language}\n{source}\n```\n\nChange only what this asks for:\n\n"
CORRECT = "The script has these problems. Mend them, and give the whole script again.\n\n{problems}"


class Written(Struct, frozen=True):
    source: str
    problems: list[str]  # that the agent did not mend


async def known_names(service: Service, workspace: Path) -> Names:
    """The models, agent types and workflows that a script can name there."""

    def files() -> Names:
        workflows = {
            name: each.script.meta.description if each.script else each.error or ""
            for each in list_workflows(workspace, service.settings.limits)
            for name in (each.name, each.path.stem)
        }
        return {"workflow": workflows, "agentType": _agent_types(workspace)}

    groups = [*dict.fromkeys(GROUP_OF.values()), *service.settings.models.groups, *GROUP_OF, "inherit"]
    models = {name: service.models.resolve(name) or "" for name in groups}
    return {
        **await asyncio.to_thread(files),
        "model": models | dict.fromkeys(await service.models.choices(), ""),
    }


def _agent_types(workspace: Path) -> dict[str, str]:
    types = {name: kind.prompt for name, kind in BUILT_IN.items()}
    for _, folder in definition_folders("agents", workspace):
        for file in filter(Path.is_file, folder.glob("**/*.[mM][dD]")):
            own = re.findall(r"(?im)^name:[ \t\"']*([\w.-]+)", file.read_text("utf-8", "replace"))
            types |= dict.fromkeys([file.stem, *own[:1]], str(file))
    return types


def trial_args(script: Script) -> tuple[Json, Json]:
    """The schema of a script's arguments, or None, and placeholders for those it needs. Blocks."""
    declared = script.meta.args
    schema = declared or inferred_args(Syntax(script.source, script.file))
    properties = schema.get("properties")
    if schemas.schema_problem(schema) or properties == {}:
        return None, UNSET
    made = UNSET if "default" in schema else with_sample_attachments(schema, schemas.placeholder(schema))
    if not properties or not isinstance(made, dict):
        return schema, made
    if declared:
        needed = [name for name in properties if name in schema.get("required", ())]
    else:  # an example is the script's own fallback
        needed = [name for name, part in properties.items() if not part.get("examples")]
    defaults = {name for name, part in properties.items() if isinstance(part, dict) and "default" in part}
    return schema, {name: made.get(name, name) for name in needed if name not in defaults}


def uncertain_calls(service: Service, view: RunView) -> set[int]:
    """A dry run's agents that real answers may multiply or skip. Blocks.

    They were called after a placeholder was given, from a loop, a branch or a function.
    """
    syntax = Syntax(view.started.source, "")
    sites = {syntax.line_of(call.start_byte): call for call in syntax.calls(*AGENT_KINDS)}
    made_up, answered, uncertain = set(), False, set()
    for event in service.history.unsaved[view]:
        if isinstance(event, CallFinished):
            answered |= event.call in made_up
        elif isinstance(event, CallIssued) and PRIMITIVES[event.kind].made_up:
            made_up.add(event.call)
            site = None if event.script else sites.get(event.line)
            if answered and (not site or any(outer.type in BRANCHES for outer in ancestors(site))):
                uncertain.add(event.call)
    return uncertain & view.agents.keys()


def dry_problems(view: RunView) -> list[str]:
    lines = [line.text for line in view.transcript if line.kind == "error" or WARNING.match(line.text)]
    ending = [view.ended.error] if view.ended and view.ended.error else []
    return list(dict.fromkeys([*ending, *lines]))[:MOST_PROBLEMS]


async def check_script(source: str, path: str, limits: Limits, names: Names | None = None) -> Checked:
    """Finds a script's mistakes without running it."""
    return await checked(source, path, limits, VOCABULARY, names or {})


def written_in(view: RunView) -> str | None:
    """The script that an authoring run wrote."""
    result = view.ended.result if view.ended and view.options.tag == TAG else None
    if not isinstance(result, str) or not result.strip():
        return None
    return re.sub(r"\A```\w*\n(.*)```\Z", r"\1", result.strip(), flags=re.DOTALL).rstrip() + "\n"


async def write_script(
    service: Service,
    workspace: Path,
    request: str,
    current: str,
    language: Language,
    on_round: Callable[[RunView, int], None],
) -> Written:
    """A new script, or with `current` a changed one. What the agent writes is only ever dry-run here."""
    if language == "ruby" and (needed := await asyncio.to_thread(missing_step)):
        raise Refused(needed)  # else every round of correction would be paid for in vain
    script = await asyncio.to_thread(_writer, current, language, service.settings.limits)
    view = await service.start(script, workspace, {"request": request}, RunOptions(tag=TAG))
    best: Written | None = None
    for correction in range(CORRECTIONS + 1):
        if best:
            note = CORRECT.format(problems="\n".join(best.problems))
            try:
                await service.resume(view.id, Resumption(picks=dict.fromkeys(view.agents, Pick(note=note))))
            except Refused:  # what it wrote is still worth having, with its problems
                break
        on_round(view, correction)
        await service.wait(view.id)
        if (source := written_in(view)) is None:
            break
        best = Written(source, await _problems(service, workspace, source, language))
        if not best.problems:
            break
    if not best:
        problems = dry_problems(view)
        raise Refused(problems[0] if problems else tr("The run ended with no script."))
    return best


async def _problems(service: Service, workspace: Path, source: str, language: Language) -> list[str]:
    names = await known_names(service, workspace)
    found = await check_script(
        source, "script.rb" if language == "ruby" else "", service.settings.limits, names
    )
    problems = [f"{each.line}:{each.column}: {each.message}" for each in found.problems[:MOST_PROBLEMS]]
    if not found.script:
        return problems
    try:
        _, args = await asyncio.to_thread(trial_args, found.script)
        dry = dry_problems(await rehearse(service, found.script, workspace, args))
    except Refused as refused:
        dry = [str(refused)]
    return problems + [tr("In a dry run: {problem}", problem=problem) for problem in dry]


def _writer(current: str, language: Language, limits: Limits) -> Script:
    """The workflow whose one agent writes the script."""
    reference, listed = [], set()
    for primitive in VOCABULARY.values():
        reference.append(f"- `{primitive.usage}`: {primitive.help}")
        if primitive.options not in listed:
            listed.add(primitive.options)
            reference += [f"  - `{option.name}`: {option.help}" for option in primitive.options]
    brief = Template(resource("authoring", f"{language}.md").read_text("utf-8").strip()).substitute(
        reference="\n".join(reference),
        example=resource("templates", "fan-out.js").read_text("utf-8").strip(),
        task=CHANGE.format(language=language, source=current.rstrip()) if current else NEW,
    )
    return read_script(SOURCE.format(brief=json.dumps(brief, ensure_ascii=False)), "", limits)


async def check_file(service: Service, path: Path, workspace: Path) -> list[Problem]:
    """The mistakes in a script file, found without running it."""
    limits, names = service.settings.limits, await known_names(service, workspace)
    try:
        return (await check_script(read_source(path, limits), str(path), limits, names)).problems
    except ScriptError as error:
        return [Problem(error.line, error.column, "error", error.message)]


async def sample_args(script: Script) -> tuple[Json, Json]:
    """`trial_args` on a thread, whose parsing stops if this is cancelled."""
    with abandonable():
        return await asyncio.to_thread(trial_args, script)


def dry_prompts(service: Service, view: RunView) -> dict[int, str]:
    """The prompt that each agent of a dry run was given, by call."""
    messages = (event for event in service.history.unsaved[view] if isinstance(event, MessageRecorded))
    return {event.call: event.body.text for event in messages if isinstance(event.body, Prompt)}
