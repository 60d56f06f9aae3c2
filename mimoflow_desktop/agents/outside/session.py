"""One outside agent's conversation, as the model of our own agent loop.

A call of a borrowed tool ends a reply: the loop runs it, and its next request brings the result.
Calls of the agent's own tools are approved and stored as they are reported, inside a reply.
"""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext

from msgspec.structs import replace

from mimoflow_desktop.agents import structured
from mimoflow_desktop.agents.loop import AgentHost, arguments_of, stop_if_stuck
from mimoflow_desktop.agents.models.base import Listener, ModelFailed, Request
from mimoflow_desktop.agents.models.outside_agents import OutsideModel, reloadable_session
from mimoflow_desktop.agents.outside import prompts
from mimoflow_desktop.agents.outside.connection import AcpConnection, PermissionQuestion, SessionUpdate
from mimoflow_desktop.agents.outside.launch import launched
from mimoflow_desktop.agents.outside.lending import BorrowedCall, lending
from mimoflow_desktop.agents.outside.own_calls import OwnCalls
from mimoflow_desktop.agents.outside.replies import UNKNOWN_USAGE, Replies
from mimoflow_desktop.agents.structured import Output, Unfit
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Prompt, Reply, Stop, ToolCall, ToolResult, WireMessage
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.values import Json

# An agent says nothing while its model writes a long call, or while it retries a request.
STALLS = 5
PUT_OFF_S = 1.0
STOPS: dict[str, Stop] = {"end_turn": "end", "max_tokens": "length", "refusal": "refusal"}


class TurnEnded:
    pass


Event = SessionUpdate | PermissionQuestion | BorrowedCall | TurnEnded


