"""Times 16 worktrees of a project with 1 GB of packages, beside `cp`, and watches the disk.

    uv run python tests/benchmarks/environment.py

Set TMPDIR to try another file system. It needs 17 GB there, unless that file system has clones.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import MODEL, own_home, report

# As in a large virtual environment: most files are small, and most bytes are in a few libraries.
PACKAGES = ((18_000, 10_000), (400, 300_000), (20, 35_000_000))
# Each command prints when it began. The one outside the worktrees marks when the others were asked for.
SCRIPT = """export const meta = {name: 'environment', description: 'Commands in new worktrees'}
const now = async (command, options) => Number((await sh('date +%s.%N' + command, options)).stdout)
const worktrees = await parallel([...Array(Number(args.n)).keys()].map(() => worktree()))
const asked = await now('', {})
const began = await parallel(worktrees.map((cwd) => now('; touch x; test -f node_modules/0/0', {cwd})))
return began.map((at) => at - asked)
"""


def make_project(workspace):
    sizes = [size for count, size in PACKAGES for _ in range(count)]
    for n, size in enumerate(sizes):
        path = workspace / f"node_modules/{n // 10}/{n}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.urandom(size))
    (workspace / ".gitignore").write_text("node_modules/\n")
    (workspace.parent / "script.js").write_text(SCRIPT)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "files"]):
        subprocess.run(["git", *command], cwd=workspace, check=True)
    os.sync()


def time_cp(workspace):
    with tempfile.TemporaryDirectory() as scratch:
        start = time.monotonic()
        subprocess.run(["cp", "-a", workspace / "node_modules", scratch], check=True)
        report("One copy by cp -a", time.monotonic() - start, "s")


def time_worktrees(workspace, count):
    program = Path(sys.executable).with_name("mimoflow")
    options = ["--model", MODEL, "--allow", "bash", "--arg", f"n={count}", "--max-concurrent", "16", "--json"]
    before, cpu, peak = shutil.disk_usage(workspace).used, sum(os.times()[2:4]), 0
    with subprocess.Popen(
        [program, "run", "../script.js", *options], cwd=workspace, stdout=subprocess.PIPE
    ) as run:
        while run.poll() is None:
            peak = max(peak, shutil.disk_usage(workspace).used - before)
            time.sleep(0.1)
        waits = json.load(run.stdout)["result"]
    kept = Path(os.environ["MIMOFLOW_HOME"], "worktrees").rglob("*")
    report(f"{count} at once: the first is ready after", min(waits), "s", most=2)
    report(f"{count} at once: the median", statistics.median(waits), "s", most=2)
    report(f"{count} at once: the last", max(waits), "s", most=2)
    report(f"{count} at once: processor time of the run", sum(os.times()[2:4]) - cpu, "s")
    report(f"{count} at once: most disk in use", peak / 1e6, "MB")
    report(f"{count} at once: left in worktrees", sum(path.lstat().st_size for path in kept) / 1e6, "MB")


if __name__ == "__main__":
    with own_home() as workspace:
        make_project(workspace)
        time_cp(workspace)
        for count in (1, 16):
            time_worktrees(workspace, count)
