"""Measures the window against its speed targets, under a real X server.

    xvfb-run -s "-screen 0 1600x1000x24" uv run python tests/benchmarks/window.py [scene ...]

Each scene runs in a fresh process, through the real entry point, on a store in a temporary folder.
On a busy machine, the processor time beneath a figure says more than the figure.
Imports stand inside functions so that a scene's start-up pays only for what the app itself loads.
"""

import asyncio
import itertools
import os
import subprocess
import sys
import time

from harness import MODEL, own_home, play, report, until

SOURCE = 'export const meta = { name: "bench", description: "A benchmark" };\n'
REPLY = "The module follows **redirects** by default.\n\n```python\nr = get(url, timeout=3)\n```\n\n- one\n- two\n\n"
FRAMES, SCROLL_STEP, PROBE_MS, STREAMS = 300, 40, 4, 64


def fill_store(workspace, small_runs=997, large_runs=True):
    from unittest import mock

    from mimoflow_desktop.core import events as ev
    from mimoflow_desktop.core.conversation import Prompt, Reply, ToolCall, ToolResult, Usage
    from mimoflow_desktop.core.paths import home
    from mimoflow_desktop.runtime.record.history import view_of
    from mimoflow_desktop.store.database import Database
    from mimoflow_desktop.store.runs import RunStore

    database, usage = Database(home()), Usage(1200, 80, cost=0.004)
    store = RunStore(database)

    def agent(call, tool_turns):
        yield ev.CallIssued(
            call, "agent", str(call), 0, f"Phase {call // 1000}", f"src/file_{call}.py", 2, MODEL, ["schema"]
        )
        yield ev.CallStarted(call, MODEL)
        yield ev.MessageRecorded(call, body=Prompt("Audit this file."))
        for turn in range(tool_turns):
            read = ToolCall(str(turn), "read", f'{{"path": "src/file_{turn}.py"}}')
            reply = Reply(f"Turn {turn}. {REPLY}", calls=[read], usage=usage)
            yield ev.MessageRecorded(call, "tool", usage, turn=True, calls=1, body=reply)
            yield ev.MessageRecorded(
                call, body=ToolResult(read.id, "a line of code\n" * 80, summary="80 lines")
            )
        yield ev.MessageRecorded(call, usage=usage, turn=True, body=Reply(REPLY, usage=usage))
        fields = {"verdict": "sound", "lines": str(call), "summary": "Nothing is amiss in this file."}
        yield ev.CallFinished(call, summary=fields["summary"], fields=fields, body=REPLY)

    def save(run_id, agents, tool_turns=0, age=0):
        events = [ev.PassStarted("bench", SOURCE, "", str(workspace), ev.RunOptions(MODEL), 0, 0)]
        events += [event for call in range(1, agents + 1) for event in agent(call, tool_turns)]
        events.append(ev.PassEnded("completed"))
        began = time.time() - age - len(events) / 100
        for seq, event in enumerate(events, 1):
            event.seq, event.time = seq, began + seq / 100
        summary = view_of(run_id, events).summary()
        with mock.patch("time.time", return_value=events[-1].time):
            store.append(summary, events)
            store.append(summary, [])

    for number in range(small_runs):
        save(f"{number:010x}", 3, age=3600 * (number + 1))
    if large_runs:
        save("wide", 10_000)
        save("thousand", 1000, 2)
        save("long", 1, 999)
    database.close()


async def open_run(window, run_id, call=None, name=""):
    """Gives its page once that has been painted. With a `name`, reports how long that took."""
    from mimoflow_desktop.ui.routes import ToRun

    def ready():
        page = window.screens.currentWidget().page
        drawn = page and (page.panel.conversation.feed.widgets if call else page.tree.cards.rows)
        return drawn and page

    began, worked = time.perf_counter(), time.process_time()
    window.app.go(ToRun(run_id, call))
    page = await until(ready)
    window.repaint()
    if name:
        report(f"{name}: first screen", (time.perf_counter() - began) * 1000, "ms", most=300)
        report("  processor time", (time.process_time() - worked) * 1000, "ms")
    return page


async def scroll(name, view, step):
    from PySide6.QtCore import QCoreApplication

    bar, frames = view.verticalScrollBar(), []
    for _ in range(FRAMES):
        began = time.perf_counter()
        bar.setValue(bar.value() + step)
        QCoreApplication.sendPostedEvents()  # which paints
        await asyncio.sleep(0)
        frames.append(time.perf_counter() - began)
    report(f"{name}: scrolling", FRAMES / sum(frames), "fps", least=60)
    report(f"{name}: slowest frame", max(frames) * 1000, "ms")


async def idle(name):
    await asyncio.sleep(3)
    before = time.process_time()
    await asyncio.sleep(5)
    report(name, (time.process_time() - before) / 5 * 100, "%", most=1)


async def start(window):
    await until(lambda: window.sidebar.list.model().rowCount() and window.windowHandle().isExposed())
    window.repaint()
    report(
        "Usable, with 1,000 stored runs",
        (time.time() - float(os.environ["LAUNCHED"])) * 1000,
        "ms",
        most=1000,
    )
    report("  processor time", time.process_time() * 1000, "ms")
    await idle("Idle CPU")


