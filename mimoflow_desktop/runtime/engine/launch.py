"""What is settled before a pass starts. Whatever is wrong is refused here, with nothing spent."""

import shlex
import time
from pathlib import Path
from random import getrandbits

import msgspec
from msgspec import UNSET, Struct

from mimoflow_desktop.agents.permissions.rules import declared_rules
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallReopened, PassStarted, RunOptions, UserMessageQueued
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import run_program
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.runtime.engine.scene import Shared, rules_of
from mimoflow_desktop.runtime.primitives.agent import agent_finished
from mimoflow_desktop.runtime.record.recorder import Recorder
from mimoflow_desktop.script.arguments import COMMAND_FORMATS, properties_of_format
from mimoflow_desktop.script.source import Script


class NoModel(Refused):
    """Front ends answer this with their own way to set one up."""


class Pick(Struct, frozen=True):
    """What a person wants of one recorded agent. By default it runs afresh."""

    model: str = ""
    note: str = ""  # it keeps its conversation, and is told this
    value: Json = UNSET  # it does not run: this is its result


class Resumption(Struct, frozen=True):
    """What changes for a resume. None keeps what the run had."""

    script: Script | None = None
    options: RunOptions | None = None
    retry_failed: bool = False
    picks: dict[int, Pick] = {}
    answer: str | None = None  # to the question that paused it
    workspace: Path | None = None  # where the person says that the workspace has moved to
    known_folders: list[
        Path
    ] = []  # where the person works. A moved workspace is looked for in and above them


def wanted_rules(script: Script) -> list[str]:
    """`meta.permissions` as rules."""
    declared = (declared_rules(each.permission, each.patterns) for each in script.meta.permissions)
    return list(dict.fromkeys(rule for rules in declared for rule in rules))


def existing_folder(folder: Path) -> Path:
    folder = folder.expanduser().resolve()
    if not folder.exists():
        raise Refused(tr("The workspace {folder} does not exist.", folder=folder))
    if not folder.is_dir():
        raise Refused(tr("The workspace {folder} is not a folder.", folder=folder))
    if well_formed(str(folder)) != str(folder):
        raise Refused(
            tr("The path {folder} is not UTF-8 text. Rename the folder.", folder=well_formed(str(folder)))
        )
    return folder


def head_of(workspace: Path) -> str:
    """The project's commit, or "" where it has none. Blocks.

    It does without `Git`, because importing GitPython would add a tenth of a second to every run's start.
    """
    try:
        done = run_program(["git", "rev-parse", "--quiet", "--verify", "HEAD"], workspace)
        return done.stdout.decode().strip()
    except OSError:
        return ""


def inode_of(folder: Path) -> str:
    """The number by which the file system knows a folder, whatever it is renamed to."""
    return str(folder.stat().st_ino)


def started_event(script: Script, workspace: Path, args: Json, options: RunOptions) -> PassStarted:
    phases = [phase.title for phase in script.meta.phases]
    now = time.time()
    name, epoch_ms = script.meta.name, int(now * 1000)
    return PassStarted(
        name,
        script.source,
        script.path,
        str(workspace),
        options,
        epoch_ms,
        getrandbits(32),
        phases,
        args,
        inode=inode_of(workspace),
        commands=properties_of_format(script.meta.args, *COMMAND_FORMATS),
        time=now,
    )


async def checked_options(
    shared: Shared, script: Script, workspace: Path, options: RunOptions, dry: bool
) -> RunOptions:
    """With the run's model filled in and proved usable."""
    shared.settings.limits.but(options.limits)
    rules = rules_of(options, shared.settings, workspace)
    own, default = shared.models.resolve(script.meta.model), shared.settings.models.default
    names = [options.model] if options.model else [name for name in (own, default) if name]
    if dry:
        return msgspec.structs.replace(options, model=next(iter(names), ""))
    if not shared.inbox and (lacking := [rule for rule in wanted_rules(script) if not rules.covers(rule)]):
        flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in lacking)
        raise Refused(
            f"{script.meta.name} needs permissions that were not given. To give them, add:\n  {flags}"
        )
    if not names:
        raise NoModel(tr("No model is set up."))
    try:
        model = await shared.models.open(names[0])
    except Refused:
        model = await shared.models.open(names[-1])
    if "spend_usd" in options.limits and not model.priced:
        raise Refused(
            tr(
                "The price of {name} is unknown, so a cap in dollars cannot be kept. Enter its price "
                "under [models.prices] in the settings, or cap limits.spend_tokens.",
                name=model.name,
            )
        )
    return msgspec.structs.replace(options, model=model.name)


def reopen(recorder: Recorder, how: Resumption, retry_failed: bool, discarded: list[str]) -> None:
    journal = recorder.journal
    for call in journal.to_reopen(how.picks, retry_failed, discarded):
        pick, record = how.picks.get(call, Pick()), journal.records[call]
        earlier, typed = record.finished, pick.value is not UNSET
        keep = typed or bool(pick.note and record.briefing and record.worktree not in discarded)
        recorder.add(CallReopened(call, keep, model=pick.model))
        if typed:
            finished = agent_finished(call, pick.value)
            finished.tokens, finished.worktree = record.tokens, earlier and earlier.worktree
            recorder.add(finished)
        elif pick.note:
            recorder.add(UserMessageQueued(call, well_formed(pick.note)))
