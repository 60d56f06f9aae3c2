"""Reads a project's `.mcp.json`, and fills in the variables of an entry."""

import functools
import json
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from mimoflow_desktop.agents.tools.tool import ToolFailed
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import up_to_repository
from mimoflow_desktop.core.settings.tools import McpServer
from mimoflow_desktop.core.values import Json

LARGEST_FILE = 1 << 20
VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


class Entry(msgspec.Struct, frozen=True):
    config: McpServer
    folder: Path  # where it runs
    from_project: bool


def project_entries(project: Path) -> tuple[dict[str, Entry], list[str]]:
    """The servers, and what is wrong with the files. The nearest file wins a shared name."""
    entries: dict[str, Entry] = {}
    problems: list[str] = []
    for file in _files(project):
        if file.is_file():
            facts = file.stat()
            configs, faults = _entries(file, facts.st_mtime_ns, facts.st_size)
            entries |= {
                name: Entry(config, file.parent, from_project=True) for name, config in configs.items()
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
        entries = msgspec.convert(json.loads(file.read_bytes()), _File).mcpServers
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        return {}, [tr("{file} cannot be used: {error}", file=file, error=error)]
    configs, problems = {}, []
    for name, entry in entries.items():
        try:
            configs[name] = msgspec.convert(entry, McpServer)
        except msgspec.ValidationError as error:
            problem = tr("{file}: the server {name} cannot be used: {error}")
            problems.append(problem.format(file=file, name=name, error=str(error).replace("$.", "")))
    return configs, problems


class _File(msgspec.Struct):
    mcpServers: dict[str, Json]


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
