"""Bringing a combination into the user's checkout, and taking it out again."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import staging
from mimoflow_desktop.worktrees.git import EDITS, GITLINK, Git, GitFailed, lines, locked
from mimoflow_desktop.worktrees.merging import Combination
from mimoflow_desktop.worktrees.project import Project, locate
from mimoflow_desktop.worktrees.records import Landing


def land(combination: Combination, message: str) -> Landing:
    """Commits follow the user's hooks, signing and `merge.ff`. A failure leaves the checkout as it was."""
    project, before, after = locate(combination.repository), combination.onto, combination.commit
    with locked(project.git_dir, "checkout"):
        project.must_be_at_rest()
        if (project.branch(), project.head()) != (combination.branch, combination.head):
            raise Refused(tr("Your checkout has moved on since this merge was prepared. Merge again."))
        changed = staging.differences(project.git, before, after)
        if not changed:
            raise Refused(tr("Your checkout already has these changes."))
        if combination.mode == "apply":
            if submodules := [path for path, (_, new) in changed.items() if new.mode == GITLINK]:
                text = tr("Changes to the submodule {path} need a commit. Merge or squash instead.")
                raise Refused(text.format(path=submodules[0]))
            _switch_files(project, before, after)
        else:
            advice = tr("Commit or stash them first, or apply the work as uncommitted changes.")
            _must_be_free(project.git, before, after, advice)
            try:
                (_merge if combination.mode == "merge" else _squash)(project, combination, message)
            except GitFailed as error:
                _roll_back(project, before, set(changed))
                raise Refused(tr("Nothing was changed, because {cause}", cause=error)) from error
            after = project.head()
        project.shared.hold(after)
    return Landing(project.top, combination.mode, combination.branch, before, after)


def undo(landing: Landing) -> None:
    """Refuses if that would lose a later commit or edit."""
    project = locate(landing.repository)
    with locked(project.git_dir, "checkout"):
        project.must_be_at_rest()
        if landing.mode == "apply":
            _switch_files(project, landing.after, landing.before)
            return
        if (project.branch(), project.head()) != (landing.branch, landing.after):
            raise Refused(tr("Your checkout has moved on since the merge. Take it back with `git revert`."))
        _must_be_free(project.git, landing.after, landing.before, tr("Commit or stash them first."))
        project.git("read-tree", "-m", "-u", landing.after, landing.before)
        project.git("update-ref", "-m", "Undo a merge", "HEAD", landing.before, landing.after)
        follow_submodules(project.top, landing.after, landing.before)


def follow_submodules(top: str, old: str, new: str) -> list[str]:
    """Moves the checkout's submodules along, or the user's next `git commit -a` would take the work back.

    Gives what the user must know of each.
    """
    remarks = []
    for path, (was, now) in staging.differences(Git(top), old, new).items():
        if now.mode != GITLINK or not Path(top, path, ".git").exists():
            continue
        git, commit = Git(str(Path(top, path))), now.blob
        with suppress(GitFailed):  # it would overwrite uncommitted work
            if git.resolve("HEAD") == [was.blob]:
                git("checkout", "-q", "--detach", "--no-overwrite-ignore", commit, "--")
                remarks += follow_submodules(git.folder, was.blob, commit)
        if git.resolve("HEAD") != [commit]:
            text = tr("The submodule {path} was left as it was. Bring it to {commit} yourself.")
            remarks.append(text.format(path=path, commit=commit[:12]))
        if git.resolve(f"{EDITS}/{commit}")[0]:
            text = tr("Only your copy of {path} has its commit {commit}: push that too.")
            remarks.append(text.format(path=path, commit=commit[:12]))
    return remarks


def _merge(project: Project, combination: Combination, message: str) -> None:
    if staged := _staged(project.git, combination.head):
        text = tr(
            "Git cannot merge while changes are staged: {files}. Commit or stash them first, or squash."
        )
        raise Refused(text.format(files=", ".join(staged)))
    options = ["--no-edit", "--commit", "--no-squash", "--no-autostash", "--no-overwrite-ignore"]
    git, commit = project.git, combination.tip or combination.commit
    if git.line("config", "merge.ff", ok=(0, 1)) == "only":
        commit = combination.commit
    elif not combination.tip or _needs_own_commit(git, commit, message):
        options.append("--no-ff")  # a commit that we assembled has met none of the user's hooks
    replace(git, as_user=True)("merge", *options, "-m", message, commit, env=git.missing_identity())


def _needs_own_commit(git: Git, tip: str, message: str) -> bool:
    """A fast-forward would drop the message, and sign nothing."""
    signs = git.line("config", "--type=bool", "commit.gpgSign", ok=(0, 1)) == "true"
    own = git.line("log", "-1", "--no-show-signature", "--format=%B", tip, "--").strip()
    return signs or message not in (own, own.partition("\n")[0])


def _squash(project: Project, combination: Combination, message: str) -> None:
    project.git("read-tree", "-m", "-u", combination.onto, combination.commit)
    with project.git.scratch_index(project.index) as git:  # leaves out whatever else the user has staged
        git("read-tree", "--reset", "-i", combination.commit)
        replace(git, as_user=True)("commit", "-m", message, env=git.missing_identity())
    if paths := staging.differences(project.git, combination.commit, "HEAD"):  # a hook changed the commit
        project.git("reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=lines(paths, "\0"))


def _roll_back(project: Project, head: str, ours: set[str]) -> None:
    """Touches only our own paths, which held no uncommitted work."""
    project.git("merge", "--quit")
    if paths := ours.intersection(_staged(project.git, head)):
        options = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
        project.git("restore", f"--source={head}", *options, stdin=lines(paths, "\0"))


def _switch_files(project: Project, old: str, new: str) -> None:
    """Changes files alone, not the user's index."""
    with project.git.scratch_index(project.index) as git:
        git("read-tree", "--reset", "-i", old)
        _must_be_free(git, old, new, tr("Move those edits out of the way first."))
        git("read-tree", "-m", "-u", old, new)


def _must_be_free(git: Git, old: str, new: str, advice: str) -> None:
    """Unlike git's own check, this one counts ignored files as work."""
    git("update-index", "-q", "--ignore-submodules", "--refresh", ok=(0, 1))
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
