"""Bringing a combination into the user's checkout, and taking it out again.

Both back up the files that change, write the new ones, and last move the branch. Until the branch has
moved, `settle` takes everything back.
"""

import os
import secrets
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import committing, staging
from mimoflow_desktop.worktrees.backup import Backup, Settlement, spared_remarks
from mimoflow_desktop.worktrees.combination import Combination
from mimoflow_desktop.worktrees.git import EDITS, GITLINK, Git, GitFailed, lines, locked
from mimoflow_desktop.worktrees.project import Project, locate, snapshot
from mimoflow_desktop.worktrees.records import Landing

STALE_LOCK_S = 3


class CheckoutChange(Struct, frozen=True):
    """A merge, or the undoing of one, that is changing the checkout. It holds all that `settle` needs."""

    landing: Landing  # its `after` is `new` until the merge has a commit of its own
    head: str  # where the checkout was
    old: str  # the files go from this commit's
    new: str  # to this one's
    undoing: bool = False
    merged: str = ""  # what it writes to MERGE_HEAD
    made: bool = False  # it is known to have got through
    id: str = field(default_factory=lambda: secrets.token_hex(4))


# Stores a change before each step that a kill must not lose track of.
StoreChange = Callable[[CheckoutChange], object]


def land(combination: Combination, message: str, record: StoreChange = lambda change: None) -> Landing:
    """Brings a combination into the checkout. A failure leaves the checkout as it was."""
    project, before, after = locate(combination.repository), combination.onto, combination.commit
    mode = combination.mode
    with locked(project.git_dir, "checkout"):
        project.must_be_at_rest()
        if (project.branch(), project.head()) != (combination.branch, combination.head):
            raise Refused(tr("Your checkout has moved on since this merge was prepared. Merge again."))
        changed = staging.differences(project.git, before, after)
        if not changed:
            raise Refused(tr("Your checkout already has these changes."))
        if mode == "apply":
            if submodules := [path for path, (_, new) in changed.items() if new.mode == GITLINK]:
                text = tr("Changes to the submodule {path} need a commit. Merge or squash instead.")
                raise Refused(text.format(path=submodules[0]))
            _files_must_be_free(project, before, after)
        else:
            advice = tr("Commit or stash them first, or apply the work as uncommitted changes.")
            _must_be_free(project.git, before, after, advice)
        if mode == "merge" and (staged := _staged(project.git, before)):
            text = tr(
                "Git cannot merge while changes are staged: {files}. Commit or stash them first, or squash."
            )
            raise Refused(text.format(files=", ".join(staged)))
        planned = Landing(project.top, mode, combination.branch, before, after)
        merged = committing.merged_commit(combination) if mode == "merge" else ""
        change = CheckoutChange(planned, combination.head, before, after, merged=merged)
        landed = _make(project, change, record, lambda: committing.make_commit(project, combination, message))
        if mode != "apply":
            committing.announce(project, combination)
    return landed


def undo(landing: Landing, record: StoreChange = lambda change: None) -> None:
    """Takes a landing back, unless that would lose a later commit or edit. A failure changes nothing."""
    project = locate(landing.repository)
    with locked(project.git_dir, "checkout"):
        project.must_be_at_rest()
        head = project.head()
        if landing.mode == "apply":
            _files_must_be_free(project, landing.after, landing.before)
        elif (project.branch(), head) != (landing.branch, landing.after):
            raise Refused(tr("Your checkout has moved on since the merge. Take it back with `git revert`."))
        else:
            _must_be_free(project.git, landing.after, landing.before, tr("Commit or stash them first."))
        _make(project, CheckoutChange(landing, head, landing.after, landing.before, undoing=True), record)


def settle(change: CheckoutChange, died: bool = False) -> Settlement:
    """Leaves a change wholly made or wholly taken back. `died` means that its process did."""
    project = locate(change.landing.repository)
    with locked(project.git_dir, "checkout"):
        if died and _backup(project, change).exists:
            _clear_stale_lock(project, change)
        return _settle(project, change)


