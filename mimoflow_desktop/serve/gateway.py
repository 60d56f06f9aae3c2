"""The service as an outside caller sees it: one workspace, with the permissions given to the server."""

import asyncio
import os
import shlex
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from mimoflow_desktop.core.commands import Answer, Pick, SetLimits, Skip
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions, RunSummary
from mimoflow_desktop.core.questions import Approval
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import (
    NoModel,
    NotRunning,
    Resumption,
    RunView,
    Service,
    StoreError,
    check_fit,
    command_for,
    existing_folder,
    find_agent,
    require_finished,
)
from mimoflow_desktop.runtime.setup import check_rules
from mimoflow_desktop.runtime.workflows import Script, attachment_rules, find_workflow, read_script
from mimoflow_desktop.serve.requests import AnswerQuestion, LowerLimits, Resume, Start, Steer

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
        """Refuses new launches and waits for those under way. Call it before the service closes."""
        self._closing = True
        self._warming.cancel()
        await asyncio.gather(self._warming, *self._launching, return_exceptions=True)

    async def start(self, request: Start, tag: str = "") -> RunView:
        script, workspace = await asyncio.to_thread(self._resolve, request)
        for rule in await asyncio.to_thread(attachment_rules, script, request.args, workspace):
            if not self.service.allows(self.options, workspace, rule):
                raise Refused(
                    "An attachment is outside the workspace. "
                    f"That needs a server started with --allow {shlex.quote(rule)}."
                )
        options = replace(self.options, tag=tag, dialect=request.dialect)
        try:
            return await self._launch(lambda: self.service.start(script, workspace, request.args, options))
        except NoModel:
            raise Refused("No model is set up. Start the server with --model provider/model.") from None

    async def resume(self, run_id: str, request: Resume, picks: dict[int, Pick] | None = None) -> RunView:
        """Resumes a run with the server's permissions, whatever it was granted before."""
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
        limits, path = self.service.settings.limits, view.started.path
        script = (
            await asyncio.to_thread(read_script, request.script, path, limits) if request.script else None
        )
        how = Resumption(script, options, picks=picks or {}, answer=request.answer)
        return await self._launch(lambda: self.service.resume(view.id, how))

    async def pause(self, run_id: str) -> RunView:
        view = await self.view(run_id)
        if not await self.service.pause(view.id):
            raise NotRunning(view.id)
        return view

    async def steer(self, run_id: str, request: Steer) -> RunView:
        """Acts on one agent. If its run has finished, that resumes the run."""
        view = await self.view(run_id)
        agent = find_agent(view, request.agent)
        given = {"say": bool(request.message.strip()), "result": request.value is not UNSET}
        if any(there != (request.action == action) for action, there in given.items()):
            raise Refused("`say` needs a `message` and `result` a `value`. The other actions take neither.")
        if request.action == "skip":
            await self.service.steer(view.id, Skip(agent.call))
            return view
        if request.value is not UNSET:
            check_fit(await self.service.history.schema_of(view, agent.call), request.value)
        pick = Pick(note=request.message.strip(), value=request.value)
        if view.ended:
            require_finished(view)
            return await self.resume(view.id, Resume(), {agent.call: pick})
        self._require_no_wider(view)
        await self.service.steer(view.id, command_for(agent, pick))
        return view

    async def answer(self, run_id: str, request: AnswerQuestion) -> RunView:
        view = await self.view(run_id)
        if not (item := view.questions.get(request.question)):
            raise Refused(f"Run {view.id} has no such question waiting.")
        if not isinstance(item, Approval):
            self._require_no_wider(view)
        elif request.value != "refuse":
            raise Refused(
                f"Only the user can grant a permission: in the window, or with `mimoflow answer {item.id}`."
            )
        await self.service.steer(view.id, Answer(item.id, request.value))
        return view

    async def lower_limits(self, run_id: str, request: LowerLimits) -> RunView:
        view = await self.view(run_id)
        now = self.service.settings.limits.but(view.options.limits)
        limits = view.options.limits.copy()
        for name, value in request.limits.items():
            if value > getattr(now, name):
                raise Refused(f"Only the user can raise a limit, and limits.{name} is {getattr(now, name)}.")
            limits[name] = value
        await self.service.steer(view.id, SetLimits(limits))
        return view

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
        """Opens the model early, since loading the HTTP library would be much of a first run's time."""
        with suppress(Refused):  # the first run reports it, to someone who is listening
            await self.service.models.open(self.options.model or self.service.settings.models.default or "")

    def _require_no_wider(self, view: RunView) -> None:
        """Refuses a run with permissions that the server lacks, so that no caller can direct its agents."""
        needed = [*view.options.allow, *(["bash", "web"] if view.options.setup else [])]
        if not self.service.allows(self.options, Path(view.started.workspace), *needed):
            raise Refused(
                f"Run {view.id} has permissions that this server lacks, so only its user can direct it."
            )

    def _reaches(self, folder: str) -> bool:
        return Path(os.path.realpath(folder)).is_relative_to(self.workspace)

    def _resolve(self, request: Start) -> tuple[Script, Path]:
        if bool(request.name) == bool(request.script):
            raise Refused("Give either `name` or `script`" + (", not both." if request.name else "."))
        if request.dialect and not request.script:
            raise Refused(
                "`dialect` goes with `script`. A saved workflow's comes from its folder or its meta."
            )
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
        """Launches within the limit on runs. The launch finishes even if its caller hangs up."""
        if self._closing:
            raise Closing("This server is stopping.")
        if len(self.service.live) + len(self._launching) >= MOST_RUNS:
            raise Busy(f"This server already has {MOST_RUNS} runs going. Wait for one, or cancel one.")
        task = asyncio.ensure_future(launch())
        self._launching.add(task)
        task.add_done_callback(self._launching.discard)
        return await asyncio.shield(task)
