"""Every answer is JSON, refusals included."""

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.serve.gateway import Busy, Closing, NoRun, StillRunning
from mimoflow_desktop.store.database import StoreError

STATUSES: dict[type[Refused], int] = {NoRun: 404, StillRunning: 409, Busy: 429, StoreError: 503, Closing: 503}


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
