"""Where a call works: in the workspace, in a new worktree of its own, or in one that the run has.

The code that runs git is imported only once a run has a worktree.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resolved
from mimoflow_desktop.core.values import Json, as_text, clip
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.primitives.hosts import Seat
from mimoflow_desktop.runtime.primitives.options import AgentOptions, CommandOptions
from mimoflow_desktop.runtime.record.ledger import CheckOutcome, entries_of_run

if TYPE_CHECKING:
    from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree

KEPT_READY = 4  # the worktrees that were used last keep their packages, for a call that may follow


@dataclass
class Site:
    """An agent fills in `can_edit`, `summary` and `check`, for Review."""

    place: WorkDir
    worktree: RunWorktree | None = None
    own: bool = False  # in a new worktree, where nothing it writes can make another result stale
    inherits: tuple[str, int] | None = None  # the run and call whose conversation it takes up
    can_edit: bool = False
    summary: str = ""
    check: CheckOutcome | None = None

    def checking(self) -> AbstractAsyncContextManager[None]:
        """Run a check inside this, so that the files it leaves are not taken for work."""
        return self.worktree.checking() if self.worktree and not self.place.read_only else nullcontext()


class Isolation:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._worktrees: dict[str, RunWorktree] = {}
        self._ready: list[RunWorktree] = []  # the one that was used last comes last
        self.folders: tuple[Path, ...] = ()

    async def load(self) -> None:
        """Learns the worktrees of earlier passes."""
        await self._scene.once("worktrees", self._load)

    @asynccontextmanager
    async def site(self, seat: Seat, options: CommandOptions, read_only: bool = False) -> AsyncIterator[Site]:
        """Whatever happens inside, a worktree's changes are committed on the way out. Raises Refused."""
        await self.load()
        job, read_only = seat.job, read_only or options.read_only
        worktree, folder, own = None, job.scope.folder, False
        if isinstance(options, AgentOptions) and options.isolated:
            worktree, own = await self._own(job, [] if options.base is None else [options.base]), True
        elif options.cwd:
            worktree, folder = self._resolve(options.cwd, folder)
        if not worktree:
            yield Site(
                WorkDir(self._scene.workspace, folder, job.scope.folder, read_only, readable=self.folders)
            )
            return
        site = None
        try:
            with worktree.used(read_only):
                await worktree.open(seat, self.folders)
                if own or folder == worktree.directory:
                    folder = worktree.workspace
                site = Site(worktree.place(job, folder, read_only, self.folders), worktree, own)
                if worktree.entry.worktree.id == self._scene.options.follows:
                    site.inherits = worktree.entry.author
                yield site
                await worktree.report_left_behind()
        finally:
            message = ""
            if site and job.record.is_agent:
                message = worktree.credit(job, site.summary, can_edit=site.can_edit, read_only=read_only)
            await worktree.seal(message, site.check if site else None)
            if site and site.summary:
                await worktree.report_if_unchanged()
            if own:
                job.left = await worktree.result(job)
            await self._rest(worktree)
        if own:  # or its result would be recorded without the worktree that could not be committed
            self._scene.require_workspace()

    async def for_script(self, job: Job) -> Json:
        """A script's `worktree(...from)`."""
        await self.load()
        sources = [source for source in job.call.args.get("sources", []) if source is not None]
        worktree = await self._own(job, sources)
        conflicts = await worktree.open(Seat(self._scene, job), self.folders)
        for source in sources:
            await self._named(source).mark_replaced()
        return worktree.reference | {"conflicts": conflicts}

    async def reach(self, job: Job, path: Path) -> None:
        """Before a file call: its worktree, if it is in one, is there and will be committed."""
        if not (worktree := self._holding(path)):
            return
        if job.call.kind == "writeFile":
            await worktree.before_write(path)
        if not worktree.is_open:
            await worktree.open(Seat(self._scene, job), self.folders)

    async def close(self) -> None:
        """Commits the run's worktrees, also those of a crashed pass that this one had no call for."""
        if self._scene.recorder.view.passes > 1:
            with suppress(Refused):
                await self.load()
        for worktree in self._worktrees.values():
            await worktree.seal(last=True)
        for worktree in self._worktrees.values():
            await worktree.rest(release=True)

    async def _rest(self, worktree: RunWorktree) -> None:
        """After a call. Disk use follows the number of agents at work, not the number of worktrees."""
        used = [*(each for each in self._ready if each is not worktree), worktree]
        self._ready = used[-KEPT_READY:]
        await worktree.rest(release=False)
        for earlier in used[:-KEPT_READY]:
            await earlier.rest(release=True)

    async def _load(self) -> None:
        scene = self._scene
        store, follows = scene.shared.worktrees, scene.options.follows
        for entry in await asyncio.to_thread(entries_of_run, store, scene.run_id, follows):
            if entry.state not in ("merged", "discarded"):
                from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree

                self._add(RunWorktree(scene, entry))

    async def _own(self, job: Job, references: list[Json]) -> RunWorktree:
        from mimoflow_desktop.runtime.primitives.run_worktree import RunWorktree

        if not (worktree := self._worktrees.get(job.record.worktree)):
            worktree = await RunWorktree.plan(self._scene, job, [self._named(each) for each in references])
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
        worktree, folder = self._resolve(reference, self._scene.workspace)
        if not worktree:
            raise Refused(tr("{folder} is not a worktree of this run.", folder=folder))
        return worktree
