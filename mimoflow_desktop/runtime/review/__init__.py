"""Public API for worktrees: `Review` lists and decides on them, and `WorktreeReader` reads one."""

from mimoflow_desktop.runtime.record.ledger import CheckOutcome
from mimoflow_desktop.runtime.review.checks import CheckFailed
from mimoflow_desktop.runtime.review.clearing import Clearing, Old, OldFolder, clear_out, find_old
from mimoflow_desktop.runtime.review.decisions import Review
from mimoflow_desktop.runtime.review.merges import MergeRequest, MergeResult, last_merged, own_checks
from mimoflow_desktop.runtime.review.queue import Queue, QueueItem, arrange, attempts_like
from mimoflow_desktop.runtime.review.reader import (
    WorktreeReader,
    disk_used,
    files_to_choose,
    proposed_message,
    separate_subjects,
)
from mimoflow_desktop.worktrees.diff import ChangedFile, FileSide, Lines
from mimoflow_desktop.worktrees.forecast import Conflict
from mimoflow_desktop.worktrees.git import AT_TERMINAL
from mimoflow_desktop.worktrees.merging import ConflictError
from mimoflow_desktop.worktrees.messages import prose
from mimoflow_desktop.worktrees.records import Change, Landing, MergeMode

__all__ = [
    "AT_TERMINAL",
    "Change",
    "ChangedFile",
    "CheckFailed",
    "CheckOutcome",
    "Clearing",
    "Conflict",
    "ConflictError",
    "FileSide",
    "Landing",
    "Lines",
    "MergeMode",
    "MergeRequest",
    "MergeResult",
    "Old",
    "OldFolder",
    "Queue",
    "QueueItem",
    "Review",
    "WorktreeReader",
    "arrange",
    "attempts_like",
    "clear_out",
    "disk_used",
    "files_to_choose",
    "find_old",
    "last_merged",
    "own_checks",
    "proposed_message",
    "prose",
    "separate_subjects",
]
