"""Where a call works: in the workspace, in a new worktree of its own, or in one that the run has."""

import asyncio
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mimoflow_desktop.agents.permissions.needs import Need
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.shell.commands import run_command
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import Logged, Placed
from mimoflow_desktop.core.paths import resolved
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import Json, as_text, clip
from mimoflow_desktop.runtime.calls.hosts import Host, Seat
from mimoflow_desktop.runtime.calls.options import AgentOptions, CommandOptions
from mimoflow_desktop.runtime.ledger import CheckOutcome, Entry, amend, entries, save_entry
from mimoflow_desktop.runtime.scene import Job, Scene
from mimoflow_desktop.store.database import StoreError
from mimoflow_desktop.worktrees import content, lifecycle, setup
from mimoflow_desktop.worktrees.messages import commit_message
from mimoflow_desktop.worktrees.project import start_point

DECIDED = ("merged", "discarded")


@dataclass
class Site:
    """An agent fills in `summary` and `check`, for Review."""

    place: Place
    own: bool = False  # in a new worktree, where nothing it writes can make another result stale
    inherits: tuple[str, int] | None = None  # the run and call whose conversation it takes up
    summary: str = ""
    check: CheckOutcome | None = None


class Isolation:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._entries: dict[str, Entry] = {}
        self.folders: tuple[Path, ...] = ()
        self._users: Counter[str] = Counter()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def load(self) -> None:
        """Learns the worktrees of earlier passes."""
        await self._scene.once("worktrees", self._load)

    @asynccontextmanager
    async def site(self, seat: Seat, options: CommandOptions, read_only: bool = False) -> AsyncIterator[Site]:
        """Whatever happens inside, a worktree's changes are committed on the way out. Raises Refused."""
        await self.load()
        job, read_only = seat.job, read_only or options.read_only
        folder = root = job.scope.folder
        own = isinstance(options, AgentOptions) and options.isolated
        if isinstance(options, AgentOptions) and own:
            entry: Entry | None = await self._entry_for(job, [] if options.base is None else [options.base])
        else:
            entry, folder = self._resolve(options.cwd, root) if options.cwd else (None, root)
        if not entry:
            yield Site(Place(self._scene.workspace, folder, root, read_only, readable=self.folders))
            return
        site = None
        self._users[entry.worktree.id] += 1
        try:
            await self._open(entry, seat)
            if own or folder == Path(entry.worktree.directory):
                folder = Path(entry.worktree.directory, entry.worktree.subfolder)
            site = Site(await self._place(entry, job, folder, read_only), own)
            if entry.worktree.id == self._scene.options.follows:
                site.inherits = entry.author
            yield site
        finally:
            self._users[entry.worktree.id] -= 1
            message = ""
            if site and job.record.is_agent and not read_only:
                message = commit_message(job.label if own else "", site.summary)
                entry.summary, entry.author = site.summary, (self._scene.run_id, job.record.id)
            await self._seal(entry, site.check if site else None, message)
            if own:
                job.left = _reference(entry) | {"changed": True} if entry.state == "kept" else None
                if job.left:
                    job.left["diffstat"] = await to_the_end(lambda: _diffstat(entry))
        if own:  # or its result would be recorded without the worktree that could not be committed
            self._scene.require_workspace()

    async def for_script(self, job: Job) -> Json:
        """A script's `worktree(...from)`."""
        await self.load()
        sources = [source for source in job.call.args.get("sources", []) if source is not None]
        entry = await self._entry_for(job, sources)
        conflicts = await self._open(entry, Seat(self._scene, job))
        store = self._scene.shared.worktrees
        for source in map(self._named, sources):
            if source.state == "kept":
                source.state = "replaced"
                mark = partial(amend, store, source.worktree.id, ["kept", "replaced"], state="replaced")
                await self._scene.recorder.patiently(partial(to_the_end, mark))
        return _reference(entry) | {"conflicts": conflicts}

    async def reach(self, job: Job, path: Path) -> None:
        """Before a file call: its worktree, if it is in one, is there and will be committed."""
        if (entry := self._holding(path)) and entry.state != "working":
            await self._open(entry, Seat(self._scene, job))

    async def close(self) -> None:
        for entry in self._entries.values():
            if entry.state == "working":
                await self._seal(entry, None, last=True)

    async def _load(self) -> None:
        scene = self._scene
        which = {"id": scene.options.follows} if scene.options.follows else {"run": scene.run_id}
        found = await asyncio.to_thread(lambda: entries(scene.shared.worktrees, (), **which))
        self._add([entry for entry in found if entry.state not in DECIDED])

    def _add(self, found: list[Entry]) -> None:
        self._entries |= {entry.worktree.id: entry for entry in found}
        self.folders += tuple(Path(entry.worktree.directory) for entry in found)

    def _holding(self, path: Path) -> Entry | None:
        found = (self._entries.get(folder.name) for folder in (path, *path.parents))
        return next((each for each in found if each and path.is_relative_to(each.worktree.directory)), None)

    def _resolve(self, cwd: Json, root: Path) -> tuple[Entry | None, Path]:
        match cwd:
            case (
                {"_worktree": {"directory": str(reference)}} | {"directory": str(reference)} | str(reference)
            ):
                folder = resolved(root, reference)
            case _:
                raise Refused(f"{clip(as_text(cwd), 200)} is neither a folder nor a worktree.")
        if not (entry := self._holding(folder)) and not (folder.is_relative_to(root) and folder.is_dir()):
            raise Refused(f"{reference} is neither a folder of the workspace nor a worktree of this run.")
        return entry, folder

    def _named(self, reference: Json) -> Entry:
        entry, folder = self._resolve(reference, self._scene.workspace)
        if not entry:
            raise Refused(f"{folder} is not a worktree of this run.")
        return entry

    async def _entry_for(self, job: Job, references: list[Json]) -> Entry:
        """The call's own worktree. It is in the store before it is on disk."""
        scene = self._scene
        if entry := self._entries.get(job.record.worktree):
            return entry
        sources = [self._named(reference) for reference in references]
        for source in sources:
            await asyncio.to_thread(self._refresh, source)
            if source.state == "working":
                await self._seal(source, None)

        def plan() -> Entry:
            start = start_point(job.scope.folder, scene.options.from_uncommitted)
            made = [source.worktree for source in sources if source.state != "empty"]
            worktree = lifecycle.plan(job.scope.folder, secrets.token_hex(4), start, made)
            by_script = not job.record.is_agent
            return Entry(worktree, scene.run_id, job.record.id, job.label, time.time(), "empty", by_script)

        entry = await asyncio.to_thread(plan)
        self._add([entry])
        scene.recorder.add(Placed(job.record.id, entry.worktree.id))
        await scene.recorder.commit()
        return entry

    def _refresh(self, entry: Entry) -> None:
        """A person may have reviewed it, or decided on it, since this pass last had it open. Blocks."""
        if entry.state == "working":
            return
        for stored in entries(self._scene.shared.worktrees, id=entry.worktree.id):
            if stored.state in DECIDED:
                raise Refused(f"The worktree {entry.worktree.branch} has been {stored.state}.")
            for name in stored.__struct_fields__:
                setattr(entry, name, getattr(stored, name))

    async def _open(self, entry: Entry, seat: Seat) -> list[str]:
        def create() -> list[str]:
            self._refresh(entry)
            entry.set_up &= Path(entry.worktree.directory).is_dir()
            entry.state = "working"
            save_entry(self._scene.shared.worktrees, entry)
            return lifecycle.create(entry.worktree)

        async with self._turns[entry.worktree.id]:
            conflicts = await self._scene.recorder.patiently(lambda: to_the_end(create))
            if self._scene.options.setup and not entry.set_up:
                await self._set_up(entry, seat)
        return conflicts

    async def _set_up(self, entry: Entry, seat: Seat) -> None:
        scene, command, worktree = self._scene, self._scene.options.setup, entry.worktree
        place = await self._place(entry, seat.job, Path(worktree.directory, worktree.subfolder), False)
        if seat.job.record.briefing or entry.author:  # or their work would pass for a product of the setup
            await to_the_end(lambda: lifecycle.seal(worktree, entry.label))
        async with seat.heavy_work(command):
            with scene.waiting(seat.job, Wait("loading", command)):
                host, seconds = _SetupHost(seat), scene.limits.command_seconds
                done = await run_command(
                    command, place, host, scene.shared.settings, seconds, one_stream=True
                )
        await to_the_end(lambda: setup.record_setup(worktree))
        if done.code:
            raise Refused(f"The setup command `{command}` exited with {done.code}: {clip(done.stdout, 2000)}")
        entry.set_up = True
        await self._save(entry)

    async def _save(self, entry: Entry) -> None:
        store = self._scene.shared.worktrees
        await self._scene.recorder.patiently(lambda: to_the_end(lambda: save_entry(store, entry)))

    async def _place(self, entry: Entry, job: Job, folder: Path, read_only: bool) -> Place:
        scene, top = self._scene, Path(entry.worktree.directory)
        root = top if job.scope.folder == scene.workspace else folder
        writable, frozen = await asyncio.to_thread(lifecycle.sandbox_paths, entry.worktree)
        readable = (job.scope.folder, *self.folders)
        return Place(scene.workspace, folder, root, read_only, True, writable, frozen, readable)

    async def _seal(
        self, entry: Entry, check: CheckOutcome | None, message: str = "", *, last: bool = False
    ) -> None:
        """A script's own worktree stays in place, even if empty, until the pass ends."""
        worktree = entry.worktree

        def seal() -> None:
            changed = lifecycle.seal(worktree, message)
            if check:
                entry.check, check.commit = check, content.tip_of(worktree)
            if changed or (entry.by_script and worktree.sources):
                entry.state = "kept"
            elif last or not entry.by_script:
                entry.state = "empty" if lifecycle.remove_unchanged(worktree) else "kept"
            save_entry(self._scene.shared.worktrees, entry)

        async with self._turns[worktree.id]:
            if self._users[worktree.id] or entry.state != "working":
                return
            try:
                await to_the_end(seal)
            except StoreError:
                await self._save(entry)
            except Refused as refused:
                problem = (
                    f"{entry.label}: its worktree is kept, uncommitted, in {worktree.directory}. {refused}"
                )
                self._scene.recorder.add(Logged(0, problem, error=True))


class _SetupHost(Host):
    """The user has approved this very command, with the network."""

    def allows(self, need: Need) -> bool:
        return need.kind in ("bash", "web") or super().allows(need)


def _reference(entry: Entry) -> dict[str, Json]:
    return {"branch": entry.worktree.branch, "directory": entry.worktree.directory}


def _diffstat(entry: Entry) -> str:
    """Empty if git fails, which must not cost the agent its result."""
    tree = entry.worktree
    options = ("-r", "-M", "--stat=100", "--stat-count=50", "--no-textconv", tree.started, tree.ref, "--")
    stat = tree.git("-c", "core.quotePath=false", "diff-tree", *options, ok=(0, 128))
    return stat.decode(errors="replace")
