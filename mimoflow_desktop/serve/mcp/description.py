"""What a model is told about the `workflow` tool. Some clients keep only 2,000 characters of it."""

from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime.workflows import Listing, Script

MOST_LISTED = 40
# For clients that hide a tool's description until the model asks for it.
INSTRUCTIONS = "The `workflow` tool runs, resumes and saves multi-agent workflows in MiMoFlow."
LANGUAGE = """\
Runs a multi-agent workflow: a JavaScript program that hands work to fresh agents. Each costs tokens.

export const meta = { name: "review", description: "Review each file" }
const found = await pipeline(await glob(args.pattern), (file) => agent(`List the bugs in ${file}.`))
return found.filter(Boolean)

`meta` comes first, literals only. No imports. Await these:
- agent(prompt, {label, schema, model, readOnly, isolation: "worktree", check}): its text, or a value \
that fits schema, or null if it fails. It sees only its prompt.
- parallel(thunks), pipeline(items, ...stages): results in order
- workflow(name, args), sh(command), readFile(path), writeFile(path, text), glob(pattern)
phase(title) and log(text) report progress. Resuming a run reuses its finished agents."""

PROPERTIES: dict[str, Json] = {
    "operation": {
        "type": "string",
        "enum": ["run", "status", "wait", "cancel", "resume", "pause", "steer", "answer", "limits", "save"],
    },
    "name": {"type": "string", "description": "run: a saved workflow, in place of script. save: its name."},
    "script": {"type": "string", "description": "run, save: the script's source. resume: an edited one."},
    "dialect": {
        "type": "string",
        "enum": ["claude", "mimo"],
        "description": "run: whose rules script follows.",
    },
    "args": {"description": "run: the script's `args`. Give an object as an object, not as JSON text."},
    "workspace": {"type": "string", "description": "run: a folder inside the project to work in."},
    "async": {"type": "boolean", "description": "run: reply at once, and leave the result to wait."},
    "run_id": {
        "type": "string",
        "description": "For all but run and save. Without it, status lists runs.",
    },
    "timeout_ms": {"type": "integer", "description": "wait: reply after this long; the run goes on."},
    "answer": {"type": "string", "description": "resume: the user's answer to the question that paused it."},
    "agent": {"type": "string", "description": "steer: an agent's label or id."},
    "action": {
        "type": "string",
        "enum": ["skip", "retry", "say", "result"],
        "description": "steer: what to do.",
    },
    "message": {"type": "string", "description": "steer, say: what the agent reads at its next turn."},
    "question": {"type": "string", "description": "answer: the id of one of the `questions` in status."},
    "value": {"description": "answer: the user's answer. steer, result: the agent's result."},
    "limits": {
        "type": "object",
        "description": "limits: lower concurrency, agents, spend_usd or spend_tokens.",
    },
    "scope": {"type": "string", "enum": ["project", "user"], "description": "save: project by default."},
    "overwrite": {"type": "boolean", "description": "save: replace a workflow of that name."},
}
# One flat object, because providers refuse a union at the top of a tool's schema.
PARAMETERS = {"type": "object", "properties": PROPERTIES, "required": ["operation"]}


def describe(workflows: list[Listing], allow: list[str]) -> str:
    granted = one_line(", ".join(allow), 300) or "none"
    lines = [_line(listing.name, listing.script) for listing in workflows if listing.script]
    if len(lines) > MOST_LISTED:
        lines[MOST_LISTED:] = [f"and {len(lines) - MOST_LISTED} more; `mimoflow workflows` lists them all."]
    return (
        f"{LANGUAGE}\nAgents may read the project and edit their own worktrees. Further permissions, which "
        f"only the user can change: {granted}.\n\nSaved workflows (? marks an optional argument):\n"
    ) + ("\n".join(lines) or "none")


def _line(name: str, script: Script) -> str:
    arguments = ", ".join(_argument_names(script.meta.args or {}))
    return "- " + one_line(f"{name}({arguments}): {script.meta.description}", 200)


def _argument_names(schema: dict[str, Json]) -> list[str]:
    properties, required = schema.get("properties"), schema.get("required")
    if not isinstance(properties, dict):
        return []
    needed = required if isinstance(required, list) else []
    return [name if name in needed else f"{name}?" for name in properties]
