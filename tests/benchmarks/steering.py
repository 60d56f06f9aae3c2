"""How soon another process's run obeys, what it costs while it waits, and a retry in a large run.

uv run python tests/benchmarks/steering.py
"""

import asyncio
import os
import random
import statistics
import time

import psutil
from harness import MODEL, own_home

COMMANDS, IDLE_S = 100, 10
BODY = """return parallel([agent(P('bad %(agents)d', {fail: [400]})), agent(P('held', {gate: 'never'})),
    ...[...Array(%(agents)d).keys()].map((n) => agent('agent ' + n))])"""


async def measure(workspace, agents):
    from mimoflow_desktop.core.commands import Retry, Tell
    from mimoflow_desktop.core.events import RunOptions
    from mimoflow_desktop.runtime import StartRun, open_service
    from support.scripts import script

    async with open_service() as service:

        async def until(condition):
            while not condition():
                await asyncio.sleep(0.01)
                await service.history.catch_up(view)

        began, options = time.perf_counter(), RunOptions(MODEL, limits={"agents": agents + 2}, wide=True)
        view = await service.detach(StartRun(script(BODY % {"agents": agents}), workspace, options=options))
        print(f"\n{agents:,} finished agents\nDetached after {time.perf_counter() - began:.2f} s")
        try:
            await until(lambda: view.root.counts["completed"] == agents and view.problems)
            (owner,) = [child for child in psutil.Process().children() if "detached" in child.cmdline()[-1]]
            await asyncio.sleep(1)
            before = sum(owner.cpu_times()[:2])
            await asyncio.sleep(IDLE_S)
            print(f"Idle CPU of its process: {(sum(owner.cpu_times()[:2]) - before) / IDLE_S:.1%}")

            delays = []
            for _ in range(COMMANDS):
                await asyncio.sleep(random.uniform(0, 0.05))
                sent = time.time()
                await service.steer(view.id, Tell(2, "Carry on."))
                delays.append((view.updated - sent) * 1000)
            print(
                f"A command is obeyed after {statistics.median(delays):.0f} ms, at worst {max(delays):.0f} ms"
            )

            sent = time.time()
            await service.steer(view.id, Retry(1))
            await until(lambda: view.agents[1].status == "completed")
            print(f"A retried agent has finished after {view.agents[1].spans[-1][0] - sent:.2f} s")
        finally:
            await service.cancel(view.id)
        await asyncio.to_thread(psutil.wait_procs, [owner], 10)


if __name__ == "__main__":
    with own_home() as project:
        for count in (10, 1000):
            asyncio.run(asyncio.wait_for(measure(project, count), 120))
        print(f"\nLoad average: {os.getloadavg()[0]:.1f}")
