"""The operations of the `workflow` tool."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, cast

from msgspec import Meta, field

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.workflows import NameTaken, SaveScope, find_workflow, save_workflow
from mimoflow_desktop.serve import shapes
from mimoflow_desktop.serve.gateway import Gateway
from mimoflow_desktop.serve.mcp import replies
from mimoflow_desktop.serve.requests import (
    AnswerQuestion,
    LowerLimits,
    RequestBody,
    Resume,
    Start,
    Steer,
    read_request,
)

PROGRESS_S = 1.0
MOST_LISTED = 20
Progress = Callable[[str], Awaitable[None]]


class _Run(Start, tag_field="operation", tag="run"):
    background: bool = field(default=False, name="async")


class _Status(RequestBody, tag_field="operation", tag="status"):
    run_id: str = ""


class _Wait(RequestBody, tag_field="operation", tag="wait"):
    run_id: str
    timeout_ms: Annotated[int, Meta(gt=0, lt=2**53)] | None = None


class _Cancel(RequestBody, tag_field="operation", tag="cancel"):
    run_id: str


class _Resume(Resume, tag_field="operation", tag="resume", kw_only=True):
    run_id: str


class _Pause(RequestBody, tag_field="operation", tag="pause"):
    run_id: str


class _Steer(Steer, tag_field="operation", tag="steer", kw_only=True):
    run_id: str


class _Answer(AnswerQuestion, tag_field="operation", tag="answer", kw_only=True):
    run_id: str


class _Limits(LowerLimits, tag_field="operation", tag="limits", kw_only=True):
    run_id: str


class _Save(RequestBody, tag_field="operation", tag="save"):
    name: str
    script: str
    scope: SaveScope = "project"
    overwrite: bool = False


Operation = _Run | _Status | _Wait | _Cancel | _Resume | _Pause | _Steer | _Answer | _Limits | _Save


@dataclass
class ToolReply:
    texts: list[str]  # the answer, then a line for each run whose end is news
    failed: bool


class WorkflowTool:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._service = gateway, gateway.service
        self._untold: dict[str, RunView] = {}  # runs that the caller set going, until it hears of their end

    async def call(self, arguments: dict[str, Json], progress: Progress) -> ToolReply:
        try:
            operation = read_request(json.dumps(arguments).encode(), cast(type[Operation], Operation))
            answer = await self._perform(operation, progress)
            text = json.dumps(answer, ensure_ascii=False)
            failed = isinstance(operation, _Run | _Wait) and answer["status"] not in ("running", "completed")
        except Refused as refused:
            text, failed = str(refused), True
        return ToolReply([text, *self._news()], failed)

    def _news(self) -> list[str]:
        ended = [view for view in self._untold.values() if view.ended]
        for view in ended:
            del self._untold[view.id]
        return [f"{replies.headline(view)} `wait` gives its outcome." for view in ended]

    async def _perform(self, operation: Operation, progress: Progress) -> dict[str, Json]:
        gateway = self._gateway
        match operation:
            case _Run():
                view = await gateway.start(operation)
                self._untold[view.id] = view
                if operation.background:
                    return {"runID": view.id, "status": "running"}
                return await self._wait(view, None, progress)
            case _Wait():
                return await self._wait(await gateway.view(operation.run_id), operation.timeout_ms, progress)
            case _Status(run_id=""):
                return await self._list()
            case _Status():
                return await self._tell(await gateway.view(operation.run_id), with_transcript=False)
            case _Cancel():
                return await self._tell(await gateway.cancel(operation.run_id), with_transcript=False)
            case _Resume():
                view = await gateway.resume(operation.run_id, operation)
                self._untold[view.id] = view
                return {"runID": view.id, "resumed": True, "status": "running"}
            case _Pause():
                return self._steered(await gateway.pause(operation.run_id))
            case _Steer():
                return self._steered(await gateway.steer(operation.run_id, operation))
            case _Answer():
                return self._steered(await gateway.answer(operation.run_id, operation))
            case _Limits():
                return self._steered(await gateway.lower_limits(operation.run_id, operation))
            case _Save():
                return await self._save(operation)

    def _steered(self, view: RunView) -> dict[str, Json]:
        if not view.ended:
            self._untold[view.id] = view
        return {"runID": view.id, "status": view.status}

    async def _wait(self, view: RunView, timeout_ms: int | None, progress: Progress) -> dict[str, Json]:
        seconds = timeout_ms / 1000 if timeout_ms else None
        ending = asyncio.create_task(asyncio.wait_for(self._service.follow(view), seconds))
        try:
            while not ending.done():
                await progress(replies.headline(view))
                await asyncio.wait([ending], timeout=PROGRESS_S)
        finally:
            ending.cancel()
        with suppress(TimeoutError):
            ending.result()
        return await self._tell(view, with_transcript=True)

    async def _tell(self, view: RunView, *, with_transcript: bool) -> dict[str, Json]:
        answer = await replies.outcome(self._service, view, with_transcript=with_transcript)
        if answer["status"] != "running":
            self._untold.pop(view.id, None)
        return answer

    async def _list(self) -> dict[str, Json]:
        """The newest runs, and any older one that is still running."""
        runs, rows = await self._gateway.runs(), []
        for place, run in enumerate(runs):
            if run.status == "running":
                rows.append(replies.listed(shapes.current(await self._gateway.view(run.id))))
            elif place < MOST_LISTED:
                rows.append(replies.listed(shapes.listed(run)))
        answer: dict[str, Json] = {"runs": rows}
        if left_out := len(runs) - len(rows):
            answer["cut"] = f"{left_out:,} older runs are left out. `mimoflow runs` lists them."
        return answer

    async def _save(self, wanted: _Save) -> dict[str, Json]:
        workspace, limits = self._gateway.workspace, self._service.settings.limits
        # The user's own workflows lie outside the workspace, and no version control keeps them.
        may_replace = wanted.scope == "project" or self._service.allows(
            self._gateway.options, workspace, "external"
        )
        try:
            path = await save_workflow(
                wanted.script, wanted.name, wanted.scope, workspace, limits, wanted.overwrite and may_replace
            )
        except NameTaken as taken:
            cure = ", or set `overwrite`" if may_replace else ": replacing it needs --allow external"
            raise Refused(f"{taken} Choose another name{cure}.") from None
        answer = {"name": wanted.name, "path": str(path)}
        try:
            found = (await asyncio.to_thread(find_workflow, wanted.name, workspace, limits)).path
            if found != str(path):
                answer["warning"] = f"In this project the name leads to {found}, which comes first."
        except Refused as broken:
            answer["warning"] = f"In this project the name leads to a broken script: {broken}"
        return answer
