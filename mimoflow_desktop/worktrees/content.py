"""What a worktree holds now. Its files are the truth, whatever its HEAD and index say."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.worktrees import folder, repository, sparse, staging, submodules
from mimoflow_desktop.worktrees.folder import Filling
from mimoflow_desktop.worktrees.git import EDITS, GITLINK, Git, lines
from mimoflow_desktop.worktrees.records import Change, Worktree
from mimoflow_desktop.worktrees.staging import Version


class Content(Struct, frozen=True):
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
    """Its work with any hand edits, as a lasting commit. Safe while someone is working in it."""
    if not folder.exists(worktree):
        return Change(worktree.base, tip_of(worktree))
    content, git = read(worktree), worktree.git
    if not content.tree:
        return Change(worktree.base, content.parent)
    commit = git.commit(content.tree, [content.parent], "Edits", at=folder.read_filling(worktree).at)
    git.hold(commit)
    return Change(worktree.base, commit)


def read(worktree: Worktree) -> Content:
    """Commits made in it are copied to the user's repository, where nothing points at them yet."""
    filling, git, directory = folder.read_filling(worktree), worktree.git, Path(worktree.directory)
    checkout = submodules.with_cloned(filling.checkout, directory, Path(worktree.repository))
    filling, written = replace(filling, checkout=checkout), checkout.commit
    tip, tree = git.resolve(f"{worktree.ref}^{{commit}}", f"{written}^{{tree}}")
    last = tip or written
    # Its own branch may go back, as after a reset or an amend, unless the user's copy has moved meanwhile.
    may_go_back = last == (filling.settled or written)
    for name, anywhere in ((worktree.ref, may_go_back), ("HEAD", False)):
        commit = repository.export(directory, name, git, last)
        if commit and (anywhere or git.is_ancestor(last, commit)):
            last = commit
    parent = last
    if last != written:
        if not git.is_ancestor(worktree.base, last) or _holds_foreign(git, filling, last):
            parent = written
        (tree,) = git.resolve(f"{parent}^{{tree}}")
    found, index = _read_files(filling, worktree.git_dir, directory, last)
    return Content(tip, parent, None if found in (None, tree) else found, index)


def touched(filling: Filling, git: Git) -> tuple[dict[str, bool], list[str]]:
    """Since the folder was filled: the edited files, as `staging.edited` gives them, and the new work."""
    foreign = set(filling.foreign)

    def is_work(path: str) -> bool:
        if _is_among(path, foreign):
            return False
        if not (filling.copied or path in filling.leftovers):
            return True
        stamp = folder.stamp(Path(git.folder, path))
        dates = (
            filling.copied[place] for place in (path, *staging.folders_of(path)) if place in filling.copied
        )
        return bool(stamp and stamp != filling.leftovers.get(path) and all(stamp[0] > date for date in dates))

    return staging.edited(git), list(filter(is_work, staging.untracked_files(git)))


def _is_among(path: str, places: set[str]) -> bool:
    return bool(places) and not places.isdisjoint([path, *staging.folders_of(path)])


def _holds_foreign(git: Git, filling: Filling, commit: str) -> bool:
    """Whether commits made in the worktree hold a copied secret or a product of setup."""
    if not filling.foreign:
        return False
    asked = lines(
        [commit, f"^{filling.checkout.commit}", "--", *(p for p in filling.foreign if "\n" not in p)]
    )
    return bool(git("rev-list", "-1", "--full-history", "--stdin", stdin=asked))


def _read_files(filling: Filling, git_dir: str, directory: Path, last: str) -> tuple[str | None, bytes]:
    """The folder as a tree and an index. The tree is None if nothing at all has happened in it."""
    checkout, foreign = filling.checkout, set(filling.foreign)
    git = Git(str(directory), git_dir, checkout.index)
    edited, new = touched(filling, git)
    for path in submodules.added(git, new):
        new = [path, *(name for name in new if not name.startswith(f"{path}/"))]
    paths = edited | dict.fromkeys(new, True)
    if last != checkout.commit:  # its commits may hold files that are ignored, or were changed back since
        for path in staging.differences(git, checkout.commit, last):
            paths.setdefault(path, not _is_among(path, foreign) and _is_in(directory, path))
    left_out = sparse.left_out(directory)
    paths = {path: there for path, there in paths.items() if path not in left_out}
    links = {}
    for path, submodule in checkout.submodules.items():
        if folder.is_filled(directory / path):
            commit = _submodule_commit(filling.within(path), directory / path)
            if commit != submodule.commit or path in paths:
                links[path] = Version(GITLINK, commit)
    if not (edited or paths or links) and last == checkout.commit:
        return None, Path(checkout.index).read_bytes()
    with git.scratch_index() as scratch:
        scratch("read-tree", last)
        staging.stage(scratch, paths)
        staging.set_versions(scratch, links)
        if filling.rewritten:
            staging.set_versions(scratch, _before_setup(scratch, filling))
        sparse.mark(scratch, left_out)
        return scratch.line("write-tree"), Path(str(scratch.index)).read_bytes()


def _before_setup(git: Git, filling: Filling) -> dict[str, Version]:
    """The earlier versions of the files that are still as setup left them."""
    staged = git.resolve(*(f":0:{path}" for path in filling.rewritten))
    return {
        path: Version(mode, blob)
        for (path, (left, mode, blob)), now in zip(filling.rewritten.items(), staged, strict=True)
        if (now or "") == left
    }


def _submodule_commit(filling: Filling, directory: Path) -> str:
    """The commit that a submodule is at, with any edits on top. It is put in the user's copy."""
    inner = filling.checkout
    git = inner.git(directory)
    last = repository.export(directory, "HEAD", git, inner.commit) or inner.commit
    tree, _ = _read_files(filling, inner.git_dir, directory, last)
    if not tree:
        return inner.commit
    commit = inner.commit if _holds_foreign(git, filling, last) else last
    committed, pinned = git.resolve(f"{commit}^{{tree}}", f"{inner.commit}^{{tree}}")
    if tree != committed:
        message = "Changes made in a worktree"
        commit = inner.commit if tree == pinned else git.commit(tree, [commit], message, at=filling.at)
    if commit != inner.commit and git("rev-list", "-1", commit, "--not", "--remotes", "--"):
        git.change_refs(f"update {EDITS}/{commit} {commit}")
    return commit


def _is_in(directory: Path, path: str) -> bool:
    """Whether the path is there without going through a link."""
    parent = (directory / path).parent
    return os.path.lexists(directory / path) and parent.resolve() == parent
