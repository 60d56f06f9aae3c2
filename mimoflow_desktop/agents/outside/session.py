"""One outside agent's conversation, as the model of our own agent loop.

A call of a borrowed tool ends a reply: the loop runs it, and its next request brings the result.
Calls of the agent's own tools are approved and stored here, as they are reported.
"""

import asyncio
import secrets
from contextlib import AsyncExitStack, nullcontext, suppress
from typing import Literal

from msgspec.structs import replace

from mimoflow_desktop.agents import structured
from mimoflow_desktop.agents.loop import AgentHost, arguments_of, stop_if_stuck
from mimoflow_desktop.agents.models.base import Listener, ModelFailed, Request
from mimoflow_desktop.agents.outside import launch, words
from mimoflow_desktop.agents.outside.lending import Borrowed, lending
from mimoflow_desktop.agents.outside.link import Asking, Link, Update, linked
from mimoflow_desktop.agents.outside.meter import UNKNOWN, Meter
from mimoflow_desktop.agents.outside.model import OutsideModel, reloadable
from mimoflow_desktop.agents.outside.own_calls import OwnCall
from mimoflow_desktop.agents.permissions.needs import Denied
from mimoflow_desktop.agents.structured import Output, Unfit
from mimoflow_desktop.agents.tools.shell import confinement
from mimoflow_desktop.agents.tools.tool import ToolFailed
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Prompt, Reply, ToolCall, ToolResult, Usage, WireMessage
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.values import Json, one_line

# An agent says nothing while its model writes a long call, or while it retries a request.
STALLS = 5
PUT_OFF_S = 1.0
STOPS: dict[str, Literal["end", "length", "refusal"]] = {
    "end_turn": "end",
    "max_tokens": "length",
    "refusal": "refusal",
}


