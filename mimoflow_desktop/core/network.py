"""The system's proxy and certificates, for every HTTP client. Import it off the loop."""

import errno
import ipaddress
import os
import ssl
import sys
import urllib.request
from typing import Any
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

import aiohttp

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr

NETWORK_ERRORS = (aiohttp.ClientError, OSError)
_SOCKS = ("socks5", "socks5h", "socks4", "socks4a")


def explain(error: BaseException) -> str:
    """One of `NETWORK_ERRORS`, in words for people."""
    if isinstance(cause := error.__cause__, ssl.SSLCertVerificationError):
        return tr("its certificate is not trusted ({why})", why=getattr(cause, "verify_message", cause))
    if not isinstance(error, aiohttp.ClientConnectorError):
        return str(error) or type(error).__name__
    place = f"{error.host}:{error.port}"
    if isinstance(error, aiohttp.ClientSSLError):
        return tr("{place} did not accept a secure connection, so it may want http://", place=place)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return tr("the name {host} was not found", host=error.host)
    if error.errno == errno.ECONNREFUSED or isinstance(error.os_error, ConnectionRefusedError):
        return tr("nothing is listening at {place}", place=place)
    why = f" ({os.strerror(error.errno)})" if error.errno else ""
    return tr("{place} cannot be reached", place=place) + why


def proxy_for(address: str) -> str | None:
    """The URL of the proxy that requests to `address` go through. Blocks. Raises Refused."""
    parts = urlsplit(address)
    if _is_loopback(parts.hostname or ""):
        return None
    proxies = urllib.request.getproxies()
    proxy = (proxies.get(parts.scheme) or proxies.get("all") or "").strip()
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    scheme, _, rest = (proxy if "://" in proxy else f"http://{proxy}").partition("://")
    login, at, host = rest.rpartition("@")
    scheme = "socks5" if scheme.lower() == "socks" else scheme.lower()
    is_socks = scheme in _SOCKS
    if not ((is_socks or scheme in ("http", "https")) and _is_host(host)):
        name = f"{parts.scheme.upper() if proxies.get(parts.scheme) else 'ALL'}_PROXY"
        raise Refused(tr("{name} must be like http://host:port or socks5://host:port.", name=name))
    # aiohttp sends a login as Latin-1, and quotes one that it cannot read in its error.
    login = unquote(login) if is_socks else unquote_to_bytes(login).decode("latin-1")
    if is_socks and not login.isascii():
        raise Refused(tr("The name and password of a SOCKS proxy must be ASCII."))
    return f"{scheme}://{quote(login, safe=':')}{at}{host}"


def route(proxy: str | None, **options: Any) -> dict[str, Any]:
    """The arguments that make an aiohttp session go through `proxy`. `options` are for its connector."""
    parts = urlsplit(proxy or "")
    if parts.scheme not in _SOCKS:
        return {"connector": aiohttp.TCPConnector(**options), "proxy": proxy}
    from mimoflow_desktop.core.socks import SocksConnector

    return {"connector": SocksConnector(parts, **options)}


def system_trust() -> ssl.SSLContext | bool:
    """The `ssl` option with which aiohttp trusts the system's certificates. Blocks."""
    # aiohttp has read these already; truststore would read them again for each connection, on the loop.
    if sys.platform == "linux" and ssl.get_default_verify_paths().cafile:
        return True
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _is_host(text: str) -> bool:
    try:
        parts = urlsplit(f"//{text}")
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
