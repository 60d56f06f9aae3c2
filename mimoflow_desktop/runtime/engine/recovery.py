"""What changed on disk under a stopped run: a project that moved, and worktree folders that vanished.

All of it blocks.
"""

from pathlib import Path

from mimoflow_desktop.agents.outside.rows import is_outside
from mimoflow_desktop.core.conversation import ToolStarted
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallIssued, PassStarted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import as_text
from mimoflow_desktop.runtime.engine.launch import Resumption, existing_folder, inode_of
from mimoflow_desktop.runtime.engine.scene import Shared
from mimoflow_desktop.runtime.primitives.agent_host import stored_attempt
from mimoflow_desktop.runtime.record.journal import CallRecord, Journal
from mimoflow_desktop.runtime.record.ledger import amend, entries_of_run
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.worktrees.git import Git, GitFailed


def current_workspace(last: PassStarted, how: Resumption) -> Path:
    """Where the run's workspace is now. Raises Refused if that is not known."""
    old = Path(last.workspace)
    if how.workspace and (named := existing_folder(how.workspace)) != old.resolve():
        if old.is_dir():
            raise Refused(tr("The run's workspace has not moved: it is still at {folder}.", folder=old))
        if last.head and not _has_commit(named, last.head):
            text = tr("{folder} is not this run's project: it lacks the commit {commit}.")
            raise Refused(text.format(folder=named, commit=last.head[:12]))
        return named
    if old.exists():
        return existing_folder(old)
    # A renamed folder keeps its inode. A new folder may be given a deleted one's, so git must agree.
    for folder in (folder for known in how.known_folders for folder in (known, *known.parents)):
        if last.head and inode_of(folder) == last.inode and _has_commit(folder, last.head):
            return existing_folder(folder)
    text = tr(
        "The workspace {folder} does not exist. Put it back, or open it at its new place. "
        "If it went to another disk, name that place with `mimoflow resume --workspace`."
    )
    raise Refused(text.format(folder=old))


def moved_path(path: str, old: Path, new: Path) -> str:
    """Where a path is after its workspace has moved."""
    return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path


def relocate_worktrees(shared: Shared, run_id: str, follows: str, old: Path, new: Path) -> None:
    """Points the run's worktrees at their repository, where it is no longer at the place that they name."""
    for entry in entries_of_run(shared.worktrees, run_id, follows):
        worktree = entry.worktree
        if Path(worktree.git_dir).is_dir() or entry.state in ("merged", "discarded"):
            continue
        from mimoflow_desktop.worktrees.reconciling import relocate

        nested = Path(moved_path(worktree.repository, old, new))  # as for a child workflow's repository
        moved = relocate(worktree, nested if nested.is_dir() else new)
        amend(shared.worktrees, worktree.id, [entry.state], worktree=moved)


def agents_that_lost_work(shared: Shared, view: RunView, journal: Journal) -> list[int]:
    """The unfinished agents that may have changed files in a worktree folder that has since vanished."""
    known = entries_of_run(shared.worktrees, view.id, view.options.follows)
    lost = [entry.worktree.id for entry in known if entry.lost_work]

    def worked_there(agent: CallRecord) -> bool:
        (issued, *_) = shared.runs.read(view.id, bodies=[CallIssued], call=agent.id)
        assert isinstance(issued, CallIssued)
        where = agent.worktree or as_text((issued.body.get("options") or {}).get("cwd"))
        return any(id in where for id in lost)

    def changed_files(agent: CallRecord) -> bool:
        _, messages = stored_attempt(shared.runs, view.id, agent.id)
        return is_outside(view.agents[agent.id].model) or any(isinstance(m, ToolStarted) for m in messages)

    at_work = (each for each in journal.records.values() if each.briefing and not each.finished)
    return [agent.id for agent in at_work if lost and worked_there(agent) and changed_files(agent)]


def _has_commit(folder: Path, commit: str) -> bool:
    try:
        return Git(str(folder)).resolve(commit) != [None]
    except GitFailed:  # it is in no repository
        return False
