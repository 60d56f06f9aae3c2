"""Follow-ups: a reviewer's messages to a worktree's agent, which form a thread under the run's result.

Each is a small run of its own, so it has all that any run has: a cost, a cap, the inbox, cancel and resume.
"""

import asyncio
import json
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions, RunSummary
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.core.values import Json, as_text, clip
from mimoflow_desktop.runtime.record.history import stored_briefing
from mimoflow_desktop.runtime.record.ledger import EDITING_TOOLS, WorktreeEntry, amend, entries
from mimoflow_desktop.runtime.record.transcript import TranscriptLine
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.source import read_script
from mimoflow_desktop.worktrees import lifecycle
from mimoflow_desktop.worktrees.messages import prose
from mimoflow_desktop.worktrees.summary import summarise

SOURCE = """\
export const meta = { name: "follow-up", description: "Changes that a reviewer asked for" };

const { options, background, check, passes, fails } = SETTINGS;
const answer = await agent(background + args.message, options);
if (check) {
  const checked = options.check && answer !== null;
  if (checked || (await sh(check, { cwd: options.cwd, check: true })).code === 0) log(passes);
  else problem(fails);
}
return answer;
"""
BACKGROUND = """\
Your working folder holds a change that a person is reviewing. It touches these files:
{files}

It was made by the workflow "{name}", with the arguments: {args}

Make the edits that the reviewer asks for here:

"""
INHERITED = ("schema", "effort", "agentType", "tools", "check")


class FollowUp(NamedTuple):
    """One message of a run's thread, and what came of it."""

    run: RunSummary
    worktree: str
    recipient: str
    message: str
    answer: str
    remarks: tuple[TranscriptLine, ...]  # such as how its check went, or that it changed nothing


async def ask_agent(service: Service, entry: WorktreeEntry, text: str) -> RunView:
    """The agent that last edited the worktree continues its conversation, and the check runs again.

    If there is no such agent, or its run was deleted, a new one takes the worktree.
    """
    worktree, store = entry.worktree, service.store.worktrees
    kept = await asyncio.to_thread(entries, store, ["kept"], id=worktree.id)
    if not kept or any(view.options.follows == worktree.id for view in service.live):
        why = tr("{label} is not waiting for review: it is being worked on, or has been decided.")
        raise Refused(why.format(label=entry.label))
    change = await to_the_end(lambda: lifecycle.committed_change(worktree))
    origin = await _stored_view(service, entry.run_id)
    options, background = origin.options if origin else RunOptions(), ""
    agent_options: dict[str, Json] = {"label": entry.label, "cwd": worktree.directory}
    if editor := await _editor(service, entry):
        view, call = editor
        options = replace(view.options, model=view.agents[call].model)
        written = (await service.history.call_options(view, call)).get(call, {})
        agent_options |= {name: written[name] for name in INHERITED if name in written}
    else:
        await asyncio.to_thread(amend, store, worktree.id, ["kept"], author=None)
        (summary,) = await cancellable(summarise, [(worktree, change)])
        background = _background(origin, sorted(summary.paths))

    check, allow = agent_options.pop("check", ""), options.allow
    # The agent is not made to mend a script's check that already fails, which may need other worktrees.
    must_pass = bool(check or (entry.check and entry.check.passed))
    if entry.check:  # it has been run here before, so the user has approved it
        check = entry.check.command
        allow = list(
            dict.fromkeys(allow + await asyncio.to_thread(rules_for, PermissionRequest("bash", check)))
        )
    source = _source(agent_options | ({"check": check} if must_pass else {}), background, check)
    script = await asyncio.to_thread(read_script, source, "", service.settings.limits)
    options = replace(options, allow=allow, budget_tokens=None, tag="", phase_models={}, reuse="")
    options = replace(
        options, follows=worktree.id, follows_tip=change.tip, parent=origin.id if origin else ""
    )
    return await service.start(
        script, Path(worktree.repository, worktree.subfolder), {"message": text}, options
    )


async def read_thread(service: Service, run_id: str, known: list[FollowUp]) -> list[FollowUp]:
    """A run's follow-ups, oldest first. Those in `known` are read again only if they have changed."""
    unchanged, thread = {each.run: each for each in known}, []
    for run in reversed(await service.history.runs(parent=run_id)):
        thread.append(unchanged.get(run) or _follow_up(run, await service.history.view(run.id)))
    return thread


def _follow_up(run: RunSummary, view: RunView) -> FollowUp:
    result = view.ended.result if view.ended else None
    answer = "" if result is None else prose(as_text(result)) or as_text(result)
    recipient = next((agent.label for agent in view.agents.values()), "")
    remarks = tuple(view.transcript)
    return FollowUp(run, view.options.follows, recipient, view.started.args["message"], answer, remarks)


async def _stored_view(service: Service, run_id: str) -> RunView | None:
    stored = await asyncio.to_thread(service.store.runs.summary, run_id)
    return await service.history.view(run_id) if stored else None


async def _editor(service: Service, entry: WorktreeEntry) -> tuple[RunView, int] | None:
    """The run and call of the worktree's agent, if its conversation is stored and it has tools to edit."""
    if not entry.author or not (view := await _stored_view(service, entry.author[0])):
        return None
    briefing = await asyncio.to_thread(stored_briefing, service.store.runs, *entry.author)
    edits = briefing and any(tool.name in EDITING_TOOLS for tool in briefing.tools)
    return (view, entry.author[1]) if edits else None


def _background(origin: RunView | None, paths: list[str]) -> str:
    """What a new agent is told ahead of the reviewer's message."""
    name, args = (origin.started.name, as_text(origin.shareable_args)) if origin else ("unknown",) * 2
    return BACKGROUND.format(files=clip("\n".join(paths), 4000), name=name, args=clip(args, 8000))


def _source(agent_options: dict[str, Json], background: str, check: str) -> str:
    settings = {
        "options": agent_options,
        "background": background,
        "check": check,
        "passes": tr("The check passes: {command}", command=check),
        "fails": tr("The check fails: {command}", command=check),
    }
    return SOURCE.replace("SETTINGS", json.dumps(settings, indent=2))
