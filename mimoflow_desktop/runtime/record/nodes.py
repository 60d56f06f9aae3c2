"""The tree that a run's view shows: workflows hold phases, and phases hold agents and child workflows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from mimoflow_desktop.core.conversation import Usage, Wait
from mimoflow_desktop.core.events import Failure, Mark

# "stopped" is unfinished in a run that has ended; "pending" is a declared phase not yet reached.
# "skipped" is left out by a person, alone or by choosing a sample. The script gets null, as for a failure.
NodeStatus = Literal["pending", "queued", "running", "completed", "failed", "skipped", "stopped"]
FINISHED = ("completed", "failed", "skipped")
Doing = Literal["queued", "model", "tool", "waiting", "nothing"]
NOTHING = Usage()


@dataclass(slots=True, eq=False)
class AgentNode:
    call: int
    parent: PhaseNode
    label: str = ""
    line: int = 0
    model: str = ""
    agent_type: str = ""
    marks: list[Mark] = field(default_factory=list)
    status: NodeStatus = "queued"
    reused: bool = False  # from an earlier pass, or an earlier run
    reused_from: str = ""  # that run
    attempt: int = 1
    usage: Usage = NOTHING  # of all attempts
    attempt_usage: Usage = NOTHING
    turns: int = 0
    tools: int = 0
    repairs: int = 0
    refusals: tuple[str, ...] = ()
    cut_short: tuple[str, ...] = ()  # its tool calls that were running when the app stopped
    tool: str = ""  # with `subject`, its latest tool call
    subject: str = ""
    wait: Wait | None = None
    summary: str = ""
    fields: dict[str, str] = field(default_factory=dict)  # of its answer, if that is an object
    failure: Failure | None = None
    worktree: str = ""
    changed: bool = False  # it left work in that worktree
    failed_check: str = ""  # the command that now fails in its worktree; see `RunView.mark_checks`
    spans: list[tuple[float, Doing]] = field(default_factory=list)  # what it did from when

    @property
    def id(self) -> str:
        return f"agent-{self.call}"

    @property
    def doing(self) -> Doing:
        return self.spans[-1][1]

    def seconds(self, now: float) -> float:
        """Time at work: neither in the queue nor between passes."""
        ends = [*(start for start, _ in self.spans[1:]), now]
        pairs = zip(self.spans, ends, strict=True)
        return sum(end - start for (start, doing), end in pairs if doing not in ("queued", "nothing"))


@dataclass(slots=True, eq=False)
class PhaseNode:
    """Calls made outside any phase stand in one whose label is empty."""

    id: str
    parent: WorkflowNode
    label: str
    entered: bool = False
    errors: int = 0  # that the script logged in it
    children: list[AgentNode | WorkflowNode] = field(default_factory=list)
    counts: Counter[NodeStatus] = field(default_factory=Counter)  # of its children
    tallies: list[Counter[NodeStatus]] = field(init=False)  # its own, and those of the workflows above it

    def __post_init__(self) -> None:
        above = self.parent.parent
        self.tallies = [self.counts, self.parent.counts, *(above.tallies[1:] if above else [])]

    @property
    def status(self) -> NodeStatus:
        if self.counts["running"] or self.counts["queued"]:
            return "running"
        if self.counts["stopped"]:
            return "stopped"
        if self.counts["failed"] or (self.errors and not self.children):
            return "failed"
        if not self.entered:
            return "pending"
        if self.counts["skipped"]:
            return "skipped"
        last = self.parent.current is self
        return self.parent.status if last and not self.children else "completed"


@dataclass(slots=True, eq=False)
class WorkflowNode:
    number: int
    parent: PhaseNode | None
    label: str
    line: int = 0
    status: NodeStatus = "running"
    error: str | None = None
    phases: dict[str, PhaseNode] = field(default_factory=dict)
    order: list[PhaseNode] = field(default_factory=list)
    current: PhaseNode | None = None
    counts: Counter[NodeStatus] = field(default_factory=Counter)  # of the agents in it, at any depth

    @property
    def id(self) -> str:
        return f"workflow-{self.number}"

    def phase(self, title: str, *, declared: bool = False) -> PhaseNode:
        """The phase of that title. An undeclared one goes before the declared ones still to come."""
        if title not in self.phases:
            self.phases[title] = PhaseNode(f"phase-{self.number}-{len(self.phases)}", self, title)
            at = len(self.order)
            while not declared and at and not self.order[at - 1].entered:
                at -= 1
            self.order.insert(at, self.phases[title])
        return self.phases[title]

    def walk(self) -> Iterator[Node]:
        """All that is in it, in reading order."""
        for phase in self.order:
            yield phase
            for child in phase.children:
                yield child
                if isinstance(child, WorkflowNode):
                    yield from child.walk()


Node = AgentNode | PhaseNode | WorkflowNode
