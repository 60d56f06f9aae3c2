"""The one way a tool changes files: proposed, approved, then written if nobody else has meanwhile."""

import asyncio
import os
import stat
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files.access import approve_change, for_writing, subject_for
from mimoflow_desktop.agents.tools.files.content import (
    check_whole_characters,
    digest,
    from_utf8,
    in_lines,
    is_binary,
    is_utf8,
    load,
    other_encoding,
    to_utf8,
)
from mimoflow_desktop.agents.tools.files.diff import unified_diff
from mimoflow_desktop.agents.tools.files.notebook import cells_as_text, with_cells
from mimoflow_desktop.agents.tools.files.recovery import described, described_in_part
from mimoflow_desktop.agents.tools.files.syntax import syntax_warning
from mimoflow_desktop.agents.tools.tool import Invocation
from mimoflow_desktop.core.conversation import FileChange, ToolResult
from mimoflow_desktop.core.paths import write_atomically, write_lock
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.documents import is_document

NOT_UTF8 = "The file is not UTF-8, so this change would garble it. Keep to ASCII with edit, or use iconv."
STALE = "{path} has changed since you last saw it. Read it again, then redo your change."


class FileStep(Struct, frozen=True):
    """What a tool wants done to one file. `change` maps its text, as `read` shows it, to its new text.

    Both are in UTF-8, and None stands for no file.
    """

    path: str
    change: Callable[[bytes | None], bytes | None]
    whole: bool = False  # it keeps nothing of the old content
    move_to: str = ""


class _Proposal(Struct):
    """A file as it is, and as the steps so far would leave it."""

    path: Path
    name: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None  # of the file that is moved here

    def record(self) -> FileChange:
        before, after = (None if each is None else digest(each) for each in (self.before, self.after))
        return FileChange(well_formed(self.name), before, after)


def editable(path: str, content: bytes, added: str) -> bytes:
    """The content, if text can be changed in it and `added` written to it. Raises ToolFailed."""
    if is_binary(content):
        raise ToolFailed(f"{path} is binary, so it cannot be edited.")
    if not added.isascii() and not is_utf8(content):
        raise ToolFailed(NOT_UTF8)
    return content


async def change_files(call: Invocation, steps: list[FileStep]) -> ToolResult:
    """Carries out the steps. It writes nothing until every one fits and is approved."""
    named = dict.fromkeys(given for step in steps for given in (step.path, step.move_to or step.path))
    paths = {given: await for_writing(given, call) for given in named}

    def propose() -> tuple[list[_Proposal], list[FileChange], list[str]]:
        files = _propose(steps, paths, call)
        return files, [file.record() for file in files], [_diff(file) for file in files]

    files, records, diffs = await asyncio.to_thread(propose)
    beyond_root = [
        await approve_change(each.path, diff, call) for each, diff in zip(files, diffs, strict=True)
    ]
    await call.context.before_change(beyond_root=any(beyond_root), files=records)
    done, problem = await to_the_end(lambda: _commit(files, call))
    seen = {
        str(file.path): record.after
        for file, record in zip(files[:done], records, strict=False)
        if record.after
    }
    diff = "".join(diffs[:done])
    if problem:
        text = f"{problem} {described_in_part(records, records[:done])}"
        return ToolResult(call.id, text, failed=True, diff=diff, seen=seen)
    warnings = await asyncio.to_thread(
        lambda: [syntax_warning(file.name, file.before, file.after) for file in files if file.after]
    )
    text = "\n".join(filter(None, [described(records), *warnings]))
    added, removed = (sum(each.count(mark) for each in diffs) for mark in ("\n+", "\n-"))
    return ToolResult(call.id, text, summary=f"+{added - len(files)} −{removed}", diff=diff, seen=seen)


def _propose(steps: list[FileStep], paths: dict[str, Path], call: Invocation) -> list[_Proposal]:
    """Each file as the steps would leave it. Deletions come last, so a move cut short loses nothing."""
    files = {path: _as_it_is(path, given, call) for given, path in paths.items()}
    for step in steps:
        file = files[paths[step.path]]
        is_unread = step.whole and file.before and str(file.path) not in call.seen
        if is_unread and file.path.stat().st_mtime > call.agent_began:
            raise ToolFailed(
                f"{step.path} was written after you began, perhaps by another agent. Read it first."
            )
        file.after = _changed(step, file)
        target = files[paths[step.move_to or step.path]]
        if target is not file:
            if target.after is not None:
                raise ToolFailed(f"{step.move_to} exists already, so {step.path} cannot be moved there.")
            target.after, file.after = file.after, None
            target.mode = None if file.before is None else stat.S_IMODE(file.path.stat().st_mode)
        if file.after is None and (call.workdir.folder / step.path).is_symlink():
            raise ToolFailed(f"{step.path} is a link. Delete or move it with a command.")
    return sorted(files.values(), key=lambda file: file.after is None)


def _as_it_is(path: Path, given: str, call: Invocation) -> _Proposal:
    before = load(path, call)
    if before is not None and call.seen.get(str(path)) not in (None, digest(before)):
        raise ToolFailed(STALE.format(path=given))
    if before is not None and not os.access(path, os.W_OK):
        raise ToolFailed(f"{given} is a read-only file.")
    return _Proposal(path, subject_for(path, call.workdir), before, before)


def _changed(step: FileStep, file: _Proposal) -> bytes | None:
    """The step's change, made to the file's text and put back into the form that the file has."""
    content = file.after
    if content is None:
        return step.change(None)
    cells, encoding = cells_as_text(file.path, content), other_encoding(content)
    old = cells or to_utf8(content, encoding)
    new = step.change(old)
    if new is None or new == old:
        return new and content
    if is_document(content):
        raise ToolFailed(f"{step.path} is a binary document, which writing text would destroy.")
    if cells and not (step.whole and new.lstrip().startswith(b"{")):
        return with_cells(content, cells, new)
    after = from_utf8(new, content, encoding)
    if not step.whole:
        check_whole_characters(content, after, encoding)
    return after


def _diff(file: _Proposal) -> str:
    def text(content: bytes | None) -> bytes | None:
        if not content:
            return content
        utf8 = to_utf8(content, other_encoding(content))
        return b"(binary)\n" if is_binary(utf8) else cells_as_text(file.path, content) or in_lines(utf8)

    return unified_diff(file.name, text(file.before), text(file.after))


def _commit(files: list[_Proposal], call: Invocation) -> tuple[int, str]:
    """How many of the files were written, and why no more were. Raises if none was."""

    def check(file: _Proposal) -> None:
        # Approval takes time, in which another agent may write the file or put a link in its way.
        if Path(os.path.realpath(file.path)) != file.path or load(file.path, call) != file.before:
            raise ToolFailed(STALE.format(path=file.name))

    for file in files[1:]:
        check(file)
    for done, file in enumerate(files):
        try:
            with write_lock(file.path):
                check(file)
                if file.after is None:
                    file.path.unlink(missing_ok=True)
                else:
                    write_atomically(file.path, file.after)
                    if file.mode is not None:
                        file.path.chmod(file.mode)
        except (OSError, ToolFailed) as error:
            if not done:
                raise
            return done, str(error)
    return len(files), ""
