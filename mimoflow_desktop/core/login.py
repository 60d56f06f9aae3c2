"""Adopts the PATH of the user's login shell, which a program started from the desktop lacks."""

import logging
import os
import sys
from subprocess import PIPE

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.processes import child_process

logger = logging.getLogger(__name__)
MARK = "mimoflow-path:"
PATIENCE_S = 10.0


async def adopt_login_path() -> None:
    if sys.platform == "win32" or os.isatty(0) or os.environ.get("TERM", "linux") not in ("linux", "dumb"):
        return
    argv = [os.environ.get("SHELL", "/bin/sh"), "-ilc", f"echo; printf {MARK}; /usr/bin/printenv PATH"]
    try:
        async with time_limit(PATIENCE_S), child_process(argv, stdout=PIPE) as shell:
            assert shell.stdout
            async for printed in shell.stdout:  # start-up files print what they like
                if (line := os.fsdecode(printed).rstrip("\n")).startswith(MARK):
                    folders = [*line.removeprefix(MARK).split(os.pathsep), *os.get_exec_path()]
                    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
                    return
    except OSError as error:
        logger.warning("The login shell gave no PATH: %r", error)
