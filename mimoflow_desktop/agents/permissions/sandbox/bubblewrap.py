"""A plan as arguments for bubblewrap, on Linux."""

import os
import shutil
from pathlib import Path

from mimoflow_desktop.agents.permissions.sandbox.plan import TMP, Plan
from mimoflow_desktop.core.system import IS_ROOT

# Sockets live here (the keyring, ssh-agent, Docker), and a read-only mount does not close a socket.
RUN = Path("/run")
NEEDED_IN_RUN = ("current-system", "booted-system", "opengl-driver", "wrappers", "media")


def base() -> list[str]:
    # Root could otherwise remount what is read-only. It keeps only its way past file modes.
    capabilities = ["--cap-drop", "ALL"] + (["--cap-add", "CAP_DAC_OVERRIDE"] if IS_ROOT else [])
    return [
        shutil.which("bwrap") or "bwrap", "--die-with-parent", "--unshare-pid", "--unshare-ipc",
        *capabilities, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
    ]  # fmt: skip


def wrapper(plan: Plan) -> list[str]:
    layers = [(path, how) for path, how in plan.layers() if path not in (TMP, Path("/"))]
    shown = [path for path, how in layers if how != "hide"] + list(plan.substitutes)
    # The command owns its /tmp, and must not be able to swap the way to a mount there for a link.
    ways = {TMP / path.parts[2] for path in shown if path.is_relative_to(TMP)} - set(shown)
    shared_tmp = TMP in (*plan.writable, *plan.visible)
    covers = [RUN] if shared_tmp else [RUN, *sorted(ways)]
    argv = [*base(), "--chdir", str(plan.folder)]
    if TMP in plan.writable or not shared_tmp:
        argv += ["--bind", str(TMP if shared_tmp else plan.temp), str(TMP)]
    argv += [word for folder in covers for word in ("--tmpfs", str(folder))]
    for needed in (*(RUN / name for name in NEEDED_IN_RUN), Path("/etc/resolv.conf").resolve()):
        argv += ["--ro-bind-try", str(needed), str(needed)]
    for path, how in layers:
        if how == "read":
            # Another agent's worktree may have been removed since the plan was made.
            argv += ["--ro-bind-try", str(path), str(path)]
        elif how != "hide":
            argv += ["--bind" if how == "write" else "--ro-bind", str(path), str(path)]
        elif _covered(path, covers + ([] if shared_tmp else [TMP]), shown):
            continue
        elif path.is_dir():
            argv += ["--tmpfs", str(path)]
            covers.append(path)
        else:
            argv += ["--ro-bind", os.devnull, str(path)]
    for covered, substitute in plan.substitutes.items():
        argv += ["--bind", str(substitute), str(covered)]
    for link, target in plan.links.items():
        argv += ["--symlink", str(target), str(link)]
    argv += [word for folder in covers for word in ("--remount-ro", str(folder))]
    return argv + ([] if plan.network else ["--unshare-net"])


def _covered(path: Path, covers: list[Path], shown: list[Path]) -> bool:
    nearest = next((parent for parent in path.parents if parent in covers or parent in shown), None)
    return nearest in covers
