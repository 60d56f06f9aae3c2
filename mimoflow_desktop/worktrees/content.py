"""What a worktree holds now. Its files are the truth, whatever its HEAD and index say."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import folder, repository, sparse, staging, submodules
from mimoflow_desktop.worktrees.folder import FolderState
from mimoflow_desktop.worktrees.git import EDITS, GITLINK, Git, lines
from mimoflow_desktop.worktrees.records import Change, Worktree
from mimoflow_desktop.worktrees.staging import TreeEntry


class FolderContent(Struct, frozen=True):
    tip: str | None  # where its branch is
    parent: str  # the last commit worth building on
    tree: str | None  # None if the files are those of `parent`
    index: bytes  # describes the files


def tip_of(worktree: Worktree) -> str:
    (tip,) = worktree.git.resolve(worktree.ref)
    if not tip:
        text = tr("The branch {branch} is gone. If the worktree was discarded, restore it.")
        raise Refused(text.format(branch=worktree.branch))
    return tip


def current(worktree: Worktree) -> Change:
    """A worktree's work with any hand edits, as a lasting commit. Safe while someone is working in it."""
    if not folder.exists(worktree):
        return Change(worktree.base, tip_of(worktree))
    content, git = read(worktree), worktree.git
    if not content.tree:
        return Change(worktree.base, content.parent)
    commit = git.commit(content.tree, [content.parent], "Edits", at=folder.read_state(worktree).at)
    git.hold(commit)
    return Change(worktree.base, commit)


def read(worktree: Worktree) -> FolderContent:
    """Reads a worktree's files and commits. New commits are copied to the user's repository, with no ref."""
    state, git, directory = folder.read_state(worktree), worktree.git, Path(worktree.directory)
    baseline = submodules.with_cloned(state.baseline, directory, Path(worktree.repository))
    state, written = replace(state, baseline=baseline), baseline.commit
    tip, tree = git.resolve(f"{worktree.ref}^{{commit}}", f"{written}^{{tree}}")
    last = tip or written
    # Its own branch may go back, as after a reset or an amend, unless the user's copy has moved meanwhile.
    may_go_back = last == (state.settled or written)
    for name, anywhere in ((worktree.ref, may_go_back), ("HEAD", False)):
        commit = repository.export(directory, name, git, last)
        if commit and (anywhere or git.is_ancestor(last, commit)):
            last = commit
    parent = last
    if last != written:
        if not git.is_ancestor(worktree.base, last) or _holds_foreign(git, state, last):
            parent = written
        (tree,) = git.resolve(f"{parent}^{{tree}}")
    found, index = _read_files(state, worktree.git_dir, directory, last)
    return FolderContent(tip, parent, None if found in (None, tree) else found, index)


def touched(state: FolderState, git: Git) -> tuple[dict[str, bool], list[str]]:
    """The edited files, as `staging.edited` gives them, and the new files that count as work."""
    foreign = set(state.foreign)

    def is_work(path: str) -> bool:
        if _is_among(path, foreign):
            return False
        if not (state.copied or path in state.leftovers):
            return True
        stamp = folder.stamp(Path(git.folder, path))
        dates = (state.copied[place] for place in (path, *staging.folders_of(path)) if place in state.copied)
        return bool(stamp and stamp != state.leftovers.get(path) and all(stamp[0] > date for date in dates))

    return staging.edited(git), list(filter(is_work, staging.untracked_files(git)))


def _is_among(path: str, places: set[str]) -> bool:
    return bool(places) and not places.isdisjoint([path, *staging.folders_of(path)])


def _holds_foreign(git: Git, state: FolderState, commit: str) -> bool:
    """Whether commits made in the worktree hold a copied secret or a product of setup."""
    if not state.foreign:
        return False
    asked = lines([commit, f"^{state.baseline.commit}", "--", *(p for p in state.foreign if "\n" not in p)])
    return bool(git("rev-list", "-1", "--full-history", "--stdin", stdin=asked))


def _read_files(state: FolderState, git_dir: str, directory: Path, last: str) -> tuple[str | None, bytes]:
    """The folder as a tree and an index. The tree is None if nothing at all has happened in it."""
    baseline, foreign = state.baseline, set(state.foreign)
    git = Git(str(directory), git_dir, baseline.index)
    edited, new = touched(state, git)
    for path in submodules.added(git, new):
        new = [path, *(name for name in new if not name.startswith(f"{path}/"))]
    paths = edited | dict.fromkeys(new, True)
    if last != baseline.commit:  # its commits may hold files that are ignored, or were changed back since
        for path in staging.differences(git, baseline.commit, last):
            paths.setdefault(path, not _is_among(path, foreign) and _is_in(directory, path))
    left_out = sparse.left_out(directory)
    paths = {path: there for path, there in paths.items() if path not in left_out}
    links = {}
    for path, submodule in baseline.submodules.items():
        if folder.is_filled(directory / path):
            commit = _submodule_commit(state.within(path), directory / path)
            if commit != submodule.commit or path in paths:
                links[path] = TreeEntry(GITLINK, commit)
    if not (edited or paths or links) and last == baseline.commit:
        return None, Path(baseline.index).read_bytes()
    with git.scratch_index() as scratch:
        scratch("read-tree", last)
        staging.stage(scratch, paths)
        staging.set_entries(scratch, links)
        if state.rewritten:
            staging.set_entries(scratch, _before_setup(scratch, state))
        sparse.mark(scratch, left_out)
        return scratch.line("write-tree"), Path(str(scratch.index)).read_bytes()


def _before_setup(git: Git, state: FolderState) -> dict[str, TreeEntry]:
    """The earlier versions of the files that are still as setup left them."""
    staged = git.resolve(*(f":0:{path}" for path in state.rewritten))
    return {
        path: TreeEntry(mode, blob)
        for (path, (left, mode, blob)), now in zip(state.rewritten.items(), staged, strict=True)
        if (now or "") == left
    }


def _submodule_commit(state: FolderState, directory: Path) -> str:
    """The commit that a submodule is at, with any edits on top. It is put in the user's copy."""
    inner = state.baseline
    git = inner.git(directory)
    last = repository.export(directory, "HEAD", git, inner.commit) or inner.commit
    tree, _ = _read_files(state, inner.git_dir, directory, last)
    if not tree:
        return inner.commit
    commit = inner.commit if _holds_foreign(git, state, last) else last
    committed, pinned = git.resolve(f"{commit}^{{tree}}", f"{inner.commit}^{{tree}}")
    if tree != committed:
        message = "Changes made in a worktree"
        commit = inner.commit if tree == pinned else git.commit(tree, [commit], message, at=state.at)
    if commit != inner.commit and git("rev-list", "-1", commit, "--not", "--remotes", "--"):
        git.change_refs(f"update {EDITS}/{commit} {commit}")
    return commit


def _is_in(directory: Path, path: str) -> bool:
    """Whether the path is there without going through a link."""
    parent = (directory / path).parent
    return os.path.lexists(directory / path) and parent.resolve() == parent
