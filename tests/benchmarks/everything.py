"""Every benchmark but the soak, one after another.

xvfb-run -s "-screen 0 1600x1000x24" uv run python tests/benchmarks/everything.py
"""

import subprocess
import sys
from pathlib import Path

for name in (
    "growth",
    "window",
    "review",
    "editor",
    "environment",
    "tables",
    "tabulate",
    "checkouts",
    "search",
    "worktrees",
    "steering",
):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
