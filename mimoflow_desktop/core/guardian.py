"""A tiny process that ends the app's children when the app dies, however it dies.

It reads lines such as `+group 123` and `-group 123`. The system closes its input when the app is gone.
A `group` is then killed, a `program` is stopped, and a `folder` is deleted. A folder is given by the
start of its path, in hex. It imports as little as it can, because every run pays for its start.
"""

import os
import sys
import time

SIGKILL, SIGTERM = 9, 15
GRACE_S = 1.0


def end_group(group: int) -> None:
    if sys.platform == "win32":
        os.system(f"taskkill /F /T /PID {group} >NUL 2>&1")
    else:
        try:
            os.killpg(group, SIGKILL)
        except (ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            return


def stop_programs(programs: list[int]) -> None:
    """Asks them to end before killing them, so that git can remove its lock files."""
    programs = [program for program in programs if _signal(program, SIGTERM)]
    deadline = time.monotonic() + GRACE_S
    while programs and time.monotonic() < deadline:
        time.sleep(0.01)
        programs = [program for program in programs if _signal(program, 0)]
    for program in programs:
        _signal(program, SIGKILL)


def _signal(program: int, number: int) -> bool:
    """Signals its group, or it alone if it leads none. False if it is gone."""
    if sys.platform == "win32":
        end_group(program)
    else:
        for send in (os.killpg, os.kill):
            try:
                send(program, number)
            except (ProcessLookupError, PermissionError):
                continue
            return True
    return False


def main() -> None:
    watched: dict[str, set[str]] = {"group": set(), "program": set(), "folder": set()}
    for line in sys.stdin:
        kind, name = line[1:].split()
        (watched[kind].add if line[0] == "+" else watched[kind].discard)(name)
    for group in watched["group"]:
        end_group(int(group))
    stop_programs([int(program) for program in watched["program"]])
    for name in watched["folder"]:
        import shutil
        from pathlib import Path

        start = Path(os.fsdecode(bytes.fromhex(name)))
        for folder in start.parent.glob(f"{start.name}*"):
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
