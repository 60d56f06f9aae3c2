"""Makes the tool calls of an earlier conversation again, with no model, to see if its answer still holds.

Only calls that change nothing are made, and nobody is asked for a permission. On any doubt the answer
does not hold.
"""

import dataclasses
import re
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack

from msgspec.structs import replace

from mimoflow_desktop.agents import structured
from mimoflow_desktop.agents.loop import arguments_of
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.tool_aliases import tool_named
from mimoflow_desktop.agents.tools.context import ToolContext, WorkDir
from mimoflow_desktop.agents.tools.shell.commands import WHOLE_NETWORK
from mimoflow_desktop.agents.tools.toolbox import Toolbox, describe
from mimoflow_desktop.core.conversation import (
    FileChange,
    Message,
    Prompt,
    Reply,
    ToolCall,
    ToolResult,
    ToolStarted,
    Wait,
)
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied, PermissionRequest

# Commands that only look. Git's `--output` would write, but then it fails in the read-only sandbox.
LOOKS_ONLY = re.compile(
    r"(cat|cd|echo|grep|head|ls|pwd|tail|wc|git (blame|diff|log|ls-files|rev-parse|show|status))( |$)"
)


class NotReusable(Exception):
    """An earlier answer does not hold. The message says why, for the run's transcript."""


async def recheck(messages: list[Message], toolbox: Toolbox, context: ToolContext) -> list[Message]:
    """The conversation with today's tool results, which are the same for a model. Raises NotReusable."""
    if any(isinstance(each, Prompt) and each.origin in ("person", "check") for each in messages):
        raise NotReusable(tr("Agents that had a message from a person or a failed check run again."))
    calls = [call for each in messages if isinstance(each, Reply) for call in each.calls]
    if not all(_may_repeat(call, toolbox) for call in calls):
        raise _may_have_changed()
    # A toolbox of its own, or an agent that then runs live would seem to have read these files.
    reader = dataclasses.replace(
        toolbox, workdir=replace(toolbox.workdir, read_only=True), cleanup=AsyncExitStack()
    )
    repeating = _RepeatContext(context, toolbox.workdir.read_only)
    checked: list[Message] = []
    asked: dict[str, ToolCall] = {}
    try:
        for message in messages:
            if isinstance(message, Reply):
                asked = {call.id: call for call in message.calls}
            if isinstance(message, ToolResult) and asked[message.call_id].name != structured.TOOL:
                checked.append(await _repeat(asked[message.call_id], message, reader, repeating))
            elif not isinstance(message, ToolStarted):
                checked.append(message)
    finally:
        await reader.close()
    return checked


def _may_repeat(call: ToolCall, toolbox: Toolbox) -> bool:
    """Whether a call may be made again. Commands pass here, and are judged in `_RepeatContext`."""
    return call.name == structured.TOOL or toolbox.reads_only(call.name) or tool_named(call.name) == "bash"


def _may_have_changed() -> NotReusable:
    return NotReusable(tr("Agents whose tools or commands may have changed something run again."))


async def _repeat(
    call: ToolCall, earlier: ToolResult, toolbox: Toolbox, context: "_RepeatContext"
) -> ToolResult:
    try:
        arguments = arguments_of(call)
    except ValueError:
        raise NotReusable(tr("Agents that made a malformed tool call run again.")) from None
    now = await toolbox.run(call.id, call.name, arguments, context)
    if context.unsafe:
        raise _may_have_changed()
    if any(result.refused or result.obstacle for result in (earlier, now)):
        raise NotReusable(tr("Agents that lacked a permission, or would now have to ask for one, run again."))
    if (now.text, now.failed, now.images) != (earlier.text, earlier.failed, earlier.images):
        text = tr("`{call}` now gives another result, so the agents that used it run again.")
        raise NotReusable(text.format(call=f"{call.name} {describe(call.name, arguments)}".strip()))
    return now


class _RepeatContext:
    """Tool context for a repeated call. It grants what the run's rules allow, if that can change nothing."""

    def __init__(self, run: ToolContext, read_only: bool) -> None:
        self._run, self._read_only = run, read_only
        self.unsafe = False  # a call was stopped because it might change something

    def allows(self, request: PermissionRequest) -> bool:
        return self._run.allows(request)

    async def require(self, request: PermissionRequest) -> None:
        if request.kind == "bash" and not self._is_harmless(request.subject):
            self._stop()
        if not self.allows(request):
            raise Denied

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        if beyond_root or files:
            self._stop()

    async def room_for_copy(self, workdir: WorkDir) -> None:
        await self._run.room_for_copy(workdir)

    def command_slot(self, command: str) -> AbstractAsyncContextManager[None]:
        return self._run.command_slot(command)

    def output(self, piece: str) -> None:
        pass

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        return self._run.waiting(wait)

    def _is_harmless(self, command: str) -> bool:
        """Whether a command can neither write nor send. If it can, the same output proves nothing."""
        from mimoflow_desktop.agents.permissions.shell_grammar import simple_commands

        if not sandbox.confines_fully():
            return False
        if self._read_only and not self.allows(WHOLE_NETWORK):
            return True
        parts = simple_commands(command)
        return parts is not None and all(map(LOOKS_ONLY.match, parts))

    def _stop(self) -> None:
        self.unsafe = True
        raise Denied
