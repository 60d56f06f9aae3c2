"""The CPU that our libraries and git take with none of our code: `python tests/benchmarks/floors.py`.

No run of the like workload in side_by_side.py can take less.
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import CONCURRENCY
from side_by_side import ModelServer, prepare, reaped_cpu_s

# Imports what every run needs, and sends requests of an agent's size whose answers it does not even parse.
BARE_CLIENT = """
import gc, os, sys
gc.disable()
import asyncio, aiohttp, click, msgspec, sqlalchemy.dialects.sqlite

async def main(url, count, width):
    body = msgspec.json.encode({"stream": True, "messages": [{"role": "user", "content": "word " * 900}]})
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=int(width))) as session:
        async def ask():
            async with session.post(url + "/v1/messages", data=body) as answer:
                await answer.read()
        await asyncio.gather(*(ask() for _ in range(int(count))))

asyncio.run(main(*sys.argv[1:]))
os._exit(0)
"""
BARE_CHECKOUTS = """
for n in $(seq 16); do
    tree=$(mktemp -d -p "$0") && GIT_INDEX_FILE=$tree.index GIT_WORK_TREE=$tree git read-tree --reset -u HEAD
done
"""


def report(title, command, folder=None):
    times = []
    for _ in range(5):
        before = reaped_cpu_s()
        subprocess.run(list(map(str, command)), cwd=folder, check=True)
        times.append(reaped_cpu_s() - before)
    print(f"{title:<45}{statistics.median(times):.2f} s", flush=True)


if __name__ == "__main__":
    with contextlib.closing(ModelServer()) as server:
        for count in (1, 200, 1000):
            client = [sys.executable, "-c", BARE_CLIENT, server.url, count, CONCURRENCY]
            report(f"Importing the libraries, and {count:,} requests", client)
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch, "workspace"), Path(scratch, "home"), lines=40)
        report(
            "16 checkouts by git alone", ["sh", "-ec", BARE_CHECKOUTS, scratch], Path(scratch, "workspace")
        )
