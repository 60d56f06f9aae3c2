"""The run as an agent's loop sees it. Every message goes into the record here."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext, suppress
from pathlib import Path

import msgspec

from mimoflow_desktop.agents import prompts
from mimoflow_desktop.agents.loop import AgentFailed, arguments_of
from mimoflow_desktop.agents.models.base import Estimate, Reserved
from mimoflow_desktop.agents.permissions.requests import Denied
from mimoflow_desktop.agents.structured import TOOL
from mimoflow_desktop.agents.tools.shell.commands import permit_command, run_command
from mimoflow_desktop.agents.tools.toolbox import describe
from mimoflow_desktop.core.conversation import (
    Briefing,
    Compacted,
    FileChange,
    Message,
    Prompt,
    Reply,
    ToolCall,
    ToolResult,
    ToolStarted,
    Usage,
    Wait,
)
from mimoflow_desktop.core.events import AgentBriefed, MessageRecorded, UsageBilled
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.engine.scene import Draft
from mimoflow_desktop.runtime.primitives.files import shown_path
from mimoflow_desktop.runtime.primitives.hosts import Host, Seat
from mimoflow_desktop.runtime.primitives.isolation import Site
from mimoflow_desktop.runtime.record.history import Conversation
from mimoflow_desktop.runtime.record.ledger import check_outcome
from mimoflow_desktop.store.runs import RunStore


class RecordedAgent:
    def __init__(self, seat: Seat, site: Site, check: str) -> None:
        self.seat, self.site = seat, site
        self.messages: list[Message] = []
        self._scene, self._job, self._call = seat.scene, seat.job, seat.job.record.id
        self._check, self._check_host = check, Host(seat)
        self._draft = self._job.draft = Draft()
        self._unanswered: dict[str, ToolCall] = {}
        self._obstacles: set[str] = set()  # its card names each once

    async def open(self, briefing: Briefing, task: Prompt) -> Briefing:
        """Starts the conversation, or takes up the stored one with the very briefing it had."""
        scene, record, recorder = self._scene, self._job.record, self._scene.recorder
        if record.briefing:
            await recorder.commit()
            self.messages += (
                await asyncio.to_thread(stored_attempt, scene.shared.runs, scene.run_id, record.id)
            )[1]
            self._unanswered = _unanswered_calls(self.messages)
            return recorder.journal.briefings[record.briefing]
        earlier: list[Message] = []
        if self.site.inherits:
            known, earlier = await asyncio.to_thread(
                stored_attempt, scene.shared.runs, *self.site.inherits, briefing=True
            )
            briefing = known or briefing
        digest = hashlib.blake2b(msgspec.json.encode(briefing), digest_size=12).hexdigest()
        recorder.add(
            AgentBriefed(record.id, digest, None if digest in recorder.journal.briefings else briefing)
        )
        for message in earlier:  # paid for in another run, so they carry no usage here
            recorder.add(MessageRecorded(record.id, body=message))
        self.messages += earlier
        self._add(Prompt(prompts.FROM_PERSON.format(text=task.text), "person") if earlier else task)
        return recorder.journal.briefings[digest]

    async def save(self, message: Message) -> None:
        self._add(message)
        with self.seat.limit.held() if self.seat.limit else nullcontext():  # the store may be stuck
            await self._scene.recorder.commit()

    def _add(self, message: Message) -> None:
        said = MessageRecorded(self._call, body=message)
        match message:
            case Reply():
                said.usage, said.turn = message.usage, True
                said.calls = sum(call.name != TOOL for call in message.calls)
                self._unanswered = {call.id: call for call in message.calls}
            case ToolResult():
                answered = self._unanswered.pop(message.call_id, None)
                said.repair = message.failed and answered is not None and answered.name == TOOL
                said.refusal = one_line(message.text, 400) if message.refused else ""
                if message.obstacle and message.obstacle not in self._obstacles:
                    said.refusal = message.obstacle
                    self._obstacles.add(message.obstacle)
                said.cut_short = message.text == prompts.CALL_UNKNOWN
                last = self.messages[-1]
                changed_files = message.diff or (isinstance(last, ToolStarted) and last.files)
                if changed_files and message.seen:
                    written = (shown_path(self._scene.workspace, Path(path)) for path in message.seen)
                    said.wrote, *said.also_wrote = written
            case Prompt():
                said.repair = message.origin == "repair"
                said.heard = message.origin == "person" and bool(self._job.record.notes)
            case Compacted():
                said.usage = message.usage
        if upcoming := next(iter(self._unanswered.values()), None):
            said.doing, said.tool = "tool", one_line(upcoming.name, 64)
            with suppress(ValueError):
                said.subject = one_line(describe(upcoming.name, arguments_of(upcoming)))
        if said.usage:
            self._scene.spend(said.usage)
        self.messages.append(message)
        self._scene.recorder.add(said)

    def text(self, piece: str) -> None:
        self._draft.text.append(piece)

    def reasoning(self, piece: str) -> None:
        self._draft.reasoning.append(piece)

    def restart(self, wasted: Usage | None) -> None:
        self._draft.clear()
        if wasted:
            self._scene.spend(wasted)
            self._scene.recorder.add(UsageBilled(self._call, wasted))

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        return self.seat.waiting(wait)

    def reserve(self, estimate: Estimate) -> AbstractAsyncContextManager[Reserved]:
        """Agents that one line of a script starts on one model are taken to cost alike, turn by turn."""
        job, turn = self._job, sum(isinstance(message, Reply) for message in self.messages)
        kind = job.scope.script.file, job.call.line, job.call.column, job.record.model or job.model, turn
        return self._scene.cap.reserve(
            kind, estimate, lambda: self.waiting(Wait("queued", tr("keeping within the spending cap")))
        )

    def checkpoint(self, *, spending: bool) -> None:
        self._scene.checkpoint(spending=spending)
        self._require_worktree()

    def _require_worktree(self) -> None:
        """Without it, the agent would carry on in an empty folder, and succeed with its work gone."""
        if self.site.worktree and not self.site.worktree.directory.is_dir():
            text = tr("Its worktree folder {folder} vanished while it was at work.")
            raise AgentFailed("actor-error", text.format(folder=self.site.worktree.directory))

    def next_note(self) -> str | None:
        return next(iter(self._job.record.notes), None)

    def for_tool(self, call: ToolCall | None) -> Host:
        return _ToolHost(self, call)

    async def approve_check(self) -> None:
        """Before anything is spent on work that could never be accepted."""
        if self._check:
            await permit_command(self._check, self.site.place, self._check_host)

    async def check(self) -> tuple[str, str] | None:
        self._require_worktree()
        if not self._check:
            return None
        scene, host, seconds = self._scene, self._check_host, self._scene.limits.command_seconds
        try:
            async with self.seat.heavy_work(self._check), self.site.checking():
                scene.recorder.add(
                    MessageRecorded(self._call, "tool", tool="check", subject=one_line(self._check))
                )
                done = await run_command(
                    self._check, self.site.place, host, scene.shared.settings, seconds, one_stream=True
                )
        except Denied as denied:
            raise AgentFailed("check-failed", str(denied)) from None
        outcome = self.site.check = check_outcome(self._check, done, seconds)
        failed_before = any(isinstance(each, Prompt) and each.origin == "check" for each in self.messages)
        if outcome.passed and failed_before and self.site.worktree and not self.site.place.read_only:
            await self.site.worktree.keep_earlier_leftovers()
        return None if outcome.passed else (self._check, outcome.output)


def _unanswered_calls(messages: list[Message]) -> dict[str, ToolCall]:
    """Those of the last reply that have no result yet, by id."""
    calls: dict[str, ToolCall] = {}
    for message in messages:
        if isinstance(message, Reply):
            calls = {call.id: call for call in message.calls}
        elif isinstance(message, ToolResult):
            calls.pop(message.call_id, None)
    return calls


def stored_attempt(
    store: RunStore, run_id: str, call: int, *, briefing: bool = False
) -> tuple[Briefing | None, list[Message]]:
    """The messages of an agent's latest attempt, and if asked its briefing. Blocks."""
    conversation, digest = Conversation(call), ""
    for event in store.read(run_id, bodies=[MessageRecorded], call=call):
        conversation.apply(event)
        digest = event.digest if isinstance(event, AgentBriefed) else digest
    others = store.read(run_id, bodies=[AgentBriefed]) if briefing else []
    found = (e.body for e in others if isinstance(e, AgentBriefed) and e.digest == digest and e.body)
    return next(found, None), conversation.attempts[-1].messages


class _ToolHost(Host):
    def __init__(self, agent: RecordedAgent, call: ToolCall | None) -> None:
        super().__init__(agent.seat)
        self._agent, self._call = agent, call

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        site = self._agent.site
        private = site.own and not self.job.record.taken_up
        if beyond_root or not (private or site.place.read_only):
            self.scene.replay.before_change(self.job.record)
        if site.worktree and site.can_edit:
            await site.worktree.before_agent_changes(self.job)
        if self._call:
            await self._agent.save(ToolStarted(self._call.id, list(files)))
        else:
            await self.scene.recorder.commit()
