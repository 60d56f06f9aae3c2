"""Runs a script's calls for real."""

import asyncio
import functools
from collections.abc import Callable
from contextlib import nullcontext

from msgspec import UNSET

from mimoflow_desktop.agents.permissions.requests import Denied
from mimoflow_desktop.agents.recordings.finding import recording_named
from mimoflow_desktop.agents.tools.shell.commands import permit_command, run_command
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.errors import NeedsPerson, Refused, is_shortage
from mimoflow_desktop.core.events import CallFinished, Failure
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, one_line, well_formed, without_colours
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.inbox import Question, typed_answer
from mimoflow_desktop.runtime.primitives.admission import Admission
from mimoflow_desktop.runtime.primitives.agent import AgentCall
from mimoflow_desktop.runtime.primitives.files import FileCall, Files, shown_path
from mimoflow_desktop.runtime.primitives.hosts import ScriptHost
from mimoflow_desktop.runtime.primitives.isolation import Isolation
from mimoflow_desktop.runtime.primitives.options import CommandOptions, read_options
from mimoflow_desktop.runtime.primitives.web import use_web
from mimoflow_desktop.runtime.record.ledger import check_outcome
from mimoflow_desktop.store.database import StoreError


class ShellOptions(CommandOptions, frozen=True):
    repeatable: bool = False
    check: bool = False


class LiveCalls:
    def __init__(self, scene: Scene, cancel_run: Callable[[], None], answer: str | None = None) -> None:
        """`answer` is for the first `ask()` that comes up."""
        self.scene, self._answer = scene, answer
        self.admission, self.isolation = Admission(scene, cancel_run), Isolation(scene)
        self._file_turn = asyncio.Lock()  # file calls take effect in the order the script made them

    async def perform(self, job: Job) -> CallFinished:
        """Raises NeedsPerson when the run is to pause first."""
        if job.call.kind == "skill":
            name = await asyncio.to_thread(recording_named, job.call.args["name"], self.scene.workspace)
            if name is not None:
                from mimoflow_desktop.runtime.primitives.recording import RecordingCall

                return await RecordingCall(self.scene, job, name, self.files(job)).run(self.admission)
        if job.record.is_agent:
            return await self.agent(job)
        others = {"sh": self.command, "ask": self.ask, "timer": self.timer, "worktree": self.worktree}
        others |= {"websearch": self.web, "webfetch": self.web, "runInfo": self.run_info}
        try:
            return await others.get(job.call.kind, self.file)(job)
        except (Refused, Denied, OSError, ValueError) as error:
            if isinstance(error, StoreError) or is_shortage(error):
                raise
            self.scene.require_workspace()  # a project that has just moved is no fault of this call
            detail = well_formed(f"{job.call.kind}(): {error}")
            return CallFinished(job.record.id, failure=Failure("error", detail, throws=True))

    async def close(self) -> None:
        self.admission.close()
        await self.isolation.close()

    async def agent(self, job: Job) -> CallFinished:
        return await AgentCall(self.scene, job, self.admission, self.isolation).run()

    async def command(self, job: Job) -> CallFinished:
        scene, options = self.scene, read_options(job.options, ShellOptions)
        if job.record.began and not (options.repeatable or options.check):
            unknown = "The app stopped while this command was running, so its outcome is unknown."
            cut_short = {"code": None, "stdout": "", "stderr": unknown}
            return CallFinished(job.record.id, body=cut_short, cut_short=one_line(job.call.args["command"]))
        seconds = options.timeout_ms / 1000 or scene.limits.command_seconds
        source = "timeoutMs" if options.timeout_ms else "limits.command_seconds"
        changes = not (options.read_only or options.check)  # as with an agent's `check`
        command, host = job.call.args["command"], ScriptHost(scene, job, changes=changes)
        with scene.waiting(job):
            await self.scene.commands.acquire()
        try:
            async with self.isolation.site(host.seat, options) as site:
                await permit_command(command, site.place, host)
                async with (
                    host.seat.heavy_work(command) if options.check else nullcontext(),
                    site.checking() if options.check else nullcontext(),
                ):
                    done = await run_command(command, site.place, host, scene.shared.settings, seconds)
                stderr = done.stderr + (f"\nTimed out after {seconds:g} s ({source})." * done.timed_out)
                if options.check:
                    site.check = check_outcome(command, done, seconds, source)
        finally:
            self.scene.commands.release()
        shown = without_colours if options.check else str  # a check's output is for people and agents
        value = {"code": done.code, "stdout": shown(done.stdout), "stderr": shown(stderr)}
        return CallFinished(job.record.id, body=value, nonzero=done.code != 0)

    async def web(self, job: Job) -> CallFinished:
        with self.scene.waiting(job):
            await self.scene.commands.acquire()
        try:
            return CallFinished(job.record.id, body=await use_web(self.scene, job))
        finally:
            self.scene.commands.release()

    async def run_info(self, job: Job) -> CallFinished:
        """A call, so that it is recorded and a resumed script sees the figures it saw before."""
        usage, dry = self.scene.recorder.view.summary().usage, self.scene.started.dry
        value = {"dry": dry, "costUSD": usage.cost, "tokens": usage.input + usage.output}
        return CallFinished(job.record.id, body=value)

    async def ask(self, job: Job) -> CallFinished:
        scene, text = self.scene, as_text(job.call.args.get("question", ""))
        read_options(job.options, CommandOptions)
        schema, default = job.options.get("schema"), job.options.get("default", UNSET)
        value: Json
        value, self._answer = self._answer, None
        if value is not None:
            try:
                value = typed_answer(schema, value)
            except Refused as refused:
                raise NeedsPerson(
                    "question", tr("The script asks: {text}\n{refused}", text=text, refused=refused)
                ) from None
        elif inbox := scene.shared.inbox:
            question = Question(
                run_id=scene.run_id,
                run_name=scene.started.name,
                call=job.record.id,
                label=job.scope.script.meta.name,
                text=text,
                schema=schema,
                default=default,
            )
            with scene.waiting(job, Wait("question", one_line(text))):
                value = await inbox.ask(question)
        elif (value := default) is UNSET:
            raise NeedsPerson("question", tr("The script asks: {text}", text=text))
        return CallFinished(job.record.id, body=value)

    async def timer(self, job: Job) -> CallFinished:
        with self.scene.waiting(job):
            await asyncio.sleep(job.call.args["ms"] / 1000)
        return CallFinished(job.record.id)

    async def worktree(self, job: Job) -> CallFinished:
        return CallFinished(job.record.id, body=await self.isolation.for_script(job))

    def files(self, job: Job) -> Files:
        return Files(job.scope.folder, self.isolation.folders, self.scene.limits.value_mb)

    def file_host(self, job: Job) -> ScriptHost:
        return ScriptHost(self.scene, job, changes=True)

    async def file(self, job: Job) -> CallFinished:
        async with self._file_turn:
            self.scene.require_workspace()
            await self.isolation.load()
            reach = functools.partial(self.isolation.reach, job)
            call = FileCall(job.call.kind, self.files(job), self.file_host(job), reach)
            value = await call.run(job.call.args)
        wrote = (
            shown_path(self.scene.workspace, job.scope.folder / job.call.args["path"])
            if job.call.kind == "writeFile"
            else ""
        )
        return CallFinished(job.record.id, body=value, wrote=wrote)
