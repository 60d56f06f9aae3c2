"""The record of a run: events that are appended and never changed. This is a stored format.

A run is one or more passes, each from `PassStarted` to `PassEnded`. An event's `body` is the bulky part
that only some readers need; the store leaves it out unless asked. Tags and field names are
stored, so they never change, though a class may be renamed.
"""

from typing import Literal

from msgspec import UNSET, Struct

from mimoflow_desktop.core.conversation import Briefing, Message, Usage, Wait
from mimoflow_desktop.core.errors import PauseCause
from mimoflow_desktop.core.questions import InboxItem
from mimoflow_desktop.core.titles import readable
from mimoflow_desktop.core.values import Json

Status = Literal["running", "paused", "completed", "failed", "cancelled", "interrupted"]
Reason = Literal[
    "spawn-reject", "timeout", "actor-error", "over-cap", "no-deliverable", "check-failed", "skipped", "error"
]
Mark = Literal["schema", "worktree", "read-only", "check"]
AGENT_KINDS = ("agent", "skill")
LAST_RUN = "last"  # for `RunOptions.reuse`: the workflow's latest run in the same workspace


class RunOptions(Struct, frozen=True, omit_defaults=True):
    """What the user chose. It holds for later resumes; whatever is not here follows the settings."""

    model: str = ""
    model_chosen: bool = False  # by the user, so it outranks a script's `meta.model`
    phase_models: dict[str, str] = {}  # by the phase's title; each outranks the models that a script names
    effort: str = ""  # for agents that name none
    reuse: str = ""  # an earlier run whose answers it may take: its id, or `LAST_RUN`
    allow: list[str] = []
    limits: dict[str, float] = {}
    budget_tokens: int | None = None
    from_uncommitted: bool = False  # worktrees start from the uncommitted changes, not from HEAD
    setup: str = ""  # an approved command that prepares each new worktree
    follows: str = ""  # the worktree whose agent this run takes up, for a reviewer
    follows_tip: str = ""  # that worktree's last commit when the reviewer wrote
    parent: str = ""  # the run in whose thread this follow-up stands
    tag: str = ""  # by which a program that started it finds it again
    dialect: Literal["", "mimo", "claude"] = ""  # of an inline script whose `meta` names none
    approved: list[str] = []  # digests of the scripts that a schedule gave its permissions to
    wide: bool = False  # the user has agreed to a large fan-out
    failing: tuple[int, int] | None = None  # for a dry run: a line, and which of its calls fails, from 1


class Failure(Struct, frozen=True, omit_defaults=True):
    reason: Reason
    detail: str
    throws: bool = False  # in the script, instead of giving null


class BaseEvent(Struct, tag_field="event", omit_defaults=True, kw_only=True):
    seq: int = 0
    time: float = 0.0


class PassStarted(BaseEvent, tag="Started"):
    name: str
    source: str
    path: str
    workspace: str
    options: RunOptions
    epoch_ms: int  # with `seed`, where the script's clock and randomness start: the same in every pass
    seed: int
    phases: list[str] = []
    args: Json = UNSET
    head: str = ""  # the project's commit
    dry: bool = False
    inode: str = ""  # of the workspace, by which it is recognised after a move
    commands: list[str] = []  # the names of the arguments that are shell commands
    passwords: list[str] = []  # and of those that are passwords
    attended: bool = False  # a person can be asked, so the pass waits for answers
    workflow: str = ""  # its title
    asked: str = ""  # in the first pass: what the run was asked to do, as a title


class ScriptsRestarted(BaseEvent, tag="ScriptsRestarted"):
    """For a retry, the pass runs its scripts again from the top. Calls in flight carry on."""


class OptionsChanged(BaseEvent, tag="Adjusted"):
    options: RunOptions


class PauseRequested(BaseEvent, tag="Pausing"):
    """The run will pause once its requests and tools in flight have ended."""

    why: str


class PassEnded(BaseEvent, tag="Ended"):
    status: Status
    result: Json = None
    error: str | None = None
    cause: PauseCause | None = None


class PhaseEntered(BaseEvent, tag="Entered"):
    """`script` numbers the workflows of a pass, here and below. The root is 0."""

    script: int
    phase: str


class LineLogged(BaseEvent, tag="Logged"):
    script: int
    text: str
    error: bool = False


class ChildStarted(BaseEvent, tag="ChildStarted"):
    script: int
    parent: int
    phase: str
    name: str
    line: int
    phases: list[str] = []


class ChildEnded(BaseEvent, tag="ChildEnded"):
    script: int
    error: str | None = None


class CallsRetired(BaseEvent, tag="Retired"):
    calls: list[int]


class CallEvent(BaseEvent):
    call: int


class CallIssued(CallEvent, tag="Issued"):
    """A script made this call: for the first time, or again in a later pass."""

    kind: str
    key: str
    script: int = 0
    phase: str = ""
    label: str = ""
    line: int = 0
    model: str = ""
    marks: list[Mark] = []
    agent_type: str = ""
    body: Json = None  # its arguments, the first time


class CallReopened(CallEvent, tag="Reopened"):
    """The call runs again: afresh, or with `keep` from where its conversation stands."""

    keep: bool = False
    retry: bool = False  # by its own `retry` option
    model: str = ""