def follow_submodules(top: str, old: str, new: str) -> list[str]:
    """Moves the checkout's submodules along, or the user's next `git commit -a` would take the work back.

    Gives what the user must know of each.
    """
    remarks = []
    for path, (was, now) in staging.differences(Git(top), old, new).items():
        if now.mode != GITLINK or not Path(top, path, ".git").exists():
            continue
        git, commit = Git(str(Path(top, path))), now.blob
        with suppress(Refused):  # it would overwrite uncommitted work
            _check_out_submodule(locate(git.folder), was.blob, commit)
        if git.resolve("HEAD") == [commit]:
            with suppress(GitFailed):  # the submodule is new, or lacks its old commit
                remarks += follow_submodules(git.folder, was.blob, commit)
        else:
            text = tr("The submodule {path} was left as it was. Bring it to {commit} yourself.")
            remarks.append(text.format(path=path, commit=commit[:12]))
        if git.resolve(f"{EDITS}/{commit}")[0]:
            text = tr("Only your copy of {path} has its commit {commit}: push that too.")
            remarks.append(text.format(path=path, commit=commit[:12]))
    return remarks


def _check_out_submodule(submodule: Project, old: str, new: str) -> None:
    """Moves a submodule that is at `old` to `new`. What a failure or a kill left half done is put back."""
    git, backup = submodule.git, Backup(submodule.git, Path(submodule.own_dir, "mimoflow-backup"))

    def clear_up() -> None:
        if backup.exists and git.resolve("HEAD") == [old]:
            files = staging.differences(git, old, new)
            backup.put_back(files)
            _restage(git, new, files)
        backup.drop()

    clear_up()
    if git.resolve("HEAD") == [old]:
        _must_be_free(git, old, new, "")
        try:
            backup.make(staging.differences(git, old, new))
            git("checkout", "-q", "--detach", new, "--")
        finally:
            clear_up()


def _make(
    project: Project, change: CheckoutChange, record: StoreChange, commit: Callable[[], str] | None = None
) -> Landing:
    record(change)
    try:
        _write_files(project, change)
        if change.landing.mode == "apply":
            project.shared.hold(change.landing.after)
        else:
            if commit:
                change = replace(change, landing=replace(change.landing, after=commit()))
                project.shared.hold(change.landing.after)
                record(change)
            _move_branch(project, change)
        record(replace(change, made=True))
    except (Refused, OSError) as error:
        made, remarks = _settle(project, change, refused=isinstance(error, committing.CommitRefused))
        if not made:
            problem = tr("Nothing was changed, because {cause}", cause=error)
            raise Refused("\n".join([problem, *remarks])) from error
    else:
        _settle(project, replace(change, made=True))
    return change.landing


def _write_files(project: Project, change: CheckoutChange) -> None:
    """Backs up and replaces the files. The index follows, unless the work is to stay uncommitted."""

    def write(git: Git) -> None:
        _refresh(git)  # linking a file makes it look changed
        git("read-tree", "-m", "-u", change.old, change.new)

    backup = _backup(project, change)
    backup.make(staging.differences(project.git, change.old, change.new))
    if change.landing.mode == "apply":
        with project.git.scratch_index(project.index) as git:
            git("read-tree", "--reset", "-i", change.old)
            write(git)
    else:
        write(project.git)
    backup.note_written()


def _move_branch(project: Project, change: CheckoutChange) -> None:
    reason, target = ("undo", change.new) if change.undoing else (change.landing.mode, change.landing.after)
    replace(project.git, as_user=True)("update-ref", "-m", f"mimoflow: {reason}", "HEAD", target, change.head)


def _settle(project: Project, change: CheckoutChange, refused: bool = False) -> Settlement:
    backup, made, remarks = _backup(project, change), _is_made(project, change), []
    if backup.exists:
        committing.forget_merge(project, change.merged)
        if not made:
            remarks = _take_back(project, change, refused)
        elif not change.undoing:  # a hook may have changed the commit
            _restage(
                project.git, change.new, staging.differences(project.git, change.new, change.landing.after)
            )
    backup.drop()
    return Settlement(made, remarks)


