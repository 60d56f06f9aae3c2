"""The spending cap: what a run has spent, and what its requests in flight are likely to add.

A request's cost is known only when it ends, so each one reserves an estimate before it is sent, and
waits while that does not fit under the cap. The last requests therefore go one at a time.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import dataclass, field

from mimoflow_desktop.agents.models.base import Estimate
from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.limits import Limits

TOLERANCE = 1.05  # a run that ends further past its cap reports that as an error
# However many replies were short, a wide run's next ones may all be long, as when its inputs are sorted.
LEAST_RISK = 0.25


@dataclass
class _Replies:
    """What the replies to requests of one kind have cost."""

    count: int = 0
    most: float = 0.0  # beyond the least that its request could cost

    def likely(self, estimate: Estimate) -> float:
        """The next one's likely cost: the dearest so far, plus a share of the way to the worst case."""
        dearest = estimate.least + self.most
        return dearest + max(0.0, estimate.worst - dearest) * max(1 / (self.count + 1), LEAST_RISK)


@dataclass
class _Account:
    """Dollars for the models whose price is known, or tokens for the others."""

    cap: float
    spent: float
    reserved: float = 0.0
    in_flight: int = 0
    waiting: deque["Reservation"] = field(default_factory=deque)

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.cap

    def try_to_reserve(self, reservation: "Reservation") -> bool:
        amount = reservation.replies.likely(reservation.estimate)
        if self.in_flight and self.spent + self.reserved + amount > self.cap:
            return False
        self.reserved, self.in_flight = self.reserved + amount, self.in_flight + 1
        reservation.granted.set_result(amount)
        return True

    def release(self, amount: float) -> None:
        self.reserved, self.in_flight = self.reserved - amount, self.in_flight - 1
        asyncio.get_running_loop().call_soon(self.admit)  # by then the reply has been added to `spent`

    def admit(self) -> None:
        while self.waiting and (self.waiting[0].granted.done() or self.try_to_reserve(self.waiting[0])):
            self.waiting.popleft()


@dataclass
class Reservation:
    estimate: Estimate
    replies: _Replies
    granted: asyncio.Future[float]

    def settle(self, usage: Usage) -> None:
        """Learns from the reply what the next request of its kind is likely to cost."""
        amount = usage.cost if self.estimate.priced else usage.tokens
        if amount is not None:
            self.replies.count += 1
            self.replies.most = max(self.replies.most, amount - self.estimate.least)


class SpendingCap:
    def __init__(self, limits: Limits, dollars: float, tokens: int) -> None:
        """`dollars` and `tokens` are what the run's earlier passes spent."""
        self._dollars = _Account(limits.spend_usd, dollars)
        self._tokens = _Account(limits.spend_tokens, tokens)
        self.output_tokens = 0  # for a script's `budget`: those of reused results, and of all live turns
        self._at_first = dollars, tokens
        self._replies: defaultdict[Hashable, _Replies] = defaultdict(_Replies)

    def adjust(self, limits: Limits) -> None:
        self._dollars.cap, self._tokens.cap = limits.spend_usd, limits.spend_tokens
        self._dollars.admit()
        self._tokens.admit()

    def add(self, usage: Usage) -> None:
        self.output_tokens += usage.output
        if usage.cost is None:
            self._tokens.spent += usage.tokens
        else:
            self._dollars.spent += usage.cost

    @asynccontextmanager
    async def reserve(
        self, kind: Hashable, estimate: Estimate, waiting: Callable[[], AbstractContextManager[None]]
    ) -> AsyncIterator[Reservation]:
        """Holds room under the cap for one request. Requests of one `kind` are expected to cost alike."""
        account = self._dollars if estimate.priced else self._tokens
        granted = asyncio.get_running_loop().create_future()
        reservation = Reservation(estimate, self._replies[kind], granted)
        try:
            if account.waiting or not account.try_to_reserve(reservation):
                account.waiting.append(reservation)
                with waiting():
                    await granted
            yield reservation
        finally:
            granted.cancel()
            if granted.cancelled():
                account.admit()
            else:
                account.release(granted.result())

    def reached(self) -> str | None:
        """Why the run may spend no more, if that is so."""
        spent = self._spent()
        return spent and tr("{spent} Raise the cap and resume.", spent=spent)

    def overrun(self) -> tuple[str, bool] | None:
        """If this pass took the run past a cap: the figures, and whether it went past the tolerance too."""
        pairs = zip((self._dollars, self._tokens), self._at_first, strict=True)
        over = max((each.spent / each.cap for each, before in pairs if each.spent > before), default=0)
        return (self._spent() or "", over > TOLERANCE) if round(over, 6) > 1 else None

    def _spent(self) -> str | None:
        if (dollars := self._dollars).exhausted:
            text = tr("The run has spent ${spent:.2f} of its cap of ${cap:.2f} (limits.spend_usd).")
            return text.format(spent=dollars.spent, cap=dollars.cap)
        if (tokens := self._tokens).exhausted:
            text = tr("The run has used {spent:,} of its cap of {cap:,} tokens (limits.spend_tokens).")
            return text.format(spent=tokens.spent, cap=tokens.cap)
        return None
