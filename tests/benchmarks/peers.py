"""The programs that side_by_side.py compares, and how each is made to run a script on the scripted model.

Run this file to install the other two from npm, under $PEERS_DIR or else in the temporary folder.
MiMo Code also needs `rg`. $MIMOFLOW names another build of ours to measure.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PREFIX = Path(os.environ.get("PEERS_DIR") or Path(tempfile.gettempdir(), "peers")).absolute()
PACKAGES = ["@mimo-ai/cli@0.1.15", "@anthropic-ai/claude-code@2.1.358"]
CONCURRENCY = 16  # the peers' default on the largest machines
DUMMY_KEY = "dummy"


@dataclass(frozen=True)
class Job:
    """A script to run, where, and the address of the scripted model."""

    script: Path
    workspace: Path
    home: Path
    url: str
    reuse: bool = False  # the last run's answers, if the program can


@dataclass(frozen=True)
class Launch:
    """How a program is started on a job."""

    argv: list[str]
    env: dict[str, str]
    stdin: str = ""


def locate(program: str) -> Path:
    return Path(shutil.which(program) or sys.exit(f"{program} is not on PATH")).absolute()


def call_workflow_tool(**tool_input: str) -> str:
    """A prompt that makes the main agent call its workflow tool once and then stop."""
    plan = {"id": "main", "steps": [{"tool": "workflow", "input": tool_input}, {"say": "finished"}]}
    escaped = json.dumps(plan).replace("@", r"\u0040")  # so a script's own markers do not nest
    return f"Run this workflow. @@{escaped}@@"


def mimo(job: Job) -> Launch:
    # No flag stops it fetching its plugin kit, which no workload uses: record the kit as present.
    settings = job.home / ".config/mimocode"
    (settings / "node_modules").mkdir(parents=True, exist_ok=True)
    lock = {"packages": {"": {"dependencies": {"@mimo-ai/plugin": "*"}}}}
    (settings / "package-lock.json").write_text(json.dumps(lock))
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{job.url}/v1", "apiKey": DUMMY_KEY},
        "models": {"scripted": {"tool_call": True, "limit": {"context": 200_000, "output": 32_000}}},
    }
    config = {
        "provider": {"local": provider},
        "model": "local/scripted",
        "snapshot": False,
        "share": "disabled",
        "workflow": {"maxConcurrentAgents": CONCURRENCY},
    }
    env = {
        "PATH": f"{os.defpath}:{locate('rg').parent}",  # it downloads ripgrep if it finds none
        "MIMOCODE_CONFIG_CONTENT": json.dumps(config),
        "MIMOCODE_EXPERIMENTAL_WORKFLOW_TOOL": "true",
        "MIMOCODE_DISABLE_AUTOUPDATE": "true",
        "MIMOCODE_DISABLE_MODELS_FETCH": "true",
        "MIMOCODE_DISABLE_LSP_DOWNLOAD": "true",
        "MIMOCODE_DISABLE_PROJECT_CONFIG": "true",
        "MIMOCODE_ENABLE_ANALYSIS": "false",
    }
    binary = PREFIX / "node_modules/@mimo-ai/cli/bin/.mimocode"  # without its Node launcher
    argv = [str(binary), "run", "--pure", "--title", "workload"]
    return Launch(argv, env, call_workflow_tool(operation="run", script=job.script.read_text()))


def claude(job: Job) -> Launch:
    env = {
        "ANTHROPIC_BASE_URL": job.url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # telemetry, error reports and updates
        "CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS": str(CONCURRENCY),
    }
    argv = [str(PREFIX / "node_modules/.bin/claude"), "--print", "--allowedTools", "Workflow,Read,Write"]
    return Launch(argv, env, call_workflow_tool(script=job.script.read_text()))


def mimoflow(job: Job, model: str) -> Launch:
    env = {
        "MIMOFLOW_HOME": str(job.home / "mimoflow"),
        "OPENAI_BASE_URL": f"{job.url}/v1",
        "OPENAI_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": job.url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
    }
    program = locate(os.environ.get("MIMOFLOW") or str(Path(sys.executable).with_name("mimoflow")))
    argv = [str(program), "run", str(job.script), "--workspace", str(job.workspace)]
    argv += ["--model", model, "--allow", "all", "--json"]
    if job.reuse:
        argv += ["--reuse", "last"]
    if job.script.stem != "slow":  # that one measures the default
        argv += ["--max-concurrent", str(CONCURRENCY)]
    return Launch(argv, env)


PEERS: dict[str, Callable[[Job], Launch]] = {
    "mimo": mimo,
    "claude": claude,
    "mimoflow": lambda job: mimoflow(job, "anthropic/scripted"),  # the API that Claude Code speaks
    "mimoflow-chat": lambda job: mimoflow(job, "openai-compatible/scripted"),
}


if __name__ == "__main__":
    PREFIX.mkdir(parents=True, exist_ok=True)
    sys.exit(subprocess.call(["npm", "install", "--prefix", PREFIX, "--no-audit", "--no-fund", *PACKAGES]))
