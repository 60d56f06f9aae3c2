"""Random scripts, schedules, failures and crashes, played against the real journal with no I/O."""

from collections import Counter
from dataclasses import dataclass, field, replace

from hypothesis import strategies as st

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.events import (
    CallFinished,
    CallIssued,
    CallReopened,
    CallStarted,
    Failure,
    MessageRecorded,
    WorktreeAssigned,
)
from mimoflow_desktop.runtime.record.journal import Journal, Replay, call_key

TURNS = 2


@dataclass(frozen=True)
class Step:
    kind: str
    text: str
    writes: bool = False
    options: tuple = ()
    curious: bool = False  # its prompt holds the time, a random number and who has finished so far
    fallback: bool = False  # if it fails, the script calls another agent


@dataclass(frozen=True)
class Seq:
    parts: tuple


@dataclass(frozen=True)
class Par:
    parts: tuple


def _step(kind, text, writes, isolated, curious, fallback):
    isolated = isolated and kind == "agent"
    writes = kind == "writeFile" or (writes and kind in ("agent", "sh") and not isolated)
    return Step(kind, text, writes, (("isolation", "worktree"),) * isolated, curious, fallback)


KINDS = st.sampled_from(["agent"] * 4 + ["sh", "writeFile", "readFile", "timer"])
steps = st.builds(_step, KINDS, st.sampled_from("abc"), *[st.booleans()] * 4)
scripts = st.recursive(
    steps,
    lambda inner: st.builds(
        lambda kind, parts: kind(tuple(parts)),
        st.sampled_from([Seq, Par]),
        st.lists(inner, min_size=2, max_size=4),
    ),
    max_leaves=14,
)


def mapped(node, change, site=()):
    if isinstance(node, Step):
        return change(node, site)
    return replace(node, parts=tuple(mapped(part, change, (*site, at)) for at, part in enumerate(node.parts)))


def sites(node):
    found = []
    mapped(node, lambda step, site: found.append(site) or step)
    return found


class Crash(Exception):
    pass


@dataclass
class World:
    """What outlives a crash: the stored events and the project's files."""

    random: object
    fail_rate: float = 0.2
    events: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    clock: int = 0

    def journal(self):
        journal = Journal()
        for event in self.events:
            journal.apply(event)
        return journal


class Pass:
    def __init__(self, world, script, *, crash_after=None, picked=(), retry_failed=False, discarded=()):
        self.world, self.journal, self.fuse = world, world.journal(), crash_after
        self.stored = len(world.events)
        self.waiting, self.live, self.finish_order, self.received = {}, [], [], []
        self.claims = {}  # record id to (site, step, the records of the writes received by then)
        self.before_live, self.work, self.done = None, Counter(), False
        try:
            for call in self.journal.to_reopen(picked, retry_failed, discarded, ["readFile", "timer"]):
                self.emit(CallReopened(call))
            self.replay = Replay(self.journal, self.emit, 0, 7)
            self.play(script)
        except Crash:
            del world.events[world.random.randint(self.stored, len(world.events)) :]

    def emit(self, event):
        if self.fuse is not None:
            self.fuse -= 1
            if self.fuse < 0:
                raise Crash
        event.seq = len(self.world.events) + 1
        self.world.events.append(event)
        self.journal.apply(event)

    def commit(self):
        fresh, self.stored = self.world.events[self.stored :], len(self.world.events)
        for event in fresh:
            if isinstance(event, CallFinished):
                self.replay.offer(event)

    def play(self, script):
        self.moment = self.replay.moment()
        self.start(script, (), lambda: setattr(self, "done", True))
        while not self.done:
            if finished := self.replay.deliver():
                self.moment = self.replay.moment()
                self.waiting.pop(finished.call)(finished)
                continue
            if self.before_live is None:
                self.before_live = dict(self.claims)
            self.live += [self.perform(record) for record in self.replay.go_live()]
            assert self.live or self.stored < len(self.world.events), "the script waits for nothing"
            if not self.live or self.world.random.random() < 0.3:
                self.commit()
            elif next(chosen := self.world.random.choice(self.live), "ended") == "ended":
                self.live.remove(chosen)
        self.commit()
        if self.before_live is None:
            self.before_live = dict(self.claims)

    def start(self, node, site, then):
        if isinstance(node, Step):
            self.call(node, site, then)
        elif isinstance(node, Seq):

            def go(at):
                then() if at == len(node.parts) else self.start(
                    node.parts[at], (*site, at), lambda: go(at + 1)
                )

            go(0)
        else:
            left = set(range(len(node.parts)))
            for at, part in enumerate(node.parts):
                self.start(part, (*site, at), lambda at=at: left.remove(at) or left or then())

    def call(self, step, site, then):
        prompt = (
            step.text + "!" * step.writes + (str((self.moment, self.finish_order)) if step.curious else "")
        )
        key = call_key(step.kind, ".", {"prompt": prompt, "options": dict(step.options)})
        record = self.replay.issue(CallIssued(0, step.kind, key))
        self.claims[record.id] = (site, step, list(self.received))

        def settled(finished):
            self.finish_order.append(site)
            if step.writes and record.marked:
                self.received.append(record.id)
            if finished.failure and step.fallback:
                self.call(Step("agent", step.text + " instead"), (*site, "fallback"), then)
            else:
                then()

        self.waiting[record.id] = settled

    def perform(self, record):
        world, step = self.world, self.claims[record.id][1]
        mine = [e for e in world.events[record.since :] if getattr(e, "call", None) == record.id]
        if not record.began:
            self.emit(CallStarted(record.id))
        if "isolation" in dict(step.options) and not record.worktree:
            self.emit(WorktreeAssigned(record.id, f"worktree-{len(world.events)}"))
        for turn in range(sum(isinstance(event, MessageRecorded) for event in mine), TURNS):
            yield
            self.work[record.id] += 1
            if step.writes and turn == 0:
                self.replay.before_change(record)
                self.commit()
                world.files["last"] = world.files[step.text[0]] = step.text
            self.emit(MessageRecorded(record.id, usage=Usage(output=3), turn=True, subject=str(turn)))
        yield
        world.clock += 1
        failed = step.kind != "timer" and world.random.random() < world.fail_rate
        failure = Failure("actor-error", "scripted") if failed else None
        seed = world.random.getrandbits(32)
        self.emit(
            CallFinished(record.id, world.clock, seed, record.tokens, failure, body=(step.text, step.options))
        )
