"""The bill, the wait and the CPU of the same workflow scripts, on our command and on its peers.

    uv run python tests/benchmarks/peers.py
    uv run python tests/benchmarks/side_by_side.py [WORKLOAD...] [--peers claude mimoflow] [--rounds 3]

Linux only; needs git, unshare and ip. Everything runs in a network namespace with only loopback. Each
program gets an empty environment, a new home and a new repository, and an unmeasured one-agent run pays
for its first-launch set-up. The scripted model runs in this process, so its CPU is left out.

A workload is a script in workloads/ that returns "agents_done=<count>". One whose name starts with `bill-`
is priced too (support/bill.py), on the programs that speak Anthropic's API. What a peer's main agent costs
is left out. `bill-survey-again` is a second run of `bill-survey`, after a line is added to three files.
"""

import argparse
import compileall
import contextlib
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from peers import PEERS, Job, Launch

sys.path.append(str(Path(__file__).parents[1]))
from support.bill import Bill, usd
from support.model_server import ModelServer

WORKLOADS = Path(__file__).with_name("workloads")
COLUMNS = ("agents", "usd", "wall_s", "cpu_s", "peak_mb", "request_kb")
SECOND_RUN, CHANGED_FILES = "bill-survey-again", (0, 100, 200)  # each is read by another agent
SAMPLE_EVERY_S, TIMEOUT_S = 0.05, 600


def bare_env(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "TMPDIR": str(home / "tmp"), "PATH": os.defpath, "LANG": "C.UTF-8"}


def prepare(workspace: Path, home: Path, lines: int) -> None:
    """A new home, and a repository of 2,000 committed files."""
    (home / "tmp").mkdir(parents=True)
    (home / ".gitconfig").write_text("[user]\nname = Workload\nemail = workload@example.invalid\n")
    (workspace / "src").mkdir(parents=True)
    for n in range(2000):
        (workspace / f"src/file{n}.txt").write_text(
            "".join(f"file {n}, line {i} of {lines}\n" for i in range(lines))
        )
    for command in ("init -q -b main", "add .", "commit -q -m files"):
        subprocess.run(["git", *command.split()], cwd=workspace, env=bare_env(home), check=True)


def start(launch: Launch, job: Job, output: Path) -> subprocess.Popen[bytes]:
    with tempfile.TemporaryFile() as stdin, output.open("wb") as stdout:
        stdin.write(launch.stdin.encode())
        stdin.seek(0)
        env = bare_env(job.home) | launch.env
        return subprocess.Popen(
            launch.argv, cwd=job.workspace, env=env, stdin=stdin, stdout=stdout, stderr=stdout
        )


def rss(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def reaped_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def watch(peer: subprocess.Popen[bytes]) -> dict[str, float]:
    """Wait for the peer or the timeout, then end what is left of the process tree and add it up."""
    began, cpu_before, peak = time.monotonic(), reaped_cpu_s(), 0
    tree = set(psutil.Process().children())
    while peer.poll() is None and time.monotonic() - began < TIMEOUT_S:
        # A child counts from its second sighting: until it execs, it shows its parent's memory.
        earlier, tree = tree, set(psutil.Process().children(recursive=True))
        peak = max(peak, sum(map(rss, tree & earlier)))
        with contextlib.suppress(subprocess.TimeoutExpired):
            peer.wait(SAMPLE_EVERY_S)
    wall = time.monotonic() - began
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            process.kill()
    peer.wait()
    with contextlib.suppress(ChildProcessError):
        while True:  # orphans come to this process, the first of its PID namespace
            os.wait()
    cpu = reaped_cpu_s() - cpu_before
    return {"wall_s": wall, "cpu_s": cpu, "peak_mb": peak / 2**20}


def isolate() -> None:
    """Start again as the first process of new network and PID namespaces, with loopback up."""
    if os.getpid() != 1:
        flags = ["--net", "--pid", "--mount-proc", "--kill-child"] + (
            ["--map-root-user"] if os.geteuid() else []
        )
        os.execvp("unshare", ["unshare", *flags, sys.executable, "-B", *sys.argv])
    if list(psutil.net_if_addrs()) != ["lo"]:
        sys.exit("refusing to run: this network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def measure(peer: str, workload: str) -> dict[str, float]:
    """Runs the workload once, and gives a figure for each of COLUMNS that applies."""
    billed, again = workload.startswith("bill-"), workload == SECOND_RUN
    with tempfile.TemporaryDirectory(prefix="peer-") as folder:
        workspace, home, printed = (Path(folder, name) for name in ("workspace", "home", "output.txt"))
        prepare(workspace, home, lines=200 if billed else 40)
        for name in ("bill-survey" if again else "one", workload):  # only the second is reported
            for n in CHANGED_FILES if name == SECOND_RUN else ():
                with (workspace / f"src/file{n}.txt").open("a") as file:
                    file.write("a new line\n")
            with contextlib.closing(ModelServer()) as server:
                server.bill = Bill() if billed else None
                script = WORKLOADS / f"{name.removesuffix('-again')}.js"
                job = Job(script, workspace, home, server.url, reuse=name == SECOND_RUN)
                process = start(PEERS[peer](job), job, printed)
                figures = watch(process)
        output = printed.read_text(errors="replace")
    # A peer either prints the script's result or hands it to its main agent.
    done = re.search(r"agents_done=(\d+)", output + "".join(entry["last"] for entry in server.log))
    requests = [entry for entry in server.log if entry["id"] not in (None, "main")]
    reused = int(found[1]) if (found := re.search(r'"reused": *(\d+)', output)) else 0
    if process.returncode or not done or int(done[1]) != reused + len({entry["id"] for entry in requests}):
        sys.exit(f"{peer} did not finish {workload} (exit status {process.returncode}):\n{output[-2000:]}")
    figures["agents"] = int(done[1])
    figures["request_kb"] = statistics.median(entry["bytes"] for entry in requests) / 1000
    if billed and peer in ("claude", "mimoflow"):
        figures["usd"] = sum(usd(entry["usage"]) for entry in requests)
    return figures


def print_row(workload: str, title: str, cells: list[str]) -> None:
    print(f"{workload:<19}{title:<26}" + "".join(f"{cell:>12}" for cell in cells), flush=True)


def compare(workload: str, peers: list[str], rounds: int) -> None:
    """Prints each program's medians, then the first's over each other's. They take turns, to share any load."""
    runs = [{peer: measure(peer, workload) for peer in peers} for _ in range(rounds)]
    rows = {
        peer: {column: statistics.median(run[peer][column] for run in runs) for column in runs[0][peer]}
        for peer in peers
    }
    first, *others = peers
    for peer in others:
        both = rows[first].keys() & rows[peer].keys()
        rows[f"{first} / {peer}"] = {column: rows[first][column] / rows[peer][column] for column in both}
    for title, row in rows.items():
        print_row(workload, title, [f"{row[column]:.2f}" if column in row else "" for column in COLUMNS])


def main() -> None:
    names = sorted([SECOND_RUN, *(path.stem for path in WORKLOADS.glob("*.js"))])
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=names, help=f"any of {', '.join(names)}")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=["claude", "mimoflow"])
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.workloads) - set(names):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    isolate()
    compileall.compile_dir(Path(__file__).parents[2] / "mimoflow_desktop", quiet=1)  # as when installed
    print_row("workload", "program", list(COLUMNS))
    for workload in given.workloads:
        compare(workload, given.peers, given.rounds)
    print(f"Load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
