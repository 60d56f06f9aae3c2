"""All that a person can do with a worktree. Each method takes ids, and raises Refused to say why not."""

import asyncio
import functools
import time
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime.followups import ask_agent
from mimoflow_desktop.runtime.record.ledger import CheckOutcome, Entry, State, amend, entries, must_be
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.review import merges
from mimoflow_desktop.runtime.review.checks import Checker, Progress
from mimoflow_desktop.runtime.review.merge_message import default_message
from mimoflow_desktop.runtime.review.merges import KEPT, Merge, Merged, last_merged
from mimoflow_desktop.runtime.review.queue import change_of
from mimoflow_desktop.runtime.review.reconcile import RETAINED, options_of
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.store.locks import own_run
from mimoflow_desktop.worktrees import (
    diff,
    folder,
    landing,
    lifecycle,
    merging,
    publishing,
    retention,
    updating,
)
from mimoflow_desktop.worktrees.conflicts import Conflicts
from mimoflow_desktop.worktrees.messages import prose
from mimoflow_desktop.worktrees.records import Landing

RESOLVE = """\
The branch that your work is to be merged into has moved on, and it has been merged into your worktree.
These files now hold conflict markers:

{files}

Resolve each conflict so that both your change and the other one keep their purpose. Remove the markers."""


