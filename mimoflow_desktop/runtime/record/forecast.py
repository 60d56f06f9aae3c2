"""What a live run's unfinished agents will still cost and take, judged by its own finished ones."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from mimoflow_desktop.runtime.record.nodes import AgentNode
from mimoflow_desktop.runtime.record.view import RunView

FEWEST_SAMPLES, MOST_SAMPLES = 3, 200
OUTLIER = 2  # an agent that has worked this many times longer than any sample is unlike them


@dataclass(frozen=True)
class Forecast:
    """The time and cost that remain for the agents that the script has asked for so far."""

    agents: int
    seconds: float
    cost: float | None  # None if a price is unknown


def forecast_of(view: RunView, now: float) -> Forecast | None:
    """A run's forecast, or None. Agents that one line starts in one phase are taken to be alike."""
    at_work = view.root.counts["running"]
    if view.ended or view.pausing or view.started.dry or view.summary().asking or not at_work:
        return None
    groups: defaultdict[object, list[AgentNode]] = defaultdict(list)
    for node in view.root.walk():
        if isinstance(node, AgentNode):
            groups[node.parent.parent.label, node.parent.label, node.line].append(node)
    seconds: list[float] = []
    cost: float | None = 0.0
    for agents in groups.values():
        if not (unfinished := [agent for agent in agents if agent.status in ("queued", "running")]):
            continue
        done = [agent for agent in agents if agent.status == "completed" and not agent.reused_from]
        if not (left := _seconds_left(unfinished, done, now)):
            return None
        seconds += left
        more = _cost_left(unfinished, done[-MOST_SAMPLES:])
        cost = None if cost is None or more is None else cost + more
    if not any(seconds):  # all are overdue
        return None
    return Forecast(len(seconds), max(sum(seconds) / at_work, *seconds), cost)


def _seconds_left(unfinished: list[AgentNode], done: list[AgentNode], now: float) -> list[float] | None:
    running = sum(agent.status == "running" for agent in unfinished)
    if len(done) < max(FEWEST_SAMPLES, running / 2):  # the first to finish are the quickest and cheapest
        return None
    took = [agent.seconds(now) for agent in done[-MOST_SAMPLES:]]
    worked = [agent.seconds(now) if agent.status == "running" else 0.0 for agent in unfinished]
    if max(worked) > OUTLIER * max(took):
        return None
    usual = fmean(took)
    return [max(0.0, usual - seconds) for seconds in worked]


def _cost_left(unfinished: list[AgentNode], done: list[AgentNode]) -> float | None:
    costs = [agent.attempt_usage.cost for agent in done if agent.attempt_usage.cost is not None]
    if len(costs) < len(done):
        return None
    usual = fmean(costs)
    return sum(max(0.0, usual - (agent.attempt_usage.cost or 0)) for agent in unfinished)
