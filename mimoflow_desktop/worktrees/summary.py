"""What the review queue shows of each worktree. A few git processes serve any number of them."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from mimoflow_desktop.worktrees.diff import TREE_DIFF, ChangedFile, parse_commits
from mimoflow_desktop.worktrees.git import Git, lines
from mimoflow_desktop.worktrees.records import Change, Worktree

_COUNTED = "summary.json"
_WORDS = ("-U0", "--word-diff=porcelain", "--word-diff-regex=[[:alnum:]_]+|.", "--full-index")
_MARKS = (b"old mode", b"new mode", b"new file", b"deleted file", b"rename from", b"rename to")


class ChangeSummary(Struct, frozen=True):
    change: Change
    files: list[ChangedFile]  # none is marked as generated
    added: int
    removed: int

    @property
    def paths(self) -> set[str]:
        """The changed paths, with both names of a renamed file."""
        return {side.path for file in self.files for side in (file.old, file.new) if side}


def branch_changes(worktrees: Sequence[Worktree]) -> dict[str, Change]:
    """The committed work of one repository's worktrees, by id. One whose branch is gone is left out."""
    tips = worktrees[0].git.resolve(*(worktree.ref for worktree in worktrees)) if worktrees else []
    return {w.id: Change(w.base, tip) for w, tip in zip(worktrees, tips, strict=True) if tip}


def summarise(work: Sequence[tuple[Worktree, Change]]) -> list[ChangeSummary]:
    """Counts the changes of one repository's worktrees. That is slow, so each keeps its last count."""
    found = {pair: summary for pair in work if (summary := _recall(*pair))}
    if new := [pair for pair in work if pair not in found]:
        options, asked = ("--stdin", "--always", "-z", "--raw", "--numstat"), _pairs([c for _, c in new])
        counted = parse_commits(new[0][0].git.fields(*TREE_DIFF, *options, stdin=asked))
        for (worktree, change), files in zip(new, counted, strict=True):
            summary = ChangeSummary(change, files, sum(f.added for f in files), sum(f.removed for f in files))
            found[worktree, change] = summary
            with suppress(OSError, UnicodeError):  # it was freed, or a file's name is not UTF-8
                (worktree.private / _COUNTED).write_bytes(msgspec.json.encode(summary))
    return [found[pair] for pair in work]


def fingerprints(git: Git, changes: Sequence[Change]) -> list[str]:
    """A digest of each change, equal where the same words were taken out and put in, in whichever files."""
    if not changes:
        return []
    output = git(*TREE_DIFF, "--stdin", "--always", "-p", *_WORDS, stdin=_pairs(changes))
    return [_fingerprint(patch) for patch in re.split(rb"(?m)^[0-9a-f]{40,64}$", output)[1:]]


def _recall(worktree: Worktree, change: Change) -> ChangeSummary | None:
    try:
        summary = msgspec.json.decode((worktree.private / _COUNTED).read_bytes(), type=ChangeSummary)
    except (OSError, ValueError, msgspec.MsgspecError):
        return None
    return summary if summary.change == change else None


def _pairs(changes: Sequence[Change]) -> bytes:
    return lines(f"{change.tip} {change.base}" for change in changes)


def _fingerprint(patch: bytes) -> str:
    edits: set[bytes] = set()
    for file in patch.split(b"\ndiff --git ")[1:]:
        header, _, body = file.partition(b"\n@@")
        words = re.findall(rb"(?m)^[-+].*", body)
        marks = _MARKS if words else (*_MARKS, b"index")  # without words, only the same content is the same
        edits.update(words, (line for line in header.split(b"\n") if line.startswith(marks)))
    return hashlib.sha256(b"\0".join(sorted(edits))).hexdigest()[:16]
