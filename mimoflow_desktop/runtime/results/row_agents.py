"""Finds the agent behind a row of a result. Scripts build rows freely, so this goes by their values."""

import asyncio
import re

from mimoflow_desktop.core.conversation import Prompt
from mimoflow_desktop.core.events import CallFinished, MessageRecorded
from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.runtime.record.nodes import AgentNode
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.store.runs import RunStore

LONGEST_NAME = 200


async def agent_of_row(service: Service, view: RunView, row: dict[str, Json]) -> AgentNode | None:
    """The agent whose answer gives most of the row, or None if no one agent does.

    Among equals it is the one whose label or task names most of the row's cells, best on one line. A row
    that no answer gives, as when its agent failed, goes to an agent that was told at least half of it.
    """
    return await asyncio.to_thread(_find, service.store.runs, view, row)


def _find(runs: RunStore, view: RunView, row: dict[str, Json]) -> AgentNode | None:
    finished = (
        event for event in runs.stream(view.id, bodies=[CallFinished]) if isinstance(event, CallFinished)
    )
    calls = _best({each.call: _cells_given(each.body, row) for each in finished if each.call in view.agents})
    answered = bool(calls)
    if len(calls) != 1:
        texts = {call: view.agents[call].label for call in calls or view.agents}
        for event in runs.stream(view.id, bodies=[MessageRecorded]):
            if isinstance(event, MessageRecorded) and event.call in texts and isinstance(event.body, Prompt):
                texts[event.call] += f"\n{event.body.text}"
        cells = (as_text(cell)[:LONGEST_NAME] for cell in row.values() if cell not in ("", None))
        names = [re.compile(rf"(?<!\w){re.escape(cell)}(?!\w)", re.ASCII) for cell in cells]
        named = {call: _named(names, text) for call, text in texts.items()}
        calls = _best({call: count for call, count in named.items() if answered or 2 * count >= len(names)})
        calls = _best({call: max(_named(names, line) for line in texts[call].split("\n")) for call in calls})
        if len(calls) > 1:  # one that left the row out may have been followed by one that failed on it
            calls = [call for call in calls if view.agents[call].failure and not answered]
    return view.agents[calls[0]] if len(calls) == 1 else None


def _named(names: list[re.Pattern[str]], text: str) -> int:
    return sum(bool(name.search(text)) for name in names)


def _best(scores: dict[int, int]) -> list[int]:
    top = max(scores.values(), default=0)
    return [call for call, score in scores.items() if score and score == top]


def _cells_given(answer: Json, row: dict[str, Json]) -> int:
    """How many of the row's cells this answer, or one object inside it, gives without contradicting it."""
    if answer and answer in row.values():
        return 1
    inside = answer.values() if isinstance(answer, dict) else answer if isinstance(answer, list) else ()
    shared = answer.keys() & row.keys() if isinstance(answer, dict) else set()
    agrees = all(answer[name] == row[name] for name in shared)
    own = sum(row[name] not in ("", None) for name in shared) if agrees else 0
    return max(
        [own, *(_cells_given(each, row) for each in inside if each and not isinstance(each, int | float))]
    )
