"""HTTP for the web tools. It is slow to import and to construct, so both happen off the loop."""

import asyncio
import codecs
import ipaddress
import re
import socket
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult
from msgspec import Struct
from yarl import URL

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.network import NETWORK_ERRORS, proxy_for, route, system_trust

SECONDS = 30
MOST_BYTES = 10 << 20
USER_AGENT = "Mozilla/5.0 (compatible; MiMoFlow)"
# A local proxy that takes over DNS hands these out for every site.
PROXY_RANGE = ipaddress.ip_network("198.18.0.0/15")
NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Unreachable(ToolFailed):
    """No whole answer came."""


class Response(Struct, frozen=True):
    status: int
    media_type: str
    charset: str | None
    body: bytes
    location: str
    retry_after: str


class _PublicOnly(aiohttp.ThreadedResolver):
    """Resolves only to public addresses, since a name may be public when checked and private when used."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if not all(is_public(entry["host"], from_name=True) for entry in found):
            raise OSError(0, f"{host} now resolves to a private address")
        return found


class HttpClient:
    def __init__(self) -> None:
        self._tls = system_trust()
        self._sessions: dict[tuple[str | None, bool], aiohttp.ClientSession] = {}

    @staticmethod
    def address(text: str, base: str = "") -> str:
        """The one spelling of a URL that rules are matched against and that is then requested."""
        try:
            url = URL(base).join(URL(text)) if base else URL(text if "://" in text else f"https://{text}")
        except ValueError as error:
            raise ToolFailed(f"{text!r} is not a URL: {error}") from None
        if url.scheme not in ("http", "https") or not url.raw_host or url.user or url.password:
            raise ToolFailed(f"{text!r} is not an http or https URL without a user name.")
        return str(url.with_fragment(None))

    @staticmethod
    async def is_private(url: str) -> bool:
        host = URL(url).raw_host or ""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            # A proxy may know names that we do not; those of its own network stay closed.
            return bool(re.search(r"^[^.]*\.?$|\.(localhost|local|internal|lan)\.?$", host))
        named = not re.fullmatch(r"[\d.]+|0x.*|.*:.*", host)
        return not all(is_public(str(entry[4][0]), from_name=named) for entry in found)

    async def request(self, method: str, url: str, *, public_only: bool = False, **options: Any) -> Response:
        """Sends one request. It follows no redirect, keeps no cookie and reads no `.netrc`."""
        proxy = await asyncio.to_thread(proxy_for, url)
        session = self._session(proxy, public_only and not proxy)
        try:
            async with (
                time_limit(SECONDS),
                session.request(method, url, allow_redirects=False, **options) as reply,
            ):
                body = bytearray()
                async for piece in reply.content.iter_any():
                    body += piece
                    if len(body) > MOST_BYTES:
                        raise ToolFailed(
                            f"{url} is over {MOST_BYTES >> 20} MB, the most that can be fetched."
                        )
                location, retry_after = (reply.headers.get(name, "") for name in ("Location", "Retry-After"))
                charset = _known(reply.charset or "")
                return Response(reply.status, reply.content_type, charset, bytes(body), location, retry_after)
        except TimeoutError:
            raise Unreachable(f"{URL(url).host} did not answer within {SECONDS} seconds.") from None
        except NETWORK_ERRORS as error:
            cause = re.sub(r"(?<=://)[^/\s]+@", "", str(error))  # without a proxy's password
            raise Unreachable(f"{URL(url).host} could not be reached: {cause}") from None

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, proxy: str | None, public_only: bool) -> aiohttp.ClientSession:
        if (proxy, public_only) not in self._sessions:
            self._sessions[proxy, public_only] = aiohttp.ClientSession(
                **route(proxy, ssl=self._tls, resolver=_PublicOnly() if public_only else None),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": USER_AGENT},
                timeout=aiohttp.ClientTimeout(),
            )
        return self._sessions[proxy, public_only]


def _known(charset: str) -> str | None:
    """Python's name for a charset, or None for one that does not exist, such as `utf8mb4`."""
    try:
        return codecs.lookup(charset).name
    except LookupError:
        return None


def is_public(text: str, *, from_name: bool) -> bool:
    """Whether an IP address is on the internet. `from_name` says that a host name resolved to it."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return (from_name and address in PROXY_RANGE) or (address.is_global and not address.is_multicast)
