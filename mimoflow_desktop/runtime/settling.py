"""Finishing a decision on worktrees, or taking it back. All of it blocks.

Every decision ends here: when it goes well, when it fails or is cancelled, and at the next start when its
process died. So each step looks at what is there, and can be killed and repeated.
"""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import erase
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import intents
from mimoflow_desktop.runtime.intents import Discarding, Intent, Merging, Restoring, Undoing, Updating
from mimoflow_desktop.runtime.record.ledger import DECIDED, RETAINED, State, WorktreeEntry, amend, entries
from mimoflow_desktop.store.database import StoreError
from mimoflow_desktop.store.locks import own_worktree
from mimoflow_desktop.store.worktrees import WorktreeStore
from mimoflow_desktop.worktrees import (
    content,
    folder,
    landing,
    lifecycle,
    retention,
    staging,
    trash,
    updating,
)
from mimoflow_desktop.worktrees.backup import Settlement
from mimoflow_desktop.worktrees.lifecycle import remove_trial

logger = logging.getLogger(__name__)


def recover(store: WorktreeStore) -> list[str]:
    """Settles the intents of processes that died, and gives what to tell the user."""
    notices = []
    for seen in intents.pending():
        with ExitStack() as held:
            for id in seen.ids:
                if not (lock := own_worktree(id)):
                    break
                held.callback(lock.release)
            else:
                if (intent := intents.recorded(seen.ids[0])) and intent.ids == seen.ids:
                    notices += wind_up(store, intent, died=True)
    return notices


def wind_up(store: WorktreeStore, intent: Intent, died: bool = False, failed: bool = False) -> list[str]:
    """Settles and forgets a decision that was cut short, and gives what to tell the user.

    One that `failed` has an error of its own to show. One that cannot be settled yet stays recorded.
    """
    if not (found := _entries(store, intent.ids)):
        intents.forget(intent.ids[0])
        return []
    what = _title(intent, one_line(", ".join(entry.label for entry in found), 80))
    if what and not Path(found[0].worktree.git_dir).is_dir():  # settled once its repository is found again
        return []
    try:
        outcome = settle(store, intent, died)
        for entry in _entries(store, intent.ids):
            with suppress(Refused, OSError):  # a scratch folder holds up no decision
                _tidy(entry)
        intents.forget(intent.ids[0])
    except Exception as trouble:  # whatever it is, it must not keep every command from starting
        logger.warning("A decision on worktree %s is not settled", intent.ids[0], exc_info=trouble)
        text = tr("{what} was interrupted, and is still half done. It is tried again next time. {cause}")
        return [text.format(what=what, cause=trouble)] if what else []
    if not what or (failed and not outcome.made and not outcome.remarks):
        return []
    ending = (
        tr("{what} was interrupted, and has now been finished.", what=what)
        if outcome.made
        else tr("{what} was interrupted, and has been taken back.", what=what)
    )
    return [" ".join([ending, *outcome.remarks])]


def settle(store: WorktreeStore, intent: Intent, died: bool = False) -> Settlement:
    """Takes a decision back if it has not passed its point of no return, or else does the rest of it."""
    found = _entries(store, intent.ids)
    match intent:
        case Merging() | Undoing():
            there = replace(intent.move.landing, repository=found[0].worktree.repository)  # it may have moved
            intent = replace(intent, move=replace(intent.move, landing=there))
            if not (outcome := landing.settle(intent.move, died)).made:
                return outcome
            if isinstance(intent, Merging):
                return Settlement(True, _finish_merge(store, intent, found))
            return Settlement(True, _finish_undo(store, intent, found))
        case Updating(update=update):
            if (outcome := updating.settle(found[0].worktree, update)).made:
                worktree = update.applied_to(found[0].worktree)
                amend(store, worktree.id, [found[0].state], worktree=worktree, conflicted=update.conflicted)
            return outcome
        case Discarding(tips=tips):
            remark = tr("{label} is not discarded. {cause}")
            remarks = _for_each(found, lambda entry: _discard(store, entry, tips), remark)
            trash.start_emptying()
            return Settlement(True, remarks)
        case Restoring():
            return Settlement(True, _restore_all(store, found))
    return Settlement(False, [])


def explain(error: Refused | OSError) -> str:
    if isinstance(error, Refused):
        return str(error)
    if error.filename:
        return tr("{path} cannot be changed: {cause}.", path=error.filename, cause=error.strerror)
    return tr("A file cannot be changed: {cause}.", cause=error.strerror)


