"""Runs in the JSON shapes of MiMo Code's server, with the fields that it lacks added."""

import asyncio
from collections.abc import Iterator

from msgspec import UNSET

from mimoflow_desktop.core.events import Issued, RunSummary
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.nodes import AgentNode, WorkflowNode
from mimoflow_desktop.runtime.report import brief_reports, notices
from mimoflow_desktop.runtime.scene import Shared
from mimoflow_desktop.runtime.view import Change, RunView

AGENT_STATUSES = {"queued": "running", "completed": "succeeded"}


def listed(run: RunSummary) -> dict[str, Json]:
    """Of a run that has ended. For any other, see `current`."""
    return _present(
        runID=run.id,
        sessionID=run.tag or None,
        name=run.name,
        status=run.status,
        agentCount=run.agents,
        running=0,
        succeeded=run.succeeded,
        failed=run.failed,
        problems=run.problems,
        currentPhase=run.phase or None,
        error=run.error,
        createdAt=int(run.created * 1000),
        updatedAt=int(run.updated * 1000),
    )


def current(view: RunView) -> dict[str, Json]:
    """A summary knows only when a running run began, and not which of its agents were stopped."""
    counts = view.root.counts
    fresh = {"running": counts["queued"] + counts["running"], "updatedAt": int(view.updated * 1000)}
    return listed(view.summary()) | fresh


def arguments(view: RunView) -> dict[str, Json]:
    return {} if view.started.args is UNSET else {"args": view.started.args}


async def detailed(shared: Shared, view: RunView) -> dict[str, Json]:
    """With the result, usage and worktrees."""
    (report,) = await asyncio.to_thread(brief_reports, shared, [view.summary()])
    return current(view) | report


def transcript(view: RunView) -> list[dict[str, Json]]:
    return [
        {"kind": "log", "text": line.text, "error": True}
        if line.kind == "error"
        else {"kind": line.kind, "text": line.text}
        for line in view.transcript
    ]


def workflow_id(view: RunView, workflow: WorkflowNode) -> str:
    return f"{view.id}-{workflow.number}" if workflow.parent else view.id


async def structure(shared: Shared, view: RunView, workflow: WorkflowNode) -> list[dict[str, Json]]:
    """One workflow's own nodes. A child's are found under its `childRunID`."""
    types = await asyncio.to_thread(_agent_types, shared, view.id)
    nodes: list[dict[str, Json]] = []
    for phase in workflow.order:
        if phase.label and phase.entered:
            nodes.append({"type": "phase", "id": phase.id, "title": phase.label})
        for node in phase.children:
            own = _agent(node, types) if isinstance(node, AgentNode) else _child(node, view)
            nodes.append(own | _present(id=node.id, phaseId=phase.id if phase.label else None))
    return nodes


def events(change: Change) -> Iterator[dict[str, Json]]:
    for notice in notices(change):
        kind = notice.pop("type")
        if kind == "workflow.agent_failed":
            notice["errorMessage"] = notice.pop("error")
        elif kind == "workflow.child_failed":
            notice["status"] = "failed"
        elif kind == "workflow.finished":
            notice["problems"] = change.view.problems
        yield {"type": kind, "properties": _present(sessionID=change.view.options.tag or None, **notice)}


def _agent(node: AgentNode, types: dict[int, Json]) -> dict[str, Json]:
    return _present(
        type="agent",
        label=node.label,
        agentType=types.get(node.call) or "general",
        status=AGENT_STATUSES.get(node.status, node.status),
        reason=node.failure and node.failure.reason,
    )


def _child(node: WorkflowNode, view: RunView) -> dict[str, Json]:
    status = "cancelled" if node.status == "stopped" else node.status
    return {"type": "workflow", "childRunID": workflow_id(view, node), "name": node.label, "status": status}


def _agent_types(shared: Shared, run_id: str) -> dict[int, Json]:
    issued = (event for event in shared.runs.read(run_id, bodies=[Issued]) if isinstance(event, Issued))
    options = {event.call: event.body.get("options") for event in issued if event.body}
    return {call: given.get("agentType") for call, given in options.items() if isinstance(given, dict)}


def _present(**fields: Json) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value is not None}
