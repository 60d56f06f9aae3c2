"""Child processes, on whichever system the tests run."""

import asyncio
import subprocess
import sys

import psutil
import pytest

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


@pytest.mark.skipif(sys.platform == "win32", reason="a child starts suspended there")
@pytest.mark.parametrize("turns", [1, 2, 6])
def test_a_cancel_while_a_child_starts_ends_its_group(turns, tmp_path):
    noted = tmp_path / "pid"

    async def use():
        script = 'sleep 20 & echo $! > "$0.new"; mv "$0.new" "$0"; wait'
        async with child_process(["sh", "-c", script, str(noted)], stdout=subprocess.PIPE) as child:
            await child.wait()

    async def run():
        before, using = psutil.Process().children(), asyncio.create_task(use())
        while not any("sh" in each.name() for each in psutil.Process().children() if each not in before):
            await asyncio.sleep(0)
        until(noted.exists)  # blocks the loop, so the start is still under way
        for _ in range(turns):
            using.cancel()
            await asyncio.sleep(0)
        await asyncio.wait([using], timeout=10)
        assert using.cancelled()

    asyncio.run(run())
    until(lambda: not is_running(int(noted.read_text())), 5)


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
