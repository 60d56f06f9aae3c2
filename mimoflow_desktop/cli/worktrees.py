"""`mimoflow worktrees`: Review from a shell."""

import asyncio
import functools
import signal
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import click

from mimoflow_desktop.cli.common import (
    CANCELLED,
    current_folder,
    json_option,
    say,
    say_json,
    say_table,
    warn,
    with_service,
    workspace_option,
)
from mimoflow_desktop.cli.running import attend
from mimoflow_desktop.core.system import LOOP_SIGNALS
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime import RunView, Service
from mimoflow_desktop.runtime.review import (
    AT_TERMINAL,
    CheckFailed,
    CheckOutcome,
    Conflict,
    ConflictError,
    MergeMode,
    MergeRequest,
    QueueItem,
    Review,
)

FAILED = 1
CHECKS = {"none": "", "passed": "check passes", "failed": "check fails", "stale": "changed since its check"}
one_id = click.argument("id")
some_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.group()
def worktrees() -> None:
    """Review, merge and discard the worktrees that runs leave."""


def with_review(command: Callable[..., Awaitable[int | None]]) -> Callable[..., None]:
    """Runs a command that takes a `Review`. A conflict or failed check exits 1, and a signal cancels it."""

    @functools.wraps(command)
    async def run(service: Service, **options: Any) -> int | None:
        AT_TERMINAL.set(sys.stdin.isatty() or sys.stderr.isatty())
        task = asyncio.current_task()
        assert task
        for number in LOOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        try:
            review = Review(service)
            await review.reconcile(options.get("workspace") or current_folder())
            return await command(review, **options)
        except asyncio.CancelledError:
            return CANCELLED
        except ConflictError as conflicts:
            warn(f"{conflicts}\n`mimoflow worktrees resolve {conflicts.worktree}` has its agent do it.")
        except CheckFailed as failed:
            warn(f"{failed.outcome.output}\n{failed}")
        return FAILED

    return with_service(run)


@worktrees.command("list")
@click.option("--all", "everything", is_flag=True, help="Also those merged or discarded in the last 30 days.")
@workspace_option
@json_option
@with_review
async def list_(review: Review, everything: bool, workspace: Path, as_json: bool) -> None:
    """List the project's worktrees, and whether they would all merge."""
    found, states = await review.survey(workspace)
    listed = [_described(item, states) for item in (found.items if everything else found.undecided)]
    if as_json:
        return say_json(listed)
    if not listed:
        return warn("No worktree waits for a decision.")
    return say_table([_row(each) for each in listed])


@worktrees.command()
@one_id
@with_review
async def diff(review: Review, id: str) -> None:
    """Print a worktree's changes, as a patch that `git apply` takes."""
    patch = await review.patch(id)
    if sys.stdout.isatty():
        say(patch.decode(errors="replace"))
    else:
        sys.stdout.buffer.write(patch)


@worktrees.command()
@some_ids
@click.option("--squash", "mode", flag_value="squash", help="Make one commit.")
@click.option("--apply", "mode", flag_value="apply", help="Leave the changes uncommitted.")
@click.option("--keep-commits", is_flag=True, help="Keep every commit, in place of one for each worktree.")
@click.option("--file", "files", multiple=True, help="Only this file, by its path from the repository's top.")
@click.option("--message", "-m", default="", help="The commit message.")
@click.option("--check", "checks", multiple=True, help="A command that must pass on the result first.")
@click.option("--no-check", is_flag=True, help="Do not run the worktrees' own checks on the combined result.")
@with_review
async def merge(
    review: Review,
    ids: tuple[str, ...],
    mode: MergeMode | None,
    keep_commits: bool,
    files: tuple[str, ...],
    message: str,
    checks: tuple[str, ...],
    no_check: bool,
) -> None:
    """Merge worktrees into the current branch: all of them, or none."""
    wanted = MergeRequest(
        ids, mode or "merge", message, files or None, checks if checks or no_check else None, keep_commits
    )
    merged = await review.merge(wanted, _running)
    where = "your uncommitted changes" if mode == "apply" else merged.landing.branch or "HEAD"
    done = f"Merged into {where}. `mimoflow worktrees undo` takes it back."
    warn("\n".join([done, *merged.remarks, merged.set_aside]).strip())


@worktrees.command()
@workspace_option
@with_review
async def undo(review: Review, workspace: Path) -> None:
    """Take back the last merge."""
    back = await review.undo_in(workspace)
    warn("The merge is undone. Waiting again: " + " ".join(entry.worktree.id for entry in back))


