"""Whether worktrees would merge cleanly, worked out without touching the checkout."""

from collections.abc import Collection

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.merging import merge_each
from mimoflow_desktop.worktrees.project import locate, snapshot
from mimoflow_desktop.worktrees.staging import differences, folders_of
from mimoflow_desktop.worktrees.summary import ChangeSummary


class Conflict(Struct, frozen=True):
    files: list[str]
    others: list[str] = []  # the ids of the selected worktrees it conflicts with; none: the user's branch
    uncommitted: bool = False  # it builds on the user's uncommitted changes, and applies cleanly to those


def forecast(
    git: Git, head: str, summaries: dict[str, ChangeSummary], selected: Collection[str] = ()
) -> dict[str, Conflict | None]:
    """Each worktree's conflict, by id. Each is tried on `head`, then on the selected ones before it.

    One that is not selected is tried on all that are.
    """
    alone = dict(zip(summaries, merge_each(git, [(head, s.change) for s in summaries.values()]), strict=True))
    found = {id: Conflict(merged.conflicts) if merged.conflicts else None for id, merged in alone.items()}
    found |= _on_uncommitted_work(git, head, summaries)
    clean = [id for id in found if not found[id]]
    chosen = {id for id in clean if id in selected}
    shared = _sharing_paths({id: summaries[id] for id in clean}, chosen)
    onto, taken, clashes = head, [], {}
    for id in (id for id in shared if id in chosen):
        (merged,) = merge_each(git, [(onto, summaries[id].change)])
        if merged.conflicts:
            clashes[id] = merged.conflicts
        else:
            onto = git.commit(merged.tree, [onto, summaries[id].change.tip], "Forecast", at=0)
            taken.append(id)
    rest = [id for id in shared if id not in chosen]
    for id, merged in zip(rest, merge_each(git, [(onto, summaries[id].change) for id in rest]), strict=True):
        if merged.conflicts:
            clashes[id] = merged.conflicts
    return found | _blame(git, summaries, clashes, taken)


def _on_uncommitted_work(git: Git, head: str, summaries: dict[str, ChangeSummary]) -> dict[str, Conflict]:
    """The worktrees that started from uncommitted files and changed them, so they can only be applied."""
    bases = {summary.change.base for summary in summaries.values()}
    aside = {base for base in bases if not git.is_ancestor(base, head)}
    if not aside:
        return {}
    try:
        checkout = snapshot(locate(git.folder), head)
    except Refused:  # merging will say what is wrong with the checkout
        return {}
    dirty = differences(git, head, checkout).keys()
    shared = {id: its.paths & dirty for id, its in summaries.items() if its.change.base in aside}
    ids = [id for id in shared if shared[id]]
    tried = zip(ids, merge_each(git, [(checkout, summaries[id].change) for id in ids]), strict=True)
    return {
        id: Conflict(sorted(shared[id]), uncommitted=True) for id, merged in tried if not merged.conflicts
    }


def _sharing_paths(summaries: dict[str, ChangeSummary], chosen: set[str]) -> list[str]:
    """The worktrees that share a path with another, where at least one of the two is chosen."""
    if not chosen:
        return []
    owners: dict[str, set[str]] = {}
    for id, summary in summaries.items():
        for path in summary.paths:
            owners.setdefault(path, set()).add(id)
    for id, summary in summaries.items():  # one's folder may be another's file
        for name in {name for path in summary.paths for name in folders_of(path)} & owners.keys():
            owners[name].add(id)
    sharing = set().union(*(ids for ids in owners.values() if len(ids) > 1 and not chosen.isdisjoint(ids)))
    return [id for id in summaries if id in sharing]


def _blame(
    git: Git, summaries: dict[str, ChangeSummary], clashes: dict[str, list[str]], taken: list[str]
) -> dict[str, Conflict]:
    """Finds, pair by pair, whom each clash is with."""
    paths = {id: summaries[id].paths for id in (*clashes, *taken)}
    reach = {id: {name for path in paths[id] for name in (path, *folders_of(path))} for id in paths}
    pairs = [
        (id, other)
        for id in clashes
        for other in taken
        if reach[id] & paths[other] or reach[other] & paths[id]
    ]
    tried = merge_each(git, [(summaries[other].change.tip, summaries[id].change) for id, other in pairs])
    near: dict[str, list[str]] = {id: [] for id in clashes}
    guilty: dict[str, list[str]] = {id: [] for id in clashes}
    for (id, other), merged in zip(pairs, tried, strict=True):
        (guilty if merged.conflicts else near)[id].append(other)
    return {id: Conflict(files, guilty[id] or near[id] or taken) for id, files in clashes.items()}
