"""A call of an outside agent's own tools: what it needs, and how it is stored."""

import asyncio
import json
import os
import re
import shlex
from pathlib import Path

from mimoflow_desktop.agents.outside.lending import TITLE
from mimoflow_desktop.agents.outside.rows import FILE_TOOLS, Row
from mimoflow_desktop.agents.permissions.needs import Denied, Need
from mimoflow_desktop.agents.permissions.rules import SEARCH
from mimoflow_desktop.agents.tools.files.access import approve_change, for_reading, for_writing, subject_for
from mimoflow_desktop.agents.tools.files.content import digest
from mimoflow_desktop.agents.tools.files.diff import unified_diff
from mimoflow_desktop.agents.tools.host import ToolHost
from mimoflow_desktop.agents.tools.place import Place
from mimoflow_desktop.agents.tools.shell.commands import WHOLE_NETWORK
from mimoflow_desktop.agents.tools.spellings import respelled
from mimoflow_desktop.agents.tools.tool import RESULT_CHARACTERS
from mimoflow_desktop.agents.tools.toolbox import DIFF_CHARACTERS, Toolbox
from mimoflow_desktop.core.conversation import ToolCall, ToolResult
from mimoflow_desktop.core.values import Json, as_text, clip, one_line

# Our tools that do the same as each kind of call. The first gives the call its name.
TOOLS = {
    "read": ("read",),
    "search": ("grep", "glob"),
    **dict.fromkeys(("edit", "delete", "move"), ("edit", "write")),
    "execute": ("bash",),
    "fetch": ("webfetch", "websearch"),
}
PATH_KEYS = ("path", "filepath", "move_path")


