"""A model's turn while it streams in: the part that all wires share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

from mimoflow_desktop.agents.models.base import Listener
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.agents.models.wires.events import decode, encode
from mimoflow_desktop.core.conversation import Reply, Stop, ToolCall, Usage, new_call_id
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, well_formed


def joined(pieces: list[str]) -> str:
    return well_formed("".join(pieces))


class StreamedText:
    """Text that a listener sees grow, in one piece for each read from the network."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self.fresh: list[str] = []
        self._pieces: list[str] = []
        self._show = show

    def flush(self) -> None:
        piece = "".join(self.fresh)
        self.fresh.clear()
        if not piece.isascii():
            if "\ud800" <= piece[-1] <= "\udbff":  # the other half of the pair is still to come
                self.fresh.append(piece[-1])
                piece = piece[:-1]
            piece = well_formed(piece)
        if piece:
            self._pieces.append(piece)
            self._show(piece)

    def whole(self) -> str:
        return "".join(self._pieces) + joined(self.fresh)


class StreamedCall:
    def __init__(self, id: str | None = None, name: str | None = None) -> None:
        self.id, self.name = id or "", name or ""
        self.arguments: list[str] = []


class Turn(ABC):
    """Folds a wire's stream of events into one reply."""

    def __init__(self, listener: Listener) -> None:
        self.text, self.reasoning = StreamedText(listener.text), StreamedText(listener.reasoning)
        self.calls: list[StreamedCall] = []
        self.stop: Stop = "end"
        self.usage: Usage | None = None  # its cost is the provider's own figure, if there is one
        self.begun = False
        self.closed = False  # the closing event came, so the turn is whole

    @property
    def has_read_prompt(self) -> bool:
        """Whether the model has begun to answer. From then on, other requests can read what it cached."""
        return self.begun

    @abstractmethod
    def take(self, event: Json) -> None: ...

    @abstractmethod
    def echo(self) -> Json:
        """What must go back with this turn, beyond its text and calls; None if nothing."""

    @abstractmethod
    def as_stream(self, answer: Json) -> Iterator[Json]:
        """The events for an answer that came as one JSON value, as from a gateway that cannot stream."""

    def answer(self) -> str:
        """The text of the finished turn, which may be less than was shown on the way."""
        return self.text.whole()

    def take_all(self, events: Iterable[Json]) -> None:
        try:
            for event in events:
                self.begun = True
                self.take(event)
            if self.reasoning.fresh:
                self.reasoning.flush()
            if self.text.fresh:
                self.text.flush()
        except (AttributeError, LookupError, TypeError) as error:
            raise Fault(
                "passing", tr("its stream held an event of an unknown shape ({error!r})", error=error)
            ) from None

    def reply(self, wire: str, used_ids: set[str]) -> Reply:
        calls = []
        for call in self.calls if self.stop != "refusal" else ():  # a filter may have cut them anywhere
            # Some servers give no id, or number their calls from zero on every turn.
            call_id = call.id if call.id and call.id not in used_ids else new_call_id()
            used_ids.add(call_id)
            arguments = joined(call.arguments)
            if not arguments.strip() and not (self.stop == "length" and call is self.calls[-1]):
                arguments = "{}"
            calls.append(ToolCall(well_formed(call_id), well_formed(call.name), arguments))
        echo = self.echo()
        echo = {wire: decode(encode(echo))} if echo else None
        return Reply(self.answer(), self.reasoning.whole(), calls, self.stop, echo=echo)
