"""The system's proxy and certificates, for aiohttp. Both block."""

import ipaddress
import ssl
import sys
import urllib.request
from urllib.parse import quote, unquote_to_bytes, urlsplit

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr


def proxy_for(address: str) -> str | None:
    parts = urlsplit(address)
    if _is_loopback(parts.hostname or ""):
        return None
    proxies = urllib.request.getproxies()
    proxy = (proxies.get(parts.scheme) or proxies.get("all") or "").strip()
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        name = f"{parts.scheme.upper()}_PROXY"
        raise Refused(tr("A SOCKS proxy cannot be used. Set {name} to an http:// proxy.", name=name))
    scheme, _, rest = proxy.partition("://")
    login, at, host = rest.rpartition("@")
    # aiohttp sends a login as Latin-1, and quotes one that it cannot read in its error.
    return f"{scheme}://{quote(unquote_to_bytes(login).decode('latin-1'), safe=':')}{at}{host}"


def system_trust() -> ssl.SSLContext | bool:
    # aiohttp has read these already; truststore would read them again for each connection, on the loop.
    if sys.platform == "linux" and ssl.get_default_verify_paths().cafile:
        return True
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