async def wide(window):
    await asyncio.sleep(2)
    page = await open_run(window, "wide", name="10,000 agents")
    await scroll("10,000 agents", page.tree.cards, SCROLL_STEP)


async def long(window):
    await asyncio.sleep(2)
    page = await open_run(window, "long", 1, "2,000 messages")
    await scroll("2,000 messages", page.panel.conversation.feed, -SCROLL_STEP)


async def memory(window):
    import psutil

    await open_run(window, "thousand", 1)
    await idle("Idle CPU, with a 1,000-agent run open")
    report("Memory, with a 1,000-agent run open", psutil.Process().memory_info().rss / 1e6, "MB", most=250)


async def streams(window):
    import json

    from PySide6.QtCore import Qt, QTimer

    from mimoflow_desktop.core.events import RunOptions
    from mimoflow_desktop.script.source import read_script

    service, ticks = window.app.service, []
    await asyncio.sleep(2)
    step = {"say": REPLY * 30, "chunks": 500, "gap": 0.02}
    prompt = json.dumps(f" @@{json.dumps({'id': 'a', 'steps': [step]})}@@")
    body = f"await parallel(Array.from({{ length: {STREAMS} }}, (_, n) => () => agent(n + {prompt})))"
    script = read_script(SOURCE + body, "", service.settings.limits)
    options = RunOptions(MODEL, limits={"concurrency": STREAMS}, wide=True)
    view = await service.start(script, window.app.project, options=options)
    await until(lambda: view.root.counts["running"] == STREAMS)
    await open_run(window, view.id, 1)
    while not (await service.draft(view, STREAMS)).text:
        await asyncio.sleep(0.005)
    probe = QTimer(interval=PROBE_MS, timerType=Qt.TimerType.PreciseTimer)
    probe.timeout.connect(lambda: ticks.append((time.perf_counter(), time.thread_time())))
    probe.start()
    await service.wait(view.id)
    assert view.root.counts["completed"] == STREAMS
    lags = sorted((b - a) * 1000 - PROBE_MS for (a, _), (b, _) in itertools.pairwise(ticks))
    work = sorted((b - a) * 1000 for (_, a), (_, b) in itertools.pairwise(ticks))
    report("Loop lag with 64 streams: 99th percentile", lags[len(lags) * 99 // 100], "ms", most=16)
    report("  processor time", work[len(work) * 99 // 100], "ms")
    report("Loop lag with 64 streams: worst", lags[-1], "ms", most=100)
    report("  processor time", work[-1], "ms")


async def click(window):
    import json
    import urllib.request

    from PySide6.QtWidgets import QPushButton

    from mimoflow_desktop.script.source import read_script
    from mimoflow_desktop.ui.routes import ToGallery

    def run_button():
        buttons = window.screens.currentWidget().findChildren(QPushButton)
        return next((each for each in buttons if each.text() == "Run" and each.isVisible()), None)

    def last_request():
        address = os.environ["OPENAI_BASE_URL"].removesuffix("/v1") + "/_log"
        return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address))[-1]

    app, delays = window.app, []
    await app.set(("models", "default"), MODEL)
    for _ in range(5):
        app.go(ToGallery(read_script(SOURCE + "return agent('hi')", "", app.service.settings.limits)))
        await asyncio.sleep(3)
        button, began = await until(run_button), time.time()
        button.click()
        await asyncio.sleep(1)  # polling would slow what is measured
        await until(lambda: hasattr(app.route, "run_id") and not app.working)
        delays.append((await asyncio.to_thread(last_request))["start"] - began)
    assert min(delays) > 0
    report("Click to first request: the first time", delays[0] * 1000, "ms", most=100)
    report("Click to first request: median of five", sorted(delays)[2] * 1000, "ms", most=100)


async def waves(window):
    from mimoflow_desktop.core.events import RunOptions
    from mimoflow_desktop.script.source import read_script

    service = window.app.service
    await service.models.open(MODEL)
    await asyncio.sleep(2)
    prompt = """n + ' @@{"id": "a", "steps": [{"delay": 1}]}@@'"""
    body = f"await parallel(Array.from({{ length: 256 }}, (_, n) => () => agent({prompt})))"
    script, began = read_script(SOURCE + body, "", service.settings.limits), time.perf_counter()
    options = RunOptions(MODEL, limits={"concurrency": 64}, wide=True)
    view = await service.start(script, window.app.project, options=options)
    await open_run(window, view.id)
    await service.wait(view.id)
    assert view.root.counts["completed"] == 256
    report("256 replies of 1 s, 64 at a time", (time.perf_counter() - began) * 1000, "ms", most=4400)


SCENES = {scene.__name__: scene for scene in (start, click, waves, streams, wide, long, memory)}


def main(names):
    with own_home() as workspace:
        fill_store(workspace)
        for name in names:
            print(f"-- {name}: load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)
            environment = os.environ | {"LAUNCHED": str(time.time())}
            subprocess.run([sys.executable, __file__, "--play", name, workspace], env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--play"]:
        play(SCENES[sys.argv[2]], sys.argv[3])
    else:
        main(sys.argv[1:] or SCENES)
