"""The one fold of a run's record, behind the window, the command line and every other view."""

import datetime
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeGuard

from msgspec import UNSET
from msgspec.structs import replace

from mimoflow_desktop.agents.models.outside_agents import is_outside
from mimoflow_desktop.core import events as ev
from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.keys import is_secret_argument
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import FanOut, InboxItem
from mimoflow_desktop.core.titles import readable, title_from
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.runtime.record.findings import count_findings
from mimoflow_desktop.runtime.record.ledger import WorktreeEntry
from mimoflow_desktop.runtime.record.nodes import (
    FINISHED,
    NOTHING,
    AgentNode,
    Doing,
    Node,
    NodeStatus,
    PhaseNode,
    WorkflowNode,
)
from mimoflow_desktop.runtime.record.transcript import LineKind, Transcriber, TranscriptLine


class RunView:
    """A run as it is shown: the latest pass's tree and transcript, and all passes' usage and log."""

    def __init__(self, run_id: str, first: ev.PassStarted) -> None:
        self.id, self.created = run_id, first.time
        self.seq, self.updated = 0, first.time
        self.owned = False  # by this process, whose recorder then feeds it
        self.title = ""
        self._asked = first.asked or title_from(first.args, readable(first.name))
        self.passes = 0
        self._words = Transcriber()
        self.log = self._words.log
        self.pass_ends: list[tuple[float, ev.Status]] = []  # after how many seconds of running, and how
        self.sampled = False  # a person chose a sample of a large fan-out
        self.questions: dict[str, InboxItem] = {}  # those that wait for an answer, by id
        self._pass_starts: list[tuple[float, float]] = []  # when each began, and the seconds run before it
        self.files: list[str] = []  # that it wrote in the workspace, not counting commands
        self._files: set[str] = set()
        self.usage = Usage()
        self.saved = Usage()  # by taking answers from an earlier run
        self._savings: dict[int, Usage] = {}  # the same, by call
        self.known_cost, self.unpriced_tokens = 0.0, 0
        self.agents: dict[int, AgentNode] = {}  # by call, also those of earlier passes
        self.failing_checks: set[AgentNode] = set()
        self._earlier_seconds = self._day = self._day_end = 0.0
        self._day_usage = Usage()
        self._cut_short: dict[int, str] = {}  # the scripts' commands whose outcome is unknown, by call
        self._begin_log(first.time)
        self._begin(first)

    def _begin(self, started: ev.PassStarted) -> None:
        self.started, self.options = started, started.options
        self.ended: ev.PassEnded | None = None
        self._findings: int | None = None
        self.pausing = False
        self._subject = _subject(self.shareable_args, started.commands)
        self._begin_scripts()

    def _begin_log(self, when: float) -> None:
        self._words.begin_log()
        self._began, self._continued = when, False

    def _continue_log(self) -> None:
        self._words.continue_log()
        self._continued = True

    def _begin_scripts(self) -> None:
        started = self.started
        self.workflows: dict[int, WorkflowNode] = {}
        self.root = self._add_workflow(0, None, started.name, started.phases)
        self.reused = 0
        self._words.begin_transcript()

    @property
    def transcript(self) -> list[TranscriptLine]:
        return self._words.transcript

    @property
    def log_start(self) -> int:
        """Where the lines of the latest start or resume begin."""
        return self._words.log_start

    @property
    def problems(self) -> int:
        return self._words.errors

    @property
    def status(self) -> ev.Status:
        return self.ended.status if self.ended else "running"

    @property
    def shareable_args(self) -> Json:
        """The arguments without any password or credential, for a list, a model or an export."""
        args, passwords = self.started.args, self.started.passwords
        if not isinstance(args, dict):
            return None if args is UNSET else args
        return {
            key: part for key, part in args.items() if not (key in passwords or is_secret_argument(key, part))
        }

    def seconds(self, now: float) -> float:
        """Time spent running, over all passes."""
        return self._earlier_seconds + (0 if self.ended else max(0, now - self.started.time))

    def seconds_until(self, when: float) -> float:
        """The time that the run had spent running by then, which leaves out the gaps between passes."""
        at = bisect_right(self._pass_starts, when, key=lambda start: start[0])
        began, before = self._pass_starts[max(0, at - 1)]
        return before + when - began

    def summary(self) -> ev.RunSummary:
        counts, ended = self.root.counts, self.ended
        return ev.RunSummary(
            id=self.id,
            name=self.started.name,
            workspace=self.started.workspace,
            status=self.status,
            created=self.created,
            updated=ended.time if ended else self.started.time,
            title=self.title,
            asked=self._asked,
            workflow=self.started.workflow,
            tag=self.options.tag,
            parent=self.options.parent,
            subject=self._subject,
            path=self.started.path,
            phase=self.root.current.label if self.root.current else "",
            pausing=self.pausing,
            agents=counts.total(),
            succeeded=counts["completed"],
            failed=counts["failed"],
            skipped=counts["skipped"],
            reused=self.reused,
            problems=self.problems,
            findings=self._findings,
            asking=len(self.questions),
            usage=self.usage,
            saved=self.saved,
            day=self._day,
            day_usage=self._day_usage,
            error=ended.error if ended else None,
            cause=ended.cause if ended else None,
        )

    def apply(self, event: ev.Event) -> Node | None:
        """Gives the node that changed, if any. The root stands for all of them."""
        if event.seq <= self.seq:
            return None
        self.seq, self.updated = event.seq, event.time
        # The commonest come first, by exact type: class patterns slow a large run's fold.
        if type(event) is ev.MessageRecorded:
            self._note_file(event.wrote)
            for path in event.also_wrote:
                self._note_file(path)
            return self._said(self.agents[event.call], event)
        if type(event) is ev.CallIssued:
            self._report_cut_short(event.call)
            return self._issued(event) if event.kind in ev.AGENT_KINDS else None
        if type(event) is ev.CallStarted:
            return self._started(self.agents[event.call], event) if event.call in self.agents else None
        if type(event) is ev.CallFinished:
            self._note_file(event.wrote)
            if event.cut_short:
                self._cut_short[event.call] = event.cut_short
                self._report_cut_short(event.call)
            return self._finished(self.agents[event.call], event) if event.call in self.agents else None
        match event:
            case ev.QuestionAsked():
                self.questions[event.question.id] = event.question
            case ev.QuestionClosed():
                asked = self.questions.pop(event.question, None)
                self.sampled |= isinstance(asked, FanOut) and event.answer == "sample"
            case ev.CallEvent():
                return self._update(self.agents[event.call], event) if event.call in self.agents else None
            case ev.PassStarted():
                if self.ended and self.ended.cause == "hand-over":
                    self._continue_log()
                elif self.passes:
                    self.log.append(TranscriptLine("phase", tr("Resumed"), event.time))
                    self._begin_log(event.time)
                self.passes += 1
                self._pass_starts.append((event.time, self._earlier_seconds))
                self._begin(event)
                return self.root
            case ev.ScriptsRestarted():
                self._continue_log()
                self._begin_scripts()
                return self.root
            case ev.PassEnded():
                self._end(event)
                return self.root
            case ev.PauseRequested():
                self.pausing = True
                self._say("log", tr("Pausing. {why}", why=event.why))
            case ev.OptionsChanged():
                self.options = event.options
            case ev.LineLogged():
                self._say("error" if event.error else "log", event.text)
                if event.error and (current := self.workflows.get(event.script, self.root).current):
                    current.errors += 1
            case ev.PhaseEntered():
                workflow = self.workflows[event.script]
                workflow.current = workflow.phase(event.phase)
                workflow.current.entered = True
                self._say("phase", event.phase)
                return workflow.current
            case ev.ChildStarted():
                phase = self.workflows[event.parent].phase(event.phase)
                child = self._add_workflow(event.script, phase, event.name, event.phases)
                child.line = event.line
                return child
            case ev.ChildEnded():
                child = self.workflows[event.script]
                child.error = event.error
                self._move(child, "failed" if event.error else "completed")
                if event.error:
                    self._say(
                        "error",
                        tr("Workflow {label} failed: {error}", label=child.label, error=event.error),
                    )
                return child
        return None

    def mark_checks(self, failing: Iterable[WorktreeEntry]) -> None:
        """Marks the agents whose worktrees fail their check. That is not in the record, since it changes."""
        for agent in self.failing_checks:
            agent.failed_check = ""
        self.failing_checks = set()
        for entry in failing:
            run, call = entry.author if entry.by_script and entry.author else (entry.run_id, entry.call)
            marked = self.agents.get(call) if run == self.id else None
            if marked and entry.check and self._shown(marked) and marked.worktree in ("", entry.worktree.id):
                marked.failed_check = entry.check.command
                self.failing_checks.add(marked)

    def end_unsaved(self, ended: ev.PassEnded) -> Node:
        """Shows an end that the store would not take."""
        ended.time = self.updated
        self._end(ended)
        return self.root

    def say_unsaved(self, text: str) -> Node:
        """Shows a line without storing it, while the store takes nothing."""
        self._say("log", text)
        return self.root

    def _add_workflow(
        self, number: int, parent: PhaseNode | None, name: str, phases: list[str]
    ) -> WorkflowNode:
        workflow = self.workflows[number] = WorkflowNode(number, parent, name)
        for title in phases:
            workflow.phase(title, declared=True)
        self._attach(workflow)
        return workflow

    def _issued(self, event: ev.CallIssued) -> AgentNode:
        phase = self.workflows[event.script].phase(event.phase)
        known = self.agents.get(event.call)
        agent = self.agents[event.call] = known or AgentNode(event.call, phase)
        agent.parent, agent.label, agent.line, agent.marks = phase, event.label, event.line, event.marks
        agent.agent_type = event.agent_type or "general"
        if agent.status in FINISHED:
            paid_for_now = self._continued and agent.spans[-1][0] >= self._began
            agent.reused = agent.reused or not (paid_for_now or agent.status == "skipped")
            self.reused += agent.reused
            self._report_failure(agent)
        elif not known or agent.status == "stopped":  # else it is in flight, and carries on
            agent.status, agent.model = "queued", event.model
            self._do(agent, "queued")
        for refusal in agent.refusals:
            self._say("error", f"{agent.label}: {refusal}", cause=refusal)
        for call in agent.cut_short:
            self._report_cut_short_tool(agent, call)
        self._attach(agent)
        return agent

    def _started(self, agent: AgentNode, event: ev.CallStarted) -> AgentNode:
        agent.model = event.model
        self._move(agent, "running")
        self._do(agent, "model")
        return agent

    def _update(self, agent: AgentNode, event: ev.CallEvent) -> AgentNode:
        match event:
            case ev.WaitChanged():
                before = [doing for _, doing in agent.spans[-2:] if doing != "waiting"]
                self._do(agent, "waiting" if event.wait else before[-1])
                agent.wait = event.wait
            case ev.UsageBilled():
                self._bill(agent, event.usage)
            case ev.AnswerReused():
                self.reused, self.saved = self.reused + 1, self.saved + event.saved
                agent.reused, agent.reused_from = True, event.run
                self._savings[agent.call] = event.saved
            case ev.WorktreeAssigned():
                agent.worktree = event.worktree
            case ev.CallAbandoned() if agent.status in ("queued", "running"):
                self._stop(agent)
            case ev.CallReopened():
                if self._savings.pop(agent.call, None):
                    self.saved = sum(self._savings.values(), Usage())
                live = self._shown(agent)
                if live and agent.status in FINISHED:
                    self.log.append(
                        TranscriptLine("log", tr("{label} runs again.", label=agent.label), event.time)
                    )
                self._move(agent, "queued" if live else "stopped")
                self._do(agent, "queued" if live else "nothing")
                agent.failure, agent.summary, agent.reused, agent.reused_from = None, "", False, ""
                agent.fields = {}
                if not event.keep:
                    agent.attempt, agent.attempt_usage = agent.attempt + 1, Usage()
                    agent.turns = agent.tools = agent.repairs = 0
                    agent.cut_short = ()
                    agent.refusals, agent.tool, agent.worktree, agent.changed = (), "", "", False
        return agent

    def _finished(self, agent: AgentNode, event: ev.CallFinished) -> AgentNode:
        agent.failure, agent.summary, agent.changed = event.failure, event.summary, bool(event.worktree)
        agent.fields = event.fields
        if not event.failure:
            self._move(agent, "completed")
        else:
            self._move(agent, "skipped" if event.failure.reason == "skipped" else "failed")
        self._do(agent, "nothing")
        self._report_failure(agent, news=True)  # even if it failed in the same way before a retry
        return agent

    def _said(self, agent: AgentNode, event: ev.MessageRecorded) -> AgentNode:
        agent.turns += event.turn
        agent.tools += event.calls
        agent.repairs += event.repair
        if event.cut_short:
            agent.cut_short += (f"{agent.tool} {agent.subject}".strip(),)
            self._report_cut_short_tool(agent, agent.cut_short[-1])
        if event.tool:
            agent.tool, agent.subject = event.tool, event.subject
        if event.usage:
            self._bill(agent, event.usage)
        if event.refusal:
            agent.refusals += (event.refusal,)
            self._say("error", f"{agent.label}: {event.refusal}", cause=event.refusal)
        if agent.status == "running":
            self._do(agent, event.doing)
        return agent

    def _end(self, event: ev.PassEnded) -> None:
        self._earlier_seconds = self.seconds(event.time)
        self.ended, self.pausing = event, False
        self._findings = count_findings(event.result)
        self.questions.clear()
        self.pass_ends.append((self._earlier_seconds, event.status))
        self._words.sum_up(self.updated)
        nodes: list[AgentNode | WorkflowNode] = [*self.agents.values(), *self.workflows.values()]
        for node in nodes:
            if node.status in ("queued", "running"):
                if event.status == "interrupted" and _reports_late(node):
                    self._bill(node, Usage(cost=None))
                self._stop(node)
        self.root.status = event.status if event.status in ("completed", "failed") else "stopped"

    def _note_file(self, path: str) -> None:
        if path and path not in self._files:
            self._files.add(path)
            self.files.append(path)

    def _bill(self, agent: AgentNode, usage: Usage) -> None:
        agent.usage = usage if agent.usage is NOTHING else agent.usage + usage
        agent.attempt_usage = agent.usage if agent.attempt == 1 else agent.attempt_usage + usage
        self.usage += usage
        if self.updated >= self._day_end:
            self._day = midnight(self.updated)
            self._day_end, self._day_usage = midnight(self._day + 30 * 3600), Usage()
        self._day_usage += replace(usage, cost=0) if usage.cost is None else usage
        if usage.cost is None:
            self.unpriced_tokens += usage.tokens
        else:
            self.known_cost += usage.cost

    def _report_failure(self, agent: AgentNode, *, news: bool = False) -> None:
        if (failure := agent.failure) and self._shown(agent):
            skipped = agent.status == "skipped"
            text = (
                tr("{label} was skipped: {detail}") if skipped else tr("{label} failed ({reason}): {detail}")
            )
            text = text.format(label=agent.label, reason=failure.reason, detail=failure.detail)
            self._say("log" if skipped else "error", text, failure.detail, news=news)

    def _report_cut_short(self, call: int) -> None:
        if command := self._cut_short.get(call):
            text = tr("The command `{command}` was running when the run stopped, so its outcome is unknown.")
            self._say("error", text.format(command=command))

    def _report_cut_short_tool(self, agent: AgentNode, call: str) -> None:
        """Logs a tool call whose outcome is unknown. It is no error, since the agent can find out."""
        text = tr("{label} was told that the outcome of `{call}` is unknown, as the run stopped during it.")
        self._say("log", text.format(label=agent.label, call=call))

    def _say(self, kind: LineKind, text: str, cause: str = "", *, news: bool = False) -> None:
        self._words.say(TranscriptLine(kind, text, self.updated), cause, news=news)

    def _shown(self, agent: AgentNode) -> bool:
        """Whether this pass has issued it."""
        workflow = agent.parent.parent
        return self.workflows.get(workflow.number) is workflow

    def _do(self, agent: AgentNode, doing: Doing) -> None:
        agent.wait = None
        if not agent.spans or agent.spans[-1][1] != doing:
            agent.spans.append((self.updated, doing))

    def _stop(self, node: AgentNode | WorkflowNode) -> None:
        self._move(node, "stopped")
        if isinstance(node, AgentNode):
            self._do(node, "nothing")

    def _attach(self, node: AgentNode | WorkflowNode) -> None:
        if node.parent:
            node.parent.entered = True
            node.parent.children.append(node)
            _count(node, None, node.status)

    def _move(self, node: AgentNode | WorkflowNode, status: NodeStatus) -> None:
        _count(node, node.status, status)
        node.status = status


