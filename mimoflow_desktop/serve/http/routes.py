"""The HTTP routes."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from aiohttp import web
from msgspec import Meta, field

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import RunView, TranscriptLine
from mimoflow_desktop.serve import shapes
from mimoflow_desktop.serve.gateway import Gateway, NoRun
from mimoflow_desktop.serve.http.middleware import refusal, reply
from mimoflow_desktop.serve.http.streams import Streams
from mimoflow_desktop.serve.requests import AnswerQuestion, LowerLimits, Resume, Start, Steer, T, read_request


class _TaggedStart(Start):
    tag: Annotated[str, Meta(max_length=200, pattern=r"^[^\x00]*$")] = field(default="", name="sessionID")


def routes_for(gateway: Gateway, streams: Streams) -> web.RouteTableDef:
    routes, service = web.RouteTableDef(), gateway.service

    @routes.get("/workflows")
    async def runs(request: web.Request) -> web.Response:
        if not (tag := request.query.get("sessionID")):
            raise Refused("Add ?sessionID=, the tag that the runs were started with.")
        views = [await gateway.view(run.id) for run in await gateway.runs(tag)]
        return reply([shapes.current(view) | shapes.inputs(view) for view in views])

    @routes.post("/workflows")
    async def start(request: web.Request) -> web.Response:
        wanted = read_request(await request.read(), _TaggedStart)
        return reply({"runID": (await gateway.start(wanted, wanted.tag)).id}, 201)

    @routes.get("/workflows/events", allow_head=False)
    async def events(request: web.Request) -> web.StreamResponse:
        if run_id := request.query.get("runID", ""):
            await gateway.view(run_id)
        return await streams.attend(request, request.query.get("sessionID", ""), run_id)

    @routes.get("/workflows/{run}")
    async def status(request: web.Request) -> web.Response:
        view = await gateway.view(request.match_info["run"])
        return reply(await shapes.detailed(service, view) | shapes.inputs(view))

    @routes.post("/workflows/{run}/resume")
    async def resume(request: web.Request) -> web.Response:
        run_id = request.match_info["run"]
        try:
            wanted = read_request(await request.read() or b"{}", Resume)
            await gateway.resume(run_id, wanted)
        except Refused as refused:
            return refusal(refused, runID=run_id, resumed=False)
        return reply({"runID": run_id, "resumed": True})

    @routes.post("/workflows/{run}/cancel")
    async def cancel(request: web.Request) -> web.Response:
        return _status(await gateway.cancel(request.match_info["run"]))

    @routes.post("/workflows/{run}/pause")
    async def pause(request: web.Request) -> web.Response:
        return _status(await gateway.pause(request.match_info["run"]))

    def command(name: str, shape: type[T], act: Callable[[str, T], Awaitable[RunView]]) -> None:
        @routes.post(f"/workflows/{{run}}/{name}")
        async def handle(request: web.Request) -> web.Response:
            return _status(await act(request.match_info["run"], read_request(await request.read(), shape)))

    command("steer", Steer, gateway.steer)
    command("answer", AnswerQuestion, gateway.answer)
    command("limits", LowerLimits, gateway.lower_limits)

    @routes.get("/workflows/{run}/transcript")
    async def transcript(request: web.Request) -> web.Response:
        view = await gateway.view(request.match_info["run"])
        return reply({"runID": view.id, "transcript": [_entry(line) for line in view.transcript]})

    @routes.get("/workflows/{run}/structure")
    async def structure(request: web.Request) -> web.Response:
        wanted = request.match_info["run"]
        view = await gateway.view(wanted.partition("-")[0])
        workflows = {shapes.workflow_id(view, each): each for each in view.workflows.values()}
        if wanted not in workflows:
            raise NoRun(f"Run {view.id} has no such child workflow.")
        options = await service.history.call_options(view)
        return reply({"runID": wanted, "nodes": shapes.nodes_of(view, workflows[wanted], options)})

    return routes


def _status(view: RunView) -> web.Response:
    return reply({"runID": view.id, "status": view.status})


def _entry(line: TranscriptLine) -> dict[str, Json]:
    if line.kind == "error":  # a kind that MiMo Code's clients do not know
        return {"kind": "log", "text": line.text, "error": True}
    return {"kind": line.kind, "text": line.text}
