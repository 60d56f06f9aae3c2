"""Starts and stops the HTTP server, on loopback."""

import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from aiohttp import web

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime import Service, open_service
from mimoflow_desktop.serve.gateway import Gateway
from mimoflow_desktop.serve.http.middleware import errors_as_json, guard
from mimoflow_desktop.serve.http.routes import routes_for
from mimoflow_desktop.serve.http.streams import Streams
from mimoflow_desktop.serve.requests import MOST_BYTES

GOODBYE_S = 1.0


@asynccontextmanager
async def serving(
    workspace: Path, model: str, allow: Sequence[str], port: int, token: str
) -> AsyncIterator[tuple[Service, str]]:
    """Gives the service and its address. Routes close last, so that streams tell of interrupted runs."""
    async with AsyncExitStack() as routes, open_service() as service:
        gateway = Gateway(service, workspace, model, allow)
        try:
            yield service, await routes.enter_async_context(_listening(gateway, port, token))
        finally:
            await gateway.close()


@asynccontextmanager
async def _listening(gateway: Gateway, port: int, token: str) -> AsyncIterator[str]:
    """Gives the server's address."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Refused(f"Port {port} cannot be used: {error.strerror}.") from None
    port = listener.getsockname()[1]
    streams = Streams()
    gateway.service.listeners.append(streams.publish)
    app = web.Application(middlewares=[errors_as_json, guard(token, port)], client_max_size=MOST_BYTES)
    app.add_routes(routes_for(gateway, streams))
    runner = web.AppRunner(
        app, handler_cancellation=True, auto_decompress=False, access_log=None, shutdown_timeout=GOODBYE_S
    )
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield f"http://127.0.0.1:{port}"
    finally:
        streams.close()
        await runner.cleanup()
