"""All that a person can do with a worktree. Each method takes ids, and raises Refused to say why not."""

import asyncio
import functools
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime import intents, settling
from mimoflow_desktop.runtime.followups import ask_agent
from mimoflow_desktop.runtime.intents import Discarding, Handling, Restoring, Undoing, Updating
from mimoflow_desktop.runtime.record.ledger import (
    DECIDED,
    KEPT,
    RETAINED,
    CheckOutcome,
    State,
    WorktreeEntry,
    amend,
    entries,
    must_be,
)
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.review import merges, queue
from mimoflow_desktop.runtime.review.checks import Checker, Output, Progress
from mimoflow_desktop.runtime.review.merges import MergeRequest, MergeResult, default_message, last_merged
from mimoflow_desktop.runtime.review.queue import Queue, change_of
from mimoflow_desktop.runtime.review.reconcile import commit_abandoned, options_of, reconcile
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.store.locks import own_worktree
from mimoflow_desktop.worktrees import diff, folder, landing, lifecycle, publishing, retention, updating
from mimoflow_desktop.worktrees.combination import combine
from mimoflow_desktop.worktrees.environment import copies
from mimoflow_desktop.worktrees.forecast import Conflict
from mimoflow_desktop.worktrees.ignored_files import whereabouts
from mimoflow_desktop.worktrees.merging import ConflictError
from mimoflow_desktop.worktrees.messages import prose
from mimoflow_desktop.worktrees.project import locate
from mimoflow_desktop.worktrees.records import Landing

RESOLVE = """\
The branch that your work is to be merged into has moved on, and it has been merged into your worktree.
These files now hold conflict markers:

{files}

Resolve each conflict so that both your change and the other one keep their purpose. Remove the markers."""


