"""The `websearch` tool."""

import asyncio
import random
import time

from msgspec import Struct

from mimoflow_desktop.agents.permissions.rules import SEARCH
from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.agents.tools.web.search_services import Hit, SearchUnavailable, ask
from mimoflow_desktop.core.conversation import ToolResult, Wait
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.questions import PermissionRequest

LONGEST_QUERY = 400
FIRST_WAIT_S, LONGEST_WAIT_S = 1.0, 20.0
TRIES_WHILE_OTHERS_SUCCEED = 5


class SearchArguments(Struct):
    query: str


@tool("Search the web. Gives titles, URLs and snippets; fetch a page before you rely on it.")
async def websearch(call: Invocation, given: SearchArguments) -> ToolResult:
    query = " ".join(given.query.split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise ToolFailed(f"A query has from 1 to {LONGEST_QUERY} characters.")
    await call.context.require(PermissionRequest("web", SEARCH + query))
    hits = await _keep_asking(query, call)
    text = "\n\n".join(f"{hit.title}\n{hit.url}\n{hit.snippet}".strip() for hit in hits)
    summary = plural(len(hits), tr("1 result"), tr("{n} results"))
    return ToolResult(call.id, text or "No results. Try other words.", summary=summary)


async def _keep_asking(query: str, call: Invocation) -> list[Hit]:
    """Searches, waiting out an outage and then pausing the run. A model would answer from memory."""
    web, step = call.web, FIRST_WAIT_S
    answered = web.searches_answered
    silent_s = 0.0  # since the service last answered anyone
    failed_alone = 0  # tries that failed while it answered others
    while True:
        try:
            async with web.search_slots:
                began = time.monotonic()
                hits = await ask(query, call.settings().tools, web)
            web.searches_answered += 1
            return hits
        except SearchUnavailable as down:
            problem, wait = str(down), max(down.retry_after, step * random.uniform(0.5, 1))
        silent_s += min(time.monotonic() - began, 60)  # any longer, and the machine slept
        if web.searches_answered != answered:
            answered, silent_s = web.searches_answered, 0.0
            failed_alone += 1
        if failed_alone == TRIES_WHILE_OTHERS_SUCCEED:
            raise ToolFailed(f"The search failed, which says nothing about what exists. {problem}")
        if silent_s + wait > call.limits.outage_seconds:
            advice = tr(
                "Web search is not working (limits.outage_seconds): {problem}. Resume when it is back, "
                "or choose another service as tools.search in the settings."
            )
            raise NeedsPerson("search", advice.format(problem=problem))
        with call.context.waiting(Wait("retrying", problem, time.time() + wait)):
            await asyncio.sleep(wait)
        silent_s += wait
        step = min(step * 2, LONGEST_WAIT_S)
