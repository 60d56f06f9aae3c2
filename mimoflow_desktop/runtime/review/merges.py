"""A merge in Review: what was asked for, its checks, its proposed message, and its landing."""

import asyncio
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mimoflow_desktop.runtime import intents
from mimoflow_desktop.runtime.context.resources import Resources
from mimoflow_desktop.runtime.intents import Merging
from mimoflow_desktop.runtime.record.ledger import KEPT, WorktreeEntry, entries, must_be
from mimoflow_desktop.runtime.review.checks import Checker, CheckFailed, Progress
from mimoflow_desktop.runtime.review.reconcile import options_of
from mimoflow_desktop.store.worktrees import WorktreeStore
from mimoflow_desktop.worktrees import landing, our_commits
from mimoflow_desktop.worktrees.combination import Combination, PlannedCommit
from mimoflow_desktop.worktrees.committing import wants_merge_commits
from mimoflow_desktop.worktrees.messages import DOCUMENT, in_project_style, request_as_subject, untyped
from mimoflow_desktop.worktrees.records import Landing, MergeMode
from mimoflow_desktop.worktrees.summary import branch_changes, summarise

LOOSE_END = re.compile(r"( (?:a|an|and|for|from|in|of|on|the|to|with))+$")


@dataclass
class MergeRequest:
    ids: Sequence[str]
    mode: MergeMode = "merge"
    message: str = ""
    files: Collection[str] | None = None  # only these, of one worktree, which then stays in the queue
    checks: Sequence[str] | None = None  # None: their own, if there are several worktrees
    keep_commits: bool = False  # of a "merge", where each worktree would otherwise give one commit


@dataclass
class MergeResult:
    landing: Landing
    checks: Sequence[str]  # all passed on the combined result
    remarks: list[str]  # on what is left for the user to do
    set_aside: str  # where the worktrees' ignored files are, if they had any of their own


def own_checks(found: Sequence[WorktreeEntry]) -> list[str]:
    return list(dict.fromkeys(entry.check.command for entry in found if entry.check))


def last_merged(found: Sequence[WorktreeEntry]) -> list[WorktreeEntry]:
    """The worktrees of the latest merge that has not been undone.

    A discard makes a partial merge final, since `decided` then no longer says when that was.
    """
    merged = [entry for entry in found if entry.landing and entry.state != "discarded"]
    latest = max(merged, key=lambda entry: entry.decided, default=None)
    return [entry for entry in merged if latest and entry.landing == latest.landing]


async def check_result(
    resources: Resources,
    wanted: MergeRequest,
    found: Sequence[WorktreeEntry],
    commit: str,
    progress: Progress,
) -> Sequence[str]:
    """Runs a merge's checks on `commit`, each with the permissions of the first run that had it."""
    commands = wanted.checks
    if commands is None:
        commands = own_checks(found) if len(found) > 1 else []
    owners = {entry.check.command: entry for entry in reversed(found) if entry.check}
    by_run: dict[str, list[str]] = {}
    for command in commands:
        by_run.setdefault(owners.get(command, found[0]).run_id, []).append(command)
    for run_id, own in by_run.items():
        checker = Checker(resources, await asyncio.to_thread(options_of, resources.store, run_id), progress)
        async with checker.scratch(owners.get(own[0], found[0]).worktree, commit) as scratch:
            for command in own:
                if not (outcome := await checker.run(scratch, command)).passed:
                    raise CheckFailed(outcome)
    return commands


def land(
    store: WorktreeStore, wanted: MergeRequest, found: Sequence[WorktreeEntry], combination: Combination
) -> Landing:
    """Brings the combined work into the checkout. Settling its intent clears the worktrees away. Blocks."""
    tips = combination.tips
    for id in tips:
        must_be(entries(store, id=id)[0], KEPT)
    if series := _series(wanted, found, combination):
        combination = replace(combination, series=series)
    return landing.land(
        combination,
        "" if series else wanted.message or default_message(found),
        lambda move: intents.record(Merging(list(tips), tips, not wanted.files, move)),
    )


def can_fold(found: Sequence[WorktreeEntry], branch: str | None) -> bool:
    """Whether each may become one commit: all their commits are ours, and git's settings allow it."""
    worktrees = [entry.worktree for entry in found]
    git = worktrees[0].git
    forbidden = wants_merge_commits(git, branch) or git.is_set("merge.verifySignatures")
    return not (forbidden or any(map(our_commits.has_others, worktrees)))


def _series(
    wanted: MergeRequest, found: Sequence[WorktreeEntry], combination: Combination
) -> tuple[PlannedCommit, ...]:
    """One commit for each worktree, or none if this merge is of another kind."""
    needs_merge_commit = wanted.message and len(found) > 1  # to carry the one message
    if wanted.mode != "merge" or wanted.keep_commits or needs_merge_commit:
        return ()
    if not can_fold(found, combination.branch):
        return ()
    return tuple(
        PlannedCommit(files, wanted.message or default_message([entry]))
        for entry in found
        if (files := combination.stages.get(entry.worktree.id))
    )


def default_message(found: Sequence[WorktreeEntry]) -> str:
    """A commit message for the work of these worktrees, in the style of the project's log. Blocks."""
    first, changes = found[0].worktree, branch_changes([entry.worktree for entry in found])
    summaries = summarise([(e.worktree, changes[e.worktree.id]) for e in found if e.worktree.id in changes])
    paths = sorted({file.path for summary in summaries for file in summary.files})
    messages = [_own_message(entry) if entry.worktree.id in changes else "" for entry in found]
    if len(found) == 1:
        return in_project_style(first.git, first.base, messages[0], paths)
    subjects = list(dict.fromkeys(filter(None, (message.partition("\n")[0] for message in messages))))
    body = _bullets(subjects) if len(subjects) > 1 else ""
    return in_project_style(first.git, first.base, f"{_common_subject(found, subjects)}\n\n{body}", paths)


def _own_message(entry: WorktreeEntry) -> str:
    """What an agent wrote for the whole change, or else its first commit's message, with the later subjects.

    A commit of documents alone, such as a plan, does not speak for a change that has code too. One
    that only names its files speaks for it only if there is no other.
    """
    if entry.message:
        return entry.message
    worktree = entry.worktree
    options = ("--no-merges", "--reverse", "--no-show-signature", "--name-only", "--format=%x00%H%x00%B%x00")
    log = worktree.git("log", *options, f"{worktree.base}..{worktree.ref}", "--").decode(errors="replace")
    fields = [field.strip() for field in log.split("\0")[1:]]
    found = list(zip(fields[::3], fields[1::3], fields[2::3], strict=True))
    kinds = our_commits.kinds(worktree)
    described = [commit for commit in found if kinds.get(commit[0], "described") == "described"]
    if len(found) > 1 and not described:
        return request_as_subject(entry.request)
    commits = [(message, paths) for _, message, paths in described or found]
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
