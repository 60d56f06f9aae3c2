"""What we know of each worktree, beyond what git does. This is a stored format. All of it blocks."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from mimoflow_desktop.agents.tools.shell.commands import CommandResult
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip, without_colours
from mimoflow_desktop.store.worktrees import WorktreeStore
from mimoflow_desktop.worktrees.records import Landing, Worktree

# "working" may hold anything. "empty" held no change, and has a folder and branch only while they are
# spared for a resume, for the sake of its ignored files.
# "replaced" went into another by a script's `worktree()`.
State = Literal["working", "empty", "kept", "replaced", "merged", "discarded"]
KEPT: tuple[State, ...] = ("kept",)
UNDECIDED: tuple[State, ...] = ("working", "kept")
RETAINED: tuple[State, ...] = ("kept", "replaced")  # a branch holds its work, and no run is in it
DECIDED: tuple[State, ...] = ("merged", "discarded")
CHECK_OUTPUT_CHARS = 12_000
EDITING_TOOLS = ("edit", "write", "bash")  # only an agent with one of these can be a worktree's author


class CheckOutcome(Struct, omit_defaults=True):
    command: str
    passed: bool
    output: str
    commit: str = ""  # what was checked


def check_outcome(
    command: str, done: CommandResult, seconds: float, limit: str = "limits.command_seconds"
) -> CheckOutcome:
    ending = (
        tr("Timed out after {seconds:g} s ({limit}).", seconds=seconds, limit=limit)
        if done.timed_out
        else tr("Exit code {code}.", code=done.code)
    )
    output = clip(without_colours(done.stdout + done.stderr).strip(), CHECK_OUTPUT_CHARS)
    return CheckOutcome(command, done.code == 0, f"{output}\n{ending}")


class WorktreeEntry(Struct, omit_defaults=True):
    worktree: Worktree
    run_id: str
    call: int  # the agent, or the script's `worktree()` call, that it was made for
    label: str
    created: float
    state: State
    by_script: bool = False
    set_up: bool = False
    summary: str = ""  # the result of the agent that last changed it; empty if that agent did not finish
    author: tuple[str, int] | None = None  # the run and call of the last agent in it that could edit
    check: CheckOutcome | None = None
    request: str = ""  # what its run was asked to do
    task: str = ""  # a digest of its agent's prompt and starting point, which attempts at one task share
    message: str = ""  # a commit message for all of its work, if an agent that read it gave one
    asked_tip: str = ""  # its last commit when its agent last took up a reviewer's message
    conflicted: bool = False  # an update has left conflict markers in it, which may be resolved by now
    decided: float = 0  # when it was last merged, in whole or in part, or discarded
    tip: str = ""  # its last commit then
    landing: Landing | None = None  # that merge, until it is undone
    # What its folder may hold that its branch does not: a call's work, or an unfinished setup's files.
    uncommitted: Literal["", "work", "setup"] = ""

    @property
    def undecided(self) -> bool:
        return self.state in UNDECIDED

    @property
    def lost_work(self) -> bool:
        """Whether its folder vanished before the work in it was committed."""
        return self.uncommitted == "work" and not Path(self.worktree.directory).is_dir()


def save_entry(store: WorktreeStore, entry: WorktreeEntry) -> None:
    store.save(
        id=entry.worktree.id,
        run=entry.run_id,
        repository=entry.worktree.repository,
        state=entry.state,
        created=entry.created,
        data=msgspec.json.encode(entry).decode(),
    )


def entries(store: WorktreeStore, states: Collection[State] = (), **equal: str) -> list[WorktreeEntry]:
    """Oldest first. `equal` takes `id`, `run` and `repository`."""
    return [msgspec.json.decode(data, type=WorktreeEntry) for data in store.find(states, **equal)]


def entries_of_run(store: WorktreeStore, run_id: str, follows: str) -> list[WorktreeEntry]:
    """Those that a run works in: its own or, for a reviewer's follow-up, the one that it `follows`."""
    return entries(store, id=follows) if follows else entries(store, run=run_id)


def amend(store: WorktreeStore, id: str, only_from: Collection[State], **changes: Any) -> WorktreeEntry:
    """Changes some fields, and keeps whatever another process has stored in the rest."""
    while True:
        (data,) = store.find(id=id)
        entry = msgspec.json.decode(data, type=WorktreeEntry)
        must_be(entry, only_from)
        entry = msgspec.structs.replace(entry, **changes)
        new = msgspec.json.encode(entry).decode()
        if store.swap(id, data, repository=entry.worktree.repository, state=entry.state, data=new):
            return entry


def must_be(entry: WorktreeEntry, states: Collection[State]) -> None:
    if entry.state not in states:
        why = {
            "working": tr("Worktree {name} is being worked on. Wait for its agent, or cancel its run."),
            "empty": tr("Worktree {name} holds no changes."),
            "kept": tr("Worktree {name} is waiting for review."),
            "replaced": tr("Worktree {name} went into another worktree."),
            "merged": tr("Worktree {name} has been merged."),
            "discarded": tr("Worktree {name} has been discarded. Restore it first."),
        }[entry.state]
        raise Refused(why.format(name=f"{entry.worktree.id} ({entry.label})"))
