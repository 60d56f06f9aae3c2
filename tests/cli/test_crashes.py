"""The real command, killed, stopped and cancelled from outside."""

import json
import math
import os
import random
import signal
import time
import urllib.request

import psutil
import pytest

from support.project import until
from support.scripts import MODEL, turns

KILLS = int(os.environ.get("KILLS", 8))
WIDTH = 4
BODY = """
const child = `export const meta = {name: 'child', description: 'c'}; return agent(args)`;
const seen = [];
const results = await pipeline([...Array(args.items).keys()],
  (n) => agent(P('read' + n, R('a.txt'), {tool: 'glob', input: {pattern: '*.txt'}, delay: 0.01}, {value: {n}, chunks: 3}), {schema: N}),
  async ({n}) => { await writeFile(`out/${n}`, `${n}`); seen.push(n); return n },
  (n) => n % 24 ? agent(P('say' + n, {say: 'said ' + n, delay: 0.02})) : workflow(child, P('say' + n, {say: 'child ' + n})));
await agent(seen + ' ' + Math.random() + P('last'));
return [results, (await glob('out/*')).length];
"""


def kill_when(process, model, requests, deadline, delay=0):
    """Returns once the model has logged all that the process sent."""
    until(lambda: len(model.log) >= requests or time.monotonic() > deadline or process.poll() is not None)
    time.sleep(delay)
    process.kill()
    process.wait()
    urllib.request.urlopen(f"{model.url}/_log").close()  # the server takes requests in order


@pytest.mark.timeout(60 + 6 * KILLS)
def test_a_run_killed_at_random_moments_repeats_only_the_requests_in_flight(project, model):
    """`KILLS=200` gives the long version."""
    chance, items = random.Random(3), 3 * KILLS
    start = [
        "run",
        project.workflow(BODY),
        "--model",
        MODEL,
        "--max-concurrent",
        WIDTH,
        "--max-agents",
        3 * items,
    ]
    start += ["--args", json.dumps({"items": items})]
    undisturbed = project.json(*start)["result"]
    needed = {(entry["id"], entry["turn"]) for entry in model.log}
    model.log.clear()
    project.git("clean", "-fdq")

    command, asked = start, set()
    for kill in range(KILLS):
        before = len(model.log)
        process = project.spawn(*command)
        if kill % 4 == 3:  # while starting up or replaying
            kill_when(process, model, before + 1, time.monotonic() + chance.uniform(0.1, 1))
        else:
            kill_when(process, model, before + chance.randint(1, 8), math.inf, chance.uniform(0, 0.01))
        requests = [(entry["id"], entry["turn"]) for entry in model.log[before:]]
        assert len(requests) == len(set(requests)) and len(asked & set(requests)) <= WIDTH
        asked |= set(requests)
        if command is start:
            (run, _) = project.json("runs")
            assert run["status"] == "interrupted"
            command = ["resume", run["runID"]]

    assert project.json(*command)["result"] == undisturbed
    assert {(entry["id"], entry["turn"]) for entry in model.log} == needed
    assert len(model.log) - len(needed) <= WIDTH * KILLS
    # Only a conversation's newest turn is ever asked for again.
    assert all(turns(model, name) == sorted(turns(model, name)) for name, _ in needed)


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


BUSY = """const child = `export const meta = {name: 'child', description: 'c'}; await sh('sleep 300 & touch child; wait')`;
    await parallel([workflow(child), agent(P('a', B('sleep 300 & touch agent; wait'))), agent(P('b', {gate: 'never'}))]);"""


@pytest.mark.parametrize("how", ["cancel", "interrupt", "kill"])
def test_no_child_process_outlives_the_run(project, model, how):
    process = project.start(BUSY, "--allow", "bash")
    until(lambda: turns(model, "b") and all((project.path / name).exists() for name in ("child", "agent")))
    children = family(process)
    assert sum(child.name() == "sleep" for child in children) == 2
    if how == "cancel":
        (run,) = project.json("runs")
        assert "still running" in project.cli("resume", run["runID"]).stderr
        assert project.cli("cancel", run["runID"][:6]).returncode == 0
    else:
        process.send_signal(signal.SIGINT if how == "interrupt" else signal.SIGKILL)
    assert process.wait(30) == (-9 if how == "kill" else 130)
    until(lambda: gone(children))
    assert project.json("runs")[0]["status"] == ("interrupted" if how == "kill" else "cancelled")


def test_a_spinning_script_dies_with_the_app(project, model):
    process = project.start("await agent(P('a')); for (;;) {}", "--limit", "step_seconds=600")
    until(lambda: model.log and model.log[0]["end"])
    children = family(process)
    until(lambda: any(child.cpu_times().user > 0.3 for child in children))
    process.kill()
    until(lambda: gone(children))


def test_a_machine_that_sleeps_trips_no_timeout(project, model):
    body = "return agent(P('a', {gate: 'g'}), {timeoutMs: 6000, stallMs: 6000})"
    process = project.start(body, "--limit", "script_seconds=6")
    until(lambda: model.log)
    process.send_signal(signal.SIGSTOP)
    time.sleep(6.5)
    process.send_signal(signal.SIGCONT)
    time.sleep(0.2)
    model.open("g")
    assert (process.wait(30), len(model.log)) == (0, 1)
