"""Child processes, on whichever system the tests run."""

import asyncio
import subprocess
import sys

import psutil

from mimoflow_desktop.core.processes import child_process
from support.project import until

LEAVES_AN_ORPHAN = (
    "import subprocess, sys;"
    "print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']).pid, flush=True)"
)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_child_whose_parent_has_exited_ends_with_the_group():
    async def run():
        async with child_process([sys.executable, "-c", LEAVES_AN_ORPHAN], stdout=subprocess.PIPE) as parent:
            orphan = int(await parent.stdout.readline())
            while parent.returncode is None:
                await asyncio.sleep(0.01)
            assert is_running(orphan)
        return orphan

    orphan = asyncio.run(run())
    until(lambda: not is_running(orphan))


KILLED_MAKING = """
import os, sys
from mimoflow_desktop.core.processes import scratch_folder
mkdir = os.mkdir
os.mkdir = lambda *given: (mkdir(*given), os._exit(9))
with scratch_folder(sys.argv[1]):
    pass
"""


def test_a_scratch_folder_goes_even_if_the_app_dies_as_it_is_made(tmp_path):
    place = tmp_path / "项目 [1]"
    (place / "mimoflow-kept").mkdir(parents=True)
    assert subprocess.run([sys.executable, "-c", KILLED_MAKING, place]).returncode == 9
    until(lambda: [path.name for path in place.iterdir()] == ["mimoflow-kept"])
