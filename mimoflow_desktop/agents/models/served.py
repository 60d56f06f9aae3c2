"""A model behind an HTTP server. It retries a request until it is answered or cannot succeed."""

import asyncio
import logging
import random
import re
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mimoflow_desktop.agents.models import context_window, ollama
from mimoflow_desktop.agents.models.base import Listener, ModelFailed, Overflow, Request
from mimoflow_desktop.agents.models.context_window import request_tokens
from mimoflow_desktop.agents.models.credentials import KeyCommand, variable_in_use
from mimoflow_desktop.agents.models.fallbacks import losses, without_refused_part
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.agents.models.limiter import Limiter
from mimoflow_desktop.agents.models.prices import Tariff, estimator
from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.agents.models.providers import SHARED_KEY
from mimoflow_desktop.agents.models.warmup import Warmup
from mimoflow_desktop.agents.models.wires import WIRES
from mimoflow_desktop.agents.models.wires.history import Target
from mimoflow_desktop.agents.models.wires.turn import Turn
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import Reply, Usage, Wait
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.slots import Slots

if TYPE_CHECKING:
    from mimoflow_desktop.agents.models.connection import Connection

logger = logging.getLogger(__name__)
FIRST_DELAY_S, LONGEST_DELAY_S = 0.5, 20.0
# How often a request may fail again after others have succeeded, before it is held to blame.
STRIKES = {"passing": 4, "rate-limit": 20}


def connect(provider: Provider, address: str, key: str | KeyCommand | None) -> "Connection":
    """Opens a connection. Blocks, since the HTTP libraries are slow to import."""
    from mimoflow_desktop.agents.models.connection import Connection

    return Connection(provider, address, key)


