"""The `tabulate` workflow on short rows, at two sizes, with default limits and an instant model.

uv run python tests/benchmarks/tabulate.py
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import MODEL, own_home, report

ARGS = {"source": "in.csv", "task": "Judge each remark.", "columns": ["mood", "topic"]}

with own_home() as workspace:
    for count in (1_000, 10_000):
        rows = "".join(f"{n:07},王小明 {n},Köln,The parcel {n} came late but whole\n" for n in range(count))
        (workspace / "in.csv").write_text(f"id,name,city,remark\n{rows}", "utf-8")
        command = [Path(sys.executable).with_name("mimoflow"), "run", "tabulate", "--model", MODEL, "--json"]
        cpu, began = sum(os.times()[2:4]), time.perf_counter()
        output = subprocess.check_output(
            [*command, "--args", json.dumps(ARGS)], cwd=workspace, stderr=subprocess.DEVNULL
        )
        report(f"{count:,} rows, CPU", sum(os.times()[2:4]) - cpu, "s")
        report(f"{count:,} rows, wall", time.perf_counter() - began, "s")
        run = json.loads(output)
        report(f"{count:,} rows, agents", run["succeeded"], "")
        assert [row["id"] for row in run["result"]["rows"] if row["mood"]] == [
            f"{n:07}" for n in range(count)
        ]
