"""Tries the sandbox as commands get it, on a few scratch files."""

import os
import subprocess
from pathlib import Path

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import run_program, scratch_folder


def faults() -> list[str]:
    """What a confined command cannot do though it should, or can though it should not. Blocks."""
    trials = {
        "touch made": tr("A command cannot write in its workspace."),
        'made=$(mktemp) && rm "$made"': tr("`mktemp` fails."),
        "! touch ../shown/made": tr("A command can write outside its workspace."),
        "! grep -q . ../hidden/key": tr("A command can read hidden files."),
    }
    if sandbox.confines_fully():
        trials['made=$(mktemp /tmp/probe.XXXXXX) && rm "$made"'] = tr("A command cannot write in /tmp.")
        trials["! touch frozen/made"] = tr("A command can change git's hooks.")
    script = "\n".join(f"({command}) >/dev/null 2>&1 && echo {at}" for at, command in enumerate(trials))
    with scratch_folder() as scratch:
        plan = _plan_in(scratch.resolve())
        argv = [*sandbox.wrapper(plan), "/bin/sh", "-c", f"{script}\nexit 0"]
        env = {"PATH": os.defpath, "TMPDIR": str(plan.temp)}
        try:
            done = run_program(argv, plan.folder, timeout=20, env=env)
        except (OSError, subprocess.TimeoutExpired) as error:
            return [tr("No command starts in it: {error}", error=error)]
    if done.returncode:
        return [tr("No command starts in it: {error}", error=done.stderr.decode(errors="replace").strip())]
    return [fault for at, fault in enumerate(trials.values()) if b"%d" % at not in done.stdout.split()]


def _plan_in(scratch: Path) -> sandbox.Plan:
    """A plan with a folder of every kind."""
    names = ("work", "work/frozen", "temp", "hidden", "shown")
    work, frozen, temp, hidden, shown = folders = [scratch / name for name in names]
    for folder in folders:
        folder.mkdir()
    (hidden / "key").write_text("hidden")
    return sandbox.Plan(work, temp, [work, temp], [frozen], [hidden], [scratch, shown], network=False)