class Review:
    def __init__(self, service: Service) -> None:
        self.service, self._resources, self._store = service, service.resources, service.store.worktrees
        self._trying: dict[str, asyncio.Task[int]] = {}  # the commands of `try_out`, by worktree

    async def entry(self, id: str) -> WorktreeEntry:
        return await asyncio.to_thread(self._entry, id)

    async def reconcile(self, workspace: Path | None) -> None:
        """Settles what dead processes left, and brings the ledger into line with git."""
        await reconcile(self.service, workspace)

    async def read_queue(
        self, workspace: Path, earlier: Queue | None = None, compared: bool = False
    ) -> Queue:
        """A project's worktrees. With `compared`, also which are alike, behind or hold conflict markers."""
        found = await cancellable(queue.read_queue, self.service.store, workspace, earlier)
        if compared:
            await cancellable(queue.compare, found)
        return found

    async def survey(self, workspace: Path) -> tuple[Queue, dict[str, Conflict | None]]:
        """The queue with sizes and hand edits, and each worktree's conflict if all of them were merged."""
        found = await self.read_queue(workspace)
        for item in found.items:
            await cancellable(queue.measure, item)
        await cancellable(queue.compare, found)
        return found, await self.forecast(found, {item.id for item in found.items})

    async def forecast(self, found: Queue, selected: Collection[str]) -> dict[str, Conflict | None]:
        """Each waiting worktree's conflict, or None, if the selected ones were merged."""
        return await cancellable(queue.merge_states, found, selected)

    async def is_outdated(self, found: Queue) -> bool:
        """Whether the ledger, or a run in it, has changed since that queue was read."""
        await commit_abandoned(self.service)
        return await asyncio.to_thread(queue.is_outdated, self.service.store, found)

    async def undo_in(self, workspace: Path) -> list[WorktreeEntry]:
        """Takes back the last merge in a folder's repository."""
        return await self.undo((await cancellable(locate, workspace)).top)

    async def merge(self, wanted: MergeRequest, progress: Progress = str) -> MergeResult:
        """Merges worktrees into the checkout. After ConflictError or CheckFailed, that is as it was.

        `progress` is last told "". Cancelling takes the merge back, unless the branch has moved by then.
        """
        if wanted.files is not None and not wanted.files:
            raise Refused(tr("No file is chosen, so there is nothing to merge."))
        if wanted.files and len(wanted.ids) > 1:
            raise Refused(tr("Files can be chosen from one worktree at a time."))
        async with self._deciding(wanted.ids, KEPT) as found:
            files = {wanted.ids[0]: wanted.files} if wanted.files else None
            worktrees = [entry.worktree for entry in found]
            combination = await cancellable(combine, worktrees, wanted.mode, files)
            checks = await merges.check_result(self._resources, wanted, found, combination.commit, progress)
            progress("")
            landed = await cancellable(merges.land, self._store, wanted, found, combination)
            remarks = await self._finish(found)
        return MergeResult(landed, checks, remarks, await asyncio.to_thread(whereabouts, worktrees))

    async def undo(self, repository: str, expected: Landing | None = None) -> list[WorktreeEntry]:
        """Takes the last merge back, and returns its worktrees to the queue."""
        if not (last := last_merged(await asyncio.to_thread(entries, self._store, repository=repository))):
            raise Refused(tr("There is no merge to undo."))
        if expected and expected != last[0].landing:
            raise Refused(tr("That is no longer the last merge."))
        ids = [entry.worktree.id for entry in last]
        async with self._deciding(ids, ["merged", "kept"]) as found:
            if not (landed := found[0].landing):
                raise Refused(tr("That merge has been undone already."))
            landed = replace(landed, repository=repository)  # it may have moved since
            await cancellable(landing.undo, landed, lambda move: intents.record(Undoing(ids, move)))
            troubles = await self._finish(found)
        _refuse(troubles, tr("The merge is undone."))
        return found

    async def discard(self, ids: Sequence[str]) -> None:
        def intend() -> None:
            tips = {entry.worktree.id: change_of(entry).tip for entry in found}
            intents.record(Discarding(list(tips), tips))

        async with self._deciding(ids, RETAINED) as found:
            await cancellable(intend)
            troubles = await self._finish(found)
        _refuse(troubles)

    async def restore(self, ids: Sequence[str]) -> None:
        """Returns worktrees to the queue: discarded ones, or merged ones whose merge was reverted by hand."""
        async with self._deciding(ids, DECIDED) as found:
            await to_the_end(lambda: intents.record(Restoring([entry.worktree.id for entry in found])))
            troubles = await self._finish(found)
        _refuse(troubles)

    async def check(self, id: str, command: str = "", progress: Progress = str) -> CheckOutcome:
        """Runs its own check, or `command`, which then becomes its own."""
        async with self._deciding([id], KEPT) as (entry,):
            if not (command := command or (entry.check.command if entry.check else "")):
                raise Refused(tr("Worktree {id} has no check of its own. Give a command to run.", id=id))
            checker, remarks = Checker(self._resources, await self._options(entry), progress), list[str]()
            tip = (await to_the_end(lifecycle.committed_change, entry.worktree)).tip
            async with checker.place_for(entry, tip, remarks.append) as place:
                outcome = await checker.run(place, command)
            outcome.commit, outcome.output = tip, outcome.output + "".join(remarks)
            await asyncio.to_thread(amend, self._store, id, KEPT, check=outcome)
            return outcome

    async def try_out(self, id: str, command: str, show: Output) -> int | None:
        """Runs a command in a worktree until it ends, and gives its exit code, or None if it was stopped.

        `stop_trying` stops it, and so does any decision on that worktree.
        """

        def announce(started: str) -> None:
            show(f"$ {started}\n")

        async def run() -> int:
            async with self._deciding([id], KEPT) as (entry,):
                checker = Checker(self._resources, await self._options(entry), announce)
                tip = (await to_the_end(lifecycle.committed_change, entry.worktree)).tip
                async with checker.place_for(entry, tip, show) as place:
                    announce(command)
                    return await checker.try_out(place, command, show)

        await self.stop_trying([id])
        running = self._trying[id] = asyncio.create_task(run())
        try:
            await asyncio.wait([running])
        finally:
            await _stop([running])
        return None if running.cancelled() else running.result()

    async def stop_trying(self, ids: Collection[str] | None = None) -> None:
        """Ends the commands of `try_out` in these worktrees, or in all, and waits until they have gone."""
        wanted = (task for id, task in self._trying.items() if ids is None or id in ids)
        await _stop([task for task in wanted if task is not asyncio.current_task()])

    async def update(self, id: str, progress: Progress = str) -> CheckOutcome | None:
        """Brings in the user's branch, and checks it again. Raises ConflictError."""
        async with self._deciding([id], KEPT) as (entry,):
            await self._update(entry, keep_markers=False)
        return await self.check(id, progress=progress) if entry.check else None

    async def ask(self, id: str, text: str) -> RunView:
        """Starts a follow-up, in which the worktree's agent is given this message."""
        if not text.strip():
            raise Refused(tr("Say what the agent should change."))
        async with self._claim([id], KEPT) as (entry,):
            if not entry.set_up and (await self._options(entry)).setup:
                # Setup is about to run there, and all that it finds in the folder would count as its own.
                await to_the_end(retention.free, entry.worktree)
            return await ask_agent(self.service, entry, well_formed(text))  # a file name may not be UTF-8

    async def resolve(self, id: str) -> RunView:
        """Brings in the user's branch, conflicts and all, and has its agent resolve them."""
        async with self._deciding([id], KEPT) as (entry,):
            try:
                files = await self._update(entry, keep_markers=True)
            except ConflictError as earlier:
                files = earlier.files
        if not files:
            text = tr(
                "{label} has no conflict with your branch. "
                "If it conflicts with other worktrees, merge those first."
            )
            raise Refused(text.format(label=entry.label))
        title = tr("Resolve the merge conflicts")  # a follow-up is titled by its message's first line
        request = RESOLVE.format(files="\n".join(f"- {file}" for file in files))
        return await self.ask(id, f"{title}\n\n{request}")

    async def folder(self, id: str) -> Path:
        """Its folder for a person to work in: written again if it was freed, and with their packages."""
        entry = await self.entry(id)
        if not folder.exists(entry.worktree):
            async with self._deciding([id], RETAINED):
                await asyncio.to_thread(amend, self._store, id, RETAINED, set_up=False)
                await to_the_end(lifecycle.create, entry.worktree)
        with suppress(Refused):  # its code is worth opening even without them
            await to_the_end(copies.bring, entry.worktree, is_secret, link_data=None)
        return Path(entry.worktree.directory)

    async def free(self, ids: Sequence[str]) -> None:
        async with self._deciding(ids, RETAINED) as found:
            for entry in found:
                await to_the_end(retention.free, entry.worktree)

    async def patch(self, id: str) -> bytes:
        entry = await self.entry(id)
        return await cancellable(lambda: diff.patch(entry.worktree, change_of(entry)))

    async def push(self, id: str) -> str:
        """Pushes a worktree's work, and gives the remote's name."""
        async with self._claim([id], KEPT) as (entry,):
            return await cancellable(publishing.push, entry.worktree)

    async def pull_request(self, id: str, title: str = "") -> str:
        """Opens a pull request for a worktree, and gives its address."""
        async with self._claim([id], KEPT) as (entry,):
            title = title or (await cancellable(default_message, [entry])).partition("\n")[0]
            body = prose(entry.summary) or entry.summary
            return await cancellable(publishing.open_pull_request, entry.worktree, title, body)

    @asynccontextmanager
    async def _deciding(
        self, ids: Sequence[str], states: Collection[State]
    ) -> AsyncIterator[list[WorktreeEntry]]:
        """Locks the worktrees and records an intent, so that nothing is left half done however it ends."""

        def begin() -> None:
            with suppress(OSError):  # a full disk must not prevent freeing a folder
                intents.record(Handling([entry.worktree.id for entry in found]))

        def wind_up(failed: bool) -> list[str]:
            intent = intents.recorded(ids[0])
            return settling.wind_up(self._store, intent, failed=failed) if intent else []

        async with self._claim(ids, states) as found:
            try:
                await to_the_end(begin)
                yield found
            except BaseException as error:
                for notice in await to_the_end(functools.partial(wind_up, isinstance(error, Exception))):
                    self.service.tell(notice)
                raise
            await to_the_end(intents.forget, ids[0])

    async def _finish(self, found: Sequence[WorktreeEntry]) -> list[str]:
        """Does the rest of what the decision on these worktrees has recorded, and gives any troubles."""

        def finish() -> list[str]:
            intent = intents.recorded(found[0].worktree.id)
            assert intent
            return settling.settle(self._store, intent).remarks

        return await to_the_end(finish)

    @asynccontextmanager
    async def _claim(
        self, ids: Sequence[str], states: Collection[State]
    ) -> AsyncIterator[list[WorktreeEntry]]:
        """Locks the worktrees for one decision, across all processes, and gives their entries."""
        await self.stop_trying(ids)
        await self.service.recover()
        followed = {view.options.follows for view in self.service.live}

        def claim(held: ExitStack) -> list[WorktreeEntry]:
            found = []
            for id in dict.fromkeys(ids):
                self._entry(id)  # before it names a lock
                if id in followed or not (lock := own_worktree(id)):
                    text = tr(
                        "Worktree {id} is busy with a command, a merge or its agent. Try again after that."
                    )
                    raise Refused(text.format(id=id))
                held.callback(lock.release)
                found.append(self._entry(id))
                must_be(found[-1], states)
            if half_done := [id for intent in intents.pending() for id in intent.ids if id in ids]:
                text = tr("An earlier decision on worktree {id} is half done. Mend what holds it up first.")
                raise Refused(text.format(id=half_done[0]))
            return found

        with ExitStack() as held:
            try:
                yield await to_the_end(claim, held)
            except OSError as error:
                raise Refused(settling.explain(error)) from error

    def _entry(self, id: str) -> WorktreeEntry:
        if not (found := entries(self._store, id=id)):
            raise Refused(tr("There is no worktree {id}. `mimoflow worktrees list` lists them.", id=repr(id)))
        return found[0]

    async def _options(self, entry: WorktreeEntry) -> RunOptions:
        return await asyncio.to_thread(options_of, self._resources.store, entry.run_id)

    async def _update(self, entry: WorktreeEntry, keep_markers: bool) -> list[str]:
        def record(update: updating.WorktreeUpdate) -> None:
            intents.record(Updating([entry.worktree.id], update))

        _, conflicts = await cancellable(updating.update, entry.worktree, keep_markers, record)
        await self._finish([entry])
        return conflicts


async def _stop(tasks: list[asyncio.Task[int]]) -> None:
    """Cancels each only once, since a second time would cut its tidying short."""
    for task in tasks:
        if not task.cancelling():
            task.cancel()
    if tasks:
        await asyncio.wait(tasks)


def _refuse(troubles: Sequence[str], *heading: str) -> None:
    if troubles:
        raise Refused(" ".join([*heading, *troubles]))
