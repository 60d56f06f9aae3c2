"""A script's `websearch()` and `webfetch()`: the agents' own tools, under the same rules, with no model."""

from mimoflow_desktop.agents.tools.builtin.webfetch import Fetch, fetch
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.toolbox import outcome_of
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import CallToolContext

MOST_CHARACTERS = 290_000


async def use_web(call: CallContext) -> CallFinished:
    """Raises Refused, or NeedsPerson while search is down."""
    run, kind, folder, context = call.run, call.request.kind, call.scope.folder, CallToolContext(call)
    workdir = WorkDir(run.workspace, folder, folder, read_only=True)
    async with call.holding(run.call_slots):
        toolbox = await run.resources.tools.toolbox(workdir, [kind], run.limits, context)
        try:
            if kind == "webfetch":
                page = fetch(toolbox.call(kind, context), Fetch(call.args["url"]), MOST_CHARACTERS)
                result = await outcome_of(kind, kind, page)
            else:
                result = await toolbox.run(kind, kind, call.args, context)
        finally:
            await toolbox.close()
    text = well_formed(result.text)
    if result.failed or result.images:
        raise Refused(text if result.failed else f"This is an image, not a page: {text}")
    return call.result(text)


async def dry_web(call: CallContext) -> CallFinished:
    return call.result("(dry run)")
