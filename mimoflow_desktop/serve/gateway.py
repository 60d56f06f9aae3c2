"""The service as an outside caller sees it: one workspace, with the permissions given to the server."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions, RunSummary
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import NoModel, Resumption, RunView, Service, StoreError, existing_folder
from mimoflow_desktop.runtime.setup import check_rules
from mimoflow_desktop.runtime.workflows import Script, find_workflow, read_script
from mimoflow_desktop.serve.requests import Start

MOST_RUNS = 32  # each is a process


class NoRun(Refused):
    """The run does not exist, or belongs to another workspace. A caller cannot tell which."""


class StillRunning(Refused):
    pass


class Busy(Refused):
    pass


class Closing(Refused):
    pass


class Gateway:
    def __init__(self, service: Service, workspace: Path, model: str, allow: Sequence[str]) -> None:
        check_rules(allow)  # a mistyped rule stops the server from starting
        self.service, self.workspace = service, existing_folder(workspace)
        self.options = RunOptions(model=model, allow=list(allow))
        self._launching: set[asyncio.Future[RunView]] = set()
        self._closing = False
        self._warming = asyncio.create_task(self._warm_up())

    async def close(self) -> None:
        """Before the service closes, so that no run starts behind its back."""
        self._closing = True
        self._warming.cancel()
        await asyncio.gather(self._warming, *self._launching, return_exceptions=True)

    async def start(self, request: Start, tag: str = "") -> RunView:
        script, workspace = await asyncio.to_thread(self._resolve, request)
        options = replace(self.options, tag=tag)
        try:
            return await self._launch(lambda: self.service.start(script, workspace, request.args, options))
        except NoModel:
            raise Refused("No model is set up. Start the server with --model provider/model.") from None

    async def resume(self, run_id: str, answer: str | None) -> RunView:
        """Whatever the run was granted before, it goes on with the server's permissions."""
        view = await self.view(run_id)
        if view.status == "running":
            raise StillRunning(f"Run {view.id} is still running. Wait for it, or cancel it first.")
        options = replace(view.options, allow=self.options.allow)
        workspace = Path(view.started.workspace)
        if options.setup and not self.service.allows(options, workspace, "bash", "web"):
            raise Refused(
                f"Run {view.id} has a setup command, which needs a server started with --allow bash "
                f"--allow web. Its user can resume it in the window, or with `mimoflow resume {view.id}`."
            )
        how = Resumption(options=options, answer=answer)
        return await self._launch(lambda: self.service.resume(view.id, how))

    async def cancel(self, run_id: str) -> RunView:
        view = await self.view(run_id)
        await self.service.cancel(view.id)
        return view

    async def view(self, run_id: str) -> RunView:
        missing = NoRun(f"There is no run {one_line(run_id, 40)!r} in {self.workspace}.")
        try:
            view = await self.service.history.view(run_id)
        except StoreError:
            raise
        except Refused:
            raise missing from None
        if not self._reaches(view.started.workspace):
            raise missing
        return view

    async def runs(self, tag: str = "") -> list[RunSummary]:
        """Newest first."""
        found = await self.service.history.runs(tag=tag)
        ours = set(filter(self._reaches, {run.workspace for run in found}))
        return [run for run in found if run.workspace in ours]

    async def _warm_up(self) -> None:
        """Loading the HTTP library would be much of a first run's time."""
        with suppress(Refused):  # the first run reports it, to someone who is listening
            await self.service.models.open(self.options.model or self.service.settings.models.default or "")

    def _reaches(self, folder: str) -> bool:
        return Path(os.path.realpath(folder)).is_relative_to(self.workspace)

    def _resolve(self, request: Start) -> tuple[Script, Path]:
        if bool(request.name) == bool(request.script):
            raise Refused("Give either `name` or `script`" + (", not both." if request.name else "."))
        if not self._reaches(str(self.workspace / request.workspace)):
            raise Refused(f"The workspace must be inside the server's, {self.workspace}.")
        try:
            workspace = existing_folder(self.workspace / request.workspace)
        except OSError as error:
            raise Refused(f"The workspace cannot be used: {error.strerror}.") from None
        limits = self.service.settings.limits
        if request.script:
            return read_script(request.script, "", limits), workspace
        if Path(request.name).name != request.name:
            raise Refused("`name` is a workflow's name, not a path. Send a file's text as `script`.")
        return find_workflow(request.name, self.workspace, limits), workspace

    async def _launch(self, launch: Callable[[], Awaitable[RunView]]) -> RunView:
        """A caller who hangs up leaves no launch half done."""
        if self._closing:
            raise Closing("This server is stopping.")
        if len(self.service.live) + len(self._launching) >= MOST_RUNS:
            raise Busy(f"This server already has {MOST_RUNS} runs going. Wait for one, or cancel one.")
        task = asyncio.ensure_future(launch())
        self._launching.add(task)
        task.add_done_callback(self._launching.discard)
        return await asyncio.shield(task)
