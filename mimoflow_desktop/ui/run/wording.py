"""What cards say about phases, agents and child workflows."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import AgentNode, Fate, NodeStatus, PhaseNode, RunView, WorkflowNode
from mimoflow_desktop.ui.formatting import (
    StatusStyle,
    agent_count,
    duration,
    joined,
    node_look,
    token_count,
    unmarked,
)
from mimoflow_desktop.ui.theme.tokens import Tone

CardNode = AgentNode | WorkflowNode


class Phrase(NamedTuple):
    text: str
    tone: Tone = "muted"


def flawed(node: CardNode) -> bool:
    return bool(
        node.counts["failed"] if isinstance(node, WorkflowNode) else node.refusals or node.failed_check
    )


def flaws_in(phase: PhaseNode, view: RunView) -> int:
    """How many of its cards completed, but not well."""
    if not view.problems and not view.failing_checks:  # which saves a walk over thousands
        return 0
    return sum(card.status == "completed" and flawed(card) for card in phase.children)


def card_look(node: CardNode, dry: bool) -> StatusStyle:
    if node.status == "completed":
        if isinstance(node, AgentNode) and node.failed_check:
            return StatusStyle("warning", "warn", tr("Check fails"))
        if flawed(node):
            return StatusStyle("warning", "warn", tr("Completed with errors"))
        if dry:
            return StatusStyle("queued", "muted", tr("Placeholder"))
    if isinstance(node, AgentNode) and node.wait and node.wait.why in ("approval", "question"):
        return StatusStyle("question", "warn", tr("Waiting for you"))
    return node_look(node.status)


def script_line(node: CardNode) -> int:
    """Its line in the run's own script: for anything inside a child workflow, where that was called."""
    while node.parent and node.parent.parent.parent:
        node = node.parent.parent
    return node.line


def progress(counts: Counter[NodeStatus]) -> str:
    done, total = counts["completed"], counts.total()
    if done == total:
        return agent_count(total)
    failed = tr("{n} failed", n=f"{counts['failed']:,}") if counts["failed"] else ""
    skipped = tr("{n} skipped", n=f"{counts['skipped']:,}") if counts["skipped"] else ""
    return joined(tr("{done} of {total}", done=f"{done:,}", total=f"{total:,}"), failed, skipped)


def phase_note(phase: PhaseNode, fates: Mapping[int, Fate], timed: bool, flaws: int) -> str:
    if not phase.children:
        errors = plural(phase.errors, tr("1 error"), tr("{n} errors"))
        notes = {"pending": tr("not started"), "running": tr("running"), "completed": tr("done")}
        if phase.parent.status == "completed":
            notes["pending"] = tr("skipped")
        return errors if phase.errors else notes.get(phase.status, tr("unfinished"))
    agents = [child for child in phase.children if isinstance(child, AgentNode)]
    if flaws:
        return joined(progress(phase.counts), tr("{n} with errors", n=f"{flaws:,}"))
    if phase.status == "completed" and len(agents) < len(phase.children):
        return plural(len(phase.children), tr("1 step"), tr("{n} steps"))
    if phase.status == "completed" and all(fates.get(agent.call) == "reused" for agent in agents):
        return tr("reused")
    took = ""
    if agents and timed:
        end = time.time() if phase.status == "running" else max(agent.spans[-1][0] for agent in agents)
        took = duration(end - agents[0].spans[0][0])
    return joined(progress(phase.counts), took)


def reuse_mark(agent: AgentNode) -> str:
    if agent.reused_from:
        return tr("reused from {run}", run=agent.reused_from[:6])
    return tr("reused") if agent.reused else ""


def chips(agent: AgentNode, fate: Fate | None) -> list[Phrase]:
    if fate:
        standing = {"failed": tr("stays failed"), "skipped": tr("stays skipped")}
        said = {
            "reused": standing.get(agent.status, tr("reused")),
            "continues": tr("continues from turn {n}", n=agent.turns + 1),
            "restarts": tr("cannot continue; starts over"),
            "starts": tr("starts"),
            "again": tr("runs again"),
            "maybe": tr("may run again"),
        }
        return [Phrase(said[fate])]
    marks = {
        "schema": tr("schema"),
        "worktree": tr("worktree"),
        "read-only": tr("read-only"),
        "check": tr("check"),
    }
    found = [
        Phrase(reuse_mark(agent)),
        Phrase(tr("attempt {n}", n=agent.attempt) if agent.attempt > 1 else ""),
        Phrase(plural(agent.repairs, tr("1 repair"), tr("{n} repairs")) if agent.repairs else "", "warn"),
        Phrase(one_line(agent.model.rpartition("/")[2], 28)),
        *(Phrase(marks[mark]) for mark in agent.marks),
    ]
    return [phrase for phrase in found if phrase.text]


def figures(agent: AgentNode, now: float) -> str:
    seconds = agent.seconds(now)
    return joined(
        plural(agent.tools, tr("1 tool"), tr("{n} tools")) if agent.tools else "",
        token_count(agent.usage.tokens) if agent.usage.tokens else "",
        duration(seconds) if seconds else "",
    )


def activity(node: CardNode, now: float) -> Phrase:
    """What it is doing, why it waits, or how it ended."""
    if isinstance(node, WorkflowNode):
        if node.error:
            return Phrase(one_line(node.error), "bad")
        phase = node.current.label if node.current and node.status == "running" else ""
        return Phrase(joined(phase, progress(node.counts)))
    if node.failure:
        return Phrase(one_line(node.failure.detail, 300), "bad" if node.status == "failed" else "muted")
    if node.status == "completed" and node.failed_check:
        return Phrase(tr("The check fails: {command}", command=one_line(node.failed_check)), "bad")
    if node.status == "completed":
        return Phrase(node.refusals[-1], "warn") if node.refusals else Phrase(unmarked(node.summary))
    if node.wait:
        return _waiting(node.wait, now)
    tool = f"{node.tool} {node.subject}".strip()
    if node.status == "stopped":
        if [doing for _, doing in node.spans[-2:]] == ["tool", "nothing"]:
            return Phrase(tr("Stopped at {tool}", tool=tool))
        if not node.seconds(now):
            return Phrase(tr("Had not begun"))
        turns = plural(node.turns, tr("Stopped after 1 turn"), tr("Stopped after {n} turns"))
        return Phrase(turns if node.turns else tr("Stopped before its first reply"))
    if node.status == "queued":
        return Phrase(tr("Queued"))
    doing = tr("Running {tool}", tool=tool) if node.doing == "tool" else tr("Thinking…")
    return Phrase(joined(doing, node.refusals[-1]), "warn") if node.refusals else Phrase(doing)


def _waiting(wait: Wait, now: float) -> Phrase:
    detail = one_line(wait.detail)
    if wait.why in ("approval", "question"):
        return Phrase(joined(tr("Waiting for you"), detail), "warn")
    why = {
        "queued": tr("Waiting for its turn"),
        "rate-limited": tr("Rate limited"),
        "retrying": tr("Retrying"),
        "loading": tr("Loading the model"),
        "preparing": tr("Preparing its worktree"),
    }[wait.why]
    left = math.ceil((wait.until or now) - now)
    again = tr("trying again in {time}", time=duration(left)) if left > 0 else ""
    return Phrase(joined(why, again, detail))
