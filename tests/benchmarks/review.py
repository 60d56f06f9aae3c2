"""Times Review in the real window: `python tests/benchmarks/review.py`. Offscreen, unless there is a display."""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import psutil
import qasync
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.core.system import lift_limits
from mimoflow_desktop.runtime.record.ledger import WorktreeEntry, save_entry
from mimoflow_desktop.ui.app import open_window
from mimoflow_desktop.ui.routes import ToGallery, ToReview
from mimoflow_desktop.worktrees import lifecycle
from mimoflow_desktop.worktrees.project import locate
from support.project import Project

FRAMES = 200


def code(lines, client, block):
    """So many lines in a row differ between two clients, and then as many do not."""
    line = 'page_{n} = {client}.get(f"{{url}}/{n}", timeout=3)  # 重试\n'
    return "".join(line.format(n=n, client="shared" if n // block % 2 else client) for n in range(lines))


def make(folder, store, files, lines, block, worktrees):
    """The files are shared out among the worktrees."""
    project = Project(folder)
    names = [f"package/part_{n // 50}/file_{n}.py" for n in range(files)]
    for name in names:
        project.write(name, code(lines, "requests", block))
    project.commit()
    checkout = locate(folder)
    for n in range(worktrees):
        worktree = lifecycle.plan(checkout, f"{folder.name}-{n}", checkout.head())
        lifecycle.create(worktree)
        for name in names[n::worktrees]:
            Path(worktree.directory, name).write_text(code(lines, f"client_{n}", block))
        lifecycle.commit_work(worktree, "Change the client")
        save_entry(
            store, WorktreeEntry(worktree, folder.name, n, names[n], time.time(), "kept", summary="Done.")
        )


def cpu():
    """Seconds, with those of git."""
    return sum(psutil.Process().cpu_times()[:4])


async def until(condition):
    """Gives the longest that the loop stood still meanwhile, in ms."""
    worst = 0
    while not condition():
        began = time.perf_counter()
        await asyncio.sleep(0.005)
        worst = max(worst, time.perf_counter() - began - 0.005)
    return 1000 * worst


async def scroll(view, step):
    bar, frames, used = view.verticalScrollBar(), [], []
    for _ in range(FRAMES):
        began, before = time.perf_counter(), time.thread_time()
        bar.setValue((bar.value() + step) % (bar.maximum() + 1))
        view.viewport().repaint()
        frames.append(1000 * (time.perf_counter() - began))
        used.append(1000 * (time.thread_time() - before))
        await asyncio.sleep(max(0.001, 0.016 - frames[-1] / 1000))
    median, slow = statistics.median(frames), statistics.quantiles(frames, n=20)[-1]
    return f"{median:.1f} ms a frame ({statistics.median(used):.1f} of CPU), {slow:.1f} at p95"


async def measure(window, folder, title, of_queue):
    window.app.go(ToGallery())
    window.app.open_project(folder)
    await asyncio.sleep(1)
    began, used = time.perf_counter(), cpu()
    window.app.go(ToReview())
    screen = window.screens.currentWidget()
    view, cards = screen.queue if of_queue else screen.viewer, lambda: screen.viewer.page.cards

    def shown():
        visible = screen.viewer.page.between(0, screen.viewer.height())
        return screen.queue.rows and (of_queue or (cards() and all(card.rows for card in visible)))

    await until(shown)
    view.viewport().repaint()
    first, used = time.perf_counter() - began, cpu() - used
    stall = await until(lambda: of_queue or cards()[0].loaded)
    whole = time.perf_counter() - began
    stall = max(stall, await until(lambda: screen.board.states))
    states = time.perf_counter() - began
    stall = max(stall, await until(lambda: screen.board.settled))
    print(f"{title}\n  first screen {1000 * first:.0f} ms ({1000 * used:.0f} of CPU)")
    print(f"  the whole first file {1000 * whole:.0f} ms; merge states {1000 * states:.0f} ms")
    print(f"  longest stall of the loop while the rest came in: {stall:.0f} ms")
    print(f"  scrolling 3 rows a frame: {await scroll(view, 60)}")
    print(f"  scrolling a page a frame: {await scroll(view, view.height())}")


async def main(application, root):
    cases = [
        ("warm", "A small diff, opened first", 1, 40, 5, 1),
        ("long", "100,000 changed lines in 2,500 hunks", 1, 100_000, 20, 1),
        ("worst", "100,000 changed lines in 50,000 hunks", 1, 100_000, 1, 1),
        ("wide", "2,000 files", 2000, 40, 5, 1),
        ("many", "200 worktrees", 200, 20, 5, 200),
    ]
    async with open_window(application, None, None) as window:
        for name, _, *sizes in cases:
            await asyncio.to_thread(make, root / name, window.app.service.store.worktrees, *sizes)
        gc.freeze()
        for name, title, *_, worktrees in cases:
            await measure(window, root / name, title, worktrees > 1)
        await asyncio.sleep(1)
        started = []
        sys.addaudithook(lambda event, _: event == "subprocess.Popen" and started.append(event))
        await asyncio.sleep(5)
        print(f"Processes started in 5 idle seconds: {len(started)}")
        print(f"Load average {psutil.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MIMOFLOW_HOME"] = str(Path(scratch, "home"))
        lift_limits()
        application = QApplication([])
        with qasync.QEventLoop(application) as loop:
            loop.run_until_complete(main(application, Path(scratch).resolve()))
