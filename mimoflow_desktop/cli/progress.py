"""Shows a live run on stderr."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice

from mimoflow_desktop.cli.common import harmless, warn
from mimoflow_desktop.cli.summaries import agents_of, spending
from mimoflow_desktop.runtime import AgentNode, RunUpdate, RunView, TranscriptLine, notice_of

PREFIXES = {"phase": "== ", "log": "   ", "error": "!! "}
SHOWN_AGENTS = 8
FRAME_S = 0.2


def transcript_line(line: TranscriptLine) -> str:
    return PREFIXES[line.kind] + line.text


def print_events(change: RunUpdate) -> None:
    for event in change.events:
        if notice := notice_of(change.view, event):
            print(json.dumps(notice), file=sys.stderr, flush=True)


@asynccontextmanager
async def showing(view: RunView) -> AsyncIterator[None]:
    """The transcript as it grows and, on a terminal, the agents at work below it."""
    shown = view.log_start

    def new_lines() -> str:
        nonlocal shown
        lines, shown = view.log[shown:], len(view.log)
        return "\n".join(map(transcript_line, lines))

    async def plain() -> None:
        while True:
            if lines := new_lines():
                warn(lines)
            await asyncio.sleep(FRAME_S)

    async def animated() -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
            while True:
                if lines := new_lines():
                    live.console.print(Text(harmless(lines)))
                live.update(Text(harmless(_board(view)), no_wrap=True, overflow="ellipsis"), refresh=True)
                await asyncio.sleep(FRAME_S)

    task = asyncio.create_task(animated() if sys.stderr.isatty() else plain())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
        if lines := new_lines():
            warn(lines)


def _board(view: RunView) -> str:
    run, now = view.summary(), time.time()
    working = islice((agent for agent in view.agents.values() if agent.status == "running"), SHOWN_AGENTS)
    rows = [f"   {agent.seconds(now):4.0f}s  {agent.label}  ({_activity(agent)})" for agent in working]
    return "\n".join([*rows, f"{agents_of(run)} · {view.seconds(now):.0f} s · {spending(run.usage)}"])


def _activity(agent: AgentNode) -> str:
    if agent.wait:
        return agent.wait.why.replace("-", " ")
    return f"{agent.tool} {agent.subject}".strip() if agent.doing == "tool" else "thinking"
