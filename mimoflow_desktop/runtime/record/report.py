"""A run in the JSON shapes that other programs read."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import UNSET

from mimoflow_desktop.core import events as ev
from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.questions import VERDICTS, WIDTHS, Approval, FanOut, InboxItem, Question
from mimoflow_desktop.core.values import Json, spelled_out
from mimoflow_desktop.runtime.record.ledger import UNDECIDED, WorktreeEntry, entries
from mimoflow_desktop.runtime.record.nodes import AgentNode, Node, PhaseNode
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.store.store import Store


def brief_reports(store: Store, runs: Sequence[ev.RunSummary]) -> list[dict[str, Json]]:
    """Blocks."""
    results = store.runs.results([run.id for run in runs if run.status == "completed"])
    left: defaultdict[str, list[WorktreeEntry]] = defaultdict(list)
    for entry in entries(store.worktrees, UNDECIDED):
        left[entry.run_id].append(entry)
    return [_head(run, results.get(run.id), left[run.id]) for run in runs]


def full_report(store: Store, view: RunView) -> dict[str, Json]:
    """Blocks."""
    left = entries(store.worktrees, UNDECIDED, run=view.id)
    return _head(view.summary(), view.ended.result if view.ended else None, left) | {
        "transcript": [{"kind": line.kind, "text": line.text} for line in view.transcript],
        "nodes": [_node(node) for node in view.root.walk() if node.label or not isinstance(node, PhaseNode)],
    }


def notice_of(view: RunView, event: ev.Event) -> dict[str, Json] | None:
    """An event as other programs are told it, if it is one of the six kinds that are public."""

    def notice(kind: str, **fields: Json) -> dict[str, Json]:
        return {"type": f"workflow.{kind}", "runID": view.id} | fields

    match event:
        case ev.PassStarted():
            return notice("started", name=event.name)
        case ev.PhaseEntered():
            return notice("phase", title=event.phase)
        case ev.LineLogged():
            return notice("log", message=event.text)
        case ev.CallFinished(failure=ev.Failure() as failure) if event.call in view.agents:
            label = view.agents[event.call].label
            return notice("agent_failed", label=label, reason=failure.reason, error=failure.detail)
        case ev.ChildEnded(error=str()):
            return notice("child_failed", name=view.workflows[event.script].label, error=event.error)
        case ev.PassEnded():
            return notice("finished", status=event.status, error=event.error)
    return None


def question_report(item: InboxItem) -> dict[str, Json]:
    """An item of the inbox. Its `text` says all that a person needs in order to answer."""
    head = {"id": item.id, "runID": item.run_id, "name": item.run_name, "label": item.label}
    match item:
        case Approval(need=need):
            lines = [
                f"{item.label} asks for {need.kind}: {need.subject}",
                need.diff.rstrip("\n"),
                "" if need.confined and not need.is_command else "This runs outside the sandbox.",
                f"`run` and `always` grant: {', '.join(item.rules)}",
            ]
            text = spelled_out("\n".join(filter(None, lines)))
            return head | {"kind": "approval", "text": text, "answers": VERDICTS, "rules": item.rules}
        case FanOut():
            text = f"{item.waiting:,} agents are about to start on {item.model}. A sample is {item.sample}."
            return head | {"kind": "fan-out", "text": text, "answers": WIDTHS}
        case Question():
            schema = {} if item.schema is None else {"schema": item.schema}
            show = {} if item.show is None else {"show": item.show}
            default = {} if item.default is UNSET else {"default": item.default}
            return head | {"kind": "question", "text": item.text} | show | schema | default


def _head(run: ev.RunSummary, result: Json, left: list[WorktreeEntry]) -> dict[str, Json]:
    worktrees = [entry.worktree for entry in left]
    return {
        "runID": run.id,
        "name": run.name,
        "status": run.status,
        "result": result,
        "error": run.error,
        **run.counts_for_programs(),
        "reused": run.reused,
        "workspace": run.workspace,
        "createdAt": int(run.created * 1000),
        "usage": _usage(run.usage),
        "saved": _usage(run.saved),
        "worktrees": [
            {"id": each.id, "branch": each.branch, "directory": each.directory} for each in worktrees
        ],
    }


def _usage(usage: Usage) -> dict[str, Json]:
    return {
        "inputTokens": usage.input,
        "outputTokens": usage.output,
        "cachedTokens": usage.cached,
        "costUSD": usage.cost,
    }


def _node(node: Node) -> dict[str, Json]:
    above = node.parent
    if isinstance(above, PhaseNode) and not above.label:
        above = above.parent
    parent = above.id if above and above.parent else None
    status, reason = ("failed", "skipped") if node.status == "skipped" else (node.status, None)
    common = {"id": node.id, "parent": parent, "status": status, "label": node.label, "reason": reason}
    if isinstance(node, PhaseNode):
        return {"type": "phase"} | common
    if not isinstance(node, AgentNode):
        return {"type": "workflow"} | common | {"line": node.line, "error": node.error}
    return {
        "type": "agent",
        **common,
        "reason": node.failure and node.failure.reason,
        "error": node.failure and node.failure.detail,
        "line": node.line,
        "model": node.model,
        "reused": node.reused,
        "reusedFrom": node.reused_from or None,
        "turns": node.turns,
        "tools": node.tools,
        "usage": _usage(node.usage),
    }