class ServedModel:
    """A `Model` at a provider's address. Its connection and limiter are shared with the others there."""

    def __init__(
        self,
        target: Target,
        connection: "Connection",
        limiter: Limiter,
        seats: Slots | None,
        tariff: Tariff | None,
        context: int | None,
    ) -> None:
        self.name, self.seats = target.name, seats
        self.priced, self.constrains = tariff is not None, target.provider.constrains
        self._target, self._provider, self._wire = target, target.provider, WIRES[target.provider.wire]
        self._connection, self._limiter, self._tariff, self._context = connection, limiter, tariff, context
        self._estimate = estimator(tariff)
        self._warmup = None if target.provider.billing == "free" else Warmup(target)
        self._asking: asyncio.Task[None] | None = None

    @property
    def window(self) -> int | None:
        if self._context is None:
            return None
        if self._target.reply_tokens:
            return self._context - min(self._target.reply_tokens, self._context // 2)
        return self._context - min(self._provider.reply_room, self._context // 3)

    async def reply(self, request: Request, listener: Listener) -> Reply:
        with self._limiter.in_use():
            if self._warmup is None:
                return await self._send_until_answered(request, listener, lambda: None)
            async with self._warmup.turn(request, listener) as (request, begun):
                return await self._send_until_answered(request, listener, begun)

    async def reachable(self) -> bool:
        """Whether the server answers. A refusal counts, since it is for the resumed run to explain."""
        if self._limiter.held_seconds:
            return False
        try:
            async with time_limit(context_window.ASK_S):
                await self._connection.fetch(self._wire.models_path)
        except Fault as fault:
            return fault.kind not in STRIKES
        except TimeoutError:
            return False
        return True

    async def close(self) -> None:
        if self._asking:
            self._asking.cancel()
            await asyncio.wait([self._asking])

    async def _send_until_answered(
        self, request: Request, listener: Listener, begun: Callable[[], None]
    ) -> Reply:
        limiter, asked = self._limiter, request
        failures = strikes = 0
        successes, target = limiter.successes, self._target
        longest_reply = self._target.reply_tokens or self._provider.reply_room
        estimate = self._estimate(request_tokens(request.briefing, request.messages), longest_reply)
        while True:
            turn = self._wire.turn(listener)
            async with listener.reserve(estimate) as reserved:
                await limiter.acquire(listener)
                started = time.monotonic()
                try:
                    listener.checkpoint(spending=True)  # the cap may have been reached during the wait
                    await self._send(request, target, listener, turn, begun)
                except asyncio.CancelledError:
                    if turn.usage:  # a timeout, skip or cancel does not make it free
                        listener.restart(self._priced(turn.usage))
                    raise
                except Fault as caught:
                    fault = caught
                    status = re.findall(r"HTTP \d+", str(fault))[-1:] or [type(fault.__context__).__name__]
                    logger.warning("A request to %s failed: %s (%s)", self.name, fault.kind, *status)
                    # However many requests share the failures, tries grow sparser as an outage lasts.
                    least = min(LONGEST_DELAY_S, limiter.outage_seconds / 2)
                    delay = max(least, fault.retry_after or _backoff(failures))
                    if fault.kind == "rate-limit":
                        limiter.refused(delay)
                else:
                    begun()
                    limiter.succeeded()
                    self._learn(target)
                    reply = self._finished(turn, request, time.monotonic() - started)
                    reserved.settle(reply.usage)
                    for loss in losses(asked, request, self.name):
                        listener.note(loss)
                    return reply
                finally:
                    limiter.release()

            if turn.begun:
                listener.restart(self._priced(turn.usage) if turn.usage else None)
            if fault.kind == "rejected" and (simpler := without_refused_part(request, target, str(fault))):
                request, target = simpler
                continue
            if fault.kind not in STRIKES:
                raise self._final_error(fault)
            # The local server is known to be up, and has no other request to prove it.
            strikes += bool(failures and (limiter.successes > successes or self._provider.id == "local"))
            failures, successes = failures + 1, limiter.successes
            limiter.failed(min(time.monotonic() - started, request.stall_seconds), delay)
            told = fault.message(self._connection.secrets)
            if strikes >= STRIKES[fault.kind]:
                text = tr("{name} failed this request {failures} times: {told}")
                raise ModelFailed(text.format(name=self.name, failures=failures, told=told))
            await self._wait_out(fault, told, delay, request, listener)

    def _learn(self, accepted: Target) -> None:
        """Later requests leave out at once what this one had to leave out to succeed."""
        self._target = replace(
            accepted,
            refused_efforts=accepted.refused_efforts | self._target.refused_efforts,
            refuses_stream_options=accepted.refuses_stream_options or self._target.refuses_stream_options,
        )

    async def _send(
        self,
        request: Request,
        target: Target,
        listener: Listener,
        turn: Turn,
        begun: Callable[[], None],
    ) -> None:
        try:
            async with (
                time_limit(request.stall_seconds) as silence,
                ollama.watched(self._connection, request.stall_seconds / 4, silence.restart)
                if self._provider.works_in_silence
                else nullcontext(),
            ):
                if self._provider.truncates:
                    await self._check_fit(request, listener)
                    silence.restart()

                def heard() -> None:
                    silence.restart()
                    if turn.has_read_prompt:
                        begun()

                await self._connection.stream(self._wire.path, self._wire.body(request, target), turn, heard)
            fault = Fault("passing", tr("the stream was cut"))
        except TimeoutError:
            fault = Fault("passing", tr("it was silent for {seconds:g} s", seconds=request.stall_seconds))
        except Fault as caught:
            fault = caught
        if not turn.closed:
            raise fault

    async def _check_fit(self, request: Request, listener: Listener) -> None:
        """Raises an overflow for a request that Ollama would cut short in silence."""
        if context := await ollama.loaded_context(self._connection, self._target.model, listener):
            self._context = context
            if (tokens := context_window.generous_count(request)) > context:
                text = tr(
                    "Ollama gives it {context:,} tokens and would drop the task from about "
                    "{tokens:,}. Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768."
                )
                raise Fault("overflow", text.format(context=context, tokens=tokens))

    async def _wait_out(
        self, fault: Fault, told: str, delay: float, request: Request, listener: Listener
    ) -> None:
        """Waits for the next try, or pauses the run if the outage has lasted or will last too long."""
        limit, facts = (
            request.outage_seconds,
            {"address": self._connection.address, "title": self._provider.title},
        )
        left = limit - self._limiter.outage_seconds
        if left <= 0:
            text = tr(
                "No request to {address} has succeeded for {seconds:g} s (limits.outage_seconds): "
                "{told}. Check the network and the provider, then resume, on another model if need be."
            )
            raise NeedsPerson("outage", text.format(seconds=limit, told=told, **facts))
        if fault.retry_after and fault.retry_after > limit:
            text = tr(
                "{title} asks for a wait of {seconds:,.0f} s: {told}. Resume after that, or on another model."
            )
            raise NeedsPerson("outage", text.format(seconds=fault.retry_after, told=told, **facts))
        if fault.kind == "passing":  # after a refusal, the limiter does the waiting
            delay = max(fault.retry_after or 0, min(delay, left))
            with listener.waiting(Wait("retrying", told, time.time() + delay)):
                await asyncio.sleep(delay)

    def _finished(self, turn: Turn, request: Request, seconds: float) -> Reply:
        if self._context is None and self._asking is None:
            self._asking = asyncio.create_task(self._ask_context())
        earlier = (message for message in request.messages if isinstance(message, Reply) and turn.calls)
        reply = turn.reply(self._provider.wire, {call.id for message in earlier for call in message.calls})
        # Some gateways give no counts, or zeros. Unless tokens are free, the cost is then unknown.
        free = self._tariff and self._tariff(Usage(1, 1, cost=None)) == 0
        counted = turn.usage if turn.usage and (turn.usage.tokens or turn.usage.cost) else None
        usage = self._priced(counted) if counted else Usage(cost=0.0 if free else None)
        return replace(reply, usage=usage, model=self.name, seconds=seconds)

    async def _ask_context(self) -> None:
        listed = await context_window.listed_context(
            self._connection, self._wire.models_path, self._target.model
        )
        self._context = self._context or listed

    def _priced(self, usage: Usage) -> Usage:
        return replace(usage, cost=self._tariff(usage) if self._tariff else None)

    def _final_error(self, fault: Fault) -> Exception:
        """What to raise for a fault that another try would not mend."""
        provider, kind = self._provider, fault.kind
        facts = {"name": self.name, "title": provider.title, "told": fault.message(self._connection.secrets)}
        if kind == "overflow":
            self._context = fault.context or self._context
            return Overflow(tr("The conversation does not fit {name}: {told}", **facts))
        if kind == "blocked":
            return ModelFailed(tr("{title} blocked the request under its policy: {told}", **facts))
        if kind == "bad-key" and self._connection.key_command:
            text = tr("{title} has no working key: {told}. Mend its key command or log in, then resume.")
        elif kind == "bad-key":
            facts["name"] = SHARED_KEY if provider.id == "openai-compatible" else variable_in_use(provider)
            text = tr(
                "{title} refused the key: {told}. Set {name}, or enter the key in the window, then resume."
            )
        elif kind == "forbidden":
            text = tr(
                "{title} denies access: {told}. Check that it serves your region and account, and any "
                "proxy, then resume; or resume on another model."
            )
        elif kind == "quota":
            text = tr(
                "{title} has no quota left for this key: {told}. Add credit or wait for the quota, "
                "then resume; or resume on another model."
            )
        else:
            return ModelFailed(tr("{name} refused the request: {told}", **facts))
        return NeedsPerson(kind, text.format(**facts))


def _backoff(failures: int) -> float:
    return min(LONGEST_DELAY_S, FIRST_DELAY_S * 2.0 ** min(failures, 10)) * random.uniform(0.5, 1)
