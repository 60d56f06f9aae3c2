"""A worktree's life: planning it, making it, committing its work and removing it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import erase, home
from mimoflow_desktop.worktrees import content, folder, ignored_files, our_commits, repository, staging, trash
from mimoflow_desktop.worktrees.environment import copies
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.merging import apply_change
from mimoflow_desktop.worktrees.messages import in_project_style
from mimoflow_desktop.worktrees.project import Project, project_of
from mimoflow_desktop.worktrees.records import Change, Worktree
from mimoflow_desktop.worktrees.summary import summarise

BY_HAND = "Edit by hand"
# How the agent whose work is committed ended. "resumed" finished, having been stopped before.
Ending = Literal["finished", "stopped", "resumed"]


def plan(project: Project, id: str, start: str, sources: Sequence[Worktree] = ()) -> Worktree:
    """Describes a new worktree, and changes nothing. Sources are taken as their branches stand now."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", id, re.ASCII):
        raise ValueError(f"{id!r} cannot name a folder and a branch")
    if Path(project.git_dir, "reftable").exists():
        text = tr(
            "{folder} keeps its branches in a reftable, which worktrees do not support. "
            "Convert it with `git refs migrate --ref-format=files`."
        )
        raise Refused(text.format(folder=project.top))
    return Worktree(
        id=id,
        repository=project.top,
        git_dir=project.git_dir,
        directory=str(home() / "worktrees" / id),
        subfolder=project.subfolder,
        branch=f"mimoflow/{id}/work",
        base=sources[0].base if sources else start,
        sources=tuple(Change(source.base, content.tip_of(source)) for source in sources),
    )


def create(worktree: Worktree) -> list[str]:
    """Makes whatever is missing of a worktree. Gives the files in which its sources conflict."""
    git, commit, conflicts = worktree.git, worktree.base, set[str]()
    for source in worktree.sources:
        commit, files = apply_change(git, commit, source)
        conflicts.update(files)
    (tip,) = git.resolve(worktree.ref)
    if not tip:
        git.change_refs(f"create {worktree.ref} {commit}")
    if folder.exists(worktree):
        folder.register(worktree)
    else:
        folder.fill(worktree, tip or commit)
    ignored_files.bring_back(worktree)
    return sorted(conflicts)


def remove_git_locks(worktree: Worktree) -> None:
    """Removes the locks on its index, HEAD and branch that a killed git left. Nobody may be working in it."""
    erase(Path(worktree.git_dir, f"{worktree.ref}.lock"))
    if folder.exists(worktree) and repository.exists(Path(worktree.directory)):
        repository.remove_locks(Path(worktree.directory))


def commit_work(worktree: Worktree, message: str, ending: Ending = "finished") -> bool:
    """Commits its files to its branch. True if it holds work, commits or a stash that it did not start with.

    The message is put in the project's style. If it has no subject, the commit names its files.
    A resumed agent's commit replaces those that saved its work when it was stopped.
    """
    if not folder.exists(worktree):
        return worktree.git.resolve(worktree.ref)[0] not in (None, worktree.started)
    folder.reset_settings(worktree)  # first, since a person will open a folder that cannot be saved
    git, found = worktree.git, content.read(worktree)
    commit = our_commits.before_unfinished(worktree, found.parent) if ending == "resumed" else found.parent
    if found.tree or commit != found.parent:
        commit = _commit(worktree, found.tree or f"{found.parent}^{{tree}}", commit, message, ending)
    if commit != found.tip:
        log = Path(worktree.git_dir, "logs", worktree.ref)
        if log.is_symlink():  # commands in a worktree of version 0.1 could write here
            log.unlink()
        Path(worktree.git_dir, f"{worktree.ref}.lock").unlink(missing_ok=True)  # left by a killed agent
        git.change_refs(f"update {worktree.ref} {commit} {found.tip or ''}".strip())
    folder.reset_branch(worktree, commit, found.index)
    if commit != found.tip:
        with suppress(Refused):  # Review then counts, or says why it cannot
            summarise([(worktree, Change(worktree.base, commit))])
    return commit != worktree.started or has_work_aside(worktree)


def _commit(worktree: Worktree, tree: str, parent: str, message: str, ending: Ending) -> str:
    """A new commit of the tree, or `parent` if that has the same files."""
    git = worktree.git
    if not (paths := staging.differences(git, parent, tree)):
        return parent
    commit = git.commit(tree, [parent], in_project_style(git, worktree.base, message, paths))
    if ending == "stopped":
        our_commits.note(worktree, commit, "unfinished")
    else:
        described = message.partition("\n")[0] not in ("", BY_HAND)
        our_commits.note(worktree, commit, "described" if described else "undescribed")
    return commit


def has_work_aside(worktree: Worktree) -> bool:
    """Whether its folder holds a stash or another branch, whose work a merge does not take."""
    return folder.exists(worktree) and bool(repository.work_aside(Path(worktree.directory), worktree.git))


def committed_change(worktree: Worktree) -> Change:
    """Its work, with hand edits committed. No agent may be working in it."""
    commit_work(worktree, BY_HAND)
    return Change(worktree.base, content.tip_of(worktree))


def commit_or_remove(
    worktree: Worktree, message: str, ending: Ending = "finished", *, spare: bool = False
) -> bool:
    """As `commit_work`, but one that is proved to hold nothing new is removed. True if it holds work.

    With `spare`, a resume may go on in it, so it stays if it has ignored files of its own, such as a build.
    """
    if commit_work(worktree, message, ending):
        return True
    if spare:
        copies.release(worktree)
    if not (spare and folder.has_untracked_files(worktree)):
        ignored_files.set_aside(worktree)
        remove(worktree)
    return False


def remove(worktree: Worktree, *, to_trash: bool = False) -> None:
    """Removes a worktree's folder and branch, whatever they hold. `to_trash` leaves a large folder there."""
    if Git(worktree.repository).line("branch", "--show-current") == worktree.branch:
        text = tr("{branch} is checked out in {folder}. Switch to another branch.")
        raise Refused(text.format(branch=worktree.branch, folder=worktree.repository))
    if to_trash and folder.exists(worktree):
        trash.take_if_large(Path(worktree.directory))
    folder.delete(worktree)
    worktree.git.change_refs(f"delete {worktree.ref}")


def create_trial(like: Worktree, commit: str) -> Worktree:
    """Makes a scratch worktree of the same project, in which to check a commit. `remove` it afterwards.

    It is named after `like`, so that it can be found after a kill. The caller holds the lock of `like`.
    """
    remove_trial(like)
    trial = _plan_trial(like, commit)
    create(trial)
    return trial


def remove_trial(like: Worktree) -> None:
    """Removes whatever is left of the scratch worktree that was made for `like`."""
    trial = _plan_trial(like, like.base)
    if trial.git.resolve(trial.ref)[0]:  # the branch is made first and removed last
        remove(trial)


def _plan_trial(like: Worktree, commit: str) -> Worktree:
    return plan(project_of(like), f"trial-{like.id}", commit)