def _finish_merge(store: WorktreeStore, intent: Merging, found: list[WorktreeEntry]) -> list[str]:
    landed, now, remarks = intent.move.landing, time.time(), []
    for entry in found:
        id = entry.worktree.id
        amend(store, id, [entry.state], landing=landed, decided=now, tip=intent.tips[id])
    try:
        remarks += landing.follow_submodules(landed.repository, landed.before, landed.after)
    except Refused as trouble:
        remarks.append(str(trouble))
    remarks += _for_each(
        found if intent.whole else [],
        lambda entry: _clear_away(store, entry, intent.tips[entry.worktree.id], "merged"),
        tr("{label} is not cleared away. {cause}"),
    )
    trash.start_emptying()
    return remarks


def _finish_undo(store: WorktreeStore, intent: Undoing, found: list[WorktreeEntry]) -> list[str]:
    landed = intent.move.landing
    with suppress(Refused):
        landing.follow_submodules(landed.repository, landed.after, landed.before)
    for entry in found:
        amend(store, entry.worktree.id, [entry.state], landing=None)
    return _restore_all(store, found)


def _discard(store: WorktreeStore, entry: WorktreeEntry, tips: dict[str, str]) -> None:
    tip = tips[entry.worktree.id]
    try:
        _clear_away(store, entry, tip, "discarded", decided=time.time(), tip=tip)
    except (Refused, OSError):
        if entry.state in RETAINED:
            amend(store, entry.worktree.id, [entry.state, "discarded"], state=entry.state)
        raise


def _clear_away(
    store: WorktreeStore, entry: WorktreeEntry, seen: str, state: State, /, **changes: object
) -> None:
    """Removes its folder and branch, unless they hold other work than the commit that was decided on."""
    worktree = entry.worktree
    states: list[State] = [*RETAINED, state]
    if folder.exists(worktree) or worktree.git.resolve(worktree.ref)[0]:
        now = content.current(worktree).tip
        if now != seen and staging.differences(worktree.git, seen, now):
            amend(store, worktree.id, states, state="kept" if entry.state == state else entry.state)
            raise Refused(tr("It was edited while that was under way, so it stays in the queue."))
    # The ledger goes first, so that a live run does not open it meanwhile.
    amend(store, worktree.id, states, state=state, **changes)
    retention.discard(worktree)


def _restore_all(store: WorktreeStore, found: list[WorktreeEntry]) -> list[str]:
    return _for_each(found, lambda entry: _restore(store, entry), tr("{label} is not wholly back. {cause}"))


def _restore(store: WorktreeStore, entry: WorktreeEntry) -> None:
    """Brings back a worktree's branch, which returns it to the queue, and then its folder."""
    worktree = entry.worktree
    if entry.state in DECIDED:
        retention.restore(worktree)
        amend(store, worktree.id, [entry.state], state="kept", set_up=False, landing=None)
    elif entry.state != "kept" or entry.set_up or folder.exists(worktree):
        return
    try:
        lifecycle.create(worktree)
    except (Refused, OSError):
        _tidy(replace(entry, state="kept"))
        raise


def _tidy(entry: WorktreeEntry) -> None:
    """Removes its trial, and what is left of a folder that was half made or half deleted."""
    remove_trial(entry.worktree)
    if entry.state == "working":  # a run has it by now
        return
    if folder.exists(entry.worktree):
        folder.register(entry.worktree)
        for half_erased in list(Path(entry.worktree.directory).glob(".git/.trash-*")):
            erase(half_erased)
    else:
        folder.delete(entry.worktree)


def _for_each(
    found: Iterable[WorktreeEntry], step: Callable[[WorktreeEntry], None], remark: str
) -> list[str]:
    """Takes a step for each worktree. Trouble with one holds up no other, and becomes a remark."""
    remarks = []
    for entry in found:
        try:
            step(entry)
        except StoreError:
            raise
        except (Refused, OSError) as trouble:
            remarks.append(remark.format(label=one_line(entry.label, 80), cause=explain(trouble)))
    return remarks


def _entries(store: WorktreeStore, ids: Iterable[str]) -> list[WorktreeEntry]:
    return [entry for id in ids for entry in entries(store, id=id)]


def _title(intent: Intent, labels: str) -> str:
    """Names a decision for the user. Empty for one that has changed nothing."""
    titles: dict[type[Intent], str] = {
        Merging: tr("Merging “{labels}”"),
        Undoing: tr("Undoing the merge of “{labels}”"),
        Updating: tr("Updating “{labels}”"),
        Discarding: tr("Discarding “{labels}”"),
        Restoring: tr("Restoring “{labels}”"),
    }
    return titles.get(type(intent), "").format(labels=labels)