class OwnCall:
    """The protocol reports a call in pieces, each with the fields that have changed."""

    def __init__(self, id: str, first: Json) -> None:
        self.id = id
        self.asked = self.stored = self.settled = False
        self._fields: dict[str, Json] = {}
        self._diffs: list[Json] = []
        self._change = ""  # as it was approved
        self._title = first.get("title") or "tool"

    def update(self, fields: Json) -> None:
        kind = self._fields.get("kind")
        self._fields |= {name: value for name, value in fields.items() if value}
        if kind in TOOLS and self._fields["kind"] == "other":
            self._fields["kind"] = kind
        self._diffs = [each for each in fields.get("content") or [] if each["type"] == "diff"] or self._diffs

    @property
    def is_borrowed(self) -> bool:
        """The model chooses the title of a call of its own, so a title alone proves nothing."""
        # Codex reports every MCP call as one that executes.
        as_mcp = "bash" in self._tools and self._title.startswith("mcp") and "command" not in self._input
        return bool(TITLE.fullmatch(self._title)) and (as_mcp or not self._tools)

    @property
    def edited_unasked(self) -> bool:
        return "edit" in self._tools and self._fields.get("status") == "completed" and not self.asked

    @property
    def is_over(self) -> bool:
        return self._fields.get("status") in ("completed", "failed")

    @property
    def may_take_long(self) -> bool:
        return not set(FILE_TOOLS) & set(self._tools)

    @property
    def lacks_path(self) -> bool:
        return bool({"read", "edit"} & set(self._tools)) and not self._paths()

    def as_call(self) -> ToolCall:
        name = self._tools[0] if self._tools else one_line(self._title, 64)
        shown = self._input | ({"path": paths[0]} if (paths := self._paths()) else {})
        return ToolCall(self.id, name, json.dumps(shown, ensure_ascii=False))

    def result(self, place: Place) -> ToolResult:
        """Blocks."""
        blocks = (each.get("content") or {} for each in self._fields.get("content", []))
        text = "\n".join(block["text"] for block in blocks if block.get("text"))
        text = clip(text or as_text(self._fields.get("rawOutput", "")), RESULT_CHARACTERS)
        if self._fields.get("status") != "completed":
            return ToolResult(self.id, text or "It reported no result.", failed=True, summary=one_line(text))
        written = (place.folder / each["path"] for each in self._diffs)
        seen = {str(path): digest(path.read_bytes()) for path in written if path.is_file()}
        return ToolResult(self.id, text, diff=self._change or self._diff(place), seen=seen)

    async def approve(self, row: Row, toolbox: Toolbox, host: ToolHost) -> bool | None:
        """Raises Denied. Returns whether it may write beyond the root, or None if it writes nothing."""
        place, given, call = toolbox.place, self._input, toolbox.call(self.id, host)
        name = self._tools[0] if self._tools else ""
        if place.read_only and name in ("edit", ""):
            raise Denied(f"This agent is read-only, so it cannot use {self.as_call().name}.")
        if name and not any(map(toolbox.has, self._tools)):
            raise Denied(f"This agent was not given the tool {name}.")
        if self.lacks_path:
            raise Denied(f"{row.name} did not say which file it means by: {one_line(self._title)}")
        if name in ("read", "grep"):
            for path in [*self._paths(), *self._globbed(place)]:
                await for_reading(path, call)
        elif name == "edit":
            paths = dict.fromkeys([await for_writing(path, call) for path in self._paths()])
            self._change = await asyncio.to_thread(self._diff, place, upcoming=True)
            return any([await approve_change(path, self._change, call) for path in paths])
        elif name == "webfetch":
            await host.require(Need("web", as_text(given.get("url") or f"{SEARCH}{given.get('query', '')}")))
        elif name == "bash":
            command = given.get("command") or self._fields.get("title", "")
            command = shlex.join(command) if isinstance(command, list) else command
            # It shares the agent's own sandbox, which has the network and the agent's login.
            await host.require(Need("bash", command, confined=False))
            await host.require(WHOLE_NETWORK)
            return False
        else:
            await host.require(Need("mcp", f"{row.id}/{self._title}", as_text(given, indent=2)))
            return True
        return None

    def ungranted_edits(self, place: Place, host: ToolHost) -> list[str]:
        """The files of the workspace that it names, and that no rule lets it change. Blocks."""
        paths = (Path(os.path.realpath(place.folder / path)) for path in self._paths())
        inside = (subject_for(path, place) for path in paths if path.is_relative_to(place.root))
        return [] if place.in_worktree else [path for path in inside if not host.allows(Need("edit", path))]

    @property
    def _tools(self) -> tuple[str, ...]:
        return TOOLS.get(self._fields.get("kind", ""), ())

    @property
    def _input(self) -> dict[str, Json]:
        given = self._fields.get("rawInput")
        return respelled(given) if isinstance(given, dict) else {}

    def _paths(self) -> list[str]:
        """Every file that any part of the report names."""
        files = [each for each in self._input.get("files") or [] if isinstance(each, dict)]
        parts = [*self._fields.get("locations", []), *self._diffs, self._input, *map(respelled, files)]
        named = (part.get(key) for part in parts for key in PATH_KEYS)
        return list(dict.fromkeys(path for path in named if path and isinstance(path, str)))

    def _globbed(self, place: Place) -> list[str]:
        """The folder that a glob's pattern leads to, which may be absolute or climb out."""
        pattern = self._input.get("pattern")
        if not isinstance(pattern, str) or self._title.lower().startswith("grep"):
            return []
        fixed = os.path.dirname(re.split(r"[*?[{]", pattern)[0])  # noqa: PTH120  (Path drops a final slash)
        return [str(place.folder / path / fixed) for path in self._paths() or ["."]] if fixed else []

    def _diff(self, place: Place, *, upcoming: bool = False) -> str:
        """Agents report only the text that they replace, so an upcoming change is tried on its file."""
        diffs = []
        for each in self._diffs:
            path = place.folder / each["path"]
            old, new = ((each.get(side) or "").encode() for side in ("oldText", "newText"))
            if upcoming and path.is_file() and old in (whole := path.read_bytes()):
                times = -1 if self._input.get("replace_all") else 1
                old, new = whole, whole.replace(old, new, times) if old else new
            diffs.append(unified_diff(subject_for(path, place), old or None, new))
        return clip("".join(diffs) or as_text(self._input.get("diff", "")), DIFF_CHARACTERS)
