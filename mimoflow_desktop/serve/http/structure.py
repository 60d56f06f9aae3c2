"""A workflow's phases, agents and children, as MiMo Code's list of nodes."""

from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import AgentNode, RunView, WorkflowNode
from mimoflow_desktop.serve.shapes import present

AGENT_STATUSES = {"queued": "running", "completed": "succeeded", "skipped": "failed"}


def workflow_id(view: RunView, workflow: WorkflowNode) -> str:
    return f"{view.id}-{workflow.number}" if workflow.parent else view.id


def nodes_of(view: RunView, workflow: WorkflowNode, tools: dict[int, Json]) -> list[dict[str, Json]]:
    """One workflow's own nodes. A child's are found under its `childRunID`."""
    nodes: list[dict[str, Json]] = []
    for phase in workflow.order:
        if phase.label and phase.entered:
            nodes.append({"type": "phase", "id": phase.id, "title": phase.label})
        for node in phase.children:
            if isinstance(node, AgentNode):
                fields = _agent(node, tools.get(node.call), view)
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
