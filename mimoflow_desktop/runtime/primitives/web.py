"""A script's `websearch()` and `webfetch()`: the agents' own tools, under the same rules, with no model."""

from mimoflow_desktop.agents.tools.builtin.webfetch import Fetch, fetch
from mimoflow_desktop.agents.tools.toolbox import outcome_of
from mimoflow_desktop.agents.tools.workdir import WorkDir
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.primitives.hosts import Host, Seat

MOST_CHARACTERS = 290_000


async def use_web(scene: Scene, job: Job) -> str:
    """Raises Refused, or NeedsPerson while search is down."""
    kind, folder, host = job.call.kind, job.scope.folder, Host(Seat(scene, job))
    place = WorkDir(scene.workspace, folder, folder, read_only=True)
    toolbox = await scene.shared.tools.toolbox(place, [kind], scene.limits, host)
    try:
        if kind == "webfetch":
            page = fetch(toolbox.call(kind, host), Fetch(job.call.args["url"]), MOST_CHARACTERS)
            result = await outcome_of(kind, kind, page)
        else:
            result = await toolbox.run(kind, kind, job.call.args, host)
    finally:
        await toolbox.close()
    text = well_formed(result.text)
    if result.failed or result.images:
        raise Refused(text if result.failed else f"This is an image, not a page: {text}")
    return text
