"""Sends a reviewer's words to a worktree's agent, as a small run of its own.

So it has all that any run has: a cost, a cap, the inbox, cancel and resume.
"""

import asyncio
import json
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.record.ledger import Entry, entries
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.source import read_script

SOURCE = """\
export const meta = {{ name: "follow-up", description: "Changes that a reviewer asked for" }};

return agent(args.message, {options});
"""
INHERITED = ("schema", "effort", "agentType", "tools", "check")


async def ask_agent(service: Service, entry: Entry, text: str) -> RunView:
    """The agent continues its own conversation. If its run was deleted, a new agent takes the worktree."""
    worktree = entry.worktree
    kept = await asyncio.to_thread(entries, service.shared.worktrees, ["kept"], id=worktree.id)
    if not kept or any(view.options.follows == worktree.id for view in service.live):
        why = tr("{label} is not waiting for review: it is being worked on, or has been decided.")
        raise Refused(why.format(label=entry.label))
    options, written = RunOptions(), dict[str, Json]()
    run_id, call = entry.author or (entry.run_id, 0)
    if await asyncio.to_thread(service.shared.runs.summaries, prefix=run_id):
        view = await service.history.view(run_id)
        options, agent = replace(view.options, budget_tokens=None), view.agents.get(call)
        if agent:
            options = replace(options, model=agent.model)
            written = (await service.history.call_args(view, call)).get("options", {})
    given = {name: written[name] for name in INHERITED if name in written}
    given |= {"label": entry.label, "cwd": worktree.directory}
    source = SOURCE.format(options=json.dumps(given, ensure_ascii=False, indent=2))
    script = await asyncio.to_thread(read_script, source, "", service.settings.limits)
    options = replace(options, follows=worktree.id)
    return await service.start(
        script, Path(worktree.repository, worktree.subfolder), {"message": text}, options
    )
