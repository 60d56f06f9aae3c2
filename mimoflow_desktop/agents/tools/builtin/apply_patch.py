"""The `apply_patch` tool, which stands in for `edit` with the models that were trained on it."""

import re
from typing import Annotated

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.changing import FileStep, change_files, editable
from mimoflow_desktop.agents.tools.files.patch import FilePatch, parse_patch, patched
from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.values import well_formed

TRAINED_ON_PATCHES = re.compile(r"(?<![a-z0-9])(gpt-(4\.1|[5-9])|codex)", re.I)


class PatchArguments(Struct):
    input: Annotated[str, "The whole patch"]


def prefers_patches(model: str) -> bool:
    """`model` is `provider/name`. Only the name counts, since a provider of one's own can have any."""
    return bool(TRAINED_ON_PATCHES.search(model.partition("/")[2])) and not model.startswith("acp/")


@tool(
    "Change, add, move or delete files. If any hunk does not fit, no file changes. "
    "Give about 3 lines of context, and name the enclosing function after @@ if they occur twice.\n"
    "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def f():\n kept\n-old\n+new\n"
    "*** Add File: c.py\n+line\n*** Delete File: d.py\n*** End Patch",
    reads_only=False,
)
async def apply_patch(call: Invocation, given: PatchArguments) -> ToolResult:
    return await change_files(call, [_step(file) for file in parse_patch(well_formed(given.input))])


def _step(file: FilePatch) -> FileStep:
    def change(before: bytes | None) -> bytes | None:
        if file.action == "Add":
            if before:
                raise ToolFailed(f"{file.path} exists already. Update it, or replace it with write.")
            return patched(b"", file.hunks)
        if before is None:
            raise ToolFailed(f"{file.path} does not exist.")
        if file.action == "Delete":
            return None
        if not file.hunks:
            return before
        added = "".join(line for hunk in file.hunks for line in hunk.lines if line[0] == "+")
        content = editable(file.path, before, added)
        try:
            return patched(content, file.hunks)
        except ToolFailed as error:
            raise ToolFailed(f"No file was changed. In {file.path}: {error}") from None

    return FileStep(file.path, change, whole=file.action == "Delete", move_to=file.move_to)
