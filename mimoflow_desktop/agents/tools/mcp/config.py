"""Reads a project's `.mcp.json`, and fills in the variables of an entry."""

import functools
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import up_to_repository
from mimoflow_desktop.core.settings.tools import McpServer
from mimoflow_desktop.core.values import Json, as_text

LARGEST_FILE = 1 << 20
VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


class ServerEntry(msgspec.Struct, frozen=True):
    """A server as a project or the user declares it."""

    config: McpServer
    folder: Path  # where it runs, in the checkout
    from_project: bool


def project_entries(project: Path) -> tuple[dict[str, ServerEntry], list[str]]:
    """The servers, and what is wrong with the files. The nearest file wins a shared name."""
    entries: dict[str, ServerEntry] = {}
    problems: list[str] = []
    for file in _files(project):
        if file.is_file():
            facts = file.stat()
            configs, faults = _entries(file, facts.st_mtime_ns, facts.st_size)
            entries |= {
                name: ServerEntry(config, file.parent, from_project=True) for name, config in configs.items()
            }
            problems += faults
    return entries, problems


@functools.lru_cache(64)
def _files(project: Path) -> list[Path]:
    return [folder / ".mcp.json" for folder in reversed(up_to_repository(project))]


@functools.lru_cache(64)
def _entries(file: Path, _changed: int, size: int) -> tuple[dict[str, McpServer], list[str]]:
    if size > LARGEST_FILE:
        return {}, [tr("{file} is over 1 MB.", file=file)]
    try:
        entries = _declared(json.loads(file.read_bytes().strip() or "{}"))
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        return {}, [tr("{file} cannot be used: {error}", file=file, error=error)]
    configs, problems = {}, []
    for name, entry in entries.items():
        try:
            configs[name] = msgspec.convert(_tidied(entry), McpServer, strict=False)
        except msgspec.ValidationError as error:
            problem = tr("{file}: the server {name} cannot be used: {error}")
            problems.append(problem.format(file=file, name=name, error=str(error).replace("$.", "")))
    return configs, problems


def _declared(document: Json) -> dict[str, Json]:
    """The entries by name: under `mcpServers`, under VS Code's `servers`, or bare as in a plugin."""
    top = msgspec.convert(document, dict[str, Json])
    key = next((key for key in ("mcpServers", "servers") if key in top), None)
    if key is None:
        return {name: entry for name, entry in top.items() if isinstance(entry, dict)}
    return _without_nulls(msgspec.convert(top[key] or {}, dict[str, Json]))


def _tidied(entry: Json) -> dict[str, Json]:
    """An entry as people write it: `null` leaves a thing out, and a number or a switch stands for text."""
    fields = _without_nulls(msgspec.convert(entry, dict[str, Json]))
    if isinstance(fields.get("args"), list):
        fields["args"] = [as_text(word) for word in fields["args"] if word is not None]
    for table in ("env", "headers"):
        if isinstance(given := fields.get(table) or {}, dict):
            fields[table] = {name: as_text(value) for name, value in _without_nulls(given).items()}
    return fields


def _without_nulls(table: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in table.items() if value is not None}


def moved_to_worktree(config: McpServer, folder: Path, worktree: Path) -> tuple[McpServer, Path]:
    """A server that runs in `folder`, and its folder, for an agent that works in `worktree`. Blocks.

    A folder of the checkout that it names becomes the worktree's. A file that the worktree lacks, such
    as an ignored build or database, stays the checkout's.
    """
    checkout, top = up_to_repository(folder)[-1], up_to_repository(worktree)[-1]
    moved = top / folder.relative_to(checkout)

    def move(word: str) -> str:
        if os.path.isabs(word):  # noqa: PTH117  (unlike Path, os.path takes any text)
            inside = Path(word).is_relative_to(checkout) and os.path.isdir(word)  # noqa: PTH112
            return str(top / Path(word).relative_to(checkout)) if inside else word
        lacking = os.path.isfile(folder / word) and not os.path.exists(moved / word)  # noqa: PTH110, PTH113
        return str(folder / word) if lacking else word

    config = msgspec.structs.replace(
        config,
        command=move(config.command),
        args=[move(word) for word in config.args],
        env={name: move(text) for name, text in config.env.items()},
    )
    return config, moved if moved.is_dir() else worktree


def expanded(config: McpServer, env: Mapping[str, str]) -> McpServer:
    def value(found: re.Match[str]) -> str:
        if found[1] not in env and found[2] is None:
            problem = tr("{variable} is not set, or is a provider's key, which a project cannot read.")
            raise ToolFailed(problem.format(variable=found[1]))
        return env.get(found[1]) or found[2] or ""

    def fill(text: str) -> str:
        return VARIABLE.sub(value, text)

    return msgspec.structs.replace(
        config,
        command=fill(config.command),
        url=fill(config.url),
        args=[fill(word) for word in config.args],
        env={name: fill(text) for name, text in config.env.items()},
        headers={name: fill(text) for name, text in config.headers.items()},
    )
