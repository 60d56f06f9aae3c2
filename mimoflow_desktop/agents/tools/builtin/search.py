"""The `glob` and `grep` tools, which find files and lines with ripgrep."""

import asyncio
import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Annotated

from msgspec import Struct

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.access import for_reading
from mimoflow_desktop.agents.tools.files.content import has_cr_ends, in_lines
from mimoflow_desktop.agents.tools.tool import PAGE_CHARACTERS, Invocation, tool
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.system import ripgrep
from mimoflow_desktop.core.values import well_formed

LONGEST_PATTERN = 20_000
MOST_CONTEXT = 20
LINE_FORM = (
    "--null", "--with-filename", "--line-number", "--max-columns=400", "--max-columns-preview",
    "--no-context-separator",
)  # fmt: skip
SECONDS = 60
MOST_LINES = 500
COMMON = ("--no-config", "--hidden", "--glob=!.git", "--no-require-git", "--no-messages", "--sort=path")
MOST_STARS = 8  # matching time grows steeply with them
TOKEN = re.compile(r"\*\*/|\*\*|\[!?[^]/]+\]|\\?.", re.S)
MEANING = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


class GlobArguments(Struct):
    pattern: str
    path: Annotated[str, "Folder to search"] = "."


@tool(
    "Find files by name, such as src/**/*.{ts,tsx}. A pattern without a slash matches at any depth. "
    "Skips what git ignores."
)
async def glob(call: Invocation, given: GlobArguments) -> ToolResult:
    # Starting at the pattern's plain folders is quicker, and reaches into ignored ones when they are named.
    found = re.match(r"[^*?[{!]*/", given.pattern)
    plain = found[0] if found else ""
    start = str(Path(given.path, plain))
    folder = await for_reading(start, call)
    if not folder.is_dir():
        raise ToolFailed(f"There is no folder {start}.")
    rest = given.pattern.removeprefix(plain) or "**"
    matches = _matcher(f"./{rest}" if plain else rest)
    lines, more = await _search(["--files"], ".", folder, call, matches)
    return _listing(call, lines, more, of_files=True)


class GrepArguments(Struct):
    pattern: str
    path: Annotated[str, "File or folder to search"] = "."
    glob: Annotated[str, "Only these files, such as *.py"] = ""
    ignore_case: bool = False
    context: Annotated[int, "Lines to show around each match"] = 0
    files_only: Annotated[bool, "List only the files that match"] = False


@tool(
    "Search file contents with a ripgrep regular expression. Gives path:line:text. "
    "Skips what git ignores, and secret files."
)
async def grep(call: Invocation, given: GrepArguments) -> ToolResult:
    target = await for_reading(given.path, call)
    if not (target.is_dir() or target.is_file()):
        raise ToolFailed(f"There is no file or folder {given.path}.")
    options = _options(given)
    if target.is_file():
        lines, more = await _search(options, f"./{target.name}", target.parent, call, bool)
    else:
        matches = _matcher(given.glob or "**")
        lines, more = await _search(
            options, ".", target, call, lambda name: matches(name) and not is_secret(target / name)
        )
    return _listing(call, lines, more, of_files=given.files_only)


def _options(given: GrepArguments) -> list[str]:
    if "\0" in given.pattern or len(given.pattern) > LONGEST_PATTERN:
        raise ToolFailed(
            f"A pattern cannot hold a NUL character or more than {LONGEST_PATTERN:,} characters."
        )
    options = ["--crlf", "--engine=auto", f"--regexp={well_formed(given.pattern)}"]
    if given.ignore_case:
        options.append("--ignore-case")
    if given.files_only:
        return [*options, "--files-with-matches"]
    return [*options, *LINE_FORM, f"--context={min(max(given.context, 0), MOST_CONTEXT)}"]


async def _search(
    options: list[str], where: str, folder: Path, call: Invocation, wanted: Callable[[str], object]
) -> tuple[list[str], bool]:
    """The lines about wanted files, and whether there were more."""
    argv = [await asyncio.to_thread(ripgrep), *COMMON, "--path-separator=/", *options]
    base = folder.relative_to(call.workdir.folder) if folder.is_relative_to(call.workdir.folder) else folder
    wanted = functools.lru_cache(1)(wanted)
    lines: list[str] = []
    room = PAGE_CHARACTERS
    try:
        async with (
            child_process([*argv, where], cwd=folder, stdout=PIPE, stderr=PIPE) as process,
            time_limit(SECONDS),
        ):
            assert process.stdout and process.stderr
            async for raw in process.stdout:
                name, is_match, text = raw.rstrip(b"\r\n").partition(b"\0")
                if not wanted(relative := os.fsdecode(name).removeprefix("./")):
                    continue
                may_end_in_cr = text.startswith(b"1:") and b"\r" in text
                for each in (may_end_in_cr and await _by_cr_lines(argv, folder / relative)) or [text]:
                    line = (base / relative).as_posix()
                    if is_match:
                        line += f":{each.decode(errors='replace')}"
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


async def _by_cr_lines(argv: list[str], file: Path) -> list[bytes]:
    """The matches in a file whose lines end in CR alone, which ripgrep takes for one line."""
    if not has_cr_ends(content := await asyncio.to_thread(file.read_bytes)):
        return []
    async with child_process([*argv, "-"], stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        found, _ = await process.communicate(in_lines(content))
    return re.findall(rb"\0(.*?)\r?\n", found)


def _listing(call: Invocation, lines: list[str], more: bool, *, of_files: bool) -> ToolResult:
    text = "\n".join(lines) or "No matches. Files that git ignores are searched only if path names them."
    if more:
        text += "\n[There are more. Narrow the pattern or the path.]"
        summary = (tr("over {n} files") if of_files else tr("over {n} lines")).format(n=len(lines))
    elif of_files:
        summary = plural(len(lines), tr("1 file"), tr("{n} files"))
    else:
        summary = plural(len(lines), tr("1 line"), tr("{n} lines"))
    return ToolResult(call.id, text, summary=summary)


def _matcher(glob: str) -> Callable[[str], object]:
    """A test of paths against a glob. One without a slash matches at any depth, and `!` negates one.

    Ripgrep's own `--glob` would bring back what `.gitignore` leaves out.
    """
    if glob.startswith("!"):
        excluded = _matcher(glob[1:])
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
