"""What an outside agent says it has used, handed out in pieces that are each billed once."""

from collections import Counter

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.values import Json

UNKNOWN = Usage(cost=None)


class Meter:
    """Agents report running totals. Some start them again when they load a conversation, and some do
    not, so after a load the first report only shows where the counting starts."""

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
        """An agent that always reports its cost may leave all of it to the end of the turn."""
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
