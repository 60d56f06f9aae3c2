"""Cuts an outside agent's one long turn into replies like a model's, each with its share of the cost."""

from collections import Counter

from mimoflow_desktop.agents.models.outside_agents import OutsideAgent
from mimoflow_desktop.core.conversation import Reply, Stop, ToolCall, Usage
from mimoflow_desktop.core.values import Json

UNKNOWN_USAGE = Usage(cost=None)


class Replies:
    def __init__(self, row: OutsideAgent) -> None:
        self._row = row
        self.meter = UsageMeter(priced=row.reports_cost, reloaded=False)
        self.text: list[str] = []
        self.thoughts: list[str] = []
        self._answer_from = 0  # the pieces of text before it led up to a call
        self._echo: Json = None

    def opened(self, session: str | None, *, reloaded: bool) -> None:
        """`session` is the id by which the agent can load this conversation, if it can."""
        self._echo = {"session": session} if session else None
        self.meter = UsageMeter(priced=self._row.reports_cost, reloaded=reloaded)

    def call_begins(self) -> None:
        self._answer_from = len(self.text)

    def with_call(self, call: ToolCall, usage: Usage | None = None) -> Reply:
        """A reply that ends in a call. By default it bears the usage so far, so a cap can act mid-turn."""
        return self._cut([call], "end", usage or self.meter.mid_turn())

    def answer(self, stop: Stop, usage: Usage) -> Reply:
        self.thoughts += self.text[: self._answer_from]
        del self.text[: self._answer_from]
        return self._cut([], stop, usage)

    def _cut(self, calls: list[ToolCall], stop: Stop, usage: Usage) -> Reply:
        text, thoughts = "".join(self.text), "".join(self.thoughts)
        self.text, self.thoughts, self._answer_from = [], [], 0
        return Reply(text, thoughts, calls, stop, usage, model=self._row.name, echo=self._echo)


class UsageMeter:
    """Turns the running totals that an agent reports into amounts that are each billed once.

    Only some agents restart their totals when they load a conversation, so the first report after a load
    just shows where the counting starts.
    """

    def __init__(self, *, priced: bool, reloaded: bool) -> None:
        self._priced = priced
        self._billed_cost: float | None = None if reloaded else 0.0
        self._new_cost_total: float | None = None  # reported since the last piece
        self._token_total: Counter[str] | None = None if reloaded else Counter()
        self._unbilled_tokens: Counter[str] = Counter()
        self._billed_in_turn: Counter[str] = Counter()

    def report(self, update: Json) -> None:
        # Agents report zero for a model whose price they do not know.
        if (cost := update.get("cost")) and cost["currency"] == "USD" and cost["amount"] > 0:
            self._new_cost_total = cost["amount"]
        if total := _counts(update.get("cumulativeUsage")):
            if self._token_total is not None:
                self._unbilled_tokens += total - self._token_total
            self._token_total = total

    def mid_turn(self) -> Usage:
        """The usage since the last piece. An agent that reports its cost may leave that to the end."""
        tokens = self._take_tokens()
        self._billed_in_turn += tokens
        reports_later = self._priced and self._new_cost_total is None
        return _usage(tokens, 0.0 if reports_later else self._take_cost())

    def end_turn(self, turn_tokens: Json = None) -> Usage:
        """The rest of the turn. Some agents give the whole turn's tokens with its end."""
        tokens = self._take_tokens()
        if whole := _counts(turn_tokens):
            tokens = whole - self._billed_in_turn
        self._billed_in_turn = Counter()
        return _usage(tokens, self._take_cost())

    def _take_tokens(self) -> Counter[str]:
        tokens, self._unbilled_tokens = self._unbilled_tokens, Counter()
        return tokens

    def _take_cost(self) -> float | None:
        before, total = self._billed_cost, self._new_cost_total
        if total is None:
            return None
        self._billed_cost, self._new_cost_total = total, None
        return None if before is None or total < before else total - before


def _counts(usage: Json) -> Counter[str]:
    return Counter({name: count for name, count in (usage or {}).items() if isinstance(count, int)})


def _usage(tokens: Counter[str], cost: float | None) -> Usage:
    # Agents disagree on whether `inputTokens` includes the cache, but not on the total.
    output = tokens["outputTokens"]
    read = max(tokens["totalTokens"] - output, tokens["inputTokens"])
    return Usage(read, output, tokens["cachedReadTokens"], tokens["cachedWriteTokens"], cost)