@worktrees.command()
@some_ids
@with_review
async def discard(review: Review, ids: tuple[str, ...]) -> None:
    """Remove worktrees and their branches. They can be restored for 30 days."""
    await review.discard(ids)
    warn(f"Discarded. For 30 days, `mimoflow worktrees restore {' '.join(ids)}` brings the work back.")


@worktrees.command()
@some_ids
@with_review
async def restore(review: Review, ids: tuple[str, ...]) -> None:
    """Bring back discarded worktrees."""
    await review.restore(ids)
    warn("Restored.")


@worktrees.command()
@one_id
@click.argument("command", default="")
@with_review
async def check(review: Review, id: str, command: str) -> int:
    """Run a worktree's check, or COMMAND, on its files as they are now."""
    return _checked(await review.check(id, command, _running))


@worktrees.command()
@one_id
@with_review
async def update(review: Review, id: str) -> int:
    """Bring the current branch into a worktree, and check it again."""
    outcome = await review.update(id, _running)
    warn("It is up to date.")
    return _checked(outcome) if outcome else 0


@worktrees.command()
@some_ids
@click.option("--message", "-m", required=True, help="What to change.")
@with_review
async def ask(review: Review, ids: tuple[str, ...], message: str) -> int:
    """Ask the agents of these worktrees for changes, one after another."""
    for id in ids:
        await review.entry(id)
    return max([await _attend(review, await review.ask(id, message)) for id in ids])


@worktrees.command()
@one_id
@with_review
async def resolve(review: Review, id: str) -> int:
    """Have a worktree's agent resolve its conflicts with the current branch."""
    return await _attend(review, await review.resolve(id))


@worktrees.command()
@one_id
@with_review
async def path(review: Review, id: str) -> None:
    """Print a worktree's folder, after writing it again if it was freed."""
    say(str(await review.folder(id)))


@worktrees.command()
@some_ids
@with_review
async def free(review: Review, ids: tuple[str, ...]) -> None:
    """Delete the folders of worktrees, and keep their work."""
    await review.free(ids)
    warn("Freed. The work is still on its branches.")


@worktrees.command()
@one_id
@with_review
async def push(review: Review, id: str) -> None:
    """Push a worktree's branch."""
    warn(f"Pushed {(await review.entry(id)).worktree.branch} to {await review.push(id)}.")


@worktrees.command()
@one_id
@click.option("--title", default="", help="Instead of its commit message's subject.")
@with_review
async def pr(review: Review, id: str, title: str) -> None:
    """Push a worktree's branch, and open a pull request with `gh`."""
    say(await review.pull_request(id, title))


def _running(command: str) -> None:
    if command:
        warn(f"Running {one_line(command)}")


def _checked(outcome: CheckOutcome) -> int:
    say(outcome.output.strip())
    return 0 if outcome.passed else FAILED


async def _attend(review: Review, view: RunView) -> int:
    return await attend(review.service, view, events=False, as_json=False)


def _described(item: QueueItem, states: dict[str, Conflict | None]) -> dict[str, Json]:
    entry, summary, conflict = item.entry, item.summary, states.get(item.id)
    return {
        "id": item.id,
        "runID": entry.run_id,
        "label": entry.label,
        "state": entry.state,
        "branch": entry.worktree.branch,
        "directory": entry.worktree.directory,
        "summary": entry.summary,
        "unfinished": item.unfinished or item.unjudged,
        "retried": item.retried,
        "files": summary and len(summary.files),
        "added": summary and summary.added,
        "removed": summary and summary.removed,
        "check": item.check,
        "behind": item.behind,
        "sameChange": item.fingerprint or None,
        "mergesCleanly": not conflict if item.id in states else None,
        "conflict": conflict and {"files": conflict.files, "with": conflict.others},
        "appliesToUncommitted": bool(conflict and conflict.uncommitted),
        "diskBytes": item.disk_bytes,
    }


def _row(each: dict[str, Json]) -> list[str]:
    state = "merges cleanly" if each["mergesCleanly"] else each["state"]
    if each["appliesToUncommitted"]:
        state = "applies to your uncommitted changes"
    elif conflict := each["conflict"]:
        others = "".join(f" with {other}" for other in conflict["with"][:1])
        state = f"conflicts{others} in {one_line(', '.join(conflict['files']), 60)}"
    remarks = [state, *(flag for flag in ("unfinished", "retried") if each[flag]), CHECKS[each["check"]]]
    return [
        each["id"],
        one_line(each["label"], 40),
        "" if each["files"] is None else f"+{each['added']} -{each['removed']}",
        f"{each['diskBytes'] / 1e6:.1f} MB",
        "; ".join(filter(None, remarks)),
    ]
