"""Where a call works: in the workspace, in a new worktree of its own, or in one that the run has.

The code that runs git is imported only once a run has a worktree.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resolved
from mimoflow_desktop.core.values import Json, as_text, clip
from mimoflow_desktop.runtime.attachments import attachments_folder
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.primitives.options import AgentOptions, CommandOptions
from mimoflow_desktop.runtime.record.ledger import DECIDED, CheckOutcome, entries_of_run

if TYPE_CHECKING:
    from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree
    from mimoflow_desktop.worktrees.lifecycle import Ending

KEPT_READY = 4  # the worktrees that were used last keep their packages, for a call that may follow


@dataclass
class Workplace:
    """The folder that a call works in, and the summary and check result that it leaves for Review."""

    workdir: WorkDir
    worktree: RunWorktree | None = None
    own: bool = False  # in a new worktree, where nothing it writes can make another result stale
    inherits: tuple[str, int] | None = None  # the run and call whose conversation it takes up
    can_edit: bool = False
    summary: str = ""
    check: CheckOutcome | None = None

    @asynccontextmanager
    async def checking(self, call: CallContext, command: str) -> AsyncIterator[None]:
        """Run a check inside this. It holds a check slot, and the files that it leaves are not work."""
        watch = self.worktree.checks if self.worktree and not self.workdir.read_only else None
        async with (
            call.holding(call.run.resources.check_slots, command),
            watch.checking() if watch else nullcontext(),
        ):
            yield


class RunWorktrees:
    """The worktrees of one run."""

    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._worktrees: dict[str, RunWorktree] = {}
        self._ready: list[RunWorktree] = []  # the one that was used last comes last
        # What calls may read besides the workspace: the attachments, and then each worktree.
        self.folders: tuple[Path, ...] = (attachments_folder(run.options.parent or run.id),)

    async def load(self) -> None:
        """Learns the worktrees of earlier passes."""
        await self._run.once("worktrees", self._load)

    @asynccontextmanager
    async def enter(
        self, call: CallContext, options: CommandOptions, read_only: bool = False
    ) -> AsyncIterator[Workplace]:
        """Gives the call its folder. Whatever happens inside, a worktree is committed on the way out."""
        await self.load()
        read_only = read_only or options.read_only
        worktree, folder, own = None, call.scope.folder, False
        if isinstance(options, AgentOptions) and options.isolated:
            worktree, own = await self._own(call, [] if options.base is None else [options.base]), True
        elif options.cwd:
            worktree, folder = self._resolve(options.cwd, folder)
        if not worktree:
            yield Workplace(
                WorkDir(self._run.workspace, folder, call.scope.folder, read_only, readable=self.folders)
            )
            return
        workplace, had_begun = None, bool(call.record.briefing)
        try:
            with worktree.used(read_only):
                await worktree.open(call, self.folders)
                if own or folder == worktree.directory:
                    folder = worktree.workspace
                workplace = Workplace(worktree.workdir(call, folder, read_only, self.folders), worktree, own)
                if worktree.entry.worktree.id == self._run.options.follows:
                    workplace.inherits = worktree.entry.author
                yield workplace
                await worktree.report_left_behind()
        finally:
            message = ""
            if workplace and call.record.is_agent:
                message = worktree.credit(
                    call, workplace.summary, can_edit=workplace.can_edit, read_only=read_only
                )
            check = workplace.check if workplace else None
            await worktree.commit_work(message, check, _ending(call, workplace, had_begun))
            if workplace and workplace.summary:
                await worktree.report_if_unchanged()
            if own:
                call.changed_worktree = await worktree.result(call)
            await self._rest(worktree)
        if own:  # or its result would be recorded without the worktree that could not be committed
            self._run.require_workspace()

    async def make(self, call: CallContext) -> Json:
        """A script's own worktree, with the work of those that it names merged into it."""
        await self.load()
        sources = [source for source in call.args.get("sources", []) if source is not None]
        worktree = await self._own(call, sources)
        conflicts = await worktree.open(call, self.folders)
        for source in sources:
            await self._named(source).mark_replaced()
        return worktree.reference | {"conflicts": conflicts}

    async def reach(self, call: CallContext, path: Path) -> None:
        """Opens the worktree that a file call's path is in, if any, so that it is there and is committed."""
        if not (worktree := self._holding(path)):
            return
        if call.changes:
            await worktree.checks.before_write(path)
        if not worktree.is_open:
            await worktree.open(call, self.folders)

    async def close(self, *, completed: bool) -> None:
        """Commits the run's worktrees, also those of a crashed pass that this one had no call for."""
        if self._run.recorder.view.passes > 1:
            with suppress(Refused):
                await self.load()
        for worktree in self._worktrees.values():
            await worktree.commit_work(last=True)
            if completed:
                await worktree.remove_if_spared()
            await worktree.report_ignored_files()
        for worktree in self._worktrees.values():
            await worktree.rest(release=True)

    async def _rest(self, worktree: RunWorktree) -> None:
        """Releases the packages of all but the last few worktrees used, which bounds the disk space."""
        used = [*(each for each in self._ready if each is not worktree), worktree]
        self._ready = used[-KEPT_READY:]
        await worktree.rest(release=False)
        for earlier in used[:-KEPT_READY]:
            await earlier.rest(release=True)

    async def _load(self) -> None:
        run = self._run
        store, follows = run.resources.store.worktrees, run.options.follows
        for entry in await asyncio.to_thread(entries_of_run, store, run.id, follows):
            if entry.state not in DECIDED:
                from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree

                self._add(RunWorktree(run, entry))

    async def _own(self, call: CallContext, references: list[Json]) -> RunWorktree:
        from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree

        if not (worktree := self._worktrees.get(call.record.worktree)):
            worktree = await RunWorktree.plan(call, [self._named(each) for each in references])
            self._add(worktree)
        return worktree

    def _add(self, worktree: RunWorktree) -> None:
        self._worktrees[worktree.entry.worktree.id] = worktree
        self.folders += (worktree.directory,)

    def _holding(self, path: Path) -> RunWorktree | None:
        for folder in (path, *path.parents):
            if (worktree := self._worktrees.get(folder.name)) and worktree.directory == folder:
                return worktree
        return None

    def _resolve(self, cwd: Json, root: Path) -> tuple[RunWorktree | None, Path]:
        match cwd:
            case (
                {"_worktree": {"directory": str(reference)}} | {"directory": str(reference)} | str(reference)
            ):
                folder = resolved(root, reference)
            case _:
                text = tr("{value} is neither a folder nor a worktree.", value=clip(as_text(cwd), 200))
                raise Refused(text)
        worktree = self._holding(folder)
        if not worktree and not (folder.is_relative_to(root) and folder.is_dir()):
            text = tr("{folder} is neither a folder of the workspace nor a worktree of this run.")
            raise Refused(text.format(folder=reference))
        return worktree, folder

    def _named(self, reference: Json) -> RunWorktree:
        worktree, folder = self._resolve(reference, self._run.workspace)
        if not worktree:
            raise Refused(tr("{folder} is not a worktree of this run.", folder=folder))
        return worktree


def _ending(call: CallContext, workplace: Workplace | None, had_begun: bool) -> Ending:
    """How a call ended, for its commit. `had_begun` is whether it had worked in an earlier pass."""
    if not (call.record.is_agent and workplace and workplace.can_edit):
        return "finished"
    if not workplace.summary:
        return "stopped"
    return "resumed" if had_begun else "finished"


async def make_worktree(call: CallContext) -> CallFinished:
    return call.result(await call.run.state(RunWorktrees).make(call))


async def dry_worktree(call: CallContext) -> CallFinished:
    return call.result(dry_reference(call) | {"conflicts": []})


def dry_reference(call: CallContext) -> dict[str, Json]:
    """A dry run's worktree is the workspace itself, so that file calls in it find the project's files."""
    return {"branch": f"mimoflow/dry-run-{call.id}/work", "directory": str(call.scope.folder)}
