"""One worktree while a pass has it: opened and set up for calls, and committed after the last of them."""

import asyncio
import hashlib
import json
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.shell.commands import run_command
from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import LineLogged, WorktreeAssigned
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.core.values import Json, clip, one_line
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import CallToolContext
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.primitives.check_watch import CheckWatch
from mimoflow_desktop.runtime.record.ledger import (
    RETAINED,
    CheckOutcome,
    WorktreeEntry,
    amend,
    entries,
    save_entry,
)
from mimoflow_desktop.store.database import StoreError
from mimoflow_desktop.store.worktrees import WorktreeStore
from mimoflow_desktop.worktrees import byproducts, content, folder, lifecycle
from mimoflow_desktop.worktrees.diff import diffstat
from mimoflow_desktop.worktrees.environment import copies
from mimoflow_desktop.worktrees.ignored_files import whereabouts
from mimoflow_desktop.worktrees.messages import commit_message, written_message
from mimoflow_desktop.worktrees.project import locate, snapshot, submodule_warning, uncommitted_warning


class RunWorktree:
    def __init__(self, run: RunContext, entry: WorktreeEntry) -> None:
        self._run, self._store, self.entry = run, run.resources.store.worktrees, entry
        self.directory = Path(entry.worktree.directory)
        self._turn = asyncio.Lock()  # for all that changes its folder or its entry
        self._users = 0  # the calls that are in it now
        self.checks = CheckWatch(entry, self._turn)
        self._left_by_crash = entry.state == "working"
        self._used_earlier = entry.by_script and entry.created < run.started.time
        self._loss_reported = False

    @classmethod
    async def plan(cls, call: CallContext, sources: Sequence["RunWorktree"]) -> "RunWorktree":
        """A new worktree for the call, made from `sources`. It is recorded now, and `open` creates it."""
        run = call.run
        for source in sources:
            async with source._turn:  # or it could undo the state that `open` has just set
                await to_the_end(source._refresh)
            await source.commit_work()
        within = call.scope.folder
        project = await run.once(("project", within), lambda: cancellable(locate, within))

        warning = submodule_warning if run.options.from_uncommitted else uncommitted_warning
        if note := await run.once(("uncommitted", within), lambda: cancellable(warning, project)):
            run.note_once(note)

        def plan() -> WorktreeEntry:
            start = project.head()
            if run.options.from_uncommitted:
                start = snapshot(project, start)
            made = [source.entry.worktree for source in sources if source.entry.state != "empty"]
            worktree = lifecycle.plan(project, secrets.token_hex(4), start, made)
            by_script = not call.record.is_agent
            entry = WorktreeEntry(worktree, run.id, call.id, call.label, time.time(), "empty", by_script)
            if prompt := call.args.get("prompt"):
                given = json.dumps([prompt, str(within), [each.id for each in made]])
                entry.task = hashlib.blake2b(given.encode(), digest_size=8).hexdigest()
            return entry

        entry = await cancellable(plan)
        run.recorder.add(WorktreeAssigned(call.id, entry.worktree.id))
        await run.recorder.commit()
        return cls(run, entry)

    @property
    def workspace(self) -> Path:
        """The folder in it that stands for the run's workspace."""
        return self.directory / self.entry.worktree.subfolder

    @property
    def is_open(self) -> bool:
        """Whether its folder is there, set up, and due to be committed."""
        return self.entry.state == "working" and self.entry.uncommitted == "work" and self.directory.is_dir()

    @property
    def reference(self) -> dict[str, Json]:
        """The value by which a script names it."""
        return {"branch": self.entry.worktree.branch, "directory": self.entry.worktree.directory}

    @property
    def in_use(self) -> bool:
        return self._users > 0

    def has_copy(self) -> bool:
        """Whether its copy of the checkout's ignored files is all on the disk."""
        return copies.read(self.entry.worktree).complete

    async def copy_size(self) -> tuple[int, int]:
        """The bytes that a copy takes, measured once for the run, and those that must be free to make one."""
        worktree = self.entry.worktree
        measure = partial(cancellable, copies.whole_size, worktree, is_secret)
        size = 0
        with suppress(Refused, OSError):  # copying will say what is wrong
            size = await self._run.once(("copy size", worktree.repository), measure)
        return size, copies.space_needed(size)

    async def result(self, call: CallContext) -> Json:
        """What its agent's result says of it."""
        if self.entry.state != "kept":
            return None
        result = self.reference | {"changed": True}
        if call.scope.script.language == "ruby":  # the only one whose scripts are shown it
            result["diffstat"] = await to_the_end(diffstat, self.entry.worktree)
        return result

    @contextmanager
    def used(self, read_only: bool) -> Iterator[None]:
        """Marks a call as being in it. It is not committed meanwhile."""
        self._users += 1
        try:
            with nullcontext() if read_only else self.checks.writer():
                yield
        finally:
            self._users -= 1

    async def open(self, call: CallContext, readable: Sequence[Path]) -> list[str]:
        """Creates its folder and sets it up, if need be. Gives the files in which its sources conflict."""
        entry = self.entry

        def create() -> list[str]:
            self._refresh()
            if self._left_by_crash:
                lifecycle.remove_git_locks(entry.worktree)
                byproducts.record_killed_check(entry.worktree)
                self._left_by_crash = False
            if entry.uncommitted == "setup":
                folder.delete(entry.worktree)
            if not self.directory.is_dir():
                entry.set_up, entry.uncommitted = False, ""
            entry.state = "working"
            save_entry(self._store, entry)
            return lifecycle.create(entry.worktree)

        async with self._turn:
            self._report_lost_work()
            if self.checks.writers > 1:
                await self.checks.forget_running()
            was_removed = entry.state == "empty" and not self.directory.is_dir() and not entry.lost_work
            if was_removed and (call.record.taken_up or self._used_earlier):
                text = tr(
                    "A worktree with no changes was removed when the run stopped, and has been made again. "
                    "Packages that were installed in it were not kept."
                )
                self._run.note_once(text)
            checkout = call.holding(self._run.resources.command_slots, tr("checking out its worktree"))
            async with nullcontext() if self.directory.is_dir() else checkout:
                conflicts = await self._run.recorder.patiently(lambda: cancellable(create))
            self._run.resources.copy_budget.track(self)
            if not self._needs_setup:
                await self._mark_open()
                return conflicts
        with self.used(read_only=True):  # so that it keeps the room
            workdir = self.workdir(call, self.workspace, False, readable)
            await CallToolContext(call).room_for_copy(workdir)
            async with self._turn:
                if self._needs_setup:
                    await self._set_up(call, workdir)
                await self._mark_open()
        return conflicts

    @property
    def _needs_setup(self) -> bool:
        return bool(self._run.options.setup) and not self.entry.set_up

    async def _mark_open(self) -> None:
        if self.entry.uncommitted != "work":
            self.entry.uncommitted = "work"
            await self._save()

    def workdir(self, call: CallContext, folder: Path, read_only: bool, readable: Sequence[Path]) -> WorkDir:
        workspace = self._run.workspace
        root = self.directory if call.scope.folder == workspace else folder
        readable = (call.scope.folder, *readable)
        return WorkDir(workspace, folder, root, read_only, True, readable, self.entry.worktree)

    async def before_agent_changes(self, call: CallContext) -> None:
        """Makes the agent its author now, so that after a crash Review shows the work as unfinished."""
        entry, author = self.entry, (self._run.id, call.id)
        if entry.summary or (entry.author or (entry.run_id, entry.call)) != author:
            entry.summary, entry.author = "", author
            await self._save()

    def credit(self, call: CallContext, result: str, *, can_edit: bool, read_only: bool) -> str:
        """Notes what an agent in it said, and gives the message for that agent's commit.

        Only one that can edit becomes its author, to whom a reviewer's comments go.
        """
        entry, run = self.entry, self._run
        if not read_only:
            entry.summary = result
        if not can_edit:
            if message := written_message(result):  # it has read the change, so it describes the whole
                entry.message = message
                entry.label = one_line(message.partition("\n")[0]) if entry.by_script else entry.label
            return ""
        entry.author, entry.asked_tip = (run.id, call.id), run.options.follows_tip
        if run.options.follows:
            return commit_message("", result)
        entry.request = run.recorder.view.summary().subject
        return commit_message(call.label, result)

    async def report_if_unchanged(self) -> None:
        """Says so if a follow-up's agent changed nothing. Call it once the work is committed."""
        before = self._run.options.follows_tip
        if before and before == await to_the_end(content.tip_of, self.entry.worktree):
            self._run.recorder.add(LineLogged(0, tr("The agent changed no file.")))

    async def commit_work(
        self,
        message: str = "",
        check: CheckOutcome | None = None,
        ending: lifecycle.Ending = "finished",
        *,
        last: bool = False,
    ) -> None:
        """Commits it unless a call is still in it. An empty one is removed, but a script's only at `last`."""
        entry, worktree = self.entry, self.entry.worktree
        ending = "stopped" if self._left_by_crash else ending

        def commit_work() -> None:
            if entry.by_script and worktree.sources:
                lifecycle.commit_work(worktree, message, ending)
                entry.state = "kept"
            elif last or not entry.by_script:
                spare = last or ending == "stopped"
                kept = lifecycle.commit_or_remove(worktree, message, ending, spare=spare)
                entry.state = "kept" if kept else "empty"
            elif lifecycle.commit_work(worktree, message, ending):
                entry.state = "kept"
            if check and entry.state != "empty":
                check.commit, check.output = content.tip_of(worktree), check.output + self.checks.remark
                entry.check, self.checks.remark = check, ""
            save_entry(self._store, entry)

        async with self._turn:
            self._report_lost_work()
            if self._users or entry.state != "working":
                return
            try:
                try:
                    await to_the_end(prepare_to_commit, self._store, entry)
                except StoreError:  # wait for the store, or the call's result would lack its worktree
                    await self._save()
                await to_the_end(commit_work)
                if await cancellable(lifecycle.has_work_aside, worktree):
                    text = tr("{label} left work in a stash or on another branch, in {folder}.")
                    self._run.note_once(text.format(label=entry.label, folder=self.directory))
            except StoreError:
                await self._save()
            except Refused as refused:
                text = tr("{label}: its worktree is kept, uncommitted, in {folder}. {cause}")
                problem = text.format(label=entry.label, folder=self.directory, cause=refused)
                self._run.recorder.add(LineLogged(0, problem, error=True))

    async def remove_if_spared(self) -> None:
        """Removes it if it stayed only for a resume. Call it once the run has completed."""
        with suppress(Refused, OSError):  # Review tries again
            await to_the_end(remove_if_spared, self._store, self.entry)

    async def report_ignored_files(self) -> None:
        """Says where they are if it was removed as unchanged, since Review will not list it."""
        if self.entry.state == "empty" and (text := await to_the_end(whereabouts, [self.entry.worktree])):
            self._run.note_once(text)

    async def rest(self, *, release: bool) -> None:
        """Unless a call is in it, removes its links to the user's data, and if asked its unchanged copies."""
        worktree = self.entry.worktree
        async with self._turn:
            if not self._users:
                with suppress(Refused, OSError):  # it only takes up more room
                    await to_the_end(copies.release if release else copies.unlink_data, worktree)
                if release or not self.directory.is_dir():
                    self._run.resources.copy_budget.give_back(self)

    async def report_left_behind(self) -> None:
        if note := await asyncio.to_thread(copies.left_behind, self.entry.worktree):
            self._run.note_once(note)

    async def mark_replaced(self) -> None:
        """Records that its work has gone into another worktree."""
        if self.entry.state == "kept":
            self.entry.state = "replaced"
            mark = partial(amend, self._store, self.entry.worktree.id, RETAINED, state="replaced")
            await self._run.recorder.patiently(lambda: to_the_end(mark))

    def _report_lost_work(self) -> None:
        """Reports a folder that vanished, unless its own agent fails or starts again for that reason."""
        maker = self._run.recorder.journal.records.get(self.entry.call)
        handed_on = maker and maker.worktree == self.entry.worktree.id and maker.finished and not maker.failed
        if (self.entry.by_script or handed_on) and self.entry.lost_work and not self._loss_reported:
            self._loss_reported = True
            text = tr("The worktree folder {folder} vanished. Whatever was not yet committed in it is lost.")
            self._run.recorder.add(LineLogged(0, text.format(folder=self.directory), error=True))

    def _refresh(self) -> None:
        """Reads its entry again, as a person may have decided on it since this pass had it open. Blocks."""
        entry = self.entry
        if entry.state == "working":
            return
        for stored in entries(self._store, id=entry.worktree.id):
            if stored.state == "merged":
                raise Refused(tr("The worktree {branch} has been merged.", branch=entry.worktree.branch))
            if stored.state == "discarded":
                raise Refused(tr("The worktree {branch} has been discarded.", branch=entry.worktree.branch))
            for name in stored.__struct_fields__:
                setattr(entry, name, getattr(stored, name))

    async def _set_up(self, call: CallContext, workdir: WorkDir) -> None:
        run, command, entry = self._run, self._run.options.setup, self.entry
        # Earlier work is committed first, or it would pass for a product of the setup.
        if call.record.briefing or entry.author or entry.uncommitted == "work":
            await to_the_end(lifecycle.commit_work, entry.worktree, "", "stopped")
        async with call.holding(run.resources.check_slots, command):
            entry.uncommitted = "setup"
            await self._save()
            with call.waiting(Wait("preparing", command)):
                context, seconds = _SetupToolContext(call), run.limits.command_seconds
                done = await run_command(
                    command, workdir, context, run.resources.settings, seconds, one_stream=True
                )
        await to_the_end(byproducts.record_setup, entry.worktree)
        entry.uncommitted = ""
        if done.code:
            text = tr("The setup command `{command}` exited with {code}: {output}")
            raise Refused(text.format(command=command, code=done.code, output=clip(done.stdout, 2000)))
        entry.set_up = True
        await self._save()

    async def _save(self) -> None:
        await self._run.recorder.patiently(lambda: to_the_end(save_entry, self._store, self.entry))


def prepare_to_commit(store: WorktreeStore, entry: WorktreeEntry) -> None:
    """Sets aside what an unfinished setup or check left, and notes that the folder may be removed. Blocks."""
    byproducts.record_killed_check(entry.worktree)
    if entry.uncommitted == "setup":
        folder.delete(entry.worktree)
    if entry.uncommitted and not entry.lost_work:
        entry.uncommitted = ""
        save_entry(store, entry)


def remove_if_spared(store: WorktreeStore, entry: WorktreeEntry) -> None:
    """Removes one that stayed only for a resume. If a person has edited it, it goes to Review. Blocks."""
    spared = entry.state == "empty" and folder.exists(entry.worktree)
    if spared and lifecycle.commit_or_remove(entry.worktree, lifecycle.BY_HAND):
        amend(store, entry.worktree.id, ["empty"], state="kept")


class _SetupToolContext(CallToolContext):
    """Tool context for the setup command, which the user has approved together with the network."""

    def allows(self, request: PermissionRequest) -> bool:
        return request.kind in ("bash", "web") or super().allows(request)
