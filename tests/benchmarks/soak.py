"""Runs of every kind in one window for an hour, with its memory, threads, descriptors and children.

xvfb-run uv run python tests/benchmarks/soak.py [minutes]
"""

import asyncio
import functools
import itertools
import subprocess
import sys
import time

import psutil
from harness import MODEL, own_home, play, until

REST_S, SAMPLES = 2, 12
COLUMNS = ("minutes", "runs", "MB", "objects", "widgets", "run views", "threads", "descriptors", "children")
BODIES = (
    "return parallel([...Array(12).keys()].map((n) => agent(P('a' + n, R('a.txt'), {chunks: 40, gap: 0.01}))))",
    "return [await sh('ls'), await agent(P('b', B('echo hi'), {tool: 'grep', input: {pattern: 'a'}}, {}))]",
    "return agent(P('c', W('x', 'x'), {value: {n: 1}}), {isolation: 'worktree', schema: N, check: 'true'})",
    "return workflow(\"export const meta = {name: 'c', description: 'c'}; return agent('hi')\")",
    "await agent(P('d', {chunks: 9000, gap: 0.01}))",  # cancelled
    "await agent(P('e')); null.fails",  # resumed
)


def held(service):
    """Megabytes that rise while objects and widgets do not are the allocator's, not a leak."""
    from PySide6.QtWidgets import QApplication

    process = psutil.Process()
    return (
        process.memory_info().rss / 1e6,
        sys.getallocatedblocks(),
        len(QApplication.allWidgets()),
        len(service.history.views),
        process.num_threads(),
        process.num_fds(),
        len(process.children(True)),
    )


async def soak(total, window):
    from mimoflow_desktop.core.events import RunOptions
    from mimoflow_desktop.runtime.engine.resume import Resumption
    from mimoflow_desktop.ui.routes import ToGallery, ToReview, ToRun
    from support.scripts import script

    app, service = window.app, window.app.service
    began, samples = time.monotonic(), 0
    print("".join(f"{name:>13}" for name in COLUMNS), flush=True)
    for count, body in enumerate(itertools.cycle(BODIES), 1):
        view = await service.start(script(body), app.project, options=RunOptions(MODEL, allow=["all"]))
        app.go(ToRun(view.id, 1))
        if "9000" in body:
            await until(lambda: view.root.counts["running"])  # noqa: B023
            await asyncio.sleep(0.5)
            await service.cancel(view.id)
        await service.wait(view.id)
        if view.status == "failed":
            await service.resume(view.id, Resumption(script("return agent(P('e'))")))
            await service.wait(view.id)
        assert view.status in ("completed", "cancelled") and not view.problems, view.transcript
        await asyncio.sleep(REST_S)
        if count % len(BODIES) == 0:
            for route in (ToReview(), ToGallery()):
                app.go(route)
                await asyncio.sleep(REST_S)
            if (minutes := (time.monotonic() - began) / 60) >= total * samples / SAMPLES:
                print("".join(f"{each:13,.0f}" for each in (minutes, count, *held(service))), flush=True)
                if (samples := samples + 1) > SAMPLES:
                    return


if __name__ == "__main__":
    if sys.argv[1:2] == ["--play"]:
        play(functools.partial(soak, float(sys.argv[3])), sys.argv[2])
    with own_home() as workspace:
        from support.project import Project

        Project(workspace)
        subprocess.run([sys.executable, __file__, "--play", workspace, *(sys.argv[1:] or ["60"])], check=True)
