"""Who may use the HTTP routes."""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from mimoflow_desktop.serve.requests import MOST_BYTES

NAMES = ("127.0.0.1", "localhost")


def guard(token: str, port: int) -> Middleware:
    """A web page can reach loopback, directly or under a name of its own: Origin and Host give it away."""
    hosts = [*NAMES, *(f"{name}:{port}" for name in NAMES)]
    origins = [f"http://{name}:{port}" for name in NAMES]

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = request.headers
        if headers.get("Host", "").lower() not in hosts:
            raise web.HTTPForbidden(text=f"The Host header must be 127.0.0.1:{port} or localhost:{port}.")
        if "Origin" in headers and headers["Origin"].lower() not in origins:
            raise web.HTTPForbidden(text="Requests from another Origin are refused.")
        scheme, _, given = headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (given.isascii() and secrets.compare_digest(given, token)):
            raise web.HTTPUnauthorized(
                text="Send the server's token as `Authorization: Bearer TOKEN`.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        if request.content_length and request.content_length > MOST_BYTES:
            raise web.HTTPRequestEntityTooLarge(MOST_BYTES, request.content_length)
        return await handler(request)

    return check
