"""The `websearch` tool."""

import asyncio
import random
import time

from msgspec import Struct

from mimoflow_desktop.agents.permissions.needs import Need
from mimoflow_desktop.agents.permissions.rules import SEARCH
from mimoflow_desktop.agents.tools.tool import Call, Tool, ToolFailed, count, spec
from mimoflow_desktop.agents.tools.web.search_services import Down, Hit, ask
from mimoflow_desktop.core.conversation import ToolResult, Wait
from mimoflow_desktop.core.errors import NeedsPerson

LONGEST_QUERY = 400
FIRST_WAIT_S, LONGEST_WAIT_S = 1.0, 20.0
TRIES_WHILE_OTHERS_SUCCEED = 5


class Search(Struct):
    query: str


async def _search(call: Call, given: Search) -> ToolResult:
    query = " ".join(given.query.split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise ToolFailed(f"A query has from 1 to {LONGEST_QUERY} characters.")
    await call.host.require(Need("web", SEARCH + query))
    hits = await _keep_asking(query, call)
    text = "\n\n".join(f"{hit.title}\n{hit.url}\n{hit.snippet}".strip() for hit in hits)
    return ToolResult(call.id, text or "No results. Try other words.", summary=count(len(hits), "result"))


async def _keep_asking(query: str, call: Call) -> list[Hit]:
    """An agent that is told search is down answers from memory, so an outage waits, then pauses the run."""
    shared, patience = call.shared, call.limits.outage_seconds
    answered, silent_s, alone, step = shared.searches_answered, 0.0, 0, FIRST_WAIT_S
    while True:
        try:
            async with shared.search_slots:
                began = time.monotonic()
                hits = await ask(query, shared)
            shared.searches_answered += 1
            return hits
        except Down as down:
            problem, wait = str(down), max(down.retry_after, step * random.uniform(0.5, 1))
        silent_s += min(time.monotonic() - began, 60)  # any longer, and the machine slept
        if shared.searches_answered != answered:
            answered, silent_s, alone = shared.searches_answered, 0.0, alone + 1
        if alone == TRIES_WHILE_OTHERS_SUCCEED:
            raise ToolFailed(f"The search failed, which says nothing about what exists. {problem}")
        if silent_s + wait > patience:
            raise NeedsPerson(
                "search",
                f"Web search is not working (limits.outage_seconds): {problem}. Resume when it is back, "
                "or choose another service as tools.search in the settings.",
            )
        with call.host.waiting(Wait("retrying", problem, time.time() + wait)):
            await asyncio.sleep(wait)
        silent_s, step = silent_s + wait, min(step * 2, LONGEST_WAIT_S)


WEBSEARCH = Tool(
    spec(
        "websearch",
        "Search the web. Gives titles, URLs and snippets; fetch a page before you rely on it.",
        required=1,
        query="string",
    ),
    Search,
    _search,
)
