"""Agent types: a role, with its tools and model."""

import re
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.definitions.markdown import definition_files, parse
from mimoflow_desktop.agents.tool_aliases import ALIASES, covers, pattern_of
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json

YES = ("true", "yes", "on")


class AgentType(Struct, frozen=True):
    name: str
    prompt: str = ""
    tools: list[str] | None = None
    model: str | None = None
    read_only: bool = False


GENERAL = AgentType("general")
EXPLORE = AgentType(
    "explore",
    "You investigate, and change nothing. Search widely, read what matters, and report what you found "
    "with paths and line numbers. Say what you looked for and did not find.",
    read_only=True,
)
PLAN = AgentType(
    "plan",
    "You design, and change nothing. Study the code, then give the steps in order, the files that each "
    "touches, and the trade-offs behind your choice.",
    read_only=True,
)
BUILT_IN = {"general": GENERAL, "general-purpose": GENERAL, "explore": EXPLORE, "plan": PLAN}


def find_agent_type(name: str | None, workspace: Path) -> AgentType | None:
    """By its `name` field or its file's name, nearest first. Raises Refused if that file is broken."""
    if name is None:
        return GENERAL
    wanted = name.casefold()
    for file in definition_files("agents", workspace):
        try:
            fields, body = parse(file)
        except Refused:
            if file.stem.casefold() == wanted:
                raise
            continue
        own = str(fields.get("name") or file.stem)
        if wanted in (own.casefold(), file.stem.casefold()):
            model = str(fields.get("model") or "inherit")
            read_only = str(fields.get("readonly")).lower() in YES or fields.get("permissionmode") == "plan"
            return AgentType(own, body, _tools(fields), None if model == "inherit" else model, read_only)
    return BUILT_IN.get(wanted)


def _tools(fields: dict[str, Json]) -> list[str] | None:
    """A list allows tools. `disallowedTools`, and MiMo Code's switches and denials, take some away."""
    given, permission = fields.get("tools", ""), fields.get("permission")
    allowed, banned = None, _names(fields.get("disallowedtools", ""))
    tables = []  # of each tool's name, and whether it is switched on
    if isinstance(given, dict):
        tables.append({name: str(switch).lower() in YES for name, switch in given.items()})
    elif given != "" and "*" not in map(pattern_of, _names(given)):
        allowed = _names(given)
    if isinstance(permission, dict):
        tables.append({name: verdict != "deny" for name, verdict in permission.items()})
        if permission.get("edit") == "deny":
            banned.append("write")
    for switches in tables:
        if not switches.pop("*", True):
            on = [name for name in switches if switches[name]]
            allowed = on if allowed is None else [name for name in allowed if _among(name, on)]
        banned += [name for name in switches if not switches[name]]
    if not banned:
        return allowed
    kept = [name for name in (ALIASES if allowed is None else allowed) if not _among(name, banned)]
    # An entry such as a whole server would bring back a tool of its that was taken away.
    return [name for name in kept if not any(_among(gone, [name]) for gone in banned)]


def _among(entry: str, others: list[str]) -> bool:
    return any(covers(pattern_of(other), pattern_of(entry)) for other in others)


def _names(value: Json) -> list[str]:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return re.findall(r"[^\s,，、(]+", re.sub(r"\([^)]*\)", "", text))
