"""Connecting through a SOCKS proxy. Few people have one, so this is imported on first use."""

from typing import Any
from urllib.parse import SplitResult, unquote

import aiohttp
from aiohttp.connector import Connection
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError, ProxyType


class SocksConnector(ProxyConnector):
    """Raises aiohttp's own error when the proxy fails, as a connector for an HTTP proxy does."""

    def __init__(self, proxy: SplitResult, **options: Any) -> None:
        super().__init__(
            proxy_type=ProxyType.SOCKS4 if proxy.scheme.startswith("socks4") else ProxyType.SOCKS5,
            host=proxy.hostname or "",
            port=proxy.port or 1080,
            username=proxy.username and unquote(proxy.username),
            password=proxy.password and unquote(proxy.password),
            rdns=proxy.scheme != "socks4",  # where a proxy is needed, local DNS often gives false answers
            **options,
        )

    async def connect(self, *args: Any, **options: Any) -> Connection:
        try:
            return await super().connect(*args, **options)
        except (ProxyError, ProxyConnectionError, ProxyTimeoutError, EOFError) as error:  # EOF: it hung up
            raise aiohttp.ClientConnectionError(str(error) or type(error).__name__) from error
