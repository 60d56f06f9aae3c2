"""The HTTP client and the search limit that all agents' web tools share."""

import asyncio
from typing import TYPE_CHECKING

from mimoflow_desktop.core.slots import Slots

if TYPE_CHECKING:
    from mimoflow_desktop.agents.tools.web.http_client import HttpClient

SEARCHES_AT_ONCE = 3


class Web:
    def __init__(self) -> None:
        self.search_slots = Slots(SEARCHES_AT_ONCE)
        self.searches_answered = 0
        self._http: HttpClient | None = None
        self._opening = asyncio.Lock()

    async def http(self) -> "HttpClient":
        async with self._opening:
            self._http = self._http or await asyncio.to_thread(_load_http)
        return self._http

    async def close(self) -> None:
        if self._http:
            await self._http.close()


def _load_http() -> "HttpClient":
    from mimoflow_desktop.agents.tools.web.http_client import HttpClient

    return HttpClient()
