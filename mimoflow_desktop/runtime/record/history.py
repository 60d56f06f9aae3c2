"""Reads stored runs, whichever process made them, and keeps open views of them current."""

import asyncio
import functools
import itertools
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

from msgspec.structs import replace

from mimoflow_desktop.core.conversation import Briefing, Message, Usage
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import (
    AgentBriefed,
    CallEvent,
    CallFinished,
    CallIssued,
    CallReopened,
    Event,
    Failure,
    MessageRecorded,
    PassEnded,
    PassStarted,
    RunSummary,
    Status,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, one_line, well_formed
from mimoflow_desktop.runtime.attachments import delete_attachments
from mimoflow_desktop.runtime.record.view import RunUpdate, RunView, fold, midnight
from mimoflow_desktop.store.database import StoreError
from mimoflow_desktop.store.locks import own_run
from mimoflow_desktop.store.runs import RunStore


@dataclass
class Attempt:
    messages: list[Message] = field(default_factory=list)
    finished: bool = False
    value: Json = None
    failure: Failure | None = None


class Conversation:
    """One agent's attempts, oldest first. Feed it a live run's events to keep it current."""

    def __init__(self, call: int) -> None:
        self.call, self.seq = call, 0
        self.attempts = [Attempt()]
        self.fingerprint = ""  # of what it started with, while it has an answer that may be reused

    @property
    def messages(self) -> list[Message]:
        """Those of its latest attempt."""
        return self.attempts[-1].messages

    def apply(self, event: Event) -> None:
        if not isinstance(event, CallEvent) or event.call != self.call or event.seq <= self.seq:
            return
        self.seq, attempt = event.seq, self.attempts[-1]
        if isinstance(event, CallFinished | CallReopened):
            self.fingerprint = event.fingerprint if isinstance(event, CallFinished) else ""
        match event:
            case MessageRecorded(body=message) if message:
                attempt.messages.append(message)
            case CallFinished():
                attempt.finished, attempt.value, attempt.failure = True, event.body, event.failure
            case CallReopened(keep=True):
                attempt.finished, attempt.value, attempt.failure = False, None, None
            case CallReopened():
                self.attempts.append(Attempt())


class History:
    """Every stored run. `announce` is told of each change to a view that this process holds."""

    def __init__(self, store: RunStore, announce: Callable[[RunUpdate], None]) -> None:
        self._store, self._announce = store, announce
        self.views: WeakValueDictionary[str, RunView] = WeakValueDictionary()
        self.unsaved: WeakKeyDictionary[RunView, list[Event]] = WeakKeyDictionary()  # dry runs
        self._unclosed: set[str] = set()  # dead, though the store would not take that

    async def runs(
        self,
        workspace: Path | None = None,
        *,
        statuses: Collection[Status] = (),
        search: str = "",
        tag: str = "",
        parent: str | None = None,
        limit: int | None = None,
    ) -> list[RunSummary]:
        """Newest first. The filters are those of `RunStore.summaries`."""
        await self.close_dead_runs()
        where = None if workspace is None else str(workspace)
        find = functools.partial(
            self._store.summaries,
            workspace=where,
            statuses=statuses,
            search=well_formed(search),
            tag=tag,
            parent=parent,
            limit=limit,
        )
        found = await asyncio.get_running_loop().run_in_executor(
            self._store.searcher if search else None, find
        )
        return [
            replace(run, status="interrupted")
            if run.status == "running" and run.id in self._unclosed
            else run
            for run in found
        ]

    async def spent_today(self) -> Usage:
        """Today's usage in all runs. Its cost is that of the models whose price is known."""
        today = midnight(time.time())
        runs = await asyncio.to_thread(self._store.summaries, since=today)
        return sum((run.day_usage for run in runs if run.day == today), Usage())

    async def rename(self, run_id: str, title: str) -> None:
        title = one_line(well_formed(title), 200)
        await asyncio.to_thread(self._store.rename, run_id, title)
        if view := self.views.get(run_id):
            view.title = title
            self._announce(RunUpdate(view, [], [view.root]))

    async def delete(self, run_id: str) -> None:
        """Deletes a run and its follow-ups. Its worktrees stay in Review."""
        thread = await self.runs(parent=run_id)
        if any(run.status == "running" for run in thread):
            raise Refused(tr("A follow-up of this run is still running. Cancel it before deleting the run."))
        for each in (run_id, *(run.id for run in thread)):
            await self.delete_alone(each)

    async def delete_alone(self, run_id: str) -> None:
        """Without its follow-ups."""
        if not (lock := await asyncio.to_thread(own_run, run_id, 1)):
            raise Refused(tr("This run is still running. Stop it before deleting it."))
        try:
            await asyncio.to_thread(self._store.delete, run_id)
            await asyncio.to_thread(delete_attachments, run_id)
            self.views.pop(run_id, None)
        finally:
            lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()

    async def find(self, start: str) -> str:
        """The id of the one run whose id starts so."""
        return await asyncio.to_thread(find_run, self._store, start)

    async def view(self, run_id: str) -> RunView:
        """This process's one view of a run, which is kept current for as long as anyone holds it."""
        await self.close_dead_runs()
        if view := self.views.get(run_id):
            await self.catch_up(view)
            return view
        loaded = await asyncio.to_thread(lambda: view_of(run_id, self._store.stream(run_id)))
        if run := await asyncio.to_thread(self._store.summary, run_id):
            loaded.title = run.title
        if run_id in self._unclosed and not loaded.ended:
            loaded.end_unsaved(PassEnded("interrupted"))
        return self.views.setdefault(run_id, loaded)

    async def catch_up(self, view: RunView) -> None:
        """Shows what other processes have stored since. A run that this process owns feeds its own view."""
        events = [] if view.owned else await asyncio.to_thread(self._store.read, view.id, after=view.seq)
        if events and not view.owned:  # it may have been resumed here meanwhile
            with _damage_reported(view):
                self._announce(fold(view, events))

    async def conversation(self, view: RunView, call: int, known: Conversation | None = None) -> Conversation:
        """An agent's conversation. With `known`, only what that one lacks is read, into it."""
        conversation = known or Conversation(call)
        events = self.unsaved.get(view) or await asyncio.to_thread(
            self._store.read,
            view.id,
            bodies=[MessageRecorded, CallFinished],
            after=conversation.seq,
            call=call,
        )
        for event in events:
            conversation.apply(event)
        return conversation

    async def call_options(self, view: RunView, call: int | None = None) -> dict[int, dict[str, Json]]:
        """The options of each call, or of one, as the script wrote them."""
        read = functools.partial(self._store.read, view.id, bodies=[CallIssued], call=call)
        return _options_in(self.unsaved.get(view) or await asyncio.to_thread(read))

    async def schema_of(self, view: RunView, call: int) -> Json:
        """The schema that an agent's result must fit, or None."""
        return (await self.call_options(view, call)).get(call, {}).get("schema")

    async def close_dead_runs(self) -> bool:
        """Marks each `running` run whose lock is free as interrupted. Says whether any still runs."""

        def close_all() -> bool:
            live = False
            for run in self._store.summaries(statuses=["running"]):
                try:
                    live |= not self.close(
                        run.id, PassEnded("interrupted"), only_if=lambda view: not view.ended
                    )
                    self._unclosed.discard(run.id)
                except Refused:  # one run that cannot be read or written must not hide the others
                    self._unclosed.add(run.id)
            return live

        return await asyncio.to_thread(close_all)

    def close(
        self,
        run_id: str,
        ended: PassEnded,
        *,
        only_if: Callable[[RunView], bool],
        hurried: Callable[[], bool] | None = None,
    ) -> bool:
        """Ends a run that no process owns. False if one does. Blocks."""
        if not (lock := own_run(run_id)):
            return False
        try:
            view = view_of(run_id, self._store.stream(run_id))
            if only_if(view):
                ended = replace(ended, seq=view.seq + 1, time=view.updated)
                view.apply(ended)
                self._store.append(view.summary(), [ended], hurried)
            self._store.append(view.summary(), [], hurried)
        finally:
            lock.release()
        return True


def conversations_in(events: Iterable[Event], calls: Iterable[int]) -> dict[int, Conversation]:
    found = {call: Conversation(call) for call in calls}
    for event in events:
        if isinstance(event, CallEvent) and event.call in found:
            found[event.call].apply(event)
    return found


def stored_conversation(store: RunStore, run_id: str, call: int) -> Conversation:
    """Blocks."""
    return conversations_in(store.read(run_id, bodies=[MessageRecorded], call=call), [call])[call]


def stored_briefing(store: RunStore, run_id: str, call: int) -> Briefing | None:
    """An agent's latest briefing, which is stored with the first agent that had it. Blocks."""
    events = [event for event in store.read(run_id, bodies=[AgentBriefed]) if isinstance(event, AgentBriefed)]
    digests = {event.call: event.digest for event in events}
    return next((event.body for event in events if event.body and event.digest == digests.get(call)), None)


def find_run(store: RunStore, start: str) -> str:
    """The id of the one run whose id starts so. Blocks."""
    start = start.strip().lower()
    found = store.summaries(prefix=start, limit=2) if start else []
    if not found:
        raise _no_run(start)
    if len(found) > 1:
        text = tr("More than one run's id starts with {start!r}. `mimoflow runs` lists them.")
        raise Refused(text.format(start=start))
    return found[0].id


def stored_options(store: RunStore, run_id: str, call: int) -> dict[str, Json]:
    """A call's options as its script wrote them. Blocks."""
    return _options_in(store.read(run_id, bodies=[CallIssued], call=call)).get(call, {})


def _options_in(events: Iterable[Event]) -> dict[int, dict[str, Json]]:
    issued = (event for event in events if isinstance(event, CallIssued) and event.body)
    return {event.call: event.body.get("options") or {} for event in issued}


def _no_run(run_id: str) -> Refused:
    return Refused(tr("There is no run {run!r}. `mimoflow runs` lists them.", run=run_id))


def view_of(run_id: str, events: Iterable[Event]) -> RunView:
    rest = iter(events)
    if not isinstance(first := next(rest, None), PassStarted):
        raise _no_run(run_id)
    view = RunView(run_id, first)
    with _damage_reported(view):
        for event in itertools.chain([first], rest):
            view.apply(event)
    return view


@contextmanager
def _damage_reported(view: RunView) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        text = tr("Run {run} has a damaged record, at its event {seq}.", run=view.id, seq=view.seq)
        raise StoreError(text) from error
