"""The message proposed for a merge, a squash or a pull request."""

import re
from collections.abc import Sequence

from mimoflow_desktop.runtime.record.ledger import WorktreeEntry
from mimoflow_desktop.worktrees.commit_style import DOCUMENT, untyped
from mimoflow_desktop.worktrees.messages import finished, request_as_subject
from mimoflow_desktop.worktrees.summary import branch_changes, summarise

LOOSE_END = re.compile(r"( (?:a|an|and|for|from|in|of|on|the|to|with))+$")


def default_message(found: Sequence[WorktreeEntry]) -> str:
    """It describes the work of these worktrees, in the style of the project's log. Blocks."""
    first, changes = found[0].worktree, branch_changes([entry.worktree for entry in found])
    summaries = summarise([(e.worktree, changes[e.worktree.id]) for e in found if e.worktree.id in changes])
    paths = sorted({file.path for summary in summaries for file in summary.files})
    messages = [_own_message(entry) if entry.worktree.id in changes else "" for entry in found]
    if len(found) == 1:
        return finished(first.git, first.base, messages[0], paths)
    subjects = list(dict.fromkeys(filter(None, (message.partition("\n")[0] for message in messages))))
    body = _bullets(subjects) if len(subjects) > 1 else ""
    return finished(first.git, first.base, f"{_common_subject(found, subjects)}\n\n{body}", paths)


def _own_message(entry: WorktreeEntry) -> str:
    """What an agent wrote for the whole change, or else its first commit's message, with the later subjects.

    A commit of documents alone, such as a plan, does not speak for a change that has code too.
    """
    if entry.message:
        return entry.message
    worktree = entry.worktree
    options = ("--no-merges", "--reverse", "--no-show-signature", "--name-only", "--format=%x00%B%x00")
    log = worktree.git("log", *options, f"{worktree.base}..{worktree.ref}", "--").decode(errors="replace")
    fields = [field.strip() for field in log.split("\0")[1:]]
    commits = zip(fields[::2], fields[1::2], strict=True)
    in_order = sorted(commits, key=lambda commit: all(map(DOCUMENT.search, commit[1].splitlines())))
    lead, *later = dict.fromkeys(message for message, _ in in_order) or [""]
    return lead + "\n\n" + _bullets([message.partition("\n")[0] for message in later])


def _common_subject(found: Sequence[WorktreeEntry], subjects: Sequence[str]) -> str:
    """What their run was asked to do, or the words that all their subjects start with, or the first one."""
    if len(subjects) <= 1:
        return "".join(subjects)
    requests = {entry.request for entry in found}
    if len(requests) == 1 and (asked := request_as_subject(requests.pop())):
        return asked
    shared = []
    for words in zip(*(untyped(subject).split() for subject in subjects), strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    start = LOOSE_END.sub("", " ".join(shared))
    return start if " " in start else f"{subjects[0].rstrip('.')}, and {len(subjects) - 1} more"


def _bullets(subjects: Sequence[str]) -> str:
    return "\n".join(f"- {subject}" for subject in subjects)
