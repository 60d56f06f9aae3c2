"""Runs a check on a worktree or on a combined result, confined as the agent's own check was."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from mimoflow_desktop.agents.permissions.rules import Rules
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.shell.commands import CommandResult, run_command
from mimoflow_desktop.core.conversation import FileChange, Wait
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied, PermissionRequest
from mimoflow_desktop.core.threads import cancellable, to_the_end
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.context.run import rules_of
from mimoflow_desktop.runtime.record.ledger import CheckOutcome, WorktreeEntry, check_outcome
from mimoflow_desktop.worktrees import byproducts, lifecycle
from mimoflow_desktop.worktrees.environment import copies
from mimoflow_desktop.worktrees.folder import exists, reset_settings
from mimoflow_desktop.worktrees.lifecycle import create_trial
from mimoflow_desktop.worktrees.records import Worktree

Progress = Callable[[str], object]  # is told each command as it starts
Output = Callable[[str], object]  # is given each piece of a command's output


class CheckFailed(Refused):
    def __init__(self, outcome: CheckOutcome) -> None:
        text = tr("`{command}` fails on the combined result. Nothing was changed.", command=outcome.command)
        super().__init__(text)
        self.outcome = outcome


class Checker:
    """Runs checks with the permissions, limits and setup command of the run that made the work."""

    def __init__(self, resources: Resources, options: RunOptions, progress: Progress) -> None:
        self._resources, self._options, self._progress = resources, options, progress

    async def run(self, worktree: Worktree, command: str, *, network: bool = False) -> CheckOutcome:
        seconds = self._resources.settings.limits.but(self._options.limits).command_seconds
        async with self._resources.check_slots:
            self._progress(command)
            done = await self._execute(worktree, command, seconds, network=network)
        return check_outcome(command, done, seconds)

    async def try_out(self, worktree: Worktree, command: str, show: Output) -> int:
        """Runs a command such as a server, with the network and no time limit. Gives its exit code."""
        unbuffered = f"export PYTHONUNBUFFERED=1; {command}"  # or Python would hold its output back
        return (await self._execute(worktree, unbuffered, math.inf, network=True, show=show)).code

    @asynccontextmanager
    async def place_for(self, entry: WorktreeEntry, tip: str, remark: Output) -> AsyncIterator[Worktree]:
        """Where to run a command on a worktree's work: its own folder if that is set up, or a scratch one.

        Files that appear in its own folder meanwhile are left out of its work, as `remark` is told.
        """
        worktree = entry.worktree
        if not exists(worktree) or (self._options.setup and not entry.set_up):
            async with self.scratch(worktree, tip) as scratch:
                yield scratch
            return
        before = await cancellable(byproducts.before_check, worktree)
        had_packages = (await asyncio.to_thread(copies.read, worktree)).complete
        try:
            yield worktree
        finally:
            await to_the_end(reset_settings, worktree)
            await to_the_end(lambda: (copies.unlink_data if had_packages else copies.release)(worktree))
            remark(await to_the_end(byproducts.record_leftovers, worktree, before, attended=True))

    async def _execute(
        self, worktree: Worktree, command: str, seconds: float, *, network: bool, show: Output = str
    ) -> CommandResult:
        settings, top = self._resources.settings, Path(worktree.directory)
        project = Path(worktree.repository, worktree.subfolder)
        folder = top / worktree.subfolder
        workdir = WorkDir(project, folder, top, in_worktree=True, readable=(project,), worktree=worktree)
        granted = ("bash", "web") if network else ("bash",)
        context = _CheckContext(granted, rules_of(self._options, settings, project), show)
        try:
            return await run_command(
                command, workdir, context, settings, seconds, one_stream=True, is_check=True
            )
        except Denied as denied:
            raise Refused(str(denied)) from None

    @asynccontextmanager
    async def scratch(self, like: Worktree, commit: str) -> AsyncIterator[Worktree]:
        """A worktree that holds the commit and is set up."""
        made: list[Worktree] = []
        try:
            await to_the_end(lambda: made.append(create_trial(like, commit)))
            if command := self._options.setup:
                outcome = await self.run(made[0], command, network=True)
                if not outcome.passed:
                    text = tr("The setup command `{command}` failed: {output}")
                    raise Refused(text.format(command=command, output=clip(outcome.output, 2000)))
            yield made[0]
        finally:
            if made:
                await to_the_end(lifecycle.remove, made[0])


@dataclass
class _CheckContext:
    """The tool context of a check that the user asked for: it enforces permissions, and records nothing."""

    granted: tuple[str, ...]  # whole kinds of permission, beyond the run's rules
    rules: Rules
    show: Output

    def allows(self, request: PermissionRequest) -> bool:
        return request.kind in self.granted or self.rules.allows(request)

    async def require(self, request: PermissionRequest) -> None:
        if not self.allows(request):
            text = tr("The run had no permission for {kind}: {subject}.")
            raise Denied(text.format(kind=request.kind, subject=request.subject))

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        pass

    async def room_for_copy(self, workdir: WorkDir) -> None:
        """A person is waiting, so this does not queue behind agents. A full disk still refuses the copy."""

    def command_slot(self, command: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    def output(self, piece: str) -> None:
        self.show(piece)

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        return nullcontext()
