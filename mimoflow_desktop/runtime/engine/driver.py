"""One pass of a run: hand results to the scripts, start what they call for, and record how it ends."""

import asyncio
import logging
import math
import random
import time

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import NeedsPerson, Refused, is_shortage
from mimoflow_desktop.core.events import (
    CallAbandoned,
    CallFinished,
    CallReopened,
    CallsRetired,
    ChangeStarted,
    Event,
    Failure,
    LineLogged,
    MessageRecorded,
    PassEnded,
    Status,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.engine.admission import Admission
from mimoflow_desktop.runtime.engine.scripts import RunningScript, Scripts
from mimoflow_desktop.runtime.primitives.agents import agent_failed
from mimoflow_desktop.runtime.primitives.table import PRIMITIVES
from mimoflow_desktop.runtime.primitives.worktrees import RunWorktrees
from mimoflow_desktop.script.execution.protocol import Returned
from mimoflow_desktop.store.database import StoreError

logger = logging.getLogger(__name__)
# For a full or locked store. In an attended run the wait has no end, since a person can free it or cancel.
UNATTENDED_PATIENCE_S = 600.0


class Driver:
    def __init__(self, run: RunContext, root: RunningScript) -> None:
        self.run, self.scripts = run, Scripts(run, root)
        self._admission = Admission(run, lambda: self.stop("cancelled"))
        self._tasks: set[asyncio.Task[None]] = set()
        self._wake = asyncio.Event()
        self._restart_wanted = False
        self._ending: asyncio.Future[PassEnded] = asyncio.get_running_loop().create_future()
        run.recorder.on_stored = self._stored
        run.recorder.broken.add_done_callback(lambda broken: self._fail(broken.result()))

    @property
    def ending(self) -> bool:
        return self._ending.done()

    async def drive(self) -> None:
        """Runs the pass until nothing of it is left running. Raises if its end could not be stored."""
        playing = asyncio.create_task(self._play_in_time())
        playing.add_done_callback(self._task_done)
        completed = False
        try:
            ended = await self._ending
            completed = ended.status == "completed"
        finally:
            tasks = [playing, *self._tasks]
            for task in tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.wait(tasks)
            await self.scripts.close()
            await self._admission.close()
            await self.run.state(RunWorktrees).close(completed=completed)
        if ended.cause == "spending-cap":  # requests that were in flight have added to the figure since
            ended.error = self.run.cap.reached() or ended.error
        elif overrun := self.run.cap.overrun():
            self.run.recorder.add(LineLogged(0, *overrun))
        self.run.recorder.add(ended)
        await self.run.recorder.close()

    async def replay(self) -> None:
        """Runs the scripts until something would go live."""
        await self.scripts.start(self.run.started.args)
        await self._deliver()

    def stop(self, status: Status, error: str | None = None) -> None:
        if status != "failed":  # a person is waiting
            self.run.recorder.hurry()
        self._end(PassEnded(status, error=error))

    def pause(self, reason: NeedsPerson) -> None:
        if not self.ending:
            self.run.gate.pause(reason)
            self._wake.set()

    def at_work(self, call_id: int) -> CallContext:
        """The unfinished agent with this id. Raises Refused."""
        call = self.scripts.find(call_id)
        if not call or not call.record.is_agent or call.record.finished or self.ending:
            raise Refused(tr("That agent is no longer at work."))
        return call

    async def interrupt(self, call_id: int) -> CallContext:
        """Stops one unfinished agent, for the caller to `finish` or `restart` at once."""
        task = self.at_work(call_id).task
        if task and task.cancelling():
            raise Refused(tr("That agent is already being stopped."))
        if task and task.cancel():
            await asyncio.wait([task])
        if (call := self.at_work(call_id)).task is not task:
            raise Refused(tr("That agent is already being stopped."))
        return call

    def restart_scripts(self) -> None:
        """Has the scripts start again and replay, because a result that they may have had is reopened."""
        self._restart_wanted = True
        self._wake.set()

    def restart(self, call: CallContext, model: str = "") -> None:
        self.run.recorder.add(CallReopened(call.id, model=model))
        if call.task:  # else it has yet to go live
            self._launch(call)

    def finish(self, call: CallContext, finished: CallFinished) -> None:
        finished.at_ms = time.time_ns() // 1_000_000 + self.run.skipped_ms
        finished.seed, finished.tokens, finished.worktree = (
            random.getrandbits(32),
            call.record.tokens,
            call.changed_worktree,
        )
        self.run.recorder.add(finished)

    async def _play_in_time(self) -> None:
        seconds = self.run.limits.script_seconds
        try:
            async with time_limit(seconds):
                self._end(await self._play())
        except TimeoutError:
            self.stop(
                "failed",
                tr("The script ran for more than {seconds:g} s (limits.script_seconds).", seconds=seconds),
            )

    async def _play(self) -> PassEnded:
        run = self.run
        await run.recorder.commit()  # nothing is spent on a pass that the store would not take
        if not self.ending:
            run.recorder.patience_s = math.inf if run.started.attended else UNATTENDED_PATIENCE_S
        await self.replay()
        while not (end := self.scripts.end) or self._restart_wanted:
            if self._restart_wanted:
                await self._replay_afresh()
                continue
            self._go_live()
            if run.gate.reason and not self._tasks:
                await run.recorder.commit()
                if not self._wake.is_set():
                    if run.gate.failure:
                        return PassEnded("failed", error=run.gate.failure)
                    return PassEnded("paused", error=str(run.gate.reason), cause=run.gate.reason.cause)
            await self._wake.wait()
            await self._deliver()
        return (
            PassEnded("completed", end.value)
            if isinstance(end, Returned)
            else PassEnded("failed", error=end.text)
        )

    async def _replay_afresh(self) -> None:
        """Restarts the scripts. Calls that have begun carry on, since the scripts may reach them again."""
        self._restart_wanted = False
        await self.scripts.restart()
        await self.replay()
        self.scripts.drop_carried([id for id, call in self.scripts.carried.items() if not call.record.began])

    async def _deliver(self) -> None:
        recorder = self.run.recorder
        while not (self.scripts.end or self._restart_wanted) and (finished := self.run.replay.deliver()):
            if finished.seq > recorder.view.seq:  # a call in flight has finished during the replay
                await recorder.commit()
            await self.scripts.deliver(finished)
        self._wake.clear()

    def _go_live(self) -> None:
        if not self.run.gate.reason:
            calls = [self.scripts.calls[record.id] for record in self.run.replay.go_live()]
            calls = [call for call in calls if not call.task]  # the others are in flight
            self._admission.enrol([call for call in calls if call.record.is_agent])
            for call in calls:
                self._launch(call)

    def _launch(self, call: CallContext) -> None:
        call.task = asyncio.create_task(self._perform(call))
        call.task.add_done_callback(self._task_done)
        self._tasks.add(call.task)

    async def _perform(self, call: CallContext) -> None:
        try:
            self.finish(call, await self._outcome(call))
        except NeedsPerson as reason:
            self.run.gate.pause(reason)
        except OSError as error:
            self.run.gate.fail(_explained(error))
        finally:
            if self.run.gate.reason and call.record.is_agent and not call.record.finished:
                self.run.recorder.add(CallAbandoned(call.id))

    async def _outcome(self, call: CallContext) -> CallFinished:
        """Takes a call through admission to its primitive."""
        primitive = PRIMITIVES[call.request.kind]
        try:
            if call.record.is_agent:
                await self._admission.admit(call)
            return await (primitive.dry if self.run.started.dry else primitive.live)(call)
        except AgentFailed as failed:
            return agent_failed(call, failed)
        except (Refused, Denied, OSError, ValueError) as error:
            if call.record.is_agent or isinstance(error, StoreError) or is_shortage(error):
                raise
            self.run.require_workspace()  # a project that has just moved is no fault of this call
            detail = well_formed(f"{primitive.name}(): {error}")
            return CallFinished(call.id, failure=Failure("error", detail, throws=True))

    def _stored(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, CallFinished):
                self.run.replay.offer(event)
                self._wake.set()
            elif isinstance(event, CallsRetired):
                self.scripts.drop_carried(event.calls)
            elif isinstance(event, ChangeStarted):
                self.scripts.drop_carried(event.retired)
            elif (
                isinstance(event, MessageRecorded) and (call := self.scripts.find(event.call)) and call.draft
            ):
                call.draft.clear()

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)
        elif self.run.gate.reason:
            self._wake.set()

    def _fail(self, error: BaseException) -> None:
        """Fails the run without blaming any call, so that each unfinished one continues on resume."""
        self.stop("failed", _explained(error))

    def _end(self, ended: PassEnded) -> None:
        if not self.ending:
            self._ending.set_result(ended)


def _explained(error: BaseException) -> str:
    logger.error("A run was stopped", exc_info=error)
    if isinstance(error, Refused):
        return str(error)
    if is_shortage(error):
        return tr("The system stopped the run; its finished work is saved. {error}", error=error)
    return tr("A fault in MiMoFlow stopped the run; its finished work is saved. {error!r}", error=error)
