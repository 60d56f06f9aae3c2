"""Reads the changes in a worktree for a reviewer: its files, their diffs and their content."""

from collections.abc import Callable, Sequence

from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.runtime.review import queue
from mimoflow_desktop.runtime.review.merges import can_fold, default_message
from mimoflow_desktop.runtime.review.queue import QueueItem
from mimoflow_desktop.worktrees import diff
from mimoflow_desktop.worktrees.diff import ChangedFile, FileDiff, FileSide, Lines
from mimoflow_desktop.worktrees.messages import DOCUMENT
from mimoflow_desktop.worktrees.records import Change
from mimoflow_desktop.worktrees.scan import scan


class WorktreeReader:
    def __init__(self, item: QueueItem) -> None:
        self._item, self._worktree = item, item.entry.worktree

    async def current(self) -> Change:
        """The work as it stands. Any hand edits go into the item's summary."""
        return await cancellable(queue.look, self._item)

    async def notice_edits(self) -> None:
        """Puts any hand edits into the item's summary, and ignores a worktree that cannot be read."""
        await cancellable(queue.notice_edits, self._item)

    async def since(self, earlier: Change, now: Change) -> Change:
        """What the agent did between two looks."""
        return await cancellable(queue.since, self._item.entry, earlier, now)

    async def files(self, change: Change, ignore_whitespace: bool) -> list[ChangedFile]:
        """The files that a change touches, in the order for reading."""
        summary = self._item.summary
        if summary and summary.change == change and not ignore_whitespace:
            files = summary.files
        else:
            files = await cancellable(diff.changed_files, self._worktree, change, ignore_whitespace)
        return await cancellable(diff.for_reading, self._worktree, files)

    def sizes(self, file: ChangedFile) -> Sequence[int]:
        """The bytes in each side that the file has. Blocks."""
        return diff.sizes(self._worktree, file)

    def content(self, side: FileSide) -> bytes:
        """One side of a file. Blocks."""
        return diff.side_bytes(self._worktree, side)

    def diff(
        self, file: ChangedFile, ignore_whitespace: bool, early: Callable[[Lines, Lines], None]
    ) -> FileDiff:
        """A file's lines and hunks. `early` is given the lines before they are compared. Blocks."""
        return diff.file_diff(self._worktree, file, ignore_whitespace, early)


async def disk_used(items: Sequence[QueueItem]) -> int:
    """The bytes that these worktrees' folders take."""
    return await cancellable(lambda: sum(scan(item.entry.worktree).size for item in items))


async def proposed_message(items: Sequence[QueueItem]) -> str:
    """The commit message that a merge of these worktrees gets by default."""
    return await cancellable(default_message, [item.entry for item in items])


async def separate_subjects(items: Sequence[QueueItem], branch: str | None, most: int) -> list[str]:
    """The subjects of the first `most` commits, at one a worktree, or none if they keep their commits."""

    def subjects() -> list[str]:
        found = [item.entry for item in items]
        if not can_fold(found, branch):
            return []
        return [default_message([entry]).partition("\n")[0] for entry in found[:most]]

    return await cancellable(subjects)


async def files_to_choose(items: Sequence[QueueItem]) -> list[str]:
    """Notices any hand edits before a merge, and gives the files of a single worktree, code first."""
    for item in items:
        await WorktreeReader(item).current()
    summary = items[0].summary
    paths = [file.path for file in summary.files] if summary and len(items) == 1 else []
    return sorted(paths, key=lambda path: bool(DOCUMENT.search(path)))
