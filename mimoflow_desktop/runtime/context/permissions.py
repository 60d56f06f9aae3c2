"""The run as a tool or a command sees it: permissions, and the record that precedes a change."""

import hashlib
import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager
from pathlib import Path

import msgspec

from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.core.conversation import FileChange, Wait
from mimoflow_desktop.core.events import CallStarted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Approval, Denied, PermissionRequest
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.context.call import CallContext


class CallToolContext:
    """Tool context for checks and setup commands: it enforces permissions, but records no change."""

    def __init__(self, call: CallContext, step: str = "") -> None:
        """`step` names the part of the call that asks. "Allow once" covers it, even after a resume."""
        self.call, self.run, self._step = call, call.run, step

    def allows(self, request: PermissionRequest) -> bool:
        allowed = self.call.record.allowed
        return bool(allowed and self._key(request) in allowed) or self.run.rules.allows(request)

    async def require(self, request: PermissionRequest) -> None:
        if self.allows(request):
            return
        call, run, rules = self.call, self.run, rules_for(request)
        what = f"{request.kind}: {one_line(request.subject)}"
        if not run.started.attended:
            flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in rules)
            text = tr("Refused, because this run has no permission for {what}. {flags} would grant it.")
            raise Denied(text.format(what=what, flags=flags))
        approval = Approval(call=call.id, label=call.label, need=request, rules=rules, key=self._key(request))
        approval.by_script = not call.record.is_agent
        async with self._standing_aside(Wait("approval", one_line(request.subject))):
            verdict = await run.questions.ask(approval)
        if verdict == "refuse":
            raise Denied(tr("The user refused {what}.", what=what))

    def _key(self, request: PermissionRequest) -> str:
        return hashlib.blake2b(msgspec.json.encode([self._step, request]), digest_size=12).hexdigest()

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        pass

    async def room_for_copy(self, workdir: WorkDir) -> None:
        if workdir.worktree:
            budget, directory = self.run.resources.copy_budget, Path(workdir.worktree.directory)
            await budget.reserve(directory, self.run.limits.copies_mb, self._standing_aside)

    @asynccontextmanager
    async def _standing_aside(self, wait: Wait) -> AsyncIterator[None]:
        """Wraps a long wait, during which the call gives up its slots so that others can work."""
        with self.call.waiting(wait):
            self.call.lease.release()
            yield
        with self.call.waiting():
            await self.call.lease.take()

    def command_slot(self, command: str) -> AbstractAsyncContextManager[None]:
        return self.call.holding(self.run.resources.command_slots, command)

    def output(self, piece: str) -> None:
        if self.call.draft:
            self.call.draft.output.append(piece)

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        return self.call.waiting(wait)


class ScriptToolContext(CallToolContext):
    """Tool context for a script's own commands and writes, whose start is stored first."""

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        if self.call.changes:
            self.run.replay.before_change(self.call.record)
        self.run.recorder.add(CallStarted(self.call.id))
        await self.run.recorder.commit()
