"""`sh()`: a command that a script runs itself, with no model."""

from contextlib import nullcontext

from mimoflow_desktop.agents.tools.shell.commands import permit_command, run_command
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.values import one_line, without_colours
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import ScriptToolContext
from mimoflow_desktop.runtime.primitives.options import ShellOptions, read_options
from mimoflow_desktop.runtime.primitives.worktrees import RunWorktrees
from mimoflow_desktop.runtime.record.ledger import check_outcome

OUTCOME_UNKNOWN = "The app stopped while this command was running, so its outcome is unknown."


async def run_sh(call: CallContext) -> CallFinished:
    run, command, options = call.run, call.args["command"], read_options(call.options, ShellOptions)
    if call.record.began and not (options.repeatable or options.check):
        unknown = {"code": None, "stdout": "", "stderr": OUTCOME_UNKNOWN}
        return CallFinished(call.id, body=unknown, cut_short=one_line(command))
    seconds = options.timeout_ms / 1000 or run.limits.command_seconds
    limit = "timeoutMs" if options.timeout_ms else "limits.command_seconds"
    call.changes &= not (options.read_only or options.check)
    context = ScriptToolContext(call)
    async with call.leasing(run.call_slots), run.state(RunWorktrees).enter(call, options) as workplace:
        await permit_command(command, workplace.workdir, context, options.outside_sandbox)
        await context.room_for_copy(workplace.workdir)
        async with workplace.checking(call, command) if options.check else nullcontext():
            done = await run_command(
                command,
                workplace.workdir,
                context,
                run.resources.settings,
                seconds,
                outside_sandbox=options.outside_sandbox,
                is_check=options.check,
            )
        if options.check:
            workplace.check = check_outcome(command, done, seconds, limit)
    stderr = done.stderr + (f"\nTimed out after {seconds:g} s ({limit})." * done.timed_out)
    shown = without_colours if options.check else str  # a check's output is for people and agents
    value = {"code": done.code, "stdout": shown(done.stdout), "stderr": shown(stderr)}
    return CallFinished(call.id, body=value, nonzero=done.code != 0)


async def dry_sh(call: CallContext) -> CallFinished:
    return call.result({"code": 0, "stdout": "", "stderr": ""})
