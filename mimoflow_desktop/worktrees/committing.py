"""Making the commit of a merge or a squash as git would, with the user's hooks and signing.

`git merge` is not used: when it cannot write a file, it resets the whole checkout and tries to apply the
uncommitted work again, which on a full disk destroys that work. Nor is `git commit`, which would move the
branch before the commit's id can be recorded.
"""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees.combination import Combination, PlannedCommit
from mimoflow_desktop.worktrees.git import Git, GitFailed, lines
from mimoflow_desktop.worktrees.project import Project


class CommitRefused(Refused):
    """A hook, or signing, has turned the commit down."""


def make_commit(project: Project, combination: Combination, message: str) -> str:
    """Makes the commit that the branch is to move to. The checkout already holds its files."""
    merging, series, merged = combination.mode == "merge", combination.series, merged_commit(combination)
    if merging:
        _verify_signature(project.git, merged)
        if existing := _fast_forward(project.git, combination, series[0].message if series else message):
            return existing
    with project.git.scratch_index(project.index) as git:  # leaves out whatever else the user has staged
        git("read-tree", "--reset", "-i", combination.commit)
        parents, source = [combination.head], "message"
        if merging and not series:
            parents, source = [combination.head, merged], "merge"
            message = _with_merge_log(project.git, message, merged)
            Path(project.own_dir, "MERGE_HEAD").write_bytes(lines([merged]))  # by which hooks know a merge
        *earlier, last = series or [PlannedCommit(combination.commit, message)]
        try:
            _hook(git, "pre-merge-commit" if merging else "pre-commit", env=git.missing_identity())
            for step in earlier:
                parents = [_commit(project, git, f"{step.files}^{{tree}}", parents, step.message, source)]
            return _commit(project, git, None, parents, last.message, source)
        except GitFailed as error:
            raise CommitRefused(str(error)) from error


def _commit(
    project: Project, git: Git, tree: str | None, parents: list[str], message: str, source: str
) -> str:
    """Passes the message through the hooks, and signs. With no tree, it takes the index's."""
    draft = Path(project.own_dir, "COMMIT_EDITMSG")
    draft.write_bytes(lines([message]))
    identity, signing = git.missing_identity(), ["-S"] if git.is_set("commit.gpgSign") else []
    _hook(git, "prepare-commit-msg", str(draft), source, env=identity)
    _hook(git, "commit-msg", str(draft), env=identity)
    if not (text := _cleaned_up(git, draft.read_bytes())).strip():
        raise CommitRefused(tr("the commit message is empty."))
    arguments = [
        *signing,
        *(word for parent in parents for word in ("-p", parent)),
        tree or git.line("write-tree"),
    ]
    return replace(git, as_user=True)("commit-tree", *arguments, stdin=text, env=identity).decode().strip()


def wants_merge_commits(git: Git, branch: str | None) -> bool:
    """Whether the user's settings forbid a fast-forward of this branch."""
    options = git.line("config", f"branch.{branch}.mergeOptions", ok=(0, 1)).split()
    return _merge_ff(git) == "false" or "--no-ff" in options


def _merge_ff(git: Git) -> str:
    return git.line("config", "--type=bool-or-str", "merge.ff", ok=(0, 1))


def merged_commit(combination: Combination) -> str:
    """The commit that is merged, which becomes the merge commit's second parent."""
    return combination.tip or combination.commit


def forget_merge(project: Project, merged: str) -> None:
    """Removes the MERGE_HEAD that `make_commit` wrote, and no other."""
    with suppress(FileNotFoundError):
        path = Path(project.own_dir, "MERGE_HEAD")
        if merged and lines([merged]).startswith(path.read_bytes()):
            path.unlink()


def announce(project: Project, combination: Combination) -> None:
    """Runs the hook that follows a merge or a commit. As in git, its failure changes nothing."""
    with suppress(GitFailed):
        if combination.mode == "merge":
            project.git("update-ref", "--no-deref", "ORIG_HEAD", combination.head)
            _hook(project.git, "post-merge", "0")
        else:
            _hook(project.git, "post-commit")


def _fast_forward(git: Git, combination: Combination, message: str) -> str | None:
    """The existing commit to move the branch to, or None if a new one is called for."""
    tip = combination.tip
    if _merge_ff(git) == "only" and not combination.series:
        return combination.commit
    # A commit that we assembled has met none of the user's hooks.
    if not tip or wants_merge_commits(git, combination.branch) or not git.is_ancestor(combination.head, tip):
        return None
    if combination.series and git.resolve(f"{tip}^", f"{tip}^2") != [combination.head, None]:
        return None
    # A fast-forward would drop the message, and sign nothing.
    own = git.line("log", "-1", "--no-show-signature", "--format=%B", tip, "--").strip()
    return tip if message in (own, own.partition("\n")[0]) and not git.is_set("commit.gpgSign") else None


def _verify_signature(git: Git, commit: str) -> None:
    """Follows `merge.verifySignatures`."""
    verdict = ("log", "-1", "--no-show-signature", "--format=%G?", commit, "--")
    if git.is_set("merge.verifySignatures") and git.line(*verdict) not in ("G", "U"):
        text = tr("merge.verifySignatures is set, and {commit} has no good signature. Squash it instead.")
        raise CommitRefused(text.format(commit=commit[:12]))


def _with_merge_log(git: Git, message: str, commit: str) -> str:
    """The message, with the subjects of the merged commits if `merge.log` asks for them."""
    asked = lines([f"{commit}\t\tcommit '{commit}'"])
    return os.fsdecode(git("fmt-merge-msg", f"--message={message}", stdin=asked)).removesuffix("\n")


def _cleaned_up(git: Git, message: bytes) -> bytes:
    """Follows `commit.cleanup`, as git does for a message that is not edited."""
    mode = git.line("config", "commit.cleanup", ok=(0, 1))
    if mode == "verbatim":
        return message
    return git("stripspace", *(["--strip-comments"] if mode == "strip" else []), stdin=message)


def _hook(git: Git, name: str, *arguments: str, env: dict[str, str] | None = None) -> None:
    command = ("hook", "run", "--ignore-missing", name, "--", *arguments)
    replace(git, as_user=True)(*command, env={"GIT_EDITOR": ":"} | (env or {}))
