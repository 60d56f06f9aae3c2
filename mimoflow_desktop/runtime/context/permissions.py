"""The run as a tool or a command sees it: permissions, and the record that precedes a change."""

import shlex
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager

from msgspec.structs import replace

from mimoflow_desktop.agents.permissions.requests import Denied, PermissionRequest
from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.core.conversation import FileChange, Wait
from mimoflow_desktop.core.events import CallStarted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.inbox import Approval, Verdict
from mimoflow_desktop.runtime.context.run import rules_of


class CallToolContext:
    """Tool context for checks and setup commands: it enforces permissions, but records no change."""

    def __init__(self, call: CallContext) -> None:
        self.call, self.run = call, call.run
        self._granted: set[PermissionRequest] = set()

    def allows(self, request: PermissionRequest) -> bool:
        rules = rules_of(self.run.options, self.run.resources.settings, self.run.workspace)
        return request in self._granted or rules.allows(request)

    async def require(self, request: PermissionRequest) -> None:
        if self.allows(request):
            return
        call, run, rules = self.call, self.run, rules_for(request)
        what = f"{request.kind}: {one_line(request.subject)}"
        if not (inbox := run.resources.inbox):
            flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in rules)
            text = tr("Refused, because this run has no permission for {what}. {flags} would grant it.")
            raise Denied(text.format(what=what, flags=flags))
        approval = Approval(
            run_id=run.id,
            run_name=run.started.name,
            call=call.id,
            label=call.label,
            need=request,
            rules=rules,
            granted=lambda: self.allows(request),
        )
        with call.waiting(Wait("approval", one_line(request.subject))):
            call.lease.release()  # other agents can work meanwhile
            verdict: Verdict = await inbox.ask(approval)
            await self._remember(verdict, rules)
            inbox.release_granted()
        with call.waiting():
            await call.lease.take()
        if verdict == "deny":
            raise Denied(tr("The user refused {what}.", what=what))
        self._granted.add(request)

    async def _remember(self, verdict: Verdict, rules: list[str]) -> None:
        run = self.run
        if verdict == "run" and (new := [rule for rule in rules if rule not in run.options.allow]):
            run.adjust(replace(run.options, allow=[*run.options.allow, *new]))
        if verdict == "project":
            await run.resources.settings_file.grant(run.workspace, rules)

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        pass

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
