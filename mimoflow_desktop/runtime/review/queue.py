"""The worktrees of a project and what is known of each. Everything here blocks."""

import functools
import itertools
import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished, CallReopened, Failure, WorktreeAssigned
from mimoflow_desktop.runtime.record.ledger import DECIDED, UNDECIDED, WorktreeEntry, entries
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.worktrees import content, retention, scan, staging
from mimoflow_desktop.worktrees.forecast import Conflict, forecast
from mimoflow_desktop.worktrees.git import DAY_S
from mimoflow_desktop.worktrees.merging import apply_change, marked_files
from mimoflow_desktop.worktrees.project import locate
from mimoflow_desktop.worktrees.records import Change
from mimoflow_desktop.worktrees.summary import ChangeSummary, branch_changes, fingerprints, summarise

CheckState = Literal["none", "passed", "failed", "stale"]
ALIKE = 3  # so many with the same change read as one
MECHANICAL_LINES = 5000  # a larger change is not compared with others


@dataclass(eq=False)
class QueueItem:
    entry: WorktreeEntry
    run_title: str
    committed: Change | None  # its branch, if it has one
    summary: ChangeSummary | None = None  # of that, or of its folder once hand edits have been noticed
    markers: list[str] = field(default_factory=list)  # its files with unresolved conflicts
    taken: list[str] = field(default_factory=list)  # the files of its last merge, if that was partial
    unfinished: bool = False
    unjudged: bool = False  # it is a script's own, and that script has yet to complete
    failure: Failure | None = None  # why, if its agent got as far as failing
    retried: bool = False  # its agent has since started afresh in another
    has_rivals: bool = False  # it is one of several attempts at a task, so only one is to be merged
    behind: bool = False  # the user's branch has commits that it lacks
    fingerprint: str = ""
    disk_bytes: int = 0  # once it has been measured

    @property
    def id(self) -> str:
        return self.entry.worktree.id

    @property
    def edited(self) -> bool:
        return bool(self.summary and self.summary.change != self.committed)

    @property
    def partly_merged(self) -> bool:
        return bool(self.entry.landing) and self.entry.state != "merged"

    @property
    def left_unchanged(self) -> bool:
        """Whether its agent was asked for changes, and made none."""
        return bool(self.committed and self.committed.tip == self.entry.asked_tip)

    @property
    def check(self) -> CheckState:
        if not (check := self.entry.check):
            return "none"
        if not self.summary or self.summary.change.tip != check.commit:
            return "stale"
        return "passed" if check.passed else "failed"

    @property
    def sound(self) -> bool:
        """Whether it is finished, with nothing known against it."""
        in_doubt = self.unfinished or self.unjudged or self.retried or self.markers
        settled = self.entry.state == "kept" and not in_doubt
        return settled and bool(self.summary) and not self.left_unchanged and self.check in ("none", "passed")


@dataclass
class Queue:
    repository: str
    branch: str | None
    head: str
    items: list[QueueItem]  # in the order that their scripts asked for them, with those decided lately

    @property
    def waiting(self) -> list[QueueItem]:
        """The worktrees that a person can decide on now."""
        return [item for item in self.items if item.entry.state == "kept"]

    @property
    def undecided(self) -> list[QueueItem]:
        """The waiting worktrees, and those that a run is working in."""
        return [item for item in self.items if item.entry.state in UNDECIDED]


def listed(store: Store, repository: str) -> list[WorktreeEntry]:
    since = time.time() - retention.KEPT_DAYS * DAY_S
    found = entries(store.worktrees, [*UNDECIDED, "replaced", *DECIDED], repository=repository)
    runs = {run_id: at for at, run_id in enumerate(dict.fromkeys(entry.run_id for entry in found))}
    found.sort(key=lambda entry: (runs[entry.run_id], entry.call))
    return [entry for entry in found if entry.state not in DECIDED or entry.decided > since]


def read_queue(store: Store, workspace: Path, earlier: Queue | None = None) -> Queue:
    """Reads a project's queue with a few git processes. What still holds is taken from `earlier`."""
    project = locate(workspace)
    head, found = project.head(), listed(store, project.top)
    runs = map(store.runs.summary, {entry.run_id for entry in found})
    titles = {run.id: run.shown_title for run in runs if run}
    committed = branch_changes([entry.worktree for entry in found])
    items = [
        QueueItem(entry, titles.get(entry.run_id, ""), committed.get(entry.worktree.id)) for entry in found
    ]
    known = {(old.id, old.committed): old for old in earlier.items} if earlier else {}
    latest = {(entry.run_id, entry.call): entry for entry in found}
    tasks = Counter((entry.run_id, entry.task) for entry in latest.values() if entry.task)
    unjudged = _unjudged(store, found)
    for item in items:
        item.unjudged = item.id in unjudged
        item.retried = latest[item.entry.run_id, item.entry.call] is not item.entry
        item.has_rivals = not item.retried and tasks[item.entry.run_id, item.entry.task] > 1
        if item.committed and (old := known.get((item.id, item.committed))):
            item.summary, item.fingerprint = old.summary, old.fingerprint
        if item.entry.state == "kept" and not item.entry.summary:
            _find_ending(store, item)
        if item.partly_merged and (landed := item.entry.landing):
            with suppress(Refused):  # git may have pruned those commits
                item.taken = list(staging.differences(project.git, landed.before, landed.after))
    new = [item for item in items if item.committed and not item.summary]
    summaries = summarise([(item.entry.worktree, committed[item.id]) for item in new])
    for item, summary in zip(new, summaries, strict=True):
        item.summary = summary
    return Queue(project.top, project.branch(), head, items)


