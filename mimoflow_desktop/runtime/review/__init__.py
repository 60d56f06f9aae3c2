"""Public API for worktrees: `Review` lists and decides on them, and `WorktreeReader` reads one."""

from mimoflow_desktop.runtime.record.ledger import CheckOutcome
from mimoflow_desktop.runtime.review.checks import CheckFailed
from mimoflow_desktop.runtime.review.decisions import Review
from mimoflow_desktop.runtime.review.merges import MergeRequest, MergeResult, last_merged, own_checks
from mimoflow_desktop.runtime.review.queue import Queue, QueueItem, arrange
from mimoflow_desktop.runtime.review.reader import (
    WorktreeReader,
    disk_used,
    files_to_choose,
    proposed_message,
)
from mimoflow_desktop.worktrees.conflicts import Conflicts
from mimoflow_desktop.worktrees.diff import FileChange, Lines, Side
from mimoflow_desktop.worktrees.forecast import Conflict
from mimoflow_desktop.worktrees.git import AT_TERMINAL
from mimoflow_desktop.worktrees.messages import prose
from mimoflow_desktop.worktrees.records import Change, Landing, Mode

__all__ = [
    "AT_TERMINAL",
    "Change",
    "CheckFailed",
    "CheckOutcome",
    "Conflict",
    "Conflicts",
    "FileChange",
    "Landing",
    "Lines",
    "MergeRequest",
    "MergeResult",
    "Mode",
    "Queue",
    "QueueItem",
    "Review",
    "Side",
    "WorktreeReader",
    "arrange",
    "disk_used",
    "files_to_choose",
    "last_merged",
    "own_checks",
    "proposed_message",
    "prose",
]