def _is_made(project: Project, change: CheckoutChange) -> bool:
    landing = change.landing
    if change.made or landing.mode == "apply":
        return change.made
    (tip,) = project.git.resolve(f"refs/heads/{landing.branch}" if landing.branch else "HEAD")
    return tip is not None and project.git.is_ancestor(landing.after, tip) != change.undoing


def _take_back(project: Project, change: CheckoutChange, refused: bool) -> list[str]:
    """Puts the old files back, sparing those that have been edited or committed since.

    Just after the commit was `refused`, an edit is most likely a hook's. It is taken back too, but saved.
    """
    git, backup, head = project.git, _backup(project, change), project.head()
    committed = staging.differences(git, change.head, head)
    files = staging.differences(git, change.old, change.new)
    files = {path: sides for path, sides in files.items() if path not in committed}
    saved = ""
    if refused:
        with suppress(Refused, OSError):
            saved = snapshot(project, head)
    edited = backup.put_back(files, force=bool(saved))
    if change.landing.mode != "apply":
        _restage(git, change.new, files)
    if saved and edited:
        text = tr("What was edited in {files} while the hooks ran is kept in commit {commit}.")
        return [text.format(files=", ".join(edited), commit=saved[:12])]
    return spared_remarks(edited)


def _restage(git: Git, written: str, paths: Collection[str]) -> None:
    """Where the index still holds those paths as in `written`, gives it HEAD's versions."""
    if paths and (stale := set(_staged(git, "HEAD")).intersection(paths) - set(_staged(git, written))):
        git("reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=lines(stale, "\0"))


def _backup(project: Project, change: CheckoutChange) -> Backup:
    return Backup(project.git, Path(project.own_dir, f"mimoflow-backup-{change.id}"))


def _clear_stale_lock(project: Project, change: CheckoutChange) -> None:
    """Removes the index's lock if our git died with it: it is empty, newer than the backup, and stays."""
    lock = Path(f"{project.index}.lock")
    with suppress(FileNotFoundError):
        seen = lock.stat()
        if not seen.st_size and seen.st_mtime >= _backup(project, change).made_at:
            time.sleep(STALE_LOCK_S)
            if lock.stat() == seen:
                lock.unlink()


def _files_must_be_free(project: Project, old: str, new: str) -> None:
    """As `_must_be_free`, whatever the user's index holds."""
    with project.git.scratch_index(project.index) as git:
        git("read-tree", "--reset", "-i", old)
        _must_be_free(git, old, new, tr("Move those edits out of the way first."))


def _refresh(git: Git) -> None:
    git("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))


def _must_be_free(git: Git, old: str, new: str, advice: str) -> None:
    """Refuses a change that would overwrite uncommitted work. Unlike git, it counts ignored files too."""
    _refresh(git)
    dirty = {*staging.edited(git), *_staged(git, old)}
    before = {path: was for path, (was, _) in staging.differences(git, old, new).items()}
    tracked = {path for path, was in before.items() if was.exists}
    blocked = {path for path, was in before.items() if path in dirty and was.mode != GITLINK}
    for path in before.keys() - tracked:
        top = Path(git.folder)
        there = [name for name in (path, *staging.folders_of(path)) if _is_file(top / name)]
        if (top / path).is_dir() and not there:
            there = git.fields("ls-files", "-z", "--others", "--", path)
        blocked.update(set(there) - tracked)
    if blocked:
        problem = tr("This would overwrite uncommitted work in {files}.")
        raise Refused(f"{problem.format(files=', '.join(sorted(blocked)))} {advice}")


def _is_file(path: Path) -> bool:
    return path.is_symlink() or (os.path.lexists(path) and not path.is_dir())


def _staged(git: Git, head: str) -> list[str]:
    return git.fields("diff-index", "--cached", "-z", "--name-only", head, "--")
