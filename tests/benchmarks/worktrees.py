"""Lists and merges 24 worktrees of a 20,000-file repository, through the command.

    uv run python tests/benchmarks/worktrees.py [path/to/another/mimoflow ...]

Each program works on a repository and a home of its own. CPU time includes git's, but not that of
emptying the trash.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import MODEL, own_home

FILES, FILES_IN_A_FOLDER, WORKTREES, LISTINGS = 20_000, 50, 24, 4
SCRIPT = """export const meta = { name: "bench", description: "A benchmark" };
const write = (n) => ({ tool: "write", input: { path: `part_${n}/new.txt`, content: `Work ${n}` } });
const prompt = (n) => `Add file ${n} @@${JSON.stringify({ id: "a", steps: [write(n), { say: "Done" }] })}@@`;
await parallel(Array.from({ length: args }, (_, n) => () => agent(prompt(n), { isolation: "worktree" })));
"""


class Side:
    """One program, with a repository in which a run of it has left the worktrees."""

    def __init__(self, program, folder):
        from support.project import Project

        self.program, self.folder, self.project = program, folder, Project(folder / "project")
        for n in range(FILES):
            self.project.write(f"part_{n // FILES_IN_A_FOLDER}/file_{n}.txt", f"File {n}\n")
        self.project.git("config", "gc.autoDetach", "false")
        self.project.commit()
        (folder / "bench.js").write_text(SCRIPT)
        self.call("run", folder / "bench.js", "--args", str(WORKTREES), "--model", MODEL)

    def call(self, *args):
        environment = os.environ | {"MIMOFLOW_HOME": str(self.folder / "home")}
        options = {"cwd": self.project.path, "env": environment, "stderr": subprocess.DEVNULL}
        return subprocess.check_output([self.program, *args], stdin=subprocess.DEVNULL, **options)

    def ids(self):
        return [each["id"] for each in json.loads(self.call("worktrees", "list", "--json"))]

    def wait_for_trash(self):
        while any(self.folder.glob("home/trash/*")):
            time.sleep(0.1)


def timed(action, *args):
    """Seconds by the clock, and of CPU in child processes."""
    began, before = time.perf_counter(), os.times()
    action(*args)
    return time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


def show(what, program, timings):
    clock, cpu = (statistics.median(figures) for figures in zip(*timings, strict=True))
    print(
        f"{what:<26}{clock:6.1f} s{cpu:6.1f} s of CPU, load {os.getloadavg()[0]:4.1f}  {program}", flush=True
    )


def main(workspace, others):
    from support.project import COMMAND

    sides = [Side(program, workspace / str(n)) for n, program in enumerate([COMMAND, *others])]
    time.sleep(2)  # a list does not remember a folder that was written just now
    turns = [[timed(side.call, "worktrees", "list") for side in sides] for _ in range(LISTINGS)]
    for side, timings in zip(sides, zip(*turns, strict=True), strict=True):
        show("Listing, the first time", side.program, timings[:1])
        show("Listing again", side.program, timings[1:])
    for side in sides:
        ids = side.ids()
        assert len(ids) == WORKTREES
        show("Merging", side.program, [timed(side.call, "worktrees", "merge", *ids)])
        assert len(list(side.project.path.glob("*/new.txt"))) == WORKTREES
        show("Until the disk is free", side.program, [timed(side.wait_for_trash)])


if __name__ == "__main__":
    with own_home() as workspace:
        main(workspace, [Path(program).absolute() for program in sys.argv[1:]])
