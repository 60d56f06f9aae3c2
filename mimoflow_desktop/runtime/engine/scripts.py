"""The scripts of one pass, root and children. One steps at a time, so that their order replays."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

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
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import Json, as_text, clip, one_line
from mimoflow_desktop.runtime.engine.children import Miswired, child_place, find_child
from mimoflow_desktop.runtime.engine.scene import Job, Scene, Scope
from mimoflow_desktop.runtime.primitives.agent import model_for
from mimoflow_desktop.runtime.primitives.options import marks_of, misshapen
from mimoflow_desktop.runtime.record.journal import call_key
from mimoflow_desktop.script.execution.process import ScriptProcess, running_script
from mimoflow_desktop.script.execution.protocol import (
    Answer,
    Call,
    Dropped,
    Fault,
    Log,
    Phase,
    Returned,
    Step,
    Threw,
)
from mimoflow_desktop.script.source import Script

LOG_CHARS = 20_000
BREATH = 200  # of a step's output, after which the window and other runs get a turn


@dataclass(eq=False)
class Frame:
    """A script that is running."""

    scope: Scope
    process: ScriptProcess
    closer: AsyncExitStack
    caller: tuple[Frame, Call] | None = None
    phase: str = ""
    open: dict[int, tuple[Call, Job | Frame | None]] = field(default_factory=dict)

    def lineage(self) -> list[Script]:
        return [*(self.caller[0].lineage() if self.caller else []), self.scope.script]

    def at(self, call: Call) -> str:
        return f"{self.scope.script.file}:{call.line}:{call.column}"


class Scripts:
    def __init__(self, scene: Scene, root: Frame) -> None:
        self.scene, self._root = scene, root
        self.end: Returned | Threw | None = None
        self.jobs: dict[int, Job] = {}  # by record
        self._frames = {0: root}
        self._numbered = 0
        self._due: deque[tuple[Frame, Answer | tuple[Call, str]]] = deque()  # children to start or report

    async def start(self, args: Json) -> None:
        await self._start(self._root, args)
        await self._settle()

    async def deliver(self, finished: CallFinished) -> None:
        """Hands over one result, and returns when every script is idle again."""
        job = self.jobs.pop(finished.call)
        self._due.append((self._frames[job.scope.number], _answer(job, finished)))
        await self._settle()

    async def close(self) -> None:
        await asyncio.gather(*(frame.closer.aclose() for frame in self._frames.values()))

    async def _settle(self) -> None:
        while self._due and not self.end:
            frame, due = self._due.popleft()
            if frame.scope.number not in self._frames:
                continue
            if isinstance(due, Answer):
                del frame.open[due.id]
                await self._take(frame, await frame.process.deliver(due, self.scene.replay.moment()))
                continue
            try:
                await self._start_child(frame, *due)
            except Miswired as error:
                self.end = Threw(f"{frame.at(due[0])}: {error}")

    async def _start(self, frame: Frame, args: Json) -> None:
        budget = self.scene.options.budget_tokens
        await self._take(frame, await frame.process.start(args, budget, self.scene.replay.moment()))

    async def _take(self, frame: Frame, step: Step) -> None:
        add, number = self.scene.recorder.add, frame.scope.number
        for count, item in enumerate(step.output, 1):
            if not count % BREATH:
                await asyncio.sleep(0)
            match item:
                case Call() if problem := misshapen(item.args):
                    text = tr(
                        "{item}: What {kind}() was given is wrong as JSON: {problem}",
                        item=frame.at(item),
                        kind=item.kind,
                        problem=problem,
                    )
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
                case Log() | Fault():
                    add(LineLogged(number, clip(item.text, LOG_CHARS), error=isinstance(item, Fault)))
        if step.end:
            await self._finish(frame, step.end)

    def _issue(self, frame: Frame, call: Call) -> Job:
        scene, scope, options = self.scene, frame.scope, call.args.get("options") or {}
        key = call_key(call.kind, scope.folder.relative_to(scene.workspace).as_posix(), call.args)
        issued = CallIssued(0, call.kind, key, scope.number, line=call.line)
        if call.kind in AGENT_KINDS:
            name = options.get("label") or call.args.get("prompt") or call.args.get("name") or call.kind
            issued.label = one_line(as_text(name), 200 if options.get("label") else 60)
            issued.agent_type = one_line(as_text(options.get("agentType") or ""))
            issued.phase = as_text(options.get("phase") or frame.phase)
            issued.model, issued.marks = model_for(scene, scope, options.get("model")), marks_of(options)
        # An agent's prompt is kept once, in its conversation, and a file's content in the file.
        issued.body = {name: value for name, value in call.args.items() if name not in ("prompt", "content")}
        record = scene.replay.issue(issued)
        scene.live_tokens += record.tokens
        self.jobs[record.id] = Job(record, call, scope, issued.label or scope.script.meta.name, issued.model)
        return self.jobs[record.id]

    async def _start_child(self, parent: Frame, call: Call, phase: str) -> None:
        scene, above = self.scene, parent.scope
        self._numbered += 1
        name = one_line(as_text(call.args.get("ref")), 60)  # until its script has been read
        started = ChildStarted(self._numbered, above.number, phase, name, call.line)
        closer = AsyncExitStack()
        try:
            folder, width = await asyncio.to_thread(child_place, call, above.folder)
            script, args = await asyncio.to_thread(
                find_child, call, above.folder, parent.lineage(), scene.limits
            )
            started.name, started.phases = script.meta.name, [each.title for each in script.meta.phases]
            if len(self._frames) > scene.limits.children:
                raise Refused(
                    tr(
                        "{children} child workflows are running already (limits.children).",
                        children=scene.limits.children,
                    )
                )
            process = await closer.enter_async_context(running_script(script, scene.limits))
        except Refused as refused:
            scene.recorder.add(started)
            scene.recorder.add(ChildEnded(started.script, str(refused)))
            self._due.append((parent, Answer(call.id)))
            return
        scene.recorder.add(started)
        model = above.model if scene.options.model_chosen else model_for(scene, above, script.meta.model)
        slots = (Slots(width), *above.slots) if width else above.slots
        child = Frame(Scope(started.script, script, folder, model, slots), process, closer, (parent, call))
        self._frames[started.script] = child
        parent.open[call.id] = (call, child)
        await self._start(child, args)

    async def _finish(self, frame: Frame, end: Returned | Threw) -> None:
        add = self.scene.recorder.add
        for call, _ in frame.open.values():
            if isinstance(end, Returned) and call.kind != "timer":
                text = tr(
                    "{call}: {kind}() was cancelled: the script returned without awaiting it.",
                    call=frame.at(call),
                    kind=call.kind,
                )
                add(LineLogged(frame.scope.number, text, error=True))
        if not frame.caller:
            self.end = end
            return
        await self._drop(frame)
        add(ChildEnded(frame.scope.number, end.text if isinstance(end, Threw) else None))
        parent, call = frame.caller
        parent.open[call.id] = (call, None)
        self._due.append((parent, Answer(call.id, end.value if isinstance(end, Returned) else None)))

    async def _drop(self, what: Job | Frame | None) -> None:
        if isinstance(what, Job):
            del self.jobs[what.record.id]
            self.scene.replay.forget(what.record)
            if what.task:
                what.task.cancel()
            if what.record.is_agent:
                self.scene.recorder.add(CallAbandoned(what.record.id))
        elif what:
            for _, inner in what.open.values():
                await self._drop(inner)
                if isinstance(inner, Frame):
                    self.scene.recorder.add(ChildEnded(inner.scope.number, tr("Its caller ended first.")))
            await what.closer.aclose()
            del self._frames[what.scope.number]


def _answer(job: Job, finished: CallFinished) -> Answer:
    failure = finished.failure
    if failure and failure.throws:
        return Answer(job.call.id, error=failure.detail)
    return Answer(job.call.id, finished.body, None, failure.detail if failure else None, finished.worktree)
