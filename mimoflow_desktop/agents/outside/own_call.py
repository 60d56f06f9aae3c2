"""A call of an outside agent's own tools, read from the protocol's reports of it."""

import json
import os
import re
import shlex

from mimoflow_desktop.agents.models.outside_agents import FILE_TOOLS, SERVER
from mimoflow_desktop.agents.tool_aliases import respelled
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.files.access import subject_for
from mimoflow_desktop.agents.tools.files.content import digest
from mimoflow_desktop.agents.tools.files.diff import unified_diff
from mimoflow_desktop.agents.tools.tool import RESULT_CHARACTERS
from mimoflow_desktop.agents.tools.toolbox import DIFF_CHARACTERS
from mimoflow_desktop.core.conversation import ToolCall, ToolResult, new_call_id
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, clip, one_line

# Our tools that do the same as each kind of call. The first gives the call its name.
TOOLS = {
    "read": ("read",),
    "search": ("grep", "glob"),
    "edit": ("edit", "write"),
    "delete": ("edit", "write"),
    "move": ("edit", "write"),
    "execute": ("bash",),
    "fetch": ("webfetch", "websearch"),
}
PATH_KEYS = ("path", "filepath", "move_path")
# How agents name a borrowed tool.
BORROWED_NAME = re.compile(rf"(mcp[_.]+)?{SERVER}[_./]+[\w-]+|[\w-]+ \({SERVER} MCP Server\)")


class OwnCall:
    """One call of the agent's own tools, built up from reports of the fields that have changed."""

    def __init__(self, title: str) -> None:
        self.id, self.title = new_call_id(), title
        self.is_borrowed = False  # a call of one of our tools, which the loop approves and runs
        self.asked = self.stored = self.settled = False
        self._fields: dict[str, Json] = {}
        self._diffs: list[Json] = []
        self._previewed_change = ""

    def update(self, fields: Json) -> None:
        known_kind = self._fields.get("kind")
        self._fields |= {name: value for name, value in fields.items() if value}
        if known_kind in TOOLS and self._fields["kind"] == "other":
            self._fields["kind"] = known_kind
        if diffs := [each for each in fields.get("content") or [] if each["type"] == "diff"]:
            self._diffs = diffs
        self.is_borrowed = self.is_borrowed or self._names_our_server()

    def _names_our_server(self) -> bool:
        match self._fields:
            case {"_meta": {"gemini-cli": {"mcp": {"server_name": server}}}}:
                return bool(server == SERVER)
            case {"toolCallId": str(id), "kind": "other"} if id.startswith(f"mcp_{SERVER}_"):
                return True  # Gemini, where it does not ask: it titles the call with its arguments
            case {"_meta": {"is_mcp_tool_call": True}, "rawInput": {"server": server}}:  # Codex
                return bool(server == SERVER)
            case {"name": str(name)}:
                return bool(BORROWED_NAME.fullmatch(name))
        # The model chooses the title of a command, a fetch or an edit, so there a title proves nothing.
        return not self.tool and bool(BORROWED_NAME.fullmatch(self.title))

    @property
    def like_ours(self) -> tuple[str, ...]:
        return TOOLS.get(self._fields.get("kind", ""), ())

    @property
    def tool(self) -> str:
        """The name of our tool that is like it, or "" if none is."""
        return self.like_ours[0] if self.like_ours else ""

    @property
    def input(self) -> dict[str, Json]:
        given = self._fields.get("rawInput")
        return respelled(given) if isinstance(given, dict) else {}

    @property
    def command(self) -> str:
        command: str | list[str] = self.input.get("command") or self._fields.get("title", "")
        return shlex.join(command) if isinstance(command, list) else command

    @property
    def edited_unasked(self) -> bool:
        return self.tool == "edit" and self._fields.get("status") == "completed" and not self.asked

    @property
    def is_over(self) -> bool:
        return self._fields.get("status") in ("completed", "failed")

    @property
    def may_take_long(self) -> bool:
        return self.tool not in FILE_TOOLS

    @property
    def lacks_path(self) -> bool:
        return self.tool in ("read", "edit") and not self.paths()

    def paths(self) -> list[str]:
        """Every file that any part of the report names."""
        files = [respelled(each) for each in self.input.get("files") or [] if isinstance(each, dict)]
        parts = [*self._fields.get("locations", []), *self._diffs, self.input, *files]
        named = (part.get(key) for part in parts for key in PATH_KEYS)
        return list(dict.fromkeys(path for path in named if path and isinstance(path, str)))

    def globbed_folders(self, workdir: WorkDir) -> list[str]:
        """Where a glob's pattern leads, which may be absolute or climb out."""
        pattern = self.input.get("pattern")
        if not isinstance(pattern, str) or self.title.lower().startswith("grep"):
            return []
        fixed = os.path.dirname(re.split(r"[*?[{]", pattern)[0])  # noqa: PTH120  (Path drops a final slash)
        return [str(workdir.folder / path / fixed) for path in self.paths() or ["."]] if fixed else []

    def as_call(self) -> ToolCall:
        shown = self.input
        if paths := self.paths():
            shown = shown | {"path": paths[0]}
        return ToolCall(self.id, self.tool or one_line(self.title, 64), json.dumps(shown, ensure_ascii=False))

    def preview_change(self, workdir: WorkDir) -> str:
        """The diff of an edit that is still to come, which its result then keeps. Blocks."""
        self._previewed_change = self._diff(workdir, upcoming=True)
        return self._previewed_change

    def result(self, workdir: WorkDir) -> ToolResult:
        """What came of the call, as the result of one of our tools. Blocks."""
        blocks = (each.get("content") or {} for each in self._fields.get("content", []))
        text = "\n".join(block["text"] for block in blocks if block.get("text"))
        text = clip(text or as_text(self._fields.get("rawOutput", "")), RESULT_CHARACTERS)
        if self._fields.get("status") != "completed":
            said = text or tr("It reported no result.")
            return ToolResult(self.id, said, failed=True, summary=one_line(text))
        written = (workdir.folder / each["path"] for each in self._diffs)
        seen = {str(path): digest(path.read_bytes()) for path in written if path.is_file()}
        return ToolResult(self.id, text, diff=self._previewed_change or self._diff(workdir), seen=seen)

    def _diff(self, workdir: WorkDir, *, upcoming: bool = False) -> str:
        diffs = []
        for each in self._diffs:
            path = workdir.folder / each["path"]
            old = (each.get("oldText") or "").encode()
            new = (each.get("newText") or "").encode()
            # Agents report only the text that they replace, so an upcoming change is tried on its file.
            if upcoming and path.is_file() and old in (whole := path.read_bytes()):
                if old:
                    new = whole.replace(old, new, -1 if self.input.get("replace_all") else 1)
                old = whole
            diffs.append(unified_diff(subject_for(path, workdir), old or None, new))
        return clip("".join(diffs) or as_text(self.input.get("diff", "")), DIFF_CHARACTERS)
