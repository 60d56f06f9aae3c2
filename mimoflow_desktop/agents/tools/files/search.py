"""Finds files and lines with ripgrep, for `glob` and `grep`."""

import asyncio
import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, Invocation
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.system import ripgrep

SECONDS = 60
MOST_LINES = 500
COMMON = ("--no-config", "--hidden", "--glob=!.git", "--no-require-git", "--no-messages", "--sort=path")
MOST_STARS = 8  # matching time grows steeply with them
TOKEN = re.compile(r"\*\*/|\*\*|\[!?[^]/]+\]|\\?.", re.S)
MEANING = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


async def search(
    options: list[str], folder: Path, call: Invocation, wanted: Callable[[str], object]
) -> tuple[list[str], bool]:
    """The lines about wanted files, and whether there were more."""
    argv = [await asyncio.to_thread(ripgrep), *COMMON, "--path-separator=/", *options]
    base = folder.relative_to(call.workdir.folder) if folder.is_relative_to(call.workdir.folder) else folder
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
                line = (base / relative).as_posix()
                if is_match:
                    line += f":{text.decode(errors='replace')}"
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


def listing(call: Invocation, lines: list[str], more: bool, *, of_files: bool) -> ToolResult:
    text = "\n".join(lines) or "No matches. Files that git ignores are searched only if path names them."
    if more:
        text += "\n[There are more. Narrow the pattern or the path.]"
        summary = (tr("over {n} files") if of_files else tr("over {n} lines")).format(n=len(lines))
    elif of_files:
        summary = plural(len(lines), tr("1 file"), tr("{n} files"))
    else:
        summary = plural(len(lines), tr("1 line"), tr("{n} lines"))
    return ToolResult(call.id, text, summary=summary)


def matcher(glob: str) -> Callable[[str], object]:
    """A test of paths against a glob. One without a slash matches at any depth, and `!` negates one.

    Ripgrep's own `--glob` would bring back what `.gitignore` leaves out.
    """
    if glob.startswith("!"):
        excluded = matcher(glob[1:])
        return lambda name: not excluded(name)
    if len(re.findall(r"\*+", glob)) > MOST_STARS:
        raise ToolFailed(f"A glob can have at most {MOST_STARS} stars.")
    pieces = [] if "/" in glob else [MEANING["**/"]]
    open_braces = 0
    for token in TOKEN.findall(glob.removeprefix("./")):
        open_braces += {"{": 1, "}": -1}.get(token, 0)
        if token.startswith("[") and len(token) > 1:
            pieces.append(_one_of(token))
        elif token == "," and open_braces:
            pieces.append("|")
        else:
            pieces.append(MEANING.get(token, re.escape(token[-1])))
    try:
        return re.compile("".join(pieces), re.S).fullmatch
    except re.error:
        raise ToolFailed(f"{glob!r} is not a valid glob. Check its braces and brackets.") from None


def _one_of(token: str) -> str:
    """Brackets hold a set of characters, or are part of a name, as in `[id]`."""
    negation = "^" if token.startswith("[!") else ""
    members = re.escape(token[1:-1].removeprefix("!")).replace(r"\-", "-")
    return f"(?:[{negation}{members}]|{re.escape(token)})"
