"""Searches with ripgrep, for `glob` and `grep`."""

import asyncio
import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE

from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, Call, ToolFailed, count
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.system import ripgrep

SECONDS = 60
MOST_LINES = 500
MOST_STARS = 8  # matching time grows steeply with them
COMMON = ("--no-config", "--hidden", "--glob=!.git", "--no-require-git", "--no-messages", "--sort=path")
GLOB_TOKEN = re.compile(r"\*\*/|\*\*|\[!?[^]/]+\]|\\?.", re.S)
GLOB_MEANING = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def matcher(glob: str) -> Callable[[str], object]:
    """ripgrep's own `--glob` would bring back what `.gitignore` leaves out."""
    if glob.startswith("!"):
        excluded = matcher(glob[1:])
        return lambda name: not excluded(name)
    if len(re.findall(r"\*+", glob)) > MOST_STARS:
        raise ToolFailed(f"A glob can have at most {MOST_STARS} stars.")
    pieces, depth = ["" if "/" in glob else "(?:.*/)?"], 0
    for token in GLOB_TOKEN.findall(glob.removeprefix("./")):
        depth += (token == "{") - (token == "}")
        if token.startswith("[") and len(token) > 1:  # it may also be a folder's name, as in `[id]`
            members = re.escape(token[1:-1].removeprefix("!")).replace(r"\-", "-")
            pieces.append(f"(?:[{'^' * token.startswith('[!')}{members}]|{re.escape(token)})")
        else:
            pieces.append("|" if token == "," and depth else GLOB_MEANING.get(token, re.escape(token[-1])))
    try:
        return re.compile("".join(pieces), re.S).fullmatch
    except re.error:
        raise ToolFailed(f"{glob!r} is not a valid glob. Check its braces and brackets.") from None


async def search(
    options: list[str], folder: Path, call: Call, wanted: Callable[[str], object]
) -> tuple[list[str], bool]:
    """The lines about wanted files, and whether there were more."""
    argv = [await asyncio.to_thread(ripgrep), *COMMON, "--path-separator=/", *options]
    base = folder.relative_to(call.place.folder) if folder.is_relative_to(call.place.folder) else folder
    wanted = functools.lru_cache(1)(wanted)
    lines: list[str] = []
    room = PAGE_CHARACTERS
    try:
        async with (
            child_process(argv, cwd=folder, stdin=DEVNULL, stdout=PIPE, stderr=PIPE) as process,
            time_limit(SECONDS),
        ):
            assert process.stdout and process.stderr
            async for raw in process.stdout:
                name, is_match, text = raw.rstrip(b"\r\n").partition(b"\0")
                if not wanted(relative := os.fsdecode(name).removeprefix("./")):
                    continue
                line = (base / relative).as_posix() + (
                    f":{text.decode(errors='replace')}" if is_match else ""
                )
                room -= len(line) + 1
                if room < 0 or len(lines) == MOST_LINES:
                    return lines, True
                lines.append(line)
            complaint = (await process.stderr.read()).decode(errors="replace").strip()
            if await process.wait() > 1 and complaint and not lines:
                raise ToolFailed(complaint)
    except TimeoutError:
        raise ToolFailed(f"The search took over {SECONDS} seconds. Give a narrower path.") from None
    return lines, False


def listing(call: Call, lines: list[str], more: bool, noun: str) -> ToolResult:
    text = "\n".join(lines) or "No matches. Files that git ignores are searched only if path names them."
    advice = "\n[There are more. Narrow the pattern or the path.]" if more else ""
    return ToolResult(call.id, text + advice, summary="over " * more + count(len(lines), noun))