class Review:
    def __init__(self, service: Service) -> None:
        self.service, self._shared, self._store = service, service.shared, service.shared.worktrees

    async def entry(self, id: str) -> Entry:
        return await asyncio.to_thread(self._entry, id)

    async def merge(self, wanted: Merge, progress: Progress = str) -> Merged:
        """Raises Conflicts or CheckFailed, and then the checkout is as it was.

        `progress` is last told "", and from then on cancelling no longer stops the merge.
        """
        if wanted.files is not None and not wanted.files:
            raise Refused(tr("No file is chosen, so there is nothing to merge."))
        if wanted.files and len(wanted.ids) > 1:
            raise Refused(tr("Files can be chosen from one worktree at a time."))
        async with self._claim(wanted.ids, KEPT) as found:
            files = {wanted.ids[0]: wanted.files} if wanted.files else None
            worktrees = [entry.worktree for entry in found]
            combination = await cancellable(merging.combine, worktrees, wanted.mode, files)
            checks = await merges.check_result(self._shared, wanted, found, combination.commit, progress)
            progress("")
            landed, remarks = await to_the_end(lambda: merges.land(self._store, wanted, found, combination))
        return Merged(landed, checks, remarks)

    async def undo(self, repository: str, expected: Landing | None = None) -> list[Entry]:
        """Takes the last merge back, and returns its worktrees to the queue."""
        if not (last := last_merged(await asyncio.to_thread(entries, self._store, repository=repository))):
            raise Refused(tr("There is no merge to undo."))
        if expected and expected != last[0].landing:
            raise Refused(tr("That is no longer the last merge."))
        async with self._claim([entry.worktree.id for entry in last], ["merged", "kept"]) as found:
            if not (landed := found[0].landing):
                raise Refused(tr("That merge has been undone already."))

            def undo() -> None:
                landing.undo(landed)
                for entry in found:
                    amend(self._store, entry.worktree.id, [entry.state], landing=None)
                for entry in found:
                    if entry.state == "merged":
                        self._restore(entry)

            await to_the_end(undo)
        return found

    async def discard(self, ids: Sequence[str]) -> None:
        def discard(entry: Entry) -> None:
            tip, id = change_of(entry).tip, entry.worktree.id
            # The ledger goes first, so that a live run does not open it meanwhile.
            amend(self._store, id, RETAINED, state="discarded", decided=time.time(), tip=tip, landing=None)
            try:
                retention.discard(entry.worktree)
            except (Refused, OSError):
                amend(self._store, id, ["discarded"], state=entry.state)
                raise

        async with self._claim(ids, RETAINED) as found:
            await _each(discard, found)

    async def restore(self, ids: Sequence[str]) -> None:
        """A merged one can come back too, as when its merge was reverted by hand."""
        async with self._claim(ids, ["discarded", "merged"]) as found:
            await _each(self._restore, found)

    async def check(self, id: str, command: str = "", progress: Progress = str) -> CheckOutcome:
        """Runs its own check, or `command`, which then becomes its own."""
        async with self._claim([id], KEPT) as (entry,):
            if not (command := command or (entry.check.command if entry.check else "")):
                raise Refused(tr("Worktree {id} has no check of its own. Give a command to run.", id=id))
            worktree, options = entry.worktree, await self._options(entry)
            checker = Checker(self._shared, options, progress)
            tip = (await to_the_end(lambda: lifecycle.sealed(worktree))).tip
            if folder.exists(worktree) and (entry.set_up or not options.setup):
                outcome = await checker.run_in_place(worktree, command)
            else:
                async with checker.scratch(worktree, tip) as scratch:
                    outcome = await checker.run(scratch, command)
            outcome.commit = tip
            await asyncio.to_thread(amend, self._store, id, KEPT, check=outcome)
            return outcome

    async def update(self, id: str, progress: Progress = str) -> CheckOutcome | None:
        """Brings in the user's branch, and checks it again. Raises Conflicts."""
        async with self._claim([id], KEPT) as (entry,):
            await to_the_end(lambda: self._update(entry, keep_markers=False))
        return await self.check(id, progress=progress) if entry.check else None

    async def ask(self, id: str, text: str) -> RunView:
        """Starts a run in which its agent goes on with these words."""
        if not text.strip():
            raise Refused(tr("Say what the agent should change."))
        async with self._claim([id], KEPT) as (entry,):
            if not entry.set_up and (await self._options(entry)).setup:
                # Setup is about to run there, and all that it finds in the folder would count as its own.
                await to_the_end(lambda: retention.free(entry.worktree))
            return await ask_agent(self.service, entry, well_formed(text))  # a file name may not be UTF-8

    async def resolve(self, id: str) -> RunView:
        """Brings in the user's branch, conflicts and all, and has its agent resolve them."""
        async with self._claim([id], KEPT) as (entry,):
            try:
                files = await to_the_end(lambda: self._update(entry, keep_markers=True))
            except Conflicts as earlier:
                files = earlier.files
        if not files:
            text = tr(
                "{label} has no conflict with your branch. "
                "If it conflicts with other worktrees, merge those first."
            )
            raise Refused(text.format(label=entry.label))
        return await self.ask(id, RESOLVE.format(files="\n".join(f"- {file}" for file in files)))

    async def folder(self, id: str) -> Path:
        """Its folder, written again if it was freed."""
        entry = await self.entry(id)
        if not folder.exists(entry.worktree):
            async with self._claim([id], RETAINED):
                await asyncio.to_thread(amend, self._store, id, RETAINED, set_up=False)
                await to_the_end(lambda: lifecycle.create(entry.worktree))
        return Path(entry.worktree.directory)

    async def free(self, ids: Sequence[str]) -> None:
        async with self._claim(ids, RETAINED) as found:
            await _each(lambda entry: retention.free(entry.worktree), found)

    async def patch(self, id: str) -> bytes:
        entry = await self.entry(id)
        return await cancellable(lambda: diff.patch(entry.worktree, change_of(entry)))

    async def push(self, id: str) -> str:
        """Gives the remote's name."""
        async with self._claim([id], KEPT) as (entry,):
            return await cancellable(publishing.push, entry.worktree)

    async def pull_request(self, id: str, title: str = "") -> str:
        """Gives its address."""
        async with self._claim([id], KEPT) as (entry,):
            title = title or (await asyncio.to_thread(default_message, [entry])).partition("\n")[0]
            body = prose(entry.summary) or entry.summary
            return await cancellable(publishing.open_pull_request, entry.worktree, title, body)

    @asynccontextmanager
    async def _claim(self, ids: Sequence[str], states: Collection[State]) -> AsyncIterator[list[Entry]]:
        """One decision on a worktree at a time, in all processes together."""
        followed = {view.options.follows for view in self.service.live}

        def claim(held: ExitStack) -> list[Entry]:
            found = []
            for id in dict.fromkeys(ids):
                self._entry(id)  # before it names a lock
                if id in followed or not (lock := own_run(f"worktree-{id}")):
                    text = tr(
                        "Worktree {id} is busy with a check, a merge or its agent. Try again after that."
                    )
                    raise Refused(text.format(id=id))
                held.callback(lock.release)
                found.append(self._entry(id))
                must_be(found[-1], states)
            return found

        with ExitStack() as held:
            try:
                yield await to_the_end(lambda: claim(held))
            except OSError as error:
                text = (
                    tr("{path} cannot be changed: {cause}.")
                    if error.filename
                    else tr("A file cannot be changed: {cause}.")
                )
                raise Refused(text.format(path=error.filename, cause=error.strerror)) from error

    def _entry(self, id: str) -> Entry:
        if not (found := entries(self._store, id=id)):
            raise Refused(tr("There is no worktree {id}. `mimoflow worktrees list` lists them.", id=repr(id)))
        return found[0]

    async def _options(self, entry: Entry) -> RunOptions:
        return await asyncio.to_thread(options_of, self._shared, entry.run_id)

    def _restore(self, entry: Entry) -> None:
        retention.restore(entry.worktree)
        amend(self._store, entry.worktree.id, [entry.state], state="kept", set_up=False, landing=None)

    def _update(self, entry: Entry, keep_markers: bool) -> list[str]:
        worktree, conflicts = updating.update(entry.worktree, keep_markers)
        amend(self._store, worktree.id, KEPT, worktree=worktree, conflicted=bool(conflicts))
        return conflicts


async def _each(work: Callable[[Entry], None], found: Sequence[Entry]) -> None:
    for entry in found:
        await to_the_end(functools.partial(work, entry))
