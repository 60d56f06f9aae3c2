"""The rules of resume, free of I/O. Real runs, the preview and the property tests all decide here.

`docs/reference/resume.md` gives the rules in words, under the same names.
"""

import hashlib
import heapq
import random
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

import msgspec

from mimoflow_desktop.core.conversation import Briefing
from mimoflow_desktop.core.events import (
    AGENT_KINDS,
    AgentBriefed,
    AnswerReused,
    CallEvent,
    CallFinished,
    CallIssued,
    CallReopened,
    CallsRetired,
    CallStarted,
    ChangeStarted,
    Event,
    MessageRecorded,
    QuestionClosed,
    UsageBilled,
    UserMessageQueued,
    WorktreeAssigned,
)
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.execution.protocol import Moment

NOT_IN_KEY = frozenset(("label", "phase", "timeoutMs", "timeout_ms", "stallMs", "retry"))


def call_key(kind: str, folder: str, args: dict[str, Json]) -> str:
    """The hash by which a call finds its record. It is stored, so any change makes users pay again."""
    options = {name: value for name, value in (args.get("options") or {}).items() if name not in NOT_IN_KEY}
    written = msgspec.json.encode([kind, folder, args | {"options": options}], order="sorted")
    return hashlib.blake2b(written, digest_size=16).hexdigest()


@dataclass(slots=True, eq=False)
class CallRecord:
    """One call, over all passes. Positions are those of the run's events."""

    id: int
    kind: str
    key: str
    first_issued: int
    last_issued: int
    marked: bool = False  # it has begun to change files
    retired: int = 0  # its position, once it is stale
    model: str = ""  # one that a person picked for it
    notes: list[str] = field(default_factory=list)  # from a person, and not yet read
    retries: int = 0
    tokens: int = 0  # with those of its retries
    # The rest belongs to the current attempt, which began at `since`.
    since: int = 0
    began: bool = False
    briefing: str = ""
    worktree: str = ""
    allowed: tuple[str, ...] = ()  # the keys of the approvals that a person has granted
    answer: Json = msgspec.UNSET  # a person's, which a pause may have kept from reaching the call
    taken_up: bool = False  # after it had finished, so others may have used its worktree
    finished: CallFinished | None = None

    @property
    def is_agent(self) -> bool:
        return self.kind in AGENT_KINDS

    @property
    def failed(self) -> bool:
        return self.finished is not None and (self.finished.failure is not None or self.finished.nonzero)

    @property
    def skipped(self) -> bool:
        return bool(self.finished and self.finished.failure and self.finished.failure.reason == "skipped")