def _reports_late(node: Node) -> TypeGuard[AgentNode]:
    """Whether it is an outside agent at work, whose cost a crash leaves unknown."""
    return isinstance(node, AgentNode) and node.status == "running" and is_outside(node.model)


def _count(node: AgentNode | WorkflowNode, was: NodeStatus | None, now: NodeStatus) -> None:
    if node.parent:
        for counts in node.parent.tallies if isinstance(node, AgentNode) else node.parent.tallies[:1]:
            counts[now] += 1
            if was:
                counts[was] -= 1


def midnight(when: float) -> float:
    return datetime.datetime.combine(datetime.date.fromtimestamp(when), datetime.time.min).timestamp()


def _subject(args: Json, commands: list[str]) -> str:
    """The longest text among the arguments, other than a command or key, says best what a run is about."""
    if isinstance(args, dict):
        args = {key: part for key, part in args.items() if key not in commands}
    values = args.values() if isinstance(args, dict) else [] if args is None else [as_text(args)]
    return one_line(
        max((value for value in values if isinstance(value, str) and value != "."), key=len, default="")
    )


@dataclass(frozen=True, slots=True)
class RunUpdate:
    """Newly stored events of a run, and the nodes they changed."""

    view: RunView
    events: list[ev.Event]
    nodes: list[Node]


def fold(view: RunView, events: list[ev.Event]) -> RunUpdate:
    fresh = [event for event in events if event.seq > view.seq]
    return RunUpdate(view, fresh, list(dict.fromkeys(filter(None, map(view.apply, fresh)))))
