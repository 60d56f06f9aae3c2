"""Times each kind of work through each interface, at a usual size and at ten times that.

    xvfb-run uv run python tests/benchmarks/growth.py [shape ...]

Processor time is that of the whole process tree. The command line's includes its start-up.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
import urllib.request
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import psutil
from harness import MODEL, own_home, play

EACH = "[...Array(args.n).keys()]"
NEST = "const nest = (n) => `export const meta = {name: 'c${n}', description: 'c'}; const nest = ${nest};"
# name: (usual size, script). A size may be a number of agents, turns, kilobytes, levels, files or calls.
SHAPES = {
    "agents": (100, f"await parallel({EACH}.map((n) => agent(P('a' + n))))"),
    "at once": (25, f"await parallel({EACH}.map((n) => agent(P('a' + n, {{delay: 1}}))))"),
    "turns": (20, f"await agent(P('a', ...{EACH}.map((n) => R(`few/${{n}}.txt`)), {{}}))"),
    "result kB": (100, "return agent(P('a', {chunks: args.n * 200}))"),
    "depth": (
        3,
        NEST + " return ${n} ? workflow(nest(${n} - 1)) : agent('x')`; return workflow(nest(args.n))",
    ),
    "file calls": (100, f"for (const n of {EACH}) await readFile(`few/${{n % 200}}.txt`)"),
    "commands": (10, f"await parallel({EACH}.map((n) => sh('echo ' + n)))"),
    "worktrees": (
        3,
        f"await parallel({EACH}.map((n) => agent(P('a', W('x', '' + n), {{}}), {{isolation: 'worktree'}})))",
    ),
    "repository": (
        10_000,
        """await agent(P('a', {tool: 'glob', input: {pattern: '**/7.txt'}}, {tool: 'grep', input: {pattern: 'line 77$'}}, B('true'), {}));
        return (await glob('**/*.txt')).length""",
    ),
}
SETTINGS = f"""
[models]
default = "{MODEL}"
[limits]
concurrency = 256
agents = 20000
fan_out = 20000
depth = 40
"""


def fill(folder, count):
    for n in range(count):
        path = folder / (f"{n // 200}/{n % 200}.txt" if count > 200 else f"{n}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"file {n}, line {line}\n" for line in range(40 if count <= 200 else 2)))


def folder_for(workspace, shape, size):
    return workspace / (f"files-{size}" if shape == "repository" else "small")


def used(process):
    seconds = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(each.cpu_times()[:4])
    return seconds


async def timed(process, work):
    """Wall seconds, processor seconds and peak megabytes, of a process that stays up."""
    began, before, peak, task = time.perf_counter(), used(process), 0, asyncio.ensure_future(work)
    while not task.done():
        await asyncio.wait([task], timeout=0.05)
        peak = max(peak, process.memory_info().rss)
    task.result()
    return time.perf_counter() - began, used(process) - before, peak / 1e6


def command(*arguments):
    """As `timed`, for one command."""
    from support.project import COMMAND

    began = time.perf_counter()
    process = subprocess.Popen(
        [COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, arguments
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


async def interfaces(stack, workspace):
    """For each interface, a function that runs a saved workflow to its end and gives `timed`'s figures."""
    from mcp import Client, StdioServerParameters

    from support.project import COMMAND

    flags, me = ["--workspace", str(workspace), "--allow", "all"], psutil.Process()
    os.environ["MIMOFLOW_TOKEN"] = token = "benchmark-" * 3
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    server = stack.enter_context(subprocess.Popen([COMMAND, "serve", "--port", "0", *flags], **pipes))
    stack.callback(server.terminate)
    address = next(word for word in server.stdout.readline().split() if word.startswith("http")).rstrip("/.")
    window = stack.enter_context(subprocess.Popen([sys.executable, __file__, "--play", workspace], **pipes))
    others = set(me.children())
    client = await stack.enter_async_context(
        Client(StdioServerParameters(command=COMMAND, args=["mcp", *flags], env=dict(os.environ)))
    )
    (mcp_process,) = set(me.children()) - others

    def http(path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            address.removesuffix("/workflows") + path, body and json.dumps(body).encode(), headers
        )
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)

    def over_http(order):
        with http("/workflows/events") as events:
            run_id = json.load(http("/workflows", order))["runID"]
            next(line for line in events if b'"workflow.finished"' in line and run_id.encode() in line)
        assert json.load(http(f"/workflows/{run_id}"))["status"] == "completed"

    async def over_mcp(order):
        assert not (await client.call_tool("workflow", {"operation": "run", **order})).is_error

    def in_window(order):
        print(json.dumps(order), file=window.stdin, flush=True)
        assert (answer := window.stdout.readline()) == "completed\n", answer

    async def in_shell(order):
        return command(
            "run",
            order["name"],
            "--workspace",
            order["workspace"],
            "--allow",
            "all",
            "--json",
            "--args",
            json.dumps(order["args"]),
        )

    return {
        "command": in_shell,
        "window": lambda order: timed(psutil.Process(window.pid), asyncio.to_thread(in_window, order)),
        "MCP": lambda order: timed(mcp_process, over_mcp(order)),
        "HTTP": lambda order: timed(psutil.Process(server.pid), asyncio.to_thread(over_http, order)),
    }