class Journal:
    """Every record of a run, folded from its events."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.records: dict[int, CallRecord] = {}
        self.briefings: dict[str, Briefing] = {}
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        if isinstance(event, CallIssued) and event.call not in self.records:
            self.records[event.call] = CallRecord(event.call, event.kind, event.key, event.seq, event.seq)
        elif isinstance(event, CallsRetired):
            self._retire(event.calls, event.seq)
        elif isinstance(event, CallEvent):
            self._update(self.records[event.call], event)

    def _update(self, record: CallRecord, event: CallEvent) -> None:
        match event:
            case CallIssued():
                record.last_issued = event.seq
            case CallStarted():
                record.began = True
            case MessageRecorded(usage=usage) | UsageBilled(usage=usage) if usage:
                record.tokens += usage.output
            case AnswerReused():
                record.tokens += event.saved.output
            case UserMessageQueued():
                record.notes.append(event.text)
            case MessageRecorded(heard=True):
                del record.notes[0]
            case AgentBriefed():
                record.briefing = event.digest
                if event.body:
                    self.briefings[event.digest] = event.body
            case QuestionClosed() if event.allows:
                record.allowed += (event.allows,)
            case QuestionClosed():
                record.answer = event.answer
            case WorktreeAssigned():
                record.worktree = event.worktree
            case ChangeStarted():
                record.marked = True
                self._retire(event.retired, event.seq)
            case CallFinished():
                record.finished = event
            case CallReopened():
                record.finished, record.model = None, event.model or record.model
                record.retries, record.taken_up = record.retries + 1 if event.retry else 0, event.keep
                if not event.keep:
                    record.since, record.began, record.allowed = event.seq, False, ()
                    record.answer = msgspec.UNSET
                    record.tokens *= event.retry
                    record.briefing = record.worktree = ""

    def _retire(self, calls: list[int], seq: int) -> None:
        for call in calls:
            self.records[call].retired = seq

    def to_reopen(
        self,
        picked: Collection[int],
        retry_failed: bool,
        discarded: Collection[str],
        free_kinds: Collection[str],
        loose_ends: bool = True,
    ) -> list[int]:
        """The calls that a resume runs afresh: loose ends, discarded worktrees' agents, and those picked.

        A loose end is a failure or a free call that finished after the last call of any other sort was made.
        Whoever picks agents wants those alone, so loose ends then stand.
        """
        records = [record for record in self.records.values() if not record.retired]
        loose = {
            record
            for record in records
            if loose_ends
            and not picked
            and (record.kind in free_kinds or (record.failed and not record.skipped))
        }
        built_until = max((record.last_issued for record in records if record not in loose), default=0)
        return [
            record.id
            for record in records
            if record.id in picked
            or record.worktree in discarded
            or (retry_failed and record.is_agent and record.failed)
            or (record in loose and record.finished and record.finished.seq > built_until)
        ]


class Replay:
    """One pass over a journal. `emit` must number each event and apply it to the journal at once."""

    def __init__(
        self,
        journal: Journal,
        emit: Callable[[Event], None],
        epoch_ms: int,
        seed: int,
        in_flight: Collection[int] = (),
    ) -> None:
        """`in_flight` are the calls that carry on from before the scripts were restarted."""
        self._journal, self._emit, self._in_flight = journal, emit, in_flight
        self._unclaimed: defaultdict[str, deque[CallRecord]] = defaultdict(deque)
        for record in journal.records.values():
            if not record.retired:
                self._unclaimed[record.key].append(record)
        self._awaited: set[int] = set()
        self._results: list[tuple[int, int]] = []
        self._not_started: list[CallRecord] = []
        self._changed_until = 0
        self._now_ms, self._spent, self._seeds = epoch_ms, 0, random.Random(seed)

    def issue(self, issued: CallIssued) -> CallRecord:
        """Gives a call the oldest unclaimed record with its key that is not stale, or else a new one."""
        candidates, stale = self._unclaimed[issued.key], []
        while candidates and candidates[0].first_issued < self._changed_until:
            stale.append(candidates.popleft().id)
        if stale:
            self._emit(CallsRetired(stale))
        if candidates:
            issued.call, issued.body = candidates.popleft().id, None
        else:
            issued.call = len(self._journal.records) + 1
        self._emit(issued)
        record = self._journal.records[issued.call]
        self._awaited.add(record.id)
        if record.finished:
            self.offer(record.finished)
        else:
            self._not_started.append(record)
        return record

    def offer(self, finished: CallFinished) -> None:
        """Lets a result be delivered. A live call's is offered only once it is stored."""
        heapq.heappush(self._results, (finished.seq, finished.call))

    def forget(self, record: CallRecord) -> None:
        self._awaited.discard(record.id)

    def deliver(self) -> CallFinished | None:
        """The earliest finished result that a script awaits. It sets the clock. Ask when all are idle."""
        while self._results:
            record = self._journal.records[heapq.heappop(self._results)[1]]
            if record.id in self._awaited and (finished := record.finished):
                self._awaited.remove(record.id)
                if record.marked:
                    self._changed_until = max(self._changed_until, finished.seq)
                self._now_ms = max(self._now_ms, finished.at_ms)
                self._spent += finished.tokens
                self._seeds.seed(finished.seed)
                return finished
        return None

    def go_live(self) -> list[CallRecord]:
        """The calls to start, once `deliver` has run out."""
        records, self._not_started = self._not_started, []
        return [record for record in records if record.id in self._awaited and not record.finished]

    def moment(self) -> Moment:
        """What a script's next step sees. Each step draws its own seed, so sibling scripts differ."""
        return Moment(self._now_ms, self._seeds.getrandbits(32), self._spent)

    def before_change(self, record: CallRecord) -> None:
        """Retires all unclaimed records. Store what this emits before the call changes anything."""
        unclaimed = []
        if record.id not in self._in_flight:  # or the recorded work was done beside it already
            unclaimed = [each.id for records in self._unclaimed.values() for each in records]
            self._unclaimed.clear()
        if unclaimed or not record.marked:
            self._emit(ChangeStarted(record.id, unclaimed))
