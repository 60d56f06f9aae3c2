"""Writing and reading a table of six columns, at two sizes.

uv run python tests/benchmarks/tables.py
"""

import asyncio
import os
import time
from contextlib import contextmanager

from harness import report

from mimoflow_desktop.documents import Table, read_table, write_csv, write_xlsx


@contextmanager
def measured(name):
    """CPU time includes the parser's process."""
    cpu, began = sum(os.times()[:4]), time.perf_counter()
    yield
    report(f"{name}, CPU", (sum(os.times()[:4]) - cpu) * 1000, "ms")
    report(f"{name}, wall", (time.perf_counter() - began) * 1000, "ms")


for count in (10_000, 200_000):
    rows = [
        [f"{n:07}", f"王小明 {n}", "Köln", n / 4, n % 2 == 0, f"A remark, number {n}"] for n in range(count)
    ]
    table = Table(["id", "name", "city", "amount", "paid", "remark"], rows)
    for kind, write in (("CSV", write_csv), ("XLSX", write_xlsx)):
        with measured(f"Writing {count:,} rows of {kind}"):
            content = write(table)
        with measured(f"Reading {count:,} rows of {kind}"):
            found = asyncio.run(read_table(content, kind))
        assert len(found.rows) == count and found.rows[7][0] == "0000007"
