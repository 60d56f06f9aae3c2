"""Holds a command to a plan, with the best means that this system has. Everything here blocks."""

import functools
import json
import shutil
import subprocess
import sys
from typing import Literal

from mimoflow_desktop.agents.permissions.paths import is_within
from mimoflow_desktop.agents.permissions.sandbox import bubblewrap, seatbelt
from mimoflow_desktop.agents.permissions.sandbox.plan import TMP, Plan
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import python_child, run_program

__all__ = ["TMP", "Plan", "advice", "confines_fully", "detect", "report", "wrapper"]

Means = Literal["bubblewrap", "landlock", "sandbox-exec", "none"]


@functools.cache
def detect() -> tuple[Means, str]:
    """The means in use, and the error of a better one that is installed but does not work."""
    if sys.platform == "darwin":
        failure = _try([seatbelt.PROGRAM, "-p", "(version 1)(allow default)"])
        return ("none" if failure else "sandbox-exec"), failure
    if sys.platform != "linux":
        return "none", ""
    failure = ""
    if shutil.which("bwrap") and not (failure := _try([*bubblewrap.base(), "--unshare-net"])):
        return "bubblewrap", ""
    from mimoflow_desktop.agents.permissions.sandbox import landlock

    return ("landlock" if landlock.version() >= landlock.OLDEST else "none"), failure


def confines_fully() -> bool:
    """Whether a blanket grant of `bash` keeps every promise of the sandbox."""
    return detect()[0] in ("bubblewrap", "sandbox-exec")


def wrapper(plan: Plan) -> list[str]:
    """What goes before a program and its arguments."""
    match detect()[0]:
        case "bubblewrap":
            return bubblewrap.wrapper(plan)
        case "landlock":
            return _landlock(plan)
        case "sandbox-exec":
            return seatbelt.wrapper(plan)
        case "none":
            return []


def report() -> str:
    """How well commands are confined, and why no better."""
    means, failure = detect()
    if confines_fully():
        return tr("Commands are confined by {means}.", means=means)
    if means == "landlock":
        state = tr(
            "Commands are partly confined, by Landlock. It cannot shield git hooks, git config or secret "
            "files inside a writable folder, nor give a command its own loopback."
        )
    else:
        state = tr("Commands are not confined.")
    return " ".join(
        [state, *_causes(means, failure), tr("Each command is asked for unless a rule covers it.")]
    )


def advice() -> str:
    """What the user can do on a system that does not confine fully."""
    if sys.platform == "linux":
        return tr("Install bubblewrap, and allow unprivileged user namespaces.")
    return tr("Approve commands one by one, or by narrow rules such as 'bash:pytest *'.")


def _causes(means: Means, failure: str) -> list[str]:
    if sys.platform == "darwin":
        return [tr("sandbox-exec does not work ({error}).", error=failure)]
    if sys.platform != "linux":
        return [tr("This system has no sandbox that MiMoFlow can use.")]
    if failure:
        cause = tr("bubblewrap does not work ({error}).", error=failure)
    else:
        cause = tr("bubblewrap is not installed.")
    return [cause, tr("Landlock needs Linux 6.2 or later.")] if means == "none" else [cause]


def _try(prefix: list[str]) -> str:
    """Why a sandbox cannot run an empty command, or nothing if it can."""
    try:
        done = run_program([*prefix, "/bin/sh", "-c", ":"], "/", timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return ""
    return done.stderr.decode(errors="replace").strip() or f"exit {done.returncode}"


def _landlock(plan: Plan) -> list[str]:
    visible = [path for path in plan.visible if is_within(path, plan.hidden)]
    paths = {"hidden": plan.hidden, "visible": visible, "writable": plan.writable}
    text = json.dumps(paths | {"network": plan.network}, default=str)
    return python_child(f"{__name__}.landlock", text, bare=True)
