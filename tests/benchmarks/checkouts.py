"""Times listing runs while 12 worktrees are slowly checked out: `python tests/benchmarks/checkouts.py`."""

import asyncio
import statistics
import time

from harness import MODEL, own_home, until

CHECKOUTS, CHECKOUT_S = 12, 8


async def listing_seconds(service):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        await service.history.runs()
        times.append(time.perf_counter() - began)
    return f"median {statistics.median(times):.3f} s, worst {max(times):.3f} s"


async def measure(folder):
    from mimoflow_desktop.core.events import RunOptions
    from mimoflow_desktop.runtime.service import open_service
    from support.project import Project
    from support.scripts import script

    project, began = Project(folder), folder.parent / "began"
    project.write(".git/info/attributes", "a.txt filter=slow\n")
    project.git("config", "filter.slow.smudge", f"touch '{began}'; sleep {CHECKOUT_S}; cat")
    body = f"await parallel(Array({CHECKOUTS}).fill(() => agent('Go', {{isolation: 'worktree'}})))"
    async with open_service() as service:
        print("Listing runs, idle:", await listing_seconds(service))
        options = RunOptions(MODEL, limits={"commands": CHECKOUTS})
        view = await service.start(script(body), folder, options=options)
        await until(began.exists)
        await asyncio.sleep(2)
        print(f"Listing runs, beside {CHECKOUTS} slow checkouts:", await listing_seconds(service))
        asked = time.perf_counter()
        await service.cancel(view.id)
        print(f"Cancelling the run: {time.perf_counter() - asked:.2f} s")


if __name__ == "__main__":
    with own_home() as workspace:
        asyncio.run(measure(workspace))
