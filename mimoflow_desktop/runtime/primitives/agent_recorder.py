"""The run as an agent's loop sees it. Every message goes into the record here."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, suppress
from pathlib import Path

import msgspec

from mimoflow_desktop.agents import prompts
from mimoflow_desktop.agents.loop import AgentFailed, arguments_of
from mimoflow_desktop.agents.models.base import Estimate, Reserved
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
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.context.call import CallContext, Draft
from mimoflow_desktop.runtime.context.permissions import CallToolContext
from mimoflow_desktop.runtime.primitives.files import shown_path
from mimoflow_desktop.runtime.primitives.worktrees import Workplace
from mimoflow_desktop.runtime.record.history import stored_briefing, stored_conversation
from mimoflow_desktop.runtime.record.ledger import check_outcome


class AgentRecorder:
    def __init__(self, call: CallContext, workplace: Workplace, check: str) -> None:
        self._call, self._run, self.workplace = call, call.run, workplace
        self.messages: list[Message] = []
        self._check, self._check_context = check, CallToolContext(call)
        self._draft = self._call.draft = Draft()
        self._unanswered: dict[str, ToolCall] = {}
        self._obstacles: set[str] = set()  # its card names each once

    @property
    def turns(self) -> int:
        return sum(isinstance(message, Reply) for message in self.messages)

    async def open(self, briefing: Briefing, task: Prompt, reused: Sequence[Message] = ()) -> Briefing:
        """Starts the conversation, or takes up the stored one with the very briefing it had.

        `reused` is a whole conversation from an earlier run, which then stands in place of the task.
        """
        store, record, recorder = self._run.resources.store.runs, self._call.record, self._run.recorder
        if record.briefing:
            await recorder.commit()
            self.messages += (
                await asyncio.to_thread(stored_conversation, store, self._run.id, record.id)
            ).messages
            self._unanswered = _unanswered_calls(self.messages)
            return recorder.journal.briefings[record.briefing]
        earlier = list(reused)
        if author := self.workplace.inherits:
            earlier = (await asyncio.to_thread(stored_conversation, store, *author)).messages
            inherited = await asyncio.to_thread(stored_briefing, store, *author)
            briefing = inherited or briefing
        digest = hashlib.blake2b(msgspec.json.encode(briefing), digest_size=12).hexdigest()
        recorder.add(
            AgentBriefed(record.id, digest, None if digest in recorder.journal.briefings else briefing)
        )
        for message in earlier:  # paid for in another run, so they carry no usage here
            event = MessageRecorded(record.id, body=message)
            if reused and isinstance(message, Reply):
                event.turn, event.calls = True, _tool_calls(message)
            recorder.add(event)
        self.messages += earlier
        if not reused:
            self._add(Prompt(prompts.FROM_PERSON.format(text=task.text), "person") if earlier else task)
        return recorder.journal.briefings[digest]

    async def save(self, message: Message) -> None:
        self._add(message)
        with self._call.clock_stopped():  # the store may be stuck
            await self._run.recorder.commit()

    def _add(self, message: Message) -> None:
        event = MessageRecorded(self._call.id, body=message)
        match message:
            case Reply():
                event.usage, event.turn = message.usage, True
                event.calls = _tool_calls(message)
                self._unanswered = {call.id: call for call in message.calls}
            case ToolResult():
                answered = self._unanswered.pop(message.call_id, None)
                event.repair = message.failed and answered is not None and answered.name == TOOL
                event.refusal = one_line(message.text, 400) if message.refused else ""
                if message.obstacle and message.obstacle not in self._obstacles:
                    event.refusal = message.obstacle
                    self._obstacles.add(message.obstacle)
                event.cut_short = message.text == prompts.CALL_UNKNOWN
                last = self.messages[-1]
                changed_files = message.diff or (isinstance(last, ToolStarted) and last.files)
                if changed_files and message.seen:
                    written = (shown_path(self._run.workspace, Path(path)) for path in message.seen)
                    event.wrote, *event.also_wrote = written
            case Prompt():
                event.repair = message.origin == "repair"
                event.heard = message.origin == "person" and bool(self._call.record.notes)
            case Compacted():
                event.usage = message.usage
        if upcoming := next(iter(self._unanswered.values()), None):
            event.doing, event.tool = "tool", one_line(upcoming.name, 64)
            with suppress(ValueError):
                event.subject = one_line(describe(upcoming.name, arguments_of(upcoming)))
        if event.usage:
            self._run.cap.add(event.usage)
        self.messages.append(message)
        self._run.recorder.add(event)

    def text(self, piece: str) -> None:
        self._draft.text.append(piece)

    def reasoning(self, piece: str) -> None:
        self._draft.reasoning.append(piece)

    def note(self, text: str) -> None:
        self._run.note_once(text)

    def restart(self, wasted: Usage | None) -> None:
        self._draft.clear()
        if wasted:
            self._run.cap.add(wasted)
            self._run.recorder.add(UsageBilled(self._call.id, wasted))

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        return self._call.waiting(wait)

    def reserve(self, estimate: Estimate) -> AbstractAsyncContextManager[Reserved]:
        """Agents that one line of a script starts on one model are taken to cost alike, turn by turn."""
        call = self._call
        kind = (call.scope.place_of(call.request), call.record.model or call.model, self.turns)
        return self._run.cap.reserve(
            kind, estimate, lambda: self.waiting(Wait("queued", tr("keeping within the spending cap")))
        )

    def checkpoint(self, *, spending: bool) -> None:
        self._run.checkpoint(spending=spending)
        self._require_worktree()

    def _require_worktree(self) -> None:
        """Fails the agent if its folder is gone, or it would carry on and succeed with its work lost."""
        if self.workplace.worktree and not self.workplace.worktree.directory.is_dir():
            text = tr("Its worktree folder {folder} vanished while it was at work.")
            raise AgentFailed("actor-error", text.format(folder=self.workplace.worktree.directory))

    def next_note(self) -> str | None:
        return next(iter(self._call.record.notes), None)

    def for_tool(self, call: ToolCall | None) -> CallToolContext:
        return _AgentToolContext(self._call, self, call)

    async def approve_check(self) -> None:
        """Gets permission for its check first, so that nothing is spent on work that cannot be accepted."""
        if self._check:
            await permit_command(self._check, self.workplace.workdir, self._check_context)

    async def check(self) -> tuple[str, str] | None:
        self._require_worktree()
        if not self._check:
            return None
        run, workplace, command, context = self._run, self.workplace, self._check, self._check_context
        workdir, settings, seconds = workplace.workdir, run.resources.settings, run.limits.command_seconds
        try:
            await context.room_for_copy(workdir)
            async with workplace.checking(self._call, command):
                shown = MessageRecorded(self._call.id, "tool", tool="check", subject=one_line(command))
                run.recorder.add(shown)
                done = await run_command(
                    command, workdir, context, settings, seconds, one_stream=True, is_check=True
                )
        except Denied as denied:
            raise AgentFailed("check-failed", str(denied)) from None
        outcome = workplace.check = check_outcome(command, done, seconds)
        failed_before = any(isinstance(each, Prompt) and each.origin == "check" for each in self.messages)
        if outcome.passed and failed_before and workplace.worktree and not workdir.read_only:
            await workplace.worktree.checks.keep_earlier_leftovers()
        return None if outcome.passed else (command, outcome.output)


def _tool_calls(reply: Reply) -> int:
    return sum(call.name != TOOL for call in reply.calls)


def _unanswered_calls(messages: list[Message]) -> dict[str, ToolCall]:
    """Those of the last reply that have no result yet, by id."""
    calls: dict[str, ToolCall] = {}
    for message in messages:
        if isinstance(message, Reply):
            calls = {call.id: call for call in message.calls}
        elif isinstance(message, ToolResult):
            calls.pop(message.call_id, None)
    return calls


class _AgentToolContext(CallToolContext):
    """Tool context for one tool call of an agent, whose start is stored before it changes anything."""

    def __init__(self, call: CallContext, agent: AgentRecorder, tool_call: ToolCall | None) -> None:
        super().__init__(call, f"{agent.turns} {tool_call.id}" if tool_call else "")  # ids may repeat
        self._agent, self._tool_call = agent, tool_call

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        workplace = self._agent.workplace
        private = workplace.own and not self.call.record.taken_up
        if beyond_root or not (private or workplace.workdir.read_only):
            self.run.replay.before_change(self.call.record)
        if workplace.worktree and workplace.can_edit:
            await workplace.worktree.before_agent_changes(self.call)
        if self._tool_call:
            await self._agent.save(ToolStarted(self._tool_call.id, list(files)))
        else:
            await self.run.recorder.commit()