async def take_orders(window):
    from mimoflow_desktop.core.events import RunOptions
    from mimoflow_desktop.script.lookup import find_workflow
    from mimoflow_desktop.ui.routes import ToRun

    service = window.app.service
    while line := await asyncio.to_thread(sys.stdin.readline):
        order = json.loads(line)
        script = find_workflow(order["name"], Path(order["workspace"]), service.settings.limits)
        view = await service.start(script, Path(order["workspace"]), order["args"], RunOptions(allow=["all"]))
        window.app.go(ToRun(view.id))
        await service.wait(view.id)
        print(view.status, flush=True)


def show(name, way, small, large, stored=""):
    cells = "".join(f"{wall:8.2f}{cpu:7.2f}{memory:6.0f}" for wall, cpu, memory in (small, large))
    print(f"{name:<22}{way:<10}{cells}{large[1] / max(small[1], 0.01):8.1f}x  {stored}", flush=True)


def stored_bytes(home):
    import sqlite3
    from contextlib import closing

    with closing(sqlite3.connect(home / "store.sqlite")) as store:
        return store.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]


async def runs(workspace, home, names):
    async with AsyncExitStack() as stack:
        ways = await interfaces(stack, workspace)
        for run in ways.values():
            await run({"name": "agents", "workspace": str(workspace / "small"), "args": {"n": 1}})
        for name in names:
            for way, run in ways.items():
                figures, grew = [], []
                for size in (SHAPES[name][0], 10 * SHAPES[name][0]):
                    before, folder = stored_bytes(home), folder_for(workspace, name, size)
                    if not folder.exists():
                        fill(folder, size)
                    figures.append(
                        await run(
                            {"name": name.replace(" ", "-"), "workspace": str(folder), "args": {"n": size}}
                        )
                    )
                    grew.append(f"{(stored_bytes(home) - before) / 1e3:,.0f}")
                show(f"{SHAPES[name][0]:,} {name}", way, *figures, " and ".join(grew))


def replay(workspace):
    """Through the service, since the command's start-up would hide it."""
    from support.project import Project
    from support.runner import Runner

    flow, figures = Runner(Project(workspace / "replayed")), []
    for size in (1000, 10_000):
        view = flow.start(SHAPES["agents"][1], args={"n": size})
        flow.wait(flow.service.wait(view.id))

        async def again(view=view):
            await flow.service.resume(view.id)
            await flow.service.wait(view.id)

        figures.append(flow.wait(timed(psutil.Process(), again())))
        assert view.reused == size
    flow.close()
    show("1,000 calls replayed", "service", *figures)


def listing(workspace, home):
    from window import fill_store

    figures = {"runs": [], "runs --json": [], "show": []}
    for size in (1000, 10_000):
        os.environ["MIMOFLOW_HOME"] = str(home / f"with-{size}")
        fill_store(workspace, size, large_runs=False)
        for words, measured in figures.items():
            measured.append(command(*words.split(), *["0" * 10] * (words == "show")))
    for words, measured in figures.items():
        show("1,000 stored runs", words, *measured)


def main(names):
    with own_home() as workspace:
        from support.project import Project
        from support.scripts import source

        home = Path(os.environ["MIMOFLOW_HOME"])
        (home / "workflows").mkdir(parents=True)
        (home / "settings.toml").write_text(SETTINGS)
        for name, (_, body) in SHAPES.items():
            (home / "workflows" / f"{name.replace(' ', '-')}.js").write_text(
                source(body, name.replace(" ", "-"))
            )
        fill(workspace / "small" / "few", 200)
        Project(workspace / "small")
        print(f"Load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        print(
            f"{'':32}{'usual: s':>8}{'CPU s':>7}{'MB':>6}{'10x: s':>8}{'CPU s':>7}{'MB':>6}{'growth':>9}  stored kB"
        )
        asyncio.run(runs(workspace, home, [name for name in names if name in SHAPES]))
        if "replay" in names:
            replay(workspace)
        if "listing" in names:
            listing(workspace, home)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--play"]:
        play(take_orders, sys.argv[2])
    main(sys.argv[1:] or [*SHAPES, "replay", "listing"])
