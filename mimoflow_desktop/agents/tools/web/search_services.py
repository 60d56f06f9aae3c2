"""One query to one search service."""

import asyncio
import html
import json
import os
import re

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.web.client import Web
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.keys import find_key, variable
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.tools import ToolSettings
from mimoflow_desktop.core.values import Json, one_line

HITS = 8
ADDRESSES = {
    "tavily": "https://api.tavily.com",
    "brave": "https://api.search.brave.com",
    "bocha": "https://api.bochaai.com",
}
KEY_OR_BALANCE = {401, 402, 403, 432, 433}  # the last two are Tavily's plan limits
NOT_THE_ADDRESS = {301, 302, 307, 308, 401, 404}
BAD_BRAVE_KEY = "SUBSCRIPTION_TOKEN_INVALID"
ALWAYS_FOUND = "wikipedia"


class Hit(Struct, frozen=True):
    title: str
    url: str
    snippet: str


class SearchUnavailable(Exception):
    """The service gave no answer this time."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class MaybeBlocked(SearchUnavailable):
    """Nothing was found, but perhaps only because the engines behind the service turned it away."""


async def ask(query: str, settings: ToolSettings, web: Web) -> list[Hit]:
    """Searches once. The list is empty only when the service really found nothing."""
    try:
        return await _ask_once(query, settings, web)
    except MaybeBlocked:
        # A query that cannot miss tells an empty result from a block: it raises in turn.
        await _ask_once(ALWAYS_FOUND, settings, web)
        return []


async def _ask_once(query: str, settings: ToolSettings, web: Web) -> list[Hit]:
    service = settings.search
    if service == "ddgs":
        return await asyncio.to_thread(_ddgs, query)
    if service == "searxng":
        # People also paste the address of a page of results.
        base, key = re.sub(r"(/search)?/?(\?.*)?$", "", settings.searxng_url), ""
    else:
        base = os.environ.get(variable(service, "BASE_URL")) or ADDRESSES[service]
        key = await asyncio.to_thread(lambda: find_key(service) or "")
        if not key:
            advice = tr("Web search needs a key. Set {variable}, then resume.", variable=variable(service))
            raise NeedsPerson("search", advice)
    method, path, options = _request(service, query, key)
    http = await web.http()
    try:
        response = await http.request(method, base.rstrip("/") + path, **options)
    except ToolFailed as error:
        raise SearchUnavailable(tr("{service} failed: {error}", service=service, error=error)) from None
    is_page = response.media_type == "text/html"
    if service == "searxng" and (response.status == 403 or (response.status == 200 and is_page)):
        advice = tr(
            "The SearXNG at tools.searxng_url does not give results as JSON. Add `json` to "
            "`search.formats` in its settings.yml and restart it, or choose another service, then resume."
        )
        raise NeedsPerson("search", advice)
    said = response.body.decode(errors="replace")
    gist = tr("a web page") if is_page else one_line(said.replace(key, "…") if key else said)
    problem = tr(
        "{service} answered {status}: {answer}", service=service, status=response.status, answer=gist
    )
    if key and (response.status in KEY_OR_BALANCE or BAD_BRAVE_KEY in said[:300]):
        advice = tr("Check {variable} and its balance, then resume.", variable=variable(service))
        raise NeedsPerson("search", f"{problem}. {advice}")
    if service == "searxng" and response.status in NOT_THE_ADDRESS:
        advice = tr("Check tools.searxng_url in the settings, then resume.")
        raise NeedsPerson("search", f"{problem}. {advice}")
    if response.status in (400, 413, 414, 422):
        raise ToolFailed(f"{service} answered {response.status}: {gist}. Try a shorter, plainer query.")
    if response.status != 200:
        raise SearchUnavailable(
            problem, float(response.retry_after) if response.retry_after.isdecimal() else 0
        )
    try:
        return _hits(service, json.loads(said))[:HITS]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SearchUnavailable(problem) from None


def _request(service: str, query: str, key: str) -> tuple[str, str, Json]:
    bearer = {"Authorization": f"Bearer {key}"}
    if service == "tavily":
        return "POST", "/search", {"headers": bearer, "json": {"query": query, "max_results": HITS}}
    if service == "bocha":
        body = {"query": query, "count": HITS, "summary": True}
        return "POST", "/v1/web-search", {"headers": bearer, "json": body}
    if service == "brave":
        headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        return "GET", "/res/v1/web/search", {"headers": headers, "params": {"q": query, "count": HITS}}
    return "GET", "/search", {"params": {"q": query, "format": "json"}}


def _hits(service: str, answer: Json) -> list[Hit]:
    if service == "bocha":
        # `data` is null after an error, and `webPages` when nothing was found.
        rows = (answer["data"].get("webPages") or {}).get("value") or []
        return [_hit(row["name"], row["url"], row.get("summary") or row.get("snippet")) for row in rows]
    if service == "brave":
        rows = answer["web"]["results"] if "web" in answer or answer["type"] != "search" else []
        return [_hit(row["title"], row["url"], row.get("description")) for row in rows]
    if not answer["results"] and answer.get("unresponsive_engines"):
        engines = one_line(str(answer["unresponsive_engines"]))
        raise MaybeBlocked(tr("SearXNG's engines did not answer: {engines}", engines=engines))
    rows = [row for row in answer["results"] if row.get("url")]
    return [_hit(row.get("title") or "", row["url"], row.get("content")) for row in rows]


def _hit(title: str, url: str, snippet: str | None) -> Hit:
    plain = html.unescape(re.sub(r"</?(?:strong|b|em)>", "", snippet or ""))
    return Hit(one_line(title), url, one_line(plain, 600))


def _ddgs(query: str) -> list[Hit]:
    import ddgs
    from ddgs.exceptions import DDGSException

    try:
        rows = ddgs.DDGS().text(query, max_results=HITS)
    except DDGSException as error:
        if "No results found" in str(error):
            raise MaybeBlocked(tr("ddgs is rate limited or blocked")) from None
        raise SearchUnavailable(
            tr("{service} failed: {error}", service="ddgs", error=one_line(str(error)))
        ) from None
    return [_hit(row["title"], row["href"], row.get("body")) for row in rows]
