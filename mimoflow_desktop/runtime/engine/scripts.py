"""The scripts of one pass, root and children. One steps at a time, so that their order replays."""

from __future__ import annotations

import asyncio
from collections import Counter, deque
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import (
    AGENT_KINDS,
    CallAbandoned,
    CallFinished,
    CallIssued,
    ChildEnded,
    ChildStarted,
    LineLogged,
    PhaseEntered,
    ScriptsRestarted,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import Json, as_text, clip, one_line
from mimoflow_desktop.runtime.context.call import CallContext, Scope
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.engine.children import Miswired, find_child
from mimoflow_desktop.runtime.primitives.agents import model_for
from mimoflow_desktop.runtime.primitives.options import marks_of
from mimoflow_desktop.runtime.primitives.table import CALLS, PRIMITIVES
from mimoflow_desktop.runtime.record.journal import call_key
from mimoflow_desktop.script.execution.process import ScriptProcess, running_script
from mimoflow_desktop.script.execution.protocol import (
    Call,
    CallResult,
    CaughtError,
    Dropped,
    Log,
    Phase,
    Returned,
    Step,
    Threw,
)
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.script.vocabulary import WORKFLOW

LOG_CHARS = 20_000
ITEMS_PER_TURN = 200  # of a step's output, after which the window and other runs get a turn


@dataclass(eq=False)
class RunningScript:
    """A script that is running, with the calls that it has open."""

    scope: Scope
    process: ScriptProcess
    closer: AsyncExitStack
    caller: tuple[RunningScript, Call] | None = None
    phase: str = ""
    open: dict[int, tuple[Call, CallContext | RunningScript | None]] = field(default_factory=dict)

    def lineage(self) -> list[Script]:
        return [*(self.caller[0].lineage() if self.caller else []), self.scope.script]


class Scripts:
    """Hands results to the scripts, and enters the calls that they make in the journal."""

    def __init__(self, run: RunContext, root: RunningScript) -> None:
        self.run, self._root = run, root
        self.end: Returned | Threw | None = None
        self.calls: dict[int, CallContext] = {}  # by record
        self.carried: dict[int, CallContext] = {}  # from before a restart, and not yet asked for again
        self._issued: set[int] = set()
        self._slots: dict[tuple[str, int], Slots] = {}  # of each child, which it finds again after a restart
        self._children: Counter[str] = Counter()
        self._frames = {0: root}
        self._numbered = 0
        # Results to hand over, and children to start, each with its phase.
        self._due: deque[tuple[RunningScript, CallResult | tuple[Call, str]]] = deque()

    async def start(self, args: Json) -> None:
        await self._start(self._root, args)
        await self._settle()

    async def restart(self) -> None:
        """Replaces all scripts with a root that has yet to start. Calls in flight carry on meanwhile."""
        run, scope, closer = self.run, self._root.scope, AsyncExitStack()
        await self.close()
        process = await closer.enter_async_context(running_script(scope.script, run.limits))
        self._root = RunningScript(scope, process, closer)
        self._frames, self._numbered, self.end = {0: self._root}, 0, None
        self._due.clear()
        self._children.clear()
        calls, self.calls = self.carried | self.calls, {}
        self.carried = {id: call for id, call in calls.items() if not (call.task and call.task.done())}
        run.replay = run.new_replay(in_flight={id for id, call in self.carried.items() if call.task})
        run.recorder.add(ScriptsRestarted())

    def find(self, call_id: int) -> CallContext | None:
        return self.calls.get(call_id) or self.carried.get(call_id)

    def drop_carried(self, call_ids: list[int]) -> None:
        for call_id in call_ids:
            if call := self.carried.pop(call_id, None):
                self._abandon(call)

    async def deliver(self, finished: CallFinished) -> None:
        """Hands over one result, and returns when every script is idle again."""
        call = self.calls.pop(finished.call)
        self._due.append((self._frames[call.scope.number], _answer(call, finished)))
        await self._settle()

    async def close(self) -> None:
        await asyncio.gather(*(frame.closer.aclose() for frame in self._frames.values()))

    async def _settle(self) -> None:
        while self._due and not self.end:
            frame, due = self._due.popleft()
            if frame.scope.number not in self._frames:
                continue
            if isinstance(due, CallResult):
                del frame.open[due.id]
                await self._take_step(frame, await frame.process.deliver(due, self.run.replay.moment()))
                continue
            try:
                await self._start_child(frame, *due)
            except Miswired as error:
                self.end = Threw(f"{frame.scope.place_of(due[0])}: {error}")

    async def _start(self, frame: RunningScript, args: Json) -> None:
        budget = self.run.options.budget_tokens
        await self._take_step(frame, await frame.process.start(args, CALLS, budget, self.run.replay.moment()))

    async def _take_step(self, frame: RunningScript, step: Step) -> None:
        add, number = self.run.recorder.add, frame.scope.number
        for count, item in enumerate(step.output, 1):
            if not count % ITEMS_PER_TURN:
                await asyncio.sleep(0)
            match item:
                case Call() if problem := PRIMITIVES.get(item.kind, WORKFLOW).problem_with(item.args):
                    text = tr("{item}: What {kind}() was given is wrong as JSON: {problem}")
                    text = text.format(item=frame.scope.place_of(item), kind=item.kind, problem=problem)
                    await self._finish(frame, Threw(text))
                    return
                case Call(kind="workflow"):
                    frame.open[item.id] = (item, None)
                    self._due.append((frame, (item, frame.phase)))
                case Call():
                    frame.open[item.id] = (item, self._issue(frame, item))
                case Dropped() if item.id in frame.open:
                    await self._drop(frame.open.pop(item.id)[1])
                case Phase():
                    frame.phase = item.title
                    add(PhaseEntered(number, item.title))
                case Log() | CaughtError():
                    add(LineLogged(number, clip(item.text, LOG_CHARS), error=isinstance(item, CaughtError)))
        if step.end:
            await self._finish(frame, step.end)

    def _issue(self, frame: RunningScript, request: Call) -> CallContext:
        run, scope, options = self.run, frame.scope, request.args.get("options") or {}
        key = call_key(request.kind, scope.folder.relative_to(run.workspace).as_posix(), request.args)
        issued = CallIssued(0, request.kind, key, scope.number, line=request.line)
        if request.kind in AGENT_KINDS:
            name = (
                options.get("label") or request.args.get("prompt") or request.args.get("name") or request.kind
            )
            issued.label = one_line(as_text(name), 200 if options.get("label") else 60)
            issued.agent_type = one_line(as_text(options.get("agentType") or ""))
            issued.phase = as_text(options.get("phase") or frame.phase)
            scope = self._in_phase(scope, issued.phase)
            issued.model, issued.marks = model_for(run, scope, options.get("model")), marks_of(options)
        # An agent's prompt is kept once, in its conversation, and a file's content in the file.
        issued.body = {
            name: value for name, value in request.args.items() if name not in ("prompt", "content")
        }
        record = run.replay.issue(issued)
        if record.id not in self._issued:
            self._issued.add(record.id)
            run.cap.output_tokens += record.tokens
        if carried := self.carried.pop(record.id, None):
            carried.request, carried.scope, self.calls[record.id] = request, scope, carried
            return carried
        label, changes = issued.label or scope.script.meta.name, PRIMITIVES[request.kind].changes
        self.calls[record.id] = CallContext(run, record, request, scope, label, issued.model, changes)
        return self.calls[record.id]

    def _in_phase(self, scope: Scope, phase: str) -> Scope:
        """The scope with its phase's model. A child workflow keeps that of the root phase that called it."""
        chosen = "" if scope.number else self.run.options.phase_models.get(phase)
        return replace(scope, phase_model=chosen) if chosen else scope

    async def _start_child(self, parent: RunningScript, request: Call, phase: str) -> None:
        run, above = self.run, self._in_phase(parent.scope, phase)
        self._numbered += 1
        name = one_line(as_text(request.args.get("ref")), 60)  # until its script has been read
        started = ChildStarted(self._numbered, above.number, phase, name, request.line)
        closer = AsyncExitStack()
        try:
            if run.is_to_fail(above.number, request.line):
                raise Refused(tr("This failure is only a rehearsal."))
            script, args, folder, width = await asyncio.to_thread(
                find_child, request, above.folder, parent.lineage(), run
            )
            started.name, started.phases = script.meta.name, [each.title for each in script.meta.phases]
            if len(self._frames) > run.limits.children:
                text = tr("{children} child workflows are running already (limits.children).")
                raise Refused(text.format(children=run.limits.children))
            process = await closer.enter_async_context(running_script(script, run.limits))
        except Refused as refused:
            run.recorder.add(started)
            run.recorder.add(ChildEnded(started.script, str(refused)))
            self._due.append((parent, CallResult(request.id)))
            return
        run.recorder.add(started)
        model = above.model if run.options.model_chosen else model_for(run, above, script.meta.model)
        slots = (self._slots_of(request, folder, width), *above.slots) if width else above.slots
        scope = Scope(started.script, script, folder, model, slots, above.phase_model)
        child = RunningScript(scope, process, closer, (parent, request))
        self._frames[started.script] = child
        parent.open[request.id] = (request, child)
        await self._start(child, args)

    def _slots_of(self, request: Call, folder: Path, width: int) -> Slots:
        key = call_key(request.kind, folder.as_posix(), request.args)
        self._children[key] += 1
        return self._slots.setdefault((key, self._children[key]), Slots(width))

    async def _finish(self, frame: RunningScript, end: Returned | Threw) -> None:
        add = self.run.recorder.add
        for request, _ in frame.open.values():
            if isinstance(end, Returned) and request.kind != "timer":
                text = tr("{call}: {kind}() was cancelled: the script returned without awaiting it.")
                text = text.format(call=frame.scope.place_of(request), kind=request.kind)
                add(LineLogged(frame.scope.number, text, error=True))
        if not frame.caller:
            self.end = end
            return
        await self._drop(frame)
        add(ChildEnded(frame.scope.number, end.text if isinstance(end, Threw) else None))
        parent, request = frame.caller
        parent.open[request.id] = (request, None)
        self._due.append((parent, CallResult(request.id, end.value if isinstance(end, Returned) else None)))

    async def _drop(self, what: CallContext | RunningScript | None) -> None:
        if isinstance(what, CallContext):
            del self.calls[what.record.id]
            self.run.replay.forget(what.record)
            self._abandon(what)
        elif what:
            for _, inner in what.open.values():
                await self._drop(inner)
                if isinstance(inner, RunningScript):
                    self.run.recorder.add(ChildEnded(inner.scope.number, tr("Its caller ended first.")))
            await what.closer.aclose()
            del self._frames[what.scope.number]

    def _abandon(self, call: CallContext) -> None:
        if call.task:
            call.task.cancel()
        if call.record.is_agent:
            self.run.recorder.add(CallAbandoned(call.id))


def _answer(call: CallContext, finished: CallFinished) -> CallResult:
    failure = finished.failure
    if failure and (failure.throws or call.options.get("throws")):
        return CallResult(call.request.id, error=failure.detail)
    return CallResult(
        call.request.id, finished.body, None, failure.detail if failure else None, finished.worktree
    )
