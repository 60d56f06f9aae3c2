"""An HTTP proxy that lets MiMo Code work with a password on its port.

`mimo acp` drives its own HTTP server, through which any local program could drive it too. The server takes
a password, but its client never sends one. The client does obey `http_proxy`, so this proxy adds it.
"""

import asyncio
import base64
import re
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.network import NETWORK_ERRORS, proxy_for, route

HOST, USER = "127.0.0.1", "mimocode"
NOT_FORWARDED = ("connection", "proxy-authorization", "proxy-connection", "transfer-encoding")


@asynccontextmanager
async def password_proxy(env: dict[str, str]) -> AsyncIterator[tuple[list[str], dict[str, str]]]:
    """Runs the proxy. Gives what to add to MiMo Code's arguments, and to its variables `env`."""
    password, port = secrets.token_urlsafe(), _free_port()
    proxy = _Proxy(password, port)
    server = web.Server(proxy.forward, handler_cancellation=True, access_log=None, auto_decompress=False)
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, HOST, 0).start()
        address = f"http://{USER}:{password}@{HOST}:{runner.addresses[0][1]}"
        variables = {"MIMOCODE_SERVER_USERNAME": USER, "MIMOCODE_SERVER_PASSWORD": password}
        yield ["--hostname", HOST, "--port", str(port)], variables | _proxy_variables(address, env)
    finally:
        await runner.cleanup()
        await proxy.close()


class _Proxy:
    """Passes on the requests that bear the password. Those for `port` take it along."""

    def __init__(self, password: str, port: int) -> None:
        self._login = "Basic " + base64.b64encode(f"{USER}:{password}".encode()).decode()
        self._port = port
        self._sessions: dict[str | None, aiohttp.ClientSession] = {}  # by the user's own proxy

    async def forward(self, request: web.BaseRequest) -> web.StreamResponse:
        given = request.headers.get("Proxy-Authorization", "")
        if not (given.isascii() and secrets.compare_digest(given, self._login)):
            return web.Response(status=407)
        url, headers = URL(request.raw_path, encoded=True), _forwarded(request.headers)
        if (url.host, url.port) == (HOST, self._port):
            headers["Authorization"] = self._login
        body = request.content if request.body_exists else None
        try:
            session = await self._session_for(url)
            sent = session.request(request.method, url, headers=headers, data=body, allow_redirects=False)
            async with sent as reply:
                response = web.StreamResponse(status=reply.status, headers=_forwarded(reply.headers))
                await response.prepare(request)
                async for piece in reply.content.iter_any():
                    await response.write(piece)
                return response
        except (*NETWORK_ERRORS, Refused):
            if request.transport:
                request.transport.abort()  # so that a reply which was cut does not pass for a whole one
            return web.Response(status=502)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _session_for(self, url: URL) -> aiohttp.ClientSession:
        proxy = None if url.host == HOST else await asyncio.to_thread(proxy_for, str(url))
        if proxy not in self._sessions:
            self._sessions[proxy] = aiohttp.ClientSession(
                **route(proxy, limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                auto_decompress=False,
            )
        return self._sessions[proxy]


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        port: int = listener.getsockname()[1]
    return port


def _proxy_variables(address: str, env: dict[str, str]) -> dict[str, str]:
    """Sends plain HTTP to `address`. Loopback loses its exemption from proxies; other hosts keep theirs."""
    exempt = re.findall(r"[^\s,]+", env.get("no_proxy") or env.get("NO_PROXY", ""))
    kept = [host for host in exempt if host != "*" and not HOST.endswith(host.lstrip("."))]
    variables = {"http_proxy": address, "no_proxy": ",".join(kept)}
    if "*" in exempt:
        variables["https_proxy"] = ""
    return variables | {name.upper(): value for name, value in variables.items()}


def _forwarded(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in NOT_FORWARDED)
