"""One pass of a run: hand results to the scripts, start what they call for, and record how it ends."""

import asyncio
import logging
import math
import random
import time

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import NeedsPerson, Refused, is_shortage
from mimoflow_desktop.core.events import (
    CallAbandoned,
    CallFinished,
    CallReopened,
    Event,
    LineLogged,
    MessageRecorded,
    PassEnded,
    RunOptions,
    Status,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.engine.scripts import Frame, Scripts
from mimoflow_desktop.runtime.primitives.dry import DryCalls
from mimoflow_desktop.runtime.primitives.live import LiveCalls
from mimoflow_desktop.script.execution.protocol import Returned

logger = logging.getLogger(__name__)
# For a full or locked store. In the window the wait has no end, since a person can free it or cancel.
UNATTENDED_PATIENCE_S = 600.0


class Driver:
    def __init__(self, scene: Scene, root: Frame, answer: str | None = None) -> None:
        self.scene, self.scripts = scene, Scripts(scene, root)
        dry = scene.started.dry
        self._calls = DryCalls(scene) if dry else LiveCalls(scene, lambda: self.stop("cancelled"), answer)
        self._tasks: set[asyncio.Task[None]] = set()
        self._wake = asyncio.Event()
        self._ending: asyncio.Future[PassEnded] = asyncio.get_running_loop().create_future()
        scene.recorder.on_stored = self._stored
        scene.recorder.broken.add_done_callback(lambda broken: self._fail(broken.result()))

    @property
    def ending(self) -> bool:
        return self._ending.done()

    async def run(self) -> None:
        """Returns when nothing of the pass is left running. Raises if its end could not be stored."""
        steering = asyncio.create_task(self._steer())
        steering.add_done_callback(self._task_done)
        try:
            ended = await self._ending
        finally:
            tasks = [steering, *self._tasks]
            for task in tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.wait(tasks)
            await self.scripts.close()
            await self._calls.close()
        if ended.cause == "spending-cap":  # requests that were in flight have added to the figure since
            ended.error = self.scene.cap.reached() or ended.error
        elif overrun := self.scene.cap.overrun():
            self.scene.recorder.add(LineLogged(0, *overrun))
        self.scene.recorder.add(ended)
        await self.scene.recorder.close()

    async def replay(self) -> None:
        """Runs the scripts until something would go live."""
        await self.scripts.start(self.scene.started.args)
        await self._deliver()

    def stop(self, status: Status, error: str | None = None) -> None:
        if status != "failed":  # a person is waiting
            self.scene.recorder.patience_s = 0
        self._end(PassEnded(status, error=error))

    def pause(self, need: NeedsPerson) -> None:
        if not self.ending:
            self.scene.pause(need)
            self._wake.set()

    def adjust(self, options: RunOptions) -> None:
        if self.ending:
            raise Refused(tr("This run has just ended."))
        self.scene.adjust(options)

    async def interrupt(self, call: int) -> Job:
        """Stops one unfinished agent, for the caller to `finish` or `restart` at once."""
        job = self.scripts.jobs.get(call)
        if job and job.task and job.task.cancelling():
            raise Refused(tr("That agent is already being stopped."))
        if job and job.task and job.task.cancel():
            await asyncio.wait([job.task])
        if not job or job.record.finished or call not in self.scripts.jobs or self.ending:
            raise Refused(tr("That agent is no longer at work."))
        return job

    def restart(self, job: Job, model: str = "") -> None:
        self.scene.recorder.add(CallReopened(job.record.id, model=model))
        if job.task:  # else it has yet to go live
            self._launch(job)

    def finish(self, job: Job, finished: CallFinished) -> None:
        finished.at_ms = finished.at_ms or time.time_ns() // 1_000_000
        finished.seed, finished.tokens, finished.worktree = (
            random.getrandbits(32),
            job.record.tokens,
            job.left,
        )
        self.scene.recorder.add(finished)

    async def _steer(self) -> None:
        seconds = self.scene.limits.script_seconds
        try:
            async with time_limit(seconds):
                self._end(await self._play())
        except TimeoutError:
            self.stop(
                "failed",
                tr("The script ran for more than {seconds:g} s (limits.script_seconds).", seconds=seconds),
            )

    async def _play(self) -> PassEnded:
        scene = self.scene
        await scene.recorder.commit()  # nothing is spent on a pass that the store would not take
        if not self.ending:
            scene.recorder.patience_s = math.inf if scene.shared.inbox else UNATTENDED_PATIENCE_S
        await self.replay()
        while not (end := self.scripts.end):
            self._go_live()
            if scene.pausing and not self._tasks:
                await scene.recorder.commit()
                if not self._wake.is_set():
                    if scene.failing:
                        return PassEnded("failed", error=scene.failing)
                    return PassEnded("paused", error=str(scene.pausing), cause=scene.pausing.cause)
            await self._wake.wait()
            await self._deliver()
        return (
            PassEnded("completed", end.value)
            if isinstance(end, Returned)
            else PassEnded("failed", error=end.text)
        )

    async def _deliver(self) -> None:
        while not self.scripts.end and (finished := self.scene.replay.deliver()):
            await self.scripts.deliver(finished)
        self._wake.clear()

    def _go_live(self) -> None:
        if not self.scene.pausing:
            jobs = [self.scripts.jobs[record.id] for record in self.scene.replay.go_live()]
            self._calls.admission.enrol([job for job in jobs if job.record.is_agent])
            for job in jobs:
                self._launch(job)

    def _launch(self, job: Job) -> None:
        job.task = asyncio.create_task(self._perform(job))
        job.task.add_done_callback(self._task_done)
        self._tasks.add(job.task)

    async def _perform(self, job: Job) -> None:
        try:
            self.finish(job, await self._calls.perform(job))
        except NeedsPerson as need:
            self.scene.pause(need)
        except OSError as error:
            self.scene.wind_down(_blamed(error))
        finally:
            if self.scene.pausing and job.record.is_agent and not job.record.finished:
                self.scene.recorder.add(CallAbandoned(job.record.id))

    def _stored(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, CallFinished):
                self.scene.replay.offer(event)
                self._wake.set()
            elif (
                isinstance(event, MessageRecorded)
                and (job := self.scripts.jobs.get(event.call))
                and job.draft
            ):
                job.draft.clear()

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)
        elif self.scene.pausing:
            self._wake.set()

    def _fail(self, error: BaseException) -> None:
        """No call is blamed, so each unfinished one continues on resume."""
        self.stop("failed", _blamed(error))

    def _end(self, ended: PassEnded) -> None:
        if not self.ending:
            self._ending.set_result(ended)


def _blamed(error: BaseException) -> str:
    logger.error("A run was stopped", exc_info=error)
    if isinstance(error, Refused):
        return str(error)
    if is_shortage(error):
        return tr("The system stopped the run; its finished work is saved. {error}", error=error)
    return tr("A fault in MiMoFlow stopped the run; its finished work is saved. {error!r}", error=error)