def is_outdated(store: Store, queue: Queue) -> bool:
    found, unjudged = listed(store, queue.repository), {item.id for item in queue.items if item.unjudged}
    return found != [item.entry for item in queue.items] or unjudged != _unjudged(store, found)


def _unjudged(store: Store, found: list[WorktreeEntry]) -> set[str]:
    """Scripts' own worktrees whose last run has not completed, so that they may hold a mere trial."""
    own = [entry for entry in found if entry.by_script and entry.state == "kept"]
    last_run = {entry.worktree.id: entry.author[0] if entry.author else entry.run_id for entry in own}
    runs = filter(None, map(store.runs.summary, set(last_run.values())))
    incomplete = {run.id for run in runs if run.status != "completed"}
    return {id for id, run_id in last_run.items() if run_id in incomplete}


def compare(queue: Queue) -> None:
    """Fills in which are alike, which are behind, and which hold conflict markers."""
    kept = {item: item.summary for item in queue.waiting if item.summary}
    if not kept:
        return
    git, sizes = next(iter(kept)).entry.worktree.git, Counter(item.entry.run_id for item in kept)
    small = [item for item, its in kept.items() if its.added + its.removed <= MECHANICAL_LINES]
    new = [item for item in small if not item.fingerprint and sizes[item.entry.run_id] >= ALIKE]
    for item, fingerprint in zip(new, fingerprints(git, [kept[item].change for item in new]), strict=True):
        item.fingerprint = fingerprint
    behind = functools.cache(lambda base: not git.is_ancestor(queue.head, base))
    for item in kept:
        item.behind = behind(item.entry.worktree.base)
        _find_markers(item)


def merge_states(queue: Queue, selected: Collection[str]) -> dict[str, Conflict | None]:
    kept = queue.waiting
    summaries = {item.id: item.summary for item in kept if item.summary and not item.markers}
    states = forecast(kept[0].entry.worktree.git, queue.head, summaries, selected) if kept else {}
    return states | {item.id: Conflict(item.markers) for item in kept if item.markers}


def look(item: QueueItem) -> Change:
    """Reads a worktree's work as it stands, and puts any hand edits into its summary."""
    change = change_of(item.entry)
    if item.entry.state == "kept" and not (item.summary and item.summary.change == change):
        (item.summary,), item.fingerprint = summarise([(item.entry.worktree, change)]), ""
        _find_markers(item)
    return change


def notice_edits(item: QueueItem) -> None:
    """As `look`, but ignores a broken or just discarded worktree, which must not hide the rest of a list."""
    with suppress(Refused, FileNotFoundError):
        look(item)


def measure(item: QueueItem) -> None:
    """Finds its size on disk and any hand edits. Git is spared a folder that nobody has touched."""
    worktree, seen = item.entry.worktree, scan.scan(item.entry.worktree)
    item.disk_bytes, tip = seen.size, item.committed.tip if item.committed else ""
    if item.entry.state == "kept" and not scan.is_unedited(worktree, tip, seen):
        with suppress(Refused, FileNotFoundError):  # as in `notice_edits`
            if look(item) == item.committed:
                scan.note_unedited(worktree, tip, seen)


def change_of(entry: WorktreeEntry) -> Change:
    if entry.state in DECIDED and entry.tip:
        return Change(entry.worktree.base, entry.tip)
    return content.current(entry.worktree)


def since(entry: WorktreeEntry, earlier: Change, now: Change) -> Change:
    """What its agent did between two looks, without what an update brought from the user's branch."""
    return Change(apply_change(entry.worktree.git, now.base, earlier)[0], now.tip)


def attempts_like(item: QueueItem, items: Iterable[QueueItem]) -> list[QueueItem]:
    """The worktrees whose agents one run gave the same task as this one's. Empty if it is the only one."""
    if not item.has_rivals:
        return []
    task = (item.entry.run_id, item.entry.task)
    return [each for each in items if each.has_rivals and (each.entry.run_id, each.entry.task) == task]


def arrange(items: Sequence[QueueItem], conflicted: Collection[str]) -> list[list[QueueItem]]:
    """One run's worktrees: the odd ones first, each alone, then each set that made the same change."""
    plain = [item for item in items if item.sound and item.fingerprint and item.id not in conflicted]
    plain = [item for item in plain if not item.has_rivals]
    counts = Counter(item.fingerprint for item in plain)
    sets = [[item for item in plain if item.fingerprint == key] for key, n in counts.items() if n >= ALIKE]
    grouped = set(itertools.chain(*sets))
    return [[item] for item in items if item not in grouped] + sorted(sets, key=len)


def _find_markers(item: QueueItem) -> None:
    worktree = item.entry.worktree
    if item.summary and (item.entry.conflicted or worktree.sources):
        item.markers = marked_files(worktree, item.summary.change)


def _find_ending(store: Store, item: QueueItem) -> None:
    """How the attempt that worked in it ended, whatever became of later ones."""
    entry = item.entry
    if entry.by_script and not entry.author:
        return
    run_id, call = entry.author or (entry.run_id, entry.call)
    ending, made_for_it = None, False
    for event in store.runs.read(run_id, call=call):
        match event:
            case WorktreeAssigned():
                made_for_it = event.worktree == item.id
            case CallFinished():
                ending = event
            case CallReopened(keep=False) if made_for_it:
                break
            case CallReopened():
                ending = None
    item.failure = ending.failure if ending else None
    item.unfinished = not ending or bool(item.failure)
