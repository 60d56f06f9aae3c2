"""The one way a tool changes a file: proposed, approved, then written if nobody else has meanwhile."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from mimoflow_desktop.agents.tools.files.access import approve_change, for_writing, subject_for
from mimoflow_desktop.agents.tools.files.content import digest, in_lines, load
from mimoflow_desktop.agents.tools.files.diff import unified_diff
from mimoflow_desktop.agents.tools.files.encoding import from_utf8, other_encoding, to_utf8
from mimoflow_desktop.agents.tools.tool import Call, ToolFailed
from mimoflow_desktop.core.conversation import FileChange, ToolResult
from mimoflow_desktop.core.paths import write_atomically, write_lock
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.documents import is_document

NOT_UTF8 = "The file is not UTF-8, so this change would garble it. Keep to ASCII with edit, or use iconv."


async def change_file(
    call: Call, given: str, change: Callable[[bytes | None], bytes], *, whole: bool = False
) -> ToolResult:
    """`change` gets the content in UTF-8, or None for a new file. With `whole`, it keeps nothing of that."""
    path = await for_writing(given, call)
    name = subject_for(path, call.place)
    stale = ToolFailed(f"{given} has changed since you last saw it. Read it again, then redo your change.")

    def propose() -> tuple[bytes | None, bytes, str, FileChange]:
        before = load(path, call)
        if before is not None and call.seen.get(str(path)) not in (None, digest(before)):
            raise stale
        if whole and before and str(path) not in call.seen and path.stat().st_mtime > call.agent_began:
            raise ToolFailed(f"{given} was written after you began, perhaps by another agent. Read it first.")
        if before is not None and not os.access(path, os.W_OK):
            raise ToolFailed(f"{given} is a read-only file.")
        if before and is_document(before):
            raise ToolFailed(f"{given} is a binary document, which writing text would destroy.")
        encoding = other_encoding(before or b"")
        old = before and to_utf8(before, encoding)
        new = change(old)
        after = from_utf8(new, before or b"", encoding)
        intended = FileChange(well_formed(name), None if before is None else digest(before), digest(after))
        return before, after, unified_diff(name, old and in_lines(old), in_lines(new)), intended

    def commit() -> None:
        # Approval takes time, in which another agent may write the file or put a link in its way.
        with write_lock(path):
            if Path(os.path.realpath(path)) != path or load(path, call) != before:
                raise stale
            write_atomically(path, after)

    before, after, diff, intended = await asyncio.to_thread(propose)
    beyond_root = await approve_change(path, diff, call)
    await call.host.before_change(beyond_root=beyond_root, files=[intended])
    await to_the_end(commit)
    added, removed = diff.count("\n+") - 1, diff.count("\n-")
    text = f"{'Created' if before is None else 'Changed'} {given}."
    return ToolResult(
        call.id, text, summary=f"+{added} −{removed}", diff=diff, seen={str(path): digest(after)}
    )