class Session:
    """A `Model` whose replies come from an outside agent's process."""

    constrains, window = False, None  # the agent looks after its own context

    def __init__(
        self, model: OutsideModel, toolbox: Toolbox, host: AgentHost, output: Output | None, sandboxed: bool
    ) -> None:
        self.name, self.priced, self.seats = model.name, model.priced, model.seats
        self._model, self._toolbox, self._host = model, toolbox, host
        self._output, self._sandboxed = output, sandboxed
        self._replies = Replies(model.row)
        self._own_calls = OwnCalls(model.row, toolbox, host, self._replies, sandboxed)
        self._stack = AsyncExitStack()
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._acp: AcpConnection | None = None
        self._turn: asyncio.Task[Json] | None = None
        self._borrowed: BorrowedCall | None = None  # the call that the loop is running
        self._accepted: ToolCall | None = None  # a result that fits, held until the turn ends
        self._explained = ""  # the id of the last call whose refusal the agent was told of

    async def reply(self, request: Request, listener: Listener) -> Reply:
        seconds = request.stall_seconds * STALLS
        try:
            async with time_limit(seconds) as silence:
                await self._send(request)
                while True:
                    silence.restart()
                    busy = any(own.may_take_long for own in self._own_calls.running())
                    with silence.held() if busy else nullcontext():
                        event = await self._events.get()
                    with silence.held(), self._reading_its_messages():
                        if reply := await self._take(event):
                            return reply
        except TimeoutError:
            if accepted := self._accepted:  # the work is done, whatever keeps its turn from ending
                await self._drop_turn()
                return self._replies.with_call(accepted)
            message = tr("{name} was silent for {seconds} s ({times} times limits.stall_seconds).")
            raise ModelFailed(message.format(name=self.name, seconds=f"{seconds:g}", times=STALLS)) from None

    async def close(self) -> None:
        await self._drop_turn()
        await self._stack.aclose()

    @contextmanager
    def _reading_its_messages(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, KeyError, TypeError) as error:
            message = tr("{name} sent a message that breaks the protocol ({error}).")
            raise ModelFailed(message.format(name=self.name, error=repr(error))) from error

    async def _send(self, request: Request) -> None:
        """Tells the agent what the loop has added since the last reply."""
        messages = request.messages
        at = max((at for at, message in enumerate(messages) if isinstance(message, Reply)), default=0)
        last, news = messages[at], messages[at + 1 :]
        added = [message.text for message in news if isinstance(message, Prompt)]
        if borrowed := self._borrowed:
            result = next(m for m in news if isinstance(m, ToolResult) and m.call_id == borrowed.call.id)
            borrowed.answer.set_result(replace(result, text="\n\n".join([result.text, *added])))
            self._borrowed = None
        elif self._acp:
            self._begin_turn(self._acp, "\n\n".join(added))
        else:
            await self._start(request, last, news)

    async def _start(self, request: Request, last: WireMessage, news: list[WireMessage]) -> None:
        model, stack, notify = self._model, self._stack, self._events.put_nowait
        specs = [spec for spec in request.briefing.tools if spec.name not in model.row.own_tools]
        call = self._toolbox.call("", self._host.for_tool(None))
        try:
            server = await stack.enter_async_context(lending(specs, notify))
            process = launched(model, call, server, self._sandboxed, notify)
            acp = self._acp = await stack.enter_async_context(process)
        except (Denied, OSError, ValueError) as error:
            raise ModelFailed(tr("{name} could not start: {error}", name=self.name, error=error)) from None
        with self._reading_its_messages():
            reloaded = await acp.open(
                call.workdir.folder, server, reloadable_session(self._host.messages, self.name)
            )
        self._replies.opened(acp.session if acp.reloads else None, reloaded=reloaded)
        if isinstance(last, Reply) and last.model == self.name and last.calls:
            self._host.restart(UNKNOWN_USAGE)  # its turn was cut short, so it never said all that it used
        if isinstance(last, Reply):
            if reloaded:
                return self._begin_turn(acp, prompts.after_reload(last, news))
            text = tr("{name} could not load a conversation, so it starts a new one, told what was done.")
            self._host.note(text.format(name=self.name))
        return self._begin_turn(acp, prompts.opening(request.briefing.system, request.messages))

    def _begin_turn(self, acp: AcpConnection, prompt: str) -> None:
        self._turn = asyncio.create_task(acp.prompt(prompt))
        self._turn.add_done_callback(self._turn_ended)

    def _turn_ended(self, _turn: asyncio.Task[Json]) -> None:
        self._events.put_nowait(TurnEnded())

    async def _take(self, event: Event) -> Reply | None:
        match event:
            case SessionUpdate():
                await self._update(event.body)
            case PermissionQuestion():
                await self._answer(event)
            case BorrowedCall() if self._is_fitting_result(event.call):
                # It goes to the loop once the turn has ended, and the agent has said what it cost.
                self._accepted = event.call
                event.answer.set_result(ToolResult(event.call.id, prompts.ACCEPTED))
            case BorrowedCall():
                self._borrowed = event
                return self._replies.with_call(event.call)
            case TurnEnded():
                return await self._end_turn()
        return None

    async def _update(self, update: Json) -> None:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(piece)}}:
                self._replies.text.append(piece)
                self._host.text(piece)
            case {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(piece)}}:
                self._replies.thoughts.append(piece)
                self._host.reasoning(piece)
            case {"sessionUpdate": "usage_update"}:
                self._replies.meter.report(update)
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                own = self._own_calls.note(update)
                if own.is_over and not (own.is_borrowed or own.settled):
                    await self._own_calls.settle(own)
                    self._checkpoint()

    def _checkpoint(self) -> None:
        """Lets a pause or a cap stop the agent, but only between calls, when all of its work is stored."""
        if not (self._own_calls.running() or self._accepted):
            self._host.checkpoint(spending=True)
            stop_if_stuck(self._host.messages, self._toolbox.limits)

    async def _answer(self, question: PermissionQuestion) -> None:
        own = self._own_calls.note(question.call)
        if own.lacks_path and not question.put_off:
            # Some agents name the file only in an update, which their question can overtake.
            question.put_off = True
            asyncio.get_running_loop().call_later(PUT_OFF_S, self._events.put_nowait, question)
        else:
            question.answer.set_result(await self._own_calls.approve(own))

    def _is_fitting_result(self, call: ToolCall) -> bool:
        if not self._output or call.name != structured.TOOL:
            return False
        try:
            self._output.from_call(arguments_of(call))
        except (Unfit, ValueError):  # the loop tells the agent what is wrong
            return False
        return True

    async def _end_turn(self) -> Reply | None:
        """The turn's last reply, or None if another turn has begun in its place."""
        assert self._turn
        for own in self._own_calls.running():
            await self._own_calls.settle(own)
        accepted = self._accepted
        try:
            ended = self._turn.result()
        except (ModelFailed, NeedsPerson):
            await self._drop_turn()
            if accepted:
                return self._replies.with_call(accepted)
            raise
        self._turn = self._accepted = None
        usage, stop = self._replies.meter.end_turn(ended.get("usage")), ended.get("stopReason")
        if accepted:
            return self._replies.with_call(accepted, usage)
        if stop not in STOPS:
            self._host.restart(usage)
            if stop == "cancelled" and self._explain_refusal():
                return None
            message = tr("{name} stopped before it had finished ({reason}).", name=self.name, reason=stop)
            raise ModelFailed(message)
        return self._replies.answer(STOPS[stop], usage)

    def _explain_refusal(self) -> bool:
        """Codex ends its turn at a refused call. Tells it why, in a new turn, if that is what happened."""
        last = self._host.messages[-1]
        if (
            not (self._acp and isinstance(last, ToolResult) and last.refused)
            or last.call_id == self._explained
        ):
            return False
        self._explained = last.call_id
        self._checkpoint()
        self._begin_turn(self._acp, prompts.REFUSED.format(reason=last.text))
        return True

    async def _drop_turn(self) -> None:
        """Gives up a turn that will not end well. What it has reported counts, and the rest is unknown."""
        if turn := self._turn:
            self._turn = self._accepted = None
            self._host.restart(self._replies.meter.end_turn())
            self._host.restart(UNKNOWN_USAGE)
            turn.remove_done_callback(self._turn_ended)
            turn.cancel()
            await asyncio.gather(turn, return_exceptions=True)
