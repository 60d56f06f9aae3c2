"""Fix: hands findings to an agent, which mends them in a worktree, and tells how far that has come."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import PassStarted, RunOptions, RunSummary
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.runtime.record.findings import Finding
from mimoflow_desktop.runtime.record.ledger import entries, entries_of_run
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.review import Review
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.source import load_script
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.worktrees.project import locate
from mimoflow_desktop.worktrees.project_commands import propose_check

MOST_FIXED = 50  # by one agent
OPENING = "Fix: "  # of the task, by which its run is found again
Stage = Literal["started", "in review", "merged"]


class FixRun(NamedTuple):
    """The run that was asked to fix a finding, and how far its work has come."""

    run_id: str
    stage: Stage


async def fix_findings(
    service: Service, view: RunView, findings: Sequence[Finding], commit: str, check: str | None, setup: str
) -> RunView:
    """Starts `task` on a run's findings, with that run's model and limits, and the commands it was allowed.

    `commit` is the one that they are about, or "" for the files on disk. If it is the work of a worktree in
    Review, that worktree's agent is asked instead. With no `check`, the project's tests are guessed.
    """
    if len(findings) > MOST_FIXED:
        raise Refused(tr("One task fixes {most} findings at most. Tick fewer.", most=MOST_FIXED))
    workspace, task = Path(view.started.workspace), _task(findings)
    if commit and (worktree := await cancellable(_worktree_with, service, workspace, commit)):
        return await Review(service).ask(worktree, task)
    options = RunOptions(
        model=view.options.model,
        allow=[rule for rule in view.options.allow if rule.partition(":")[0] == "bash"],
        limits=view.options.limits,
        from_uncommitted=not commit,
        setup=setup,
    )
    if check is None:
        check = await asyncio.to_thread(propose_check, workspace)
    # Always the built-in, since no form shows what a project's script of that name would do.
    script = await asyncio.to_thread(load_script, resource("workflows", "task.js"), service.settings.limits)
    return await service.start(script, workspace, {"task": task, "verify": check}, options)


def fixes_of(service: Service, view: RunView, findings: Sequence[Finding]) -> dict[int, FixRun]:
    """The latest Fix of each of a run's findings, by position, unless it came to nothing. Blocks."""
    store, fixes = service.store, dict[int, FixRun]()
    for run in reversed(store.runs.summaries(workspace=view.started.workspace, since=view.started.time)):
        if not run.subject.startswith(OPENING) or run.created < view.started.time:
            continue
        started = next(store.runs.stream(run.id), None)
        if isinstance(started, PassStarted) and (stage := _stage(store, run, started.options.follows)):
            given = started.args if isinstance(started.args, dict) else {}
            task = str(given.get("task") or given.get("message"))
            asked = (at for at, each in enumerate(findings) if f". {_heading(each)}" in task)
            fixes |= dict.fromkeys(asked, FixRun(run.id, stage))
    return fixes


def _stage(store: Store, run: RunSummary, follows: str) -> Stage | None:
    if run.status in ("running", "paused", "interrupted"):
        return "started"
    worked_in = entries_of_run(store.worktrees, run.id, follows)
    states = {entry.state for entry in worked_in if run.succeeded or not follows}
    return "merged" if "merged" in states else "in review" if "kept" in states else None


def _heading(finding: Finding) -> str:
    return f"{finding.title}\nWhere: {finding.place}\n" if finding.place else f"{finding.title}\n"


def _worktree_with(service: Service, workspace: Path, commit: str) -> str:
    """The id of the worktree in Review that has the commit, or "" if the user's own branch has it."""
    project = locate(workspace)
    if project.git.is_ancestor(commit, "HEAD"):
        return ""
    holders = project.git.line("for-each-ref", "--format=%(refname)", f"--contains={commit}").split("\n")
    for entry in entries(service.store.worktrees, ["kept"], repository=project.top):
        if entry.worktree.ref in holders:
            return entry.worktree.id
    text = tr("These findings are about commit {commit}, which your branch lacks. Check it out to fix them.")
    raise Refused(text.format(commit=commit[:8]))


def _task(findings: Sequence[Finding]) -> str:
    """Its first line becomes the title of the run and of the worktree."""
    parts = [
        OPENING + "; ".join(finding.title for finding in findings),
        "A review reported the findings below. Confirm each in the code first, since lines may have moved. "
        "Leave alone any that is wrong, and say so.",
    ]
    for number, finding in enumerate(findings, 1):
        fields = {"Code": finding.quote, "Detail": finding.detail, **finding.others}
        lines = (f"{name}: {text}" for name, text in fields.items() if text)
        parts.append(f"{number}. {_heading(finding)}" + "\n".join(lines))
    return "\n\n".join(parts)