class Session:
    constrains, window = False, None  # the agent looks after its own context

    def __init__(
        self, model: OutsideModel, toolbox: Toolbox, host: AgentHost, output: Output | None, sandboxed: bool
    ) -> None:
        self.name, self.priced, self.seats = model.name, model.priced, model.seats
        self._model, self._toolbox, self._host = model, toolbox, host
        self._output, self._sandboxed = output, sandboxed
        self._stack = AsyncExitStack()
        self._events: asyncio.Queue[Update | Asking | Borrowed | None] = asyncio.Queue()  # None ends a turn
        self._link: Link | None = None
        self._meter = Meter(reloaded=False)
        self._turn: asyncio.Task[Json] | None = None
        self._borrowed: Borrowed | None = None
        self._accepted: ToolCall | None = None
        self._own: dict[str, OwnCall] = {}
        self._text: list[str] = []
        self._thoughts: list[str] = []
        self._answer_from = 0  # the pieces of text before it led up to a call

    async def reply(self, request: Request, listener: Listener) -> Reply:
        seconds = request.stall_seconds * STALLS
        try:
            async with time_limit(seconds) as silence:
                await self._send(request)
                while True:
                    silence.restart()
                    busy = any(own.may_take_long for own in self._running())
                    with silence.held() if busy else nullcontext():
                        event = await self._events.get()
                    with silence.held():
                        if reply := await self._take(event):
                            return reply
        except TimeoutError:
            if accepted := self._accepted:  # the work is done, whatever keeps its turn from ending
                await self._drop_turn()
                return self._reply(accepted, UNKNOWN)
            source = f"{STALLS} times limits.stall_seconds"
            raise ModelFailed(f"{self.name} was silent for {seconds:g} s ({source}).") from None
        except (AttributeError, KeyError, TypeError) as error:
            raise ModelFailed(f"{self.name} sent a message that breaks the protocol ({error!r}).") from error

    async def close(self) -> None:
        if self._turn:
            self._host.restart(UNKNOWN)
            await self._drop_turn()
        await self._stack.aclose()

    async def _drop_turn(self) -> None:
        assert self._turn
        turn, self._turn, self._accepted = self._turn, None, None
        turn.remove_done_callback(self._turn_ended)
        turn.cancel()
        await asyncio.gather(turn, return_exceptions=True)

    def _turn_ended(self, _turn: asyncio.Task[Json]) -> None:
        self._events.put_nowait(None)

    async def _send(self, request: Request) -> None:
        """Tells the agent what the loop has added since the last reply."""
        messages = request.messages
        at = max((at for at, message in enumerate(messages) if isinstance(message, Reply)), default=0)
        last, news = messages[at], messages[at + 1 :]
        prompts = [message.text for message in news if isinstance(message, Prompt)]
        if borrowed := self._borrowed:
            result = next(m for m in news if isinstance(m, ToolResult) and m.call_id == borrowed.call.id)
            borrowed.answer.set_result(replace(result, text="\n\n".join([result.text, *prompts])))
            self._borrowed = None
            return
        text = "\n\n".join(prompts) if self._link else await self._start(request, last, news)
        assert self._link
        self._turn = asyncio.create_task(self._link.prompt(text))
        self._turn.add_done_callback(self._turn_ended)

    async def _start(self, request: Request, last: WireMessage, news: list[WireMessage]) -> str:
        """Starts the process, and gives its first prompt."""
        model, place, stack, tell = self._model, self._toolbox.place, self._stack, self._events.put_nowait
        call, found = self._toolbox.call("", self._host.for_tool(None)), confinement.Survey()
        specs = [spec for spec in request.briefing.tools if spec.name not in model.row.own_tools]
        try:
            temp, argv = await asyncio.to_thread(call.temp.make), model.command
            if self._sandboxed:
                found = await confinement.survey_for(place, call.host)
                argv = [*await asyncio.to_thread(launch.wrapper, model, place, found, temp), *argv]
            env = await asyncio.to_thread(launch.variables, model, place, temp, call.shared.settings())
            stack.callback(confinement.undo_redirects, found, place)
            server = await stack.enter_async_context(lending(specs, tell))
            folder = launch.start_folder(model, place, temp)
            self._link = await stack.enter_async_context(linked(model.row, argv, env, folder, tell))
        except (Denied, OSError) as error:
            raise ModelFailed(f"{self.name} could not start: {error}") from None
        reloaded = await self._link.open(place.folder, server, reloadable(self._host.messages, self.name))
        self._meter = Meter(reloaded)
        if isinstance(last, Reply) and last.model == self.name and last.calls:
            self._host.restart(UNKNOWN)  # its turn was cut short, so it never said what that used
        if reloaded and isinstance(last, Reply):
            return words.taking_up(last, news)
        return words.opening(request.briefing.system, request.messages)

    async def _take(self, event: Update | Asking | Borrowed | None) -> Reply | None:
        match event:
            case Update():
                await self._update(event.body)
            case Asking(put_off=False) if self._own_call(event.call).lacks_path:
                # Some agents name the file only in an update, which their question can overtake.
                event.put_off = True
                asyncio.get_running_loop().call_later(PUT_OFF_S, self._events.put_nowait, event)
            case Asking():
                event.answer.set_result(await self._approve(self._own_call(event.call)))
            case Borrowed() if self._fits(event.call):
                # It goes to the loop once the turn has ended, and the agent has said what it cost.
                self._accepted = event.call
                event.answer.set_result(ToolResult(event.call.id, words.ACCEPTED))
            case Borrowed():
                self._borrowed = event
                return self._reply(event.call)
            case None:
                return await self._end_turn()
        return None

    async def _update(self, update: Json) -> None:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(piece)}}:
                self._text.append(piece)
                self._host.text(piece)
            case {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(piece)}}:
                self._thoughts.append(piece)
                self._host.reasoning(piece)
            case {"sessionUpdate": "usage_update"}:
                self._meter.report(update)
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                own = self._own_call(update)
                if own.is_over and not (own.is_borrowed or own.settled):
                    await (self._settle_unasked(own) if own.edited_unasked else self._settle(own))
                    if not (self._running() or self._accepted):
                        self._host.checkpoint(spending=True)
                        stop_if_stuck(self._host.messages, self._toolbox.limits)

    def _own_call(self, fields: Json) -> OwnCall:
        id = fields["toolCallId"]
        # Some models give every call the same id.
        is_update = fields.get("sessionUpdate") == "tool_call_update"
        if id not in self._own or (self._own[id].is_over and not is_update):
            self._own[id] = OwnCall(f"call_{secrets.token_hex(8)}", fields)
            self._answer_from = len(self._text)
        self._own[id].update(fields)
        return self._own[id]

    async def _approve(self, own: OwnCall) -> bool:
        if own.is_borrowed:  # its needs are asked for when it reaches the loop
            return True
        host, own.asked = self._host.for_tool(own.as_call()), True
        try:
            beyond_root = await own.approve(self._model.row, self._toolbox, host)
        except (Denied, ToolFailed, OSError) as denied:
            await self._settle(
                own, ToolResult(own.id, str(denied), True, True, summary=one_line(str(denied)))
            )
            return False
        if beyond_root is not None:
            await self._store(own)
            await host.before_change(beyond_root=beyond_root or not self._sandboxed)
        return True

    async def _store(self, own: OwnCall) -> None:
        if not own.stored:
            own.stored = True
            await self._host.save(self._reply(own.as_call()))

    async def _settle(self, own: OwnCall, result: ToolResult | None = None) -> None:
        result = result or await asyncio.to_thread(own.result, self._toolbox.place)
        await self._store(own)
        own.settled = True
        self._toolbox.remember(result.seen)
        await self._host.save(result)

    async def _settle_unasked(self, own: OwnCall) -> None:
        """The edit is done. Resume must know of it, and an agent that was trusted to ask goes no further."""
        host = self._host.for_tool(own.as_call())
        await self._store(own)
        await host.before_change(beyond_root=not self._sandboxed)
        await self._settle(own)
        if paths := await asyncio.to_thread(own.ungranted_edits, self._toolbox.place, host):
            raise ModelFailed(
                f"{self.name} changed {one_line(', '.join(paths))} without asking, and was stopped. "
                f"Check the change, and set models.outside.{self._model.row.id}.asks to false."
            )

    def _running(self) -> list[OwnCall]:
        return [own for own in self._own.values() if own.stored and not own.settled]

    def _fits(self, call: ToolCall) -> bool:
        if self._output and call.name == structured.TOOL:
            with suppress(Unfit):
                self._output.from_call(arguments_of(call))
                return True
        return False

    async def _end_turn(self) -> Reply:
        assert self._turn
        turn, self._turn = self._turn, None
        accepted, self._accepted = self._accepted, None
        for own in self._running():
            await self._settle(own)
        try:
            ended = turn.result()
        except (ModelFailed, NeedsPerson):
            if accepted:
                return self._reply(accepted, UNKNOWN)
            self._host.restart(self._meter.turn(None))
            raise
        usage, stop = self._meter.turn(ended.get("usage")), ended.get("stopReason")
        if accepted:
            return self._reply(accepted, usage)
        if stop not in STOPS:
            self._host.restart(usage)
            raise ModelFailed(f"{self.name} stopped before it had finished ({stop}).")
        self._thoughts += self._text[: self._answer_from]
        del self._text[: self._answer_from]
        return replace(self._reply(None, usage), stop=STOPS[stop])

    def _reply(self, call: ToolCall | None, usage: Usage | None = None) -> Reply:
        assert self._link
        text, thoughts = "".join(self._text), "".join(self._thoughts)
        self._text, self._thoughts, self._answer_from = [], [], 0
        return Reply(
            text,
            thoughts,
            [call] if call else [],
            usage=usage or (Usage() if self.priced else UNKNOWN),
            model=self.name,
            echo={"session": self._link.session} if self._link.reloads else None,
        )
