"""Runs in the JSON shapes of MiMo Code's server, with the fields that it lacks added."""

import hashlib

from msgspec import UNSET

from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import AgentNode, RunView, Service, WorkflowNode, question_report

AGENT_STATUSES = {"queued": "running", "completed": "succeeded", "skipped": "failed"}


def listed(run: RunSummary) -> dict[str, Json]:
    """The row for a run that has ended. For any other, see `current`."""
    return present(
        runID=run.id,
        sessionID=run.tag or None,
        name=run.name,
        status=run.status,
        agentCount=run.agents,
        running=0,
        **run.counts_for_programs(),
        currentPhase=run.phase or None,
        error=run.error,
        createdAt=int(run.created * 1000),
        updatedAt=int(run.updated * 1000),
    )


def current(view: RunView) -> dict[str, Json]:
    """The row for a run, from its view, which also knows its running agents and last activity."""
    counts = view.root.counts
    fresh = {"running": counts["queued"] + counts["running"], "updatedAt": int(view.updated * 1000)}
    return listed(view.summary()) | fresh


def inputs(view: RunView) -> dict[str, Json]:
    """What the run was given, without any password or credential."""
    started = view.started
    fields: dict[str, Json] = {"scriptSha": hashlib.sha256(started.source.encode()).hexdigest()}
    if started.args is not UNSET:
        fields["args"] = view.shareable_args
    if seconds := view.options.limits.get("agent_seconds"):
        fields["agentTimeoutMs"] = round(seconds * 1000)
    return fields


async def detailed(service: Service, view: RunView) -> dict[str, Json]:
    """With the result, usage and worktrees, and any questions that wait for an answer."""
    (report,) = await service.brief_reports([view.summary()])
    return (
        current(view) | report | present(questions=[*map(question_report, view.questions.values())] or None)
    )


def workflow_id(view: RunView, workflow: WorkflowNode) -> str:
    return f"{view.id}-{workflow.number}" if workflow.parent else view.id


def nodes_of(view: RunView, workflow: WorkflowNode, options: dict[int, Json]) -> list[dict[str, Json]]:
    """One workflow's own nodes. A child's are found under its `childRunID`."""
    nodes: list[dict[str, Json]] = []
    for phase in workflow.order:
        if phase.label and phase.entered:
            nodes.append({"type": "phase", "id": phase.id, "title": phase.label})
        for node in phase.children:
            if isinstance(node, AgentNode):
                fields = _agent(node, options.get(node.call, {}).get("tools"), view)
            else:
                fields = _child(node, view)
            nodes.append(fields | present(id=node.id, phaseId=phase.id if phase.label else None))
    return nodes


def _agent(node: AgentNode, tools: Json, view: RunView) -> dict[str, Json]:
    finished = node.status in ("completed", "failed", "skipped")
    return present(
        type="agent",
        actorID=node.id,
        label=node.label,
        agentType=node.agent_type,
        model=node.model or None,
        tools=tools,
        schema="schema" in node.marks,
        isolation="worktree" in node.marks,
        status=AGENT_STATUSES.get(node.status, node.status),
        durationMs=round(node.seconds(view.updated) * 1000) if finished else None,
        resultSummary=node.summary or None,
        reason=node.failure and node.failure.reason,
    )


def _child(node: WorkflowNode, view: RunView) -> dict[str, Json]:
    status = "cancelled" if node.status == "stopped" else node.status
    return {"type": "workflow", "childRunID": workflow_id(view, node), "name": node.label, "status": status}


def present(**fields: Json) -> dict[str, Json]:
    """The fields that have a value, since MiMo Code leaves out the others."""
    return {name: value for name, value in fields.items() if value is not None}
