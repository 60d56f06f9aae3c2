"""Cuts an outside agent's one long turn into replies like a model's: one for each call, and its answer."""

from mimoflow_desktop.agents.outside.meter import Meter
from mimoflow_desktop.agents.outside.rows import Row
from mimoflow_desktop.core.conversation import Reply, Stop, ToolCall, Usage
from mimoflow_desktop.core.values import Json


class Replies:
    def __init__(self, row: Row) -> None:
        self._row = row
        self.meter = Meter(priced=row.reports_cost, reloaded=False)
        self.text: list[str] = []
        self.thoughts: list[str] = []
        self._answer_from = 0  # the pieces of text before it led up to a call
        self._echo: Json = None

    def opened(self, session: str | None, *, reloaded: bool) -> None:
        """`session` is the id by which the agent can load this conversation, if it can."""
        self._echo = {"session": session} if session else None
        self.meter = Meter(priced=self._row.reports_cost, reloaded=reloaded)

    def call_begins(self) -> None:
        self._answer_from = len(self.text)

    def with_call(self, call: ToolCall, usage: Usage | None = None) -> Reply:
        """By default it bears what the agent has reported so far, which lets a cap stop it mid-turn."""
        return self._cut([call], "end", usage or self.meter.mid_turn())

    def answer(self, stop: Stop, usage: Usage) -> Reply:
        self.thoughts += self.text[: self._answer_from]
        del self.text[: self._answer_from]
        return self._cut([], stop, usage)

    def _cut(self, calls: list[ToolCall], stop: Stop, usage: Usage) -> Reply:
        text, thoughts = "".join(self.text), "".join(self.thoughts)
        self.text, self.thoughts, self._answer_from = [], [], 0
        return Reply(text, thoughts, calls, stop, usage, model=self._row.name, echo=self._echo)
