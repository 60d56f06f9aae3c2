"""The one object that every front end calls. Its methods raise Refused for what the user must mend."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec import UNSET

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.commands import Cancel, Command, Pause, ReadDraft
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassEnded, RunOptions, RunSummary, Status
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.settings import Settings, load_settings
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.alerts import Alerts
from mimoflow_desktop.runtime.context.call import Draft
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.run import rules_of
from mimoflow_desktop.runtime.engine.channel import Channel, NotRunning
from mimoflow_desktop.runtime.engine.detach import Job, spawn
from mimoflow_desktop.runtime.engine.launch import StartRun
from mimoflow_desktop.runtime.engine.live import LiveRuns, goes_on_by_itself
from mimoflow_desktop.runtime.engine.preview import Preview, preview
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.record.aftermath import Aftermath, read_aftermath, read_aftermaths
from mimoflow_desktop.runtime.record.history import History
from mimoflow_desktop.runtime.record.inbox import Inbox
from mimoflow_desktop.runtime.record.ledger import WorktreeEntry, entries
from mimoflow_desktop.runtime.record.report import brief_reports, full_report
from mimoflow_desktop.runtime.record.view import RunUpdate, RunView
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.store import intents
from mimoflow_desktop.store.database import StoreUnavailable
from mimoflow_desktop.store.store import Store

logger = logging.getLogger(__name__)
FOLLOW_POLL_S = 0.5
CANCEL_PATIENCE_S = 10.0
SELF_RESUMED = ("hand-over", "outage")  # the causes of pauses that need no person to end them


@asynccontextmanager
async def open_service(*, attended: bool = False) -> AsyncIterator[Service]:
    """With `attended`, runs started here wait for answers, and other processes' runs are followed.

    Runs still live at the end are left interrupted.
    """
    settings = await asyncio.to_thread(load_settings)
    store = await asyncio.to_thread(Store, home())
    service = Service(Resources(settings, store, attended))
    try:
        yield service
    finally:
        await service._close()
        store.close()


class Service:
    def __init__(self, resources: Resources) -> None:
        self.resources, self.store, self.models = resources, resources.store, resources.models
        self.history = History(resources.store.runs, self._announce)
        self.inbox = Inbox(resources.store.runs, self.history)
        self.alerts = Alerts(resources.store.runs)
        self._channel = Channel()
        self.listeners: list[Callable[[RunUpdate], None]] = []  # for live runs, and views that someone holds
        # Told that anyone has committed anything, twice a second at most.
        self.store_listeners: list[Callable[[], None]] = []
        # Shows the user a notice that belongs to no run. A front end sets it.
        self.tell: Callable[[str], object] = logger.warning
        self._live = LiveRuns(resources, self.history, self._channel, self._announce)
        self._following = asyncio.create_task(self._follow_others()) if resources.attended else None

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    @property
    def live(self) -> list[RunView]:
        """The runs that this process is running."""
        return [driver.run.recorder.view for driver in self._live.drivers.values()]

    @property
    def agents_at_work(self) -> int:
        """How many agents are at work in this process."""
        return self.resources.agent_slots.taken

    async def reload_settings(self) -> bool:
        return await self.resources.reload_settings()

    async def set(self, keys: Sequence[str], value: object) -> None:
        await self.resources.set(keys, value)

    async def recover(self) -> None:
        """Finishes or takes back each merge, or other decision on worktrees, whose process died."""

        def settle() -> list[str]:
            from mimoflow_desktop.runtime import settling

            return settling.recover(self.store.worktrees)

        if await asyncio.to_thread(intents.names):
            for notice in await to_the_end(settle):
                self.tell(notice)

    async def start(
        self,
        script: Script,
        workspace: Path,
        args: Json = UNSET,
        options: RunOptions | None = None,
        dry: bool = False,
    ) -> RunView:
        """Returns once the run is stored. It goes on by itself."""
        return await self._live.start(StartRun(script, workspace, args, options or RunOptions()), dry)

    async def resume(self, run_id: str, how: Resumption | None = None) -> RunView:
        return await self._live.resume(run_id, how or Resumption())

    async def detach(self, job: Job) -> RunView:
        """Starts or resumes a run in a process of its own, and returns once that process owns it.

        The run waits for answers, as one in the window does.
        """
        return await self.history.view(await asyncio.to_thread(spawn, job))

    async def take_over(self, run_id: str) -> RunView:
        """Has another process's run pause at its next turn boundary, and goes on with it here.

        A run is left as it is if it ends meanwhile, pauses for a reason which needs a person, or is taken
        over by a third process first.
        """
        view = await self.history.view(run_id)
        started = view.started
        with suppress(NotRunning):
            await self.steer(run_id, Pause(hand_over=True))
        while view.started is started and not view.ended:
            await asyncio.sleep(0.1)
            await self.history.view(run_id)
        ended = view.ended
        if ended and (view.status == "interrupted" or ended.cause in SELF_RESUMED):
            try:
                await self.resume(run_id, Resumption(loose_ends=False, after=ended.seq))
            except Refused:
                await self.history.catch_up(view)
                if view.ended is ended:  # or somebody else has cancelled or resumed it
                    raise
        return view

    async def preview(self, run_id: str, how: Resumption | None = None) -> Preview:
        return await preview(self.resources, run_id, how or Resumption())

    async def wait(self, run_id: str) -> None:
        """Until the run is no longer live in this process."""
        await self._live.wait(run_id)

    async def until_idle(self) -> None:
        """Until no run is live in this process, and none waits here for an outage to end."""
        await self._live.until_idle()

    async def follow(self, view: RunView) -> None:
        """Waits until the run has ended and will not go on by itself, whichever process has it."""
        await self.wait(view.id)
        while True:
            ended = view.ended
            if ended and not await asyncio.to_thread(goes_on_by_itself, view.id, ended):
                await self.history.catch_up(view)  # it may just have
                if view.ended is ended:
                    return
            await asyncio.sleep(FOLLOW_POLL_S)
            await self.history.view(view.id)

    async def report(self, view: RunView) -> dict[str, Json]:
        """A run as JSON for other programs, with its transcript and its tree."""
        return await asyncio.to_thread(full_report, self.store, view)

    async def brief_reports(self, runs: Sequence[RunSummary]) -> list[dict[str, Json]]:
        """Runs as JSON for other programs, each with its result, usage and undecided worktrees."""
        return await asyncio.to_thread(brief_reports, self.store, runs)

    async def worktrees_of(self, run_id: str) -> list[WorktreeEntry]:
        """The worktrees that a run made, oldest first."""
        return await asyncio.to_thread(entries, self.store.worktrees, run=run_id)

    async def aftermath(self, run_id: str) -> Aftermath:
        """A run's worktrees as they stand now, and its follow-ups."""
        return await asyncio.to_thread(read_aftermath, self.store, run_id)

    async def aftermaths(self, run_ids: Sequence[str]) -> dict[str, Aftermath]:
        """The same for a list of runs, without the worktrees that have been decided on."""
        return await asyncio.to_thread(read_aftermaths, self.store, run_ids)

    async def waiting_for_review(self, repository: str) -> int:
        """How many of a repository's worktrees wait for a decision."""
        return len(await asyncio.to_thread(entries, self.store.worktrees, ["kept"], repository=repository))

    def allows(self, options: RunOptions, workspace: Path, *kinds: str) -> bool:
        """Whether a run with these options may do everything of these kinds there without asking."""
        return all(map(rules_of(options, self.settings, workspace).covers, kinds))

    async def steer(self, run_id: str, command: Command) -> None:
        """Returns once the run's owner, which may be any process, has obeyed."""
        await self._channel.send(run_id, command)
        if view := self.history.views.get(run_id):
            await self.history.catch_up(view)

    async def draft(self, view: RunView, call: int) -> Draft:
        """What an agent has streamed since its last stored message."""
        if driver := self._live.drivers.get(view.id):
            found = driver.scripts.find(call)
            return (found and found.draft) or Draft()
        reply = await self._channel.send(view.id, ReadDraft(call))
        if reply["seq"] > view.seq:
            await self.history.catch_up(view)
        return Draft.from_joined(reply["draft"]) if reply["draft"] else Draft()

    async def pause(self, run_id: str) -> bool:
        """The run pauses when its requests and tools in flight have ended. This does not wait for that.

        One that is between owners, or waits for an outage to end, stays paused. False if it is neither
        that nor running.
        """

        def would_go_on(view: RunView) -> bool:
            return bool(view.ended and view.ended.cause in SELF_RESUMED)

        paused = PassEnded("paused", error=tr("You paused it."), cause="person")
        while run_id in self._live.drivers or not await asyncio.to_thread(
            self.history.close, run_id, paused, only_if=would_go_on
        ):
            with suppress(NotRunning):
                await self.steer(run_id, Pause())
                return True
            await self.wait(run_id)
        return (await self.history.view(run_id)).status == "paused"

    async def cancel(self, run_id: str) -> None:
        """Returns when the run has ended, whichever process had it. A paused run is cancelled too."""
        if driver := self._live.drivers.get(run_id):
            driver.stop("cancelled")  # with no command, which a full disk could not take
            await self.wait(run_id)
            return
        unfinished: list[Status] = ["running", "paused", "interrupted"]
        close = partial(
            self.history.close,
            run_id,
            PassEnded("cancelled"),
            only_if=lambda view: view.status in unfinished,
            hurried=lambda: True,
        )
        try:
            async with time_limit(CANCEL_PATIENCE_S):
                while not await asyncio.to_thread(close):
                    with suppress(NotRunning):
                        await self._channel.send(run_id, Cancel())
        except TimeoutError:
            raise Refused(
                tr("The process that has run {run} does not answer. It will cancel once it does.", run=run_id)
            ) from None
        except StoreUnavailable as error:
            text = tr("Run {run} has stopped, but could not be marked as cancelled. {error}")
            raise StoreUnavailable(text.format(run=run_id, error=error)) from error
        if view := self.history.views.get(run_id):
            await self.history.catch_up(view)

    async def _follow_others(self) -> None:
        seen, any_running = 0, True
        while True:
            await asyncio.sleep(FOLLOW_POLL_S)
            with suppress(Refused):  # whoever reads the store next reports what is wrong with it
                if any_running:
                    any_running = await self.history.close_dead_runs()
                if (now := await asyncio.to_thread(self.store.database.generation)) != seen:
                    seen, any_running = now, True
                    for view in list(self.history.views.values()):
                        with suppress(Refused):  # one unreadable run must not hide the others
                            await self.history.catch_up(view)
                    await self.inbox.load()
                    for listener in self.store_listeners:
                        _safely(listener)

    def _announce(self, change: RunUpdate) -> None:
        self.inbox.update(change.view)
        _safely(self.alerts.update, change.view)
        for listener in list(self.listeners):
            _safely(listener, change)

    async def _close(self) -> None:
        await self._live.close()
        if self._following:
            self._following.cancel()
            await asyncio.wait([self._following])
        await self.resources.tools.close()
        await self.models.close()


def _safely(listener: Callable[..., None], *arguments: object) -> None:
    """A fault in a view stops no run."""
    try:
        listener(*arguments)
    except Exception as error:
        asyncio.get_running_loop().call_exception_handler({"message": "A view failed", "exception": error})
