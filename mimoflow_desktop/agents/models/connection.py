"""HTTP to one address with one key. Import it off the loop."""

import asyncio
import functools
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import aiohttp
from multidict import CIMultiDict

from mimoflow_desktop.agents.models.credentials import KeyCommand
from mimoflow_desktop.agents.models.faults import Fault, fault_from
from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.agents.models.providers import headers_of
from mimoflow_desktop.agents.models.wires.events import EventReader, decode, encode
from mimoflow_desktop.agents.models.wires.turn import Turn
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.network import NETWORK_ERRORS, explain, proxy_for, route, system_trust
from mimoflow_desktop.core.values import Json

CONNECT_S = 20.0
LONGEST_HEADER = 128 * 1024
# Waking for each piece of a fast stream costs more than reading it, here and in every view above.
# So after a burst of quick reads, the stream is read once a frame for as long as it keeps up.
FRAME_S, BURST = 0.06, 8  # no view redraws streamed text more often
FULL_READ = 64 * 1024  # after so large a read, more is waiting


class Connection:
    def __init__(self, provider: Provider, address: str, key: str | KeyCommand | None) -> None:
        """Blocks, to read the system's proxy and certificates."""
        self.address, self._wire, self._own_headers = address, provider.wire, headers_of(provider)
        self.key_command = key if isinstance(key, KeyCommand) else None
        self._key = key if isinstance(key, str) else None
        self._key_header = provider.key_header or (
            "X-Api-Key" if self._wire == "messages" else "Authorization"
        )
        # What an error must not quote: every key that was sent, and what may be one in a header.
        self.secrets = {word for _, value in self._own_headers for word in value.split()} | {self._key or ""}
        self._proxy, self._tls = proxy_for(address), system_trust()

    @functools.cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            **route(self._proxy, ssl=self._tls, limit=0, keepalive_timeout=30),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=LONGEST_HEADER,
            # A read timeout would arm a timer for every chunk; the caller watches for silence instead.
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_S),
        )

    async def stream(self, path: str, body: Json, turn: Turn, heard: Callable[[], None]) -> None:
        """Sends a request and folds the answer into `turn`. Raises Fault."""
        async with self._answer(self.address + path, body) as response:
            if response.content_type == "application/json":
                turn.take_all(turn.as_stream(decode(await response.read())))
            elif response.content_type == "text/html":
                raise Fault("passing", tr("it answered with a web page, not as a model's API"))
            else:
                await _read_events(response, turn, heard)

    async def fetch(self, path: str, body: Json = None) -> Json:
        """A GET, or with a body a POST. `path` may be a whole address. Raises Fault."""
        async with self._answer(path if "://" in path else self.address + path, body) as response:
            if response.content_type == "text/html":
                raise Fault("passing", tr("it answered with a web page, not as a model's API"), status=200)
            return decode(await response.read())

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def _answer(self, url: str, body: Json) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with await self._accepted(url, None if body is None else encode(body)) as response:
                yield response
        except NETWORK_ERRORS as error:
            raise Fault("passing", tr("the connection failed: {cause}", cause=explain(error))) from None

    async def _accepted(self, url: str, data: bytes | None) -> aiohttp.ClientResponse:
        """The response to a request. A refused token from a command is renewed and tried once more."""
        key = await self._current_key()
        try:
            return await self._send(url, data, key)
        except Fault as fault:
            if fault.kind != "bad-key" or (renewed := await self._current_key(refused=key)) == key:
                raise
        return await self._send(url, data, renewed)

    async def _current_key(self, refused: str | None = None) -> str:
        if not self.key_command:
            return self._key or "none"
        try:
            key = await self.key_command.key(refused)
        except Refused as error:
            raise Fault("bad-key", str(error)) from None
        self.secrets.add(key)
        return key

    async def _send(self, url: str, data: bytes | None, key: str) -> aiohttp.ClientResponse:
        # The key goes with each request: a session's own headers would go to the proxy as well.
        headers = CIMultiDict({"Content-Type": "application/json", "User-Agent": "mimoflow-desktop"})
        if self._wire == "messages":
            headers["anthropic-version"] = "2023-06-01"
        headers[self._key_header] = f"Bearer {key}" if self._key_header.lower() == "authorization" else key
        headers.update(self._own_headers)
        method = "GET" if data is None else "POST"
        response = await self._session.request(method, url, data=data, headers=headers, allow_redirects=False)
        if response.status < 300:
            return response
        async with response:
            raise await _refusal(response)


async def _refusal(response: aiohttp.ClientResponse) -> Fault:
    if response.status < 400:
        text = tr("it redirects to {target}; set that as its address if it is right")
        return Fault("rejected", text.format(target=response.headers.get("Location", "?")))
    said = await response.read()
    try:
        body = decode(said)
    except Fault:
        body = said.decode(errors="replace").strip()
    return fault_from(body, response.status, response.headers)


async def _read_events(response: aiohttp.ClientResponse, turn: Turn, heard: Callable[[], None]) -> None:
    reader, reads, last = EventReader(), 0, 0.0
    async for chunk in response.content.iter_any():
        turn.take_all(reader.feed(chunk))
        heard()
        reads = reads + 1 if time.monotonic() - last < FRAME_S / 2 else 0
        if reads >= BURST and len(chunk) < FULL_READ and not turn.closed:
            await _rest(response)
        last = time.monotonic()
    turn.take_all(reader.feed(b"\n"))


async def _rest(response: aiohttp.ClientResponse) -> None:
    """Lets a frame's pieces gather in the system's buffer."""
    socket = response.connection and response.connection.transport  # none once the whole answer is in
    if socket and not socket.is_closing() and socket.is_reading():
        socket.pause_reading()
        try:
            await asyncio.sleep(FRAME_S)
        finally:
            if not socket.is_closing():
                socket.resume_reading()
