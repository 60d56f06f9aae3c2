"""What has become of a run's work since: its worktrees as they stand now, and its follow-ups."""

from collections.abc import Collection
from dataclasses import dataclass, field

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.runtime.record.ledger import DECIDED, UNDECIDED, WorktreeEntry, entries
from mimoflow_desktop.store.store import Store


@dataclass
class Aftermath:
    """A run's worktrees and follow-ups, which go on changing after its record has ended."""

    worktrees: list[WorktreeEntry] = field(default_factory=list)
    follow_ups: list[RunSummary] = field(default_factory=list)

    @property
    def waiting(self) -> list[WorktreeEntry]:
        """The worktrees that can be merged now."""
        return [each for each in self.worktrees if each.state == "kept"]

    @property
    def failing(self) -> list[WorktreeEntry]:
        """The undecided worktrees whose latest check failed."""
        return [each for each in self.worktrees if each.undecided and each.check and not each.check.passed]

    @property
    def half_changed(self) -> list[WorktreeEntry]:
        """The waiting worktrees whose latest follow-up stopped before its agent had finished."""
        return [each for each in self.waiting if each.asked_tip and not each.summary]

    def total_usage(self, run: RunSummary) -> Usage:
        """The run's own, and that of its follow-ups."""
        return sum((each.usage for each in self.follow_ups), run.usage)


def read_aftermaths(store: Store, run_ids: Collection[str]) -> dict[str, Aftermath]:
    """The aftermath of each of these runs, with only its undecided worktrees. Blocks."""
    found = {run_id: Aftermath() for run_id in run_ids}
    for entry in entries(store.worktrees, UNDECIDED):
        if entry.run_id in found:
            found[entry.run_id].worktrees.append(entry)
    for run in store.runs.summaries(parents=run_ids):
        found[run.parent].follow_ups.append(run)
    return found


def read_aftermath(store: Store, run_id: str) -> Aftermath:
    """The aftermath of one run, with its merged and discarded worktrees too. Blocks."""
    worktrees = entries(store.worktrees, UNDECIDED + DECIDED, run=run_id)
    return Aftermath(worktrees, store.runs.summaries(parent=run_id))
