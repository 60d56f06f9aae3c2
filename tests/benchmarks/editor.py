"""Times the editor on a 5,000-line script, and on endless loops. Run it with Python on a quiet machine."""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import qasync
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.ui.app import open_window
from mimoflow_desktop.ui.editor.document import untitled
from mimoflow_desktop.ui.routes import ToEditor

META = 'export const meta = { name: "long", description: "A long script" };\n'
STEP = """\
// Step {n}: 检查 the routes
const files{n} = await glob("api/{n}/**/*.py");
const found{n} = await parallel(files{n}.map((file) => () =>
  agent(`Audit ${{file}} for missing auth, round {n}`, {{
    label: file, readOnly: true, schema: {{ type: "object" }},
  }})));
if (found{n}.some((each) => each?.risk === "high")) {{
  log("Step {n} found", found{n}.filter(Boolean).length, "risks");
}}

"""
LOOPS = ("while (true) {}", "while (true) log(1)", "for (;;) agent('a')", "for (;;) await agent('a')")


def report(name, seconds, cpu):
    """`cpu` is the whole process's, which a busy machine disturbs less."""
    ms = sorted(each * 1000 for each in seconds)
    figures = f"median {statistics.median(ms):6.1f}  p95 {ms[len(ms) * 95 // 100]:6.1f}  worst {ms[-1]:6.1f}"
    used = f"  (CPU median {statistics.median(cpu) * 1000:.1f}, worst {max(cpu) * 1000:.1f})"
    print(f"{name:46} {figures} ms{used}")


async def until(condition):
    while not condition():
        await asyncio.sleep(0.002)


async def keystrokes(text, gap):
    """From when each key was due, so that waiting for the loop counts too."""
    took, used = [], []
    for character in "log(12345678);" * 2:
        due = time.perf_counter() + gap
        await asyncio.sleep(gap)
        due, cpu = min(due, time.perf_counter()), time.process_time()
        QTest.keyClick(text, character)
        text.viewport().repaint()
        took.append(time.perf_counter() - due)
        used.append(time.process_time() - cpu)
    return took, used


async def problem_times(editor):
    took, used = [], []
    for count in range(1, 11):
        await asyncio.sleep(0.2)
        editor.text.insertPlainText(f"missing{count}")
        start, cpu = time.perf_counter(), time.process_time()
        QTest.keyClick(editor.text, ";")
        await until(lambda count=count: len(editor.problems.list.rows) == count)
        took.append(time.perf_counter() - start)
        used.append(time.process_time() - cpu)
    return took, used


async def lags(editor):
    took, used, before = [], [], editor.dry.view
    while editor.dry.view in (before, None):
        start, cpu = time.perf_counter(), time.process_time()
        await asyncio.sleep(0.005)
        took.append(max(0, time.perf_counter() - start - 0.005))
        used.append(time.process_time() - cpu)
    return took, used


async def main(application, folder):
    path = folder / "long.js"
    path.write_text(META + "".join(STEP.format(n=n) for n in range(500)), "utf-8")
    async with open_window(application, folder, None) as window:
        window.app.go(ToEditor(path, line=4001))
        editor = window.screens.currentWidget()
        await until(lambda: editor.dry.view)
        report("A keystroke paints, typing fast", *await keystrokes(editor.text, 0.05))
        report("A keystroke paints, while a check runs", *await keystrokes(editor.text, 0.11))
        report("A keystroke paints, while a dry run starts", *await keystrokes(editor.text, 0.8))
        QTest.keyClick(editor.text, Qt.Key.Key_Return)
        report("From the last key to its problem", *await problem_times(editor))
        for loop in LOOPS:
            editor.text.replace_source(META + loop)
            report(f"Loop lag in `{loop}`", *await lags(editor))
        await editor.files.show(untitled(""))


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    gc.disable()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["MIMOFLOW_HOME"] = scratch
        application = QApplication(sys.argv[:1])
        with qasync.QEventLoop(application) as loop:
            loop.run_until_complete(main(application, Path(scratch)))
    print("Load average:", os.getloadavg()[0])
