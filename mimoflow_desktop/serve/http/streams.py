"""Server-sent events in MiMo Code's shapes. Each client has a backlog, so none can hold a run up."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from mimoflow_desktop.core.events import CallFinished, ChildEnded, PassEnded
from mimoflow_desktop.core.values import Json, clip
from mimoflow_desktop.runtime import RunUpdate, RunView, notice_of
from mimoflow_desktop.serve.gateway import Busy
from mimoflow_desktop.serve.shapes import present, workflow_id

MOST_STREAMS = 16
BACKLOG_BYTES = 8 * 1024 * 1024
PIECE_BYTES = 64 * 1024
LONGEST_TEXT = 16_000
HEARTBEAT_S = 15.0


def public_events(change: RunUpdate) -> Iterator[dict[str, Json]]:
    view = change.view
    for event in change.events:
        if fields := notice_of(view, event):
            match event:
                case CallFinished():
                    agent = view.agents[event.call]
                    fields["errorMessage"] = fields.pop("error")
                    fields["actorID"] = agent.id
                    fields["agentType"] = agent.agent_type
                    fields["phase"] = agent.parent.label or None
                case ChildEnded():
                    fields["childRunID"] = workflow_id(view, view.workflows[event.script])
                    fields["status"] = "failed"
                case PassEnded():
                    fields["problems"] = view.summary().counts_for_programs()["problems"]
            kind = fields.pop("type")
            yield {"type": kind, "properties": present(sessionID=view.options.tag or None, **fields)}


@dataclass(eq=False)
class _Client:
    transport: asyncio.Transport
    tag: str
    run_id: str
    backlog: bytearray = field(default_factory=lambda: bytearray(b": connected\n\n"))
    wake: asyncio.Event = field(default_factory=asyncio.Event)

    def wants(self, view: RunView) -> bool:
        return self.tag in ("", view.options.tag) and self.run_id in ("", view.id)


class Streams:
    def __init__(self) -> None:
        self._clients: set[_Client] = set()
        self._closing = False

    def publish(self, change: RunUpdate) -> None:
        view = change.view
        if not view.owned:  # catching up with another process's run: these events are not news
            return
        if not (clients := [client for client in self._clients if client.wants(view)]):
            return
        frames = b"".join(map(_frame, public_events(change)))
        for client in clients:
            if len(client.backlog) + len(frames) > BACKLOG_BYTES:
                self._clients.discard(client)
                client.transport.abort()
            elif frames:
                client.backlog += frames
                client.wake.set()

    async def attend(self, request: web.Request, tag: str, run_id: str) -> web.StreamResponse:
        if len(self._clients) >= MOST_STREAMS:
            raise Busy(f"This server already has {MOST_STREAMS} event streams open.")
        assert request.transport
        client = _Client(request.transport, tag, run_id)
        response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "Cache-Control": "no-store"}
        )
        self._clients.add(client)
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                while piece := await self._next(client):
                    await response.write(piece)
        finally:
            self._clients.discard(client)
        return response

    def close(self) -> None:
        """Each stream ends once its backlog is sent."""
        self._closing = True
        for client in self._clients:
            client.wake.set()

    async def _next(self, client: _Client) -> bytes:
        if not client.backlog and not self._closing:
            client.wake.clear()
            try:
                await asyncio.wait_for(client.wake.wait(), HEARTBEAT_S)
            except TimeoutError:
                return b": still here\n\n"
        piece = bytes(client.backlog[:PIECE_BYTES])
        del client.backlog[:PIECE_BYTES]
        return piece


def _frame(event: dict[str, Json]) -> bytes:
    """One server-sent event. Its ASCII JSON holds no line end, so no text can start another."""
    fields = {
        name: clip(value, LONGEST_TEXT) if isinstance(value, str) else value
        for name, value in event["properties"].items()
    }
    return f"data: {json.dumps(event | {'properties': fields})}\n\n".encode()
