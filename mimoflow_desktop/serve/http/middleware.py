"""What every HTTP request passes through: access control, and JSON for replies and refusals."""

import secrets

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.runtime import NotRunning, StoreError
from mimoflow_desktop.serve.gateway import Busy, Closing, NoRun, StillRunning
from mimoflow_desktop.serve.requests import MOST_BYTES

STATUSES: dict[type[Refused], int] = {
    NoRun: 404,
    StillRunning: 409,
    NotRunning: 409,
    Busy: 429,
    StoreError: 503,
    Closing: 503,
}
NAMES = ("127.0.0.1", "localhost")


def reply(value: Json, status: int = 200) -> web.Response:
    return web.json_response(body=msgspec.json.encode(value), status=status)


def refusal(refused: Refused, **fields: Json) -> web.Response:
    status = next((status for kind, status in STATUSES.items() if isinstance(refused, kind)), 400)
    return reply(fields | {"error": well_formed(str(refused))}, status)


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refused as refused:
        return refusal(refused)
    except web.HTTPClientError as error:
        response = reply({"error": error.text}, error.status)
        for name in ("Allow", "WWW-Authenticate"):
            if name in error.headers:
                response.headers[name] = error.headers[name]
        return response


def guard(token: str, port: int) -> Middleware:
    """Checks the token and size, and the Host and Origin, since a web page can reach loopback too."""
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
