"""What the agent loop needs of a model."""

from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Protocol

from msgspec import Struct

from mimoflow_desktop.core.conversation import Briefing, Reply, Usage, Wait, WireMessage
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import Json


class Request(Struct, frozen=True):
    briefing: Briefing
    messages: list[WireMessage]
    stall_seconds: float
    outage_seconds: float
    effort: str | None = None
    constrain_to: Json = None  # a schema for the reply's text; only where `Model.constrains`
    opening: int = 0  # how many characters of the task, from its start, other agents' tasks share


class ModelFailed(Exception):
    """This request cannot succeed, though others may: its agent fails."""


class Overflow(ModelFailed):
    """The conversation does not fit the model's window."""


class Estimate(Struct, frozen=True):
    """What a request may cost: in dollars if `priced`, and otherwise in tokens."""

    priced: bool
    least: float  # its input alone
    worst: float  # with the longest reply that the model can give


class Reserved(Protocol):
    """One request's share of the spending cap."""

    def settle(self, usage: Usage) -> None:
        """The request has its reply, which used this much."""


class Listener(Protocol):
    """The run, as a model sees it during a request: it shows the stream, and holds the cap."""

    def reserve(self, estimate: Estimate) -> AbstractAsyncContextManager[Reserved]:
        """Wraps each try at a request. It waits until the run's spending cap has room for it."""

    def checkpoint(self, *, spending: bool) -> None:
        """Raises NeedsPerson if the run is to pause. With `spending`, a request is about to be sent."""

    def text(self, piece: str) -> None: ...

    def reasoning(self, piece: str) -> None: ...

    def restart(self, wasted: Usage | None) -> None:
        """The stream so far is void. `wasted` is what it was billed, where the provider said."""

    def note(self, text: str) -> None:
        """Adds a line to the run's transcript, once however many requests give it."""

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        """Wraps each real wait between requests. The card shows it, and a pause may cancel the task in it."""


class Model(Protocol):
    name: str  # `provider/model`
    priced: bool
    constrains: bool  # its server can hold a reply's text to a schema

    @property
    def seats(self) -> Slots | None:
        """The provider's own limit on agents at work, such as one for a local model."""

    @property
    def window(self) -> int | None:
        """The tokens of conversation that fit beside a reply, as far as is known by now."""

    async def reply(self, request: Request, listener: Listener) -> Reply:
        """One whole turn, with its cost, after any retries. Raises ModelFailed or NeedsPerson."""
