"""One agent's loop. Its whole state is its stored conversation, so it continues from any point."""

import asyncio
import json
from collections.abc import Coroutine
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Protocol

from msgspec import UNSET

from mimoflow_desktop.agents import compaction, prompts, structured
from mimoflow_desktop.agents.models.base import Listener, Model, ModelFailed, Overflow, Request
from mimoflow_desktop.agents.models.context_window import can_shrink, tokens
from mimoflow_desktop.agents.structured import Output, Unfit
from mimoflow_desktop.agents.tools.context import ToolContext
from mimoflow_desktop.agents.tools.files.recovery import OutcomeUnknown, recover_result
from mimoflow_desktop.agents.tools.files.syntax import SYNTAX_WARNING
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.agents.written_calls import is_written_call
from mimoflow_desktop.core.conversation import (
    Briefing,
    Message,
    Prompt,
    Reply,
    ToolCall,
    ToolResult,
    ToolStarted,
    WireMessage,
)
from mimoflow_desktop.core.events import Reason
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, one_line, parse_json

REPAIRS = 2
CHECK_RETURNS = 2


class AgentFailed(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason: Reason = reason


class AgentHost(Listener, Protocol):
    """The run, as one agent sees it."""

    messages: list[Message]

    async def save(self, message: Message) -> None:
        """Appends to the agent's `messages`, and returns once that is on disk."""

    def checkpoint(self, *, spending: bool) -> None:
        """A turn boundary. Raises NeedsPerson if the run is to pause."""

    def for_tool(self, call: ToolCall | None) -> ToolContext:
        """The context of one tool call or, with None, of an outside agent's whole process."""

    def next_note(self) -> str | None:
        """The oldest message from a person that is not yet in the conversation."""

    async def check(self) -> tuple[str, str] | None:
        """Runs the agent's check, if it has one. Gives the command and its output if it failed."""


@dataclass
class Agent:
    """One agent at work. It asks its model and runs its tools until it has a result."""

    model: Model
    toolbox: Toolbox
    briefing: Briefing
    messages: list[Message]
    output: Output | None
    effort: str | None
    limits: Limits
    host: AgentHost

    async def run(self) -> Json:
        for message in self.messages:
            if isinstance(message, ToolResult):
                self.toolbox.remember(message.seen)
        while True:
            if reply := self._open_reply():
                await self._use_tools(reply)
                result = UNSET if await self._take_notes() else await self._result_of(reply)
                if result is not UNSET and await self._accepted():
                    return result
            await self._take_notes()
            await self._take_turn()

    def _open_reply(self) -> Reply | None:
        """The last reply, unless something has been said to the model since."""
        last = next(m for m in reversed(self.messages) if not isinstance(m, ToolStarted | ToolResult))
        return last if isinstance(last, Reply) else None

    def _since_reply(self) -> list[Message]:
        return list(takewhile(lambda m: not isinstance(m, Reply), reversed(self.messages)))

    async def _take_notes(self) -> bool:
        taken = False
        while note := self.host.next_note():
            await self.host.save(Prompt(prompts.FROM_PERSON.format(text=note), "person"))
            taken = True
        return taken

    async def _take_turn(self) -> None:
        stop_if_stuck(self.messages, self.limits)
        await self._warn_if_repeating()
        if compaction.is_full(compaction.in_context(self.messages), self.model.window):
            await self._compact()
        try:
            reply = await self._ask(self.briefing, compaction.in_context(self.messages), self._constraint())
        except Overflow:
            if not can_shrink(compaction.in_context(self.messages)):
                raise
            constraint = self._constraint()
            await self._compact()
            reply = await self._ask(self.briefing, compaction.in_context(self.messages), constraint)
        await self.host.save(reply)

    async def _warn_if_repeating(self) -> None:
        """Warns before each of the last two turns that `stop_if_stuck` leaves it."""
        most = self.limits.identical_calls
        times = _repeats(self.messages, most)
        if times >= max(most - 2, 2) and isinstance(self.messages[-1], ToolResult):
            await self.host.save(Prompt(prompts.REPEATING.format(times=times, most=most), "continue"))

    async def _ask(self, briefing: Briefing, sent: list[WireMessage], constraint: Json = None) -> Reply:
        self.host.checkpoint(spending=True)
        limits = self.limits
        request = Request(
            briefing, sent, limits.stall_seconds, limits.outage_seconds, self.effort, constraint
        )
        return await self.model.reply(request, self.host)

    async def _compact(self) -> None:
        sent = compaction.in_context(self.messages)
        used = tokens(sent)
        room = min(used, self.model.window or used) * 2 // 3
        try:
            notes = await self._ask(*compaction.summary_request(sent, room))
        except Overflow:
            room //= 4
            notes = await self._ask(*compaction.summary_request(sent, room))
        if not notes.text.strip() or notes.stop == "refusal":  # a refusal's words are no summary
            self.host.restart(notes.usage)
            raise ModelFailed(
                tr("The conversation filled the model's window, and its summary came back empty.")
            )
        await self.host.save(compaction.compacted(sent, notes, room))

    async def _use_tools(self, reply: Reply) -> None:
        done = {m.call_id for m in self._since_reply() if isinstance(m, ToolResult)}
        calls = sorted((call for call in reply.calls if call.id not in done), key=self._is_output)
        for together, group in groupby(calls, lambda call: self.toolbox.reads_only(call.name)):
            batch = list(group)
            for step in [batch] if together else [[call] for call in batch]:
                self.host.checkpoint(spending=False)
                for result in await _all([self._use_tool(reply, call) for call in step]):
                    await self.host.save(result)

    async def _use_tool(self, reply: Reply, call: ToolCall) -> ToolResult:
        if earlier := await self._outcome_of_earlier_start(call):
            return earlier
        cut_off = reply.stop == "length" and call is reply.calls[-1]
        try:
            arguments = arguments_of(call, cut_off)
        except ValueError as error:
            advice = prompts.CALL_CUT_OFF if cut_off else prompts.CALL_MALFORMED.format(error=error)
            return ToolResult(call.id, advice, failed=True)
        if not (self.output and self._is_output(call)):
            return await self.toolbox.run(call.id, call.name, arguments, self.host.for_tool(call))
        if any(map(_went_wrong, self._since_reply())):
            return ToolResult(call.id, prompts.OUTPUT_EARLY, failed=True)
        try:
            self.output.from_call(arguments)
        except Unfit as unfit:
            text = prompts.OUTPUT_INVALID.format(problems=unfit)
            return ToolResult(call.id, text, failed=True, summary=one_line(str(unfit).removeprefix("- ")))
        return ToolResult(call.id, "Accepted.")

    async def _outcome_of_earlier_start(self, call: ToolCall) -> ToolResult | None:
        """What became of a call that was running when the app stopped. None if it is still to be made."""
        starts = (m for m in self._since_reply() if isinstance(m, ToolStarted) and m.call_id == call.id)
        if not (started := next(starts, None)):
            return None
        try:
            result = await asyncio.to_thread(recover_result, started, self.toolbox.workdir.root)
        except OutcomeUnknown:
            return ToolResult(call.id, prompts.CALL_UNKNOWN, failed=True)
        if result:
            self.toolbox.remember(result.seen)
        return result

    def _is_output(self, call: ToolCall) -> bool:
        return self.output is not None and call.name == structured.TOOL

    async def _result_of(self, reply: Reply) -> Json:
        """The result that a reply gives, or UNSET, in which case the model has been told what is missing."""
        if self.output and (offered := [call for call in reply.calls if self._is_output(call)]):
            results = {m.call_id: m for m in self._since_reply() if isinstance(m, ToolResult)}
            for call in offered:
                if not results[call.id].failed:
                    return self.output.from_call(arguments_of(call))
            unfit = results[offered[-1].id]
            if _came_early(unfit):
                return UNSET
            await self._repair(
                tr("Its result did not fit the schema: {summary}", summary=unfit.summary or unfit.text),
                None,
            )
        elif reply.calls:
            pass
        elif reply.stop == "refusal":
            raise AgentFailed("no-deliverable", tr("The model refused: {text}", text=one_line(reply.text)))
        elif reply.stop == "length":
            await self._repair(tr("Its reply was cut off at the output limit."), prompts.CUT_OFF)
        elif is_written_call(reply.text, self.briefing.tools):
            problem = tr("It wrote a tool call as text. Its server may need a parser for tool calls.")
            await self._repair(problem, prompts.CALL_AS_TEXT)
        elif self.output:
            try:
                return self.output.from_text(reply.text)
            except Unfit as unfit:
                await self._repair(
                    tr("No result: {unfit}.", unfit=one_line(str(unfit))), prompts.CALL_OUTPUT_TOOL
                )
        elif _is_only_an_addition(self.messages, reply):
            await self.host.save(Prompt(prompts.WHOLE_ANSWER, "repair"))
        elif reply.text.strip():
            return reply.text
        else:
            await self._repair(tr("Its reply was empty."), prompts.EMPTY)
        return UNSET

    async def _repair(self, problem: str, advice: str | None) -> None:
        """Gives the model another try, the last of them held to the schema where the server can."""
        misses = self._misses()
        if misses > REPAIRS:
            raise AgentFailed("no-deliverable", problem)
        if misses == REPAIRS and self.output and self.model.constrains:
            advice = self._json_request()
        if advice:
            await self.host.save(Prompt(advice, "repair"))

    def _misses(self) -> int:
        """How many replies have ended the work or offered a result in vain, unless it only came early."""
        recent = _since(self.messages, "task", "person", "check")
        replies = (m for m in recent if isinstance(m, Reply))
        tries = sum(not reply.calls or any(map(self._is_output, reply.calls)) for reply in replies)
        return tries - sum(map(_came_early, recent))

    def _json_request(self) -> str | None:
        return prompts.ANSWER_AS_JSON.format(schema=json.dumps(self.output.schema)) if self.output else None

    def _constraint(self) -> Json:
        last = next(m for m in reversed(self.messages) if isinstance(m, WireMessage))
        asked = self.output and self.model.constrains and last.text == self._json_request()
        return self.output.schema if self.output and asked else None

    async def _accepted(self) -> bool:
        if failed := await self.host.check():
            command, output = failed
            returns = sum(
                isinstance(m, Prompt) and m.origin == "check" for m in _since(self.messages, "task", "person")
            )
            if returns >= CHECK_RETURNS:
                raise AgentFailed(
                    "check-failed",
                    tr(
                        "`{command}` still fails: {output}",
                        command=command,
                        output=one_line(output[-300:], 300),
                    ),
                )
            await self.host.save(Prompt(prompts.CHECK_FAILED.format(command=command, output=output), "check"))
        return not failed and not await self._take_notes()


def _since(messages: list[Message], *origins: str) -> list[Message]:
    """What followed the last prompt of one of these origins."""
    starts = (at for at, m in enumerate(messages) if isinstance(m, Prompt) and m.origin in origins)
    return messages[max(starts) :]


def _went_wrong(message: Message) -> bool:
    """Whether this is a tool's result that the model must see before it may finish."""
    if not isinstance(message, ToolResult):
        return False
    return message.failed or bool(message.diff and SYNTAX_WARNING in message.text)


def _came_early(message: Message) -> bool:
    """Whether this refuses a result because another call in its turn went wrong."""
    return isinstance(message, ToolResult) and message.text == prompts.OUTPUT_EARLY


def _is_only_an_addition(messages: list[Message], reply: Reply) -> bool:
    """Whether `reply` answers a follow-up far more briefly than the answer it would replace: "Fixed".

    The model is asked for the whole answer only once for each follow-up.
    """
    recent = _since(messages, "task", "person", "check")
    if Prompt(prompts.WHOLE_ANSWER, "repair") in recent:
        return False
    earlier = _since(messages, "task")[: -len(recent)]
    answers = (m.text for m in earlier if isinstance(m, Reply) and m.stop == "end" and not m.calls)
    return len(reply.text) < max(map(len, answers), default=0) // 4


def stop_if_stuck(messages: list[Message], limits: Limits) -> None:
    replies = [m for m in _since(messages, "task", "person") if isinstance(m, Reply)]
    if len(replies) >= limits.turns:
        raise AgentFailed(
            "no-deliverable",
            tr("It had no result after {turns} turns (limits.turns).", turns=limits.turns),
        )
    most = limits.identical_calls
    if _repeats(messages, most) == most:
        tool = replies[-1].calls[0].name
        detail = tr(
            "It made the same {tool} call {most} times in a row (limits.identical_calls).",
            tool=tool,
            most=most,
        )
        raise AgentFailed("no-deliverable", detail)


def _repeats(messages: list[Message], most: int) -> int:
    """How many of the last replies, up to `most`, made the very same calls."""
    replies = [m for m in _since(messages, "task", "person") if isinstance(m, Reply)][-most:]
    calls = [[(call.name, call.arguments) for call in reply.calls] for reply in reversed(replies)]
    return len(list(takewhile(lambda each: each and each == calls[0], calls)))


def arguments_of(call: ToolCall, cut_off: bool = False) -> dict[str, Json]:
    """A call's arguments. Raises ValueError. Empty text means none, unless the reply was cut off."""
    arguments = parse_json(call.arguments) if call.arguments.strip() or cut_off else {}
    if not isinstance(arguments, dict):
        raise ValueError(f"found {type(arguments).__name__}")
    return arguments


async def _all(work: list[Coroutine[None, None, ToolResult]]) -> list[ToolResult]:
    """As `asyncio.gather`, but none is left running when one raises."""
    if len(work) == 1:
        return [await work[0]]
    tasks = [asyncio.create_task(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
