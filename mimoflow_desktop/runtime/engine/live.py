"""The runs that this process owns. Each has a task that drives its pass, and takes commands meanwhile."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial

from mimoflow_desktop.core.awake import stay_awake
from mimoflow_desktop.core.commands import Command
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassEnded
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.engine.channel import Channel
from mimoflow_desktop.runtime.engine.driver import Driver
from mimoflow_desktop.runtime.engine.launch import StartRun, first_pass
from mimoflow_desktop.runtime.engine.resume import Resumption, next_pass
from mimoflow_desktop.runtime.engine.steering import obey
from mimoflow_desktop.runtime.record.history import History
from mimoflow_desktop.runtime.record.view import RunUpdate, RunView
from mimoflow_desktop.store.locks import is_owned, own_run

logger = logging.getLogger(__name__)
SUMMARY_EVERY_S = 0.25
OUTAGE_POLL_S = 10.0
HAND_OVER_S = 30.0  # for the process that takes a run over to resume it


class LiveRuns:
    def __init__(
        self, resources: Resources, history: History, channel: Channel, announce: Callable[[RunUpdate], None]
    ) -> None:
        self._resources, self._history, self._channel, self._announce = resources, history, channel, announce
        self.drivers: dict[str, Driver] = {}  # by run, as are the tasks that drive them
        self._driving: dict[str, asyncio.Task[None]] = {}
        self._chores: set[asyncio.Task[None]] = set()
        self._outages: set[asyncio.Task[None]] = set()  # the chores that wait to resume a run

    async def start(self, job: StartRun, dry: bool) -> RunView:
        return await self._launch(lambda stack: first_pass(self._resources, stack, job, dry))

    async def resume(self, run_id: str, how: Resumption) -> RunView:
        return await self._launch(lambda stack: next_pass(self._resources, stack, run_id, how, self._history))

    async def wait(self, run_id: str) -> None:
        if task := self._driving.get(run_id):
            await asyncio.wait([task])

    async def until_idle(self) -> None:
        while tasks := [*self._driving.values(), *self._outages]:
            await asyncio.wait(tasks)

    async def close(self) -> None:
        """Leaves every run interrupted."""
        for driver in self.drivers.values():
            driver.stop("interrupted")
        for run_id in list(self.drivers):
            await self.wait(run_id)
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)

    async def _launch(self, set_up: Callable[[AsyncExitStack], Awaitable[Driver]]) -> RunView:
        await self._resources.reload_settings()
        async with AsyncExitStack() as stack:
            try:
                driver = await set_up(stack)
            except OSError as error:
                raise Refused(tr("The run cannot start: {error}", error=error)) from error
            recorder, view = driver.run.recorder, driver.run.recorder.view
            self._history.views[view.id], view.owned = view, True
            if driver.run.started.dry:
                self._history.unsaved[view] = recorder.kept
            recorder.announce = self._announce
            self._channel.open(view.id, partial(self._obey, driver))
            self.drivers[view.id] = driver
            self._driving[view.id] = asyncio.create_task(self._drive(driver, stack.pop_all()))
        self._size_slots()
        await recorder.commit()
        return view

    async def _drive(self, driver: Driver, stack: AsyncExitStack) -> None:
        view = driver.run.recorder.view
        chores = [] if view.started.dry else [self._chore(_save_summaries(driver)), self._chore(stay_awake())]
        try:
            await driver.drive()
        except Exception as error:
            logger.error("A run's end could not be stored", exc_info=error)
            if not view.ended:  # so it is shown without being stored
                root = view.end_unsaved(PassEnded("interrupted", error=str(error)))
                self._announce(RunUpdate(view, [], [root]))
        finally:
            for chore in chores:
                chore.cancel()
            if view.started.attended and view.ended and view.ended.cause == "outage":
                await self._wait_out(view, view.ended)
            await self._channel.close(view.id)
            await stack.aclose()
            view.owned = False
            del self.drivers[view.id], self._driving[view.id]
            self._size_slots()

    async def _wait_out(self, view: RunView, ended: PassEnded) -> None:
        """Starts waiting for an outage to end. A lock, taken before the run's is let go, tells others so."""
        self._outages.add(waiting := self._chore(self._resume_after_outage(view, ended)))
        waiting.add_done_callback(self._outages.discard)
        with suppress(Refused):
            if lock := await asyncio.to_thread(own_run, _outage_lock(view.id, ended), 1):
                waiting.add_done_callback(lambda _: lock.release())

    async def _obey(self, driver: Driver, command: Command) -> Json:
        reply = await obey(driver, command)
        self._size_slots()
        return reply

    async def _resume_after_outage(self, view: RunView, ended: PassEnded) -> None:
        """Resumes a run that an outage paused, once its providers answer again."""
        names = {agent.model for agent in view.agents.values() if agent.status == "stopped" and agent.model}
        while view.ended is ended and view.id in self._history.views:
            await asyncio.sleep(OUTAGE_POLL_S)
            if all([await self._resources.models.reachable(name) for name in names]) and view.ended is ended:
                with suppress(Refused):
                    await self.resume(view.id, Resumption(after=ended.seq))

    def _size_slots(self) -> None:
        """All runs share the process's slots, which are as many as the widest run asks for."""
        resources = self._resources
        limits = [driver.run.limits for driver in self.drivers.values()] or [resources.settings.limits]
        resources.agent_slots.resize(max(each.concurrency for each in limits))
        resources.command_slots.resize(max(each.commands for each in limits))
        resources.check_slots.resize(max(each.checks for each in limits))

    def _chore(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task


def goes_on_by_itself(run_id: str, ended: PassEnded) -> bool:
    """Whether some process is going to resume a run that has ended so. Blocks."""
    if ended.cause == "outage":
        return is_owned(run_id) or is_owned(_outage_lock(run_id, ended))
    return ended.cause == "hand-over" and time.time() - ended.time < HAND_OVER_S


def _outage_lock(run_id: str, ended: PassEnded) -> str:
    return f"outage-{run_id}-{ended.seq}"


async def _save_summaries(driver: Driver) -> None:
    """Keeps the run's row current, for the lists of other processes."""
    while True:
        await asyncio.sleep(SUMMARY_EVERY_S)
        driver.run.recorder.flush()