class CallStarted(CallEvent, tag="Began"):
    """An agent got its turn to work, or a script's command is about to start."""

    model: str = ""


class WaitChanged(CallEvent, tag="Waited"):
    wait: Wait | None = None


class AgentBriefed(CallEvent, tag="Briefed"):
    digest: str
    body: Briefing | None = None  # the first time this digest appears in the run


class MessageRecorded(CallEvent, tag="Said"):
    """One message of an agent's conversation, with what its card shows of it."""

    doing: Literal["model", "tool"] = "model"  # what the agent does next
    usage: Usage | None = None
    turn: bool = False
    calls: int = 0
    tool: str = ""
    subject: str = ""
    repair: bool = False
    heard: bool = False  # it passes on the oldest `UserMessageQueued`
    refusal: str = ""
    cut_short: bool = False  # it says that the app stopped during a tool call, whose outcome is unknown
    wrote: str = ""  # a file in the workspace
    also_wrote: list[str] = []  # the others, for a call that writes several
    body: Message | None = None


class UserMessageQueued(CallEvent, tag="Told"):
    """A person's message, which the agent reads at its next turn."""

    text: str


class QuestionAsked(CallEvent, tag="Asked"):
    question: InboxItem


class QuestionClosed(CallEvent, tag="Closed"):
    """It was answered or, if there is no `answer`, withdrawn."""

    question: str  # its id
    answer: Json = UNSET
    allows: str = ""  # the key of the approval that this grants


class UsageBilled(CallEvent, tag="Billed"):
    """A stream that was paid for but could not be used."""

    usage: Usage


class AnswerReused(CallEvent, tag="Reused"):
    """The agent's conversation, and so its answer, is a copy from an earlier run, where it cost `saved`."""

    run: str
    saved: Usage


class WorktreeAssigned(CallEvent, tag="Placed"):
    """The call has a new worktree of its own."""

    worktree: str


class ChangeStarted(CallEvent, tag="Marked"):
    """The call is about to change files, which makes the records in `retired` stale."""

    retired: list[int] = []


class CallAbandoned(CallEvent, tag="Abandoned"):
    """It stopped unfinished: its script no longer waits for it, or the run is pausing."""


class CallFinished(CallEvent, tag="Finished"):
    at_ms: int = 0
    seed: int = 0
    tokens: int = 0
    failure: Failure | None = None
    nonzero: bool = False  # a command's exit code
    cut_short: str = ""  # the command, if the app stopped during it, so that its outcome is unknown
    summary: str = ""
    fields: dict[str, str] = {}  # the first few of an agent's answer, each as a short line
    wrote: str = ""
    worktree: Json = None  # `{branch, directory, changed}`, where the call left changed work
    fingerprint: str = ""  # of what an agent started with, if one model alone gave its answer
    body: Json = None  # the value


Event = (
    PassStarted
    | ScriptsRestarted
    | OptionsChanged
    | PauseRequested
    | PassEnded
    | PhaseEntered
    | LineLogged
    | ChildStarted
    | ChildEnded
    | CallsRetired
    | CallIssued
    | CallReopened
    | CallStarted
    | WaitChanged
    | AgentBriefed
    | MessageRecorded
    | UserMessageQueued
    | QuestionAsked
    | QuestionClosed
    | UsageBilled
    | AnswerReused
    | WorktreeAssigned
    | ChangeStarted
    | CallAbandoned
    | CallFinished
)


def tag_of(kind: type[Event]) -> str:
    """The name under which events of this kind are stored."""
    return str(kind.__struct_config__.tag)


class RunSummary(Struct, frozen=True, omit_defaults=True):
    """The head of a run's view, kept beside the record so that lists need no fold."""

    id: str
    name: str
    workspace: str
    status: Status
    created: float
    updated: float
    title: str = ""  # a name that the user gave it
    asked: str = ""  # what it was asked to do, as a title
    workflow: str = ""  # the title of its workflow
    tag: str = ""
    parent: str = ""
    subject: str = ""  # what it is about, from its arguments
    path: str = ""  # of its script
    phase: str = ""
    pausing: bool = False
    agents: int = 0
    succeeded: int = 0
    failed: int = 0
    skipped: int = 0  # by a person, alone or by choosing a sample; neither `failed` nor `problems` has them
    reused: int = 0
    problems: int = 0  # failed agents and children, refused tools, errors that the script outlived
    findings: int | None = None  # in its result, if that lists findings
    asking: int = 0  # questions that wait for a person
    usage: Usage = Usage()
    saved: Usage = Usage()  # what the answers taken from an earlier run had cost there
    day: float = 0.0  # the local midnight before its latest spending
    day_usage: Usage = Usage()  # since then, with the cost of the models whose price is known
    error: str | None = None
    cause: PauseCause | None = None

    def counts_for_programs(self) -> dict[str, int]:
        """In JSON and exit codes a skipped agent is a failure too, since the result has the same gap."""
        return {
            "succeeded": self.succeeded,
            "failed": self.failed + self.skipped,
            "skipped": self.skipped,
            "problems": self.problems + self.skipped,
        }

    @property
    def shown_title(self) -> str:
        """What people know the run by, everywhere."""
        return self.title or self.asked or self.workflow_title

    @property
    def workflow_title(self) -> str:
        return self.workflow or readable(self.name)
