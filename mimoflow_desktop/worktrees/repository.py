"""The git repository of a worktree's own, in its `.git` folder.

It borrows the objects of the user's repository and starts with copies of its refs, settings and hooks. So
git works there as in a clone, while a stash, a branch or a hook installer reaches nobody else.

Commands can write all of it. We therefore follow no link in it, and run git in it only through `query`.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from mimoflow_desktop.core.paths import erase
from mimoflow_desktop.core.processes import scratch_folder
from mimoflow_desktop.worktrees.git import Git, lines

_COPIED_REFS = ("refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/replace")
# The last two hold what the filters of git-crypt and transcrypt need.
_COPIED_FILES = ("shallow", "info/exclude", "info/attributes", "git-crypt", "crypt")
# Settings that say where or how the user's repository is stored, and includes, which are already read.
_NOT_COPIED = re.compile(
    r"(include|includeif|extensions)\..*|core\.(worktree|bare|repositoryformatversion)|lfs\.storage"
)
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer")
_SHA256_LENGTH = 64
SANDBOX_VIEW = "sandbox"
_SHARED_FOLDERS = ("hooks", "info", "lfs", "logs", "objects", "refs")


def exists(folder: Path) -> bool:
    git = folder / ".git"
    return not git.is_symlink() and (git / "HEAD").is_file()


def create(folder: Path, git_dir: str, original: Path, branch: str | None, commit: str, index: bytes) -> None:
    """Makes the repository, whole or not at all, in place of any `.git`. `original` is the user's folder."""
    with scratch_folder(folder.parent) as fresh:
        for name in ("info", "objects", "refs/heads", "refs/tags"):
            (fresh / ".git" / name).mkdir(parents=True)
        for name in _COPIED_FILES:
            _copy(Path(git_dir, name), fresh / ".git" / name)
        refresh(fresh, git_dir, branch)
        reset_settings(fresh, git_dir, original)
        reset_head(fresh, branch, commit, index)
        erase(folder / ".git")
        (fresh / ".git").rename(folder / ".git")


def refresh(folder: Path, git_dir: str, branch: str | None) -> None:
    """Shows it the user's objects, and their refs as they stand now. Refs that it has changed stay."""
    write_file(folder, "objects/info/alternates", lines([Path(git_dir, "objects").as_posix()]))
    form = "--format=%(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end) %(refname)"
    theirs = Git(git_dir, git_dir)("for-each-ref", form, *_COPIED_REFS)
    for target, name in re.findall(r"^(ref: \S+) (refs/remotes/.+)$", os.fsdecode(theirs), re.M):
        write_file(folder, name, lines([target]))  # such as origin/HEAD
    packed = folder / ".git/packed-refs"
    refs = _refs(packed.read_bytes() if packed.is_file() else b"")
    refs |= {name: commit for name, commit in _refs(theirs).items() if name != branch}
    write_file(folder, "packed-refs", lines(f"{refs[name]} {name}" for name in sorted(refs)))


def reset_settings(folder: Path, git_dir: str, original: Path) -> None:
    """Gives it the user's settings and hooks, in place of whatever commands have set up.

    The hooks go first and come back last, so a reset that was cut short shows by their absence.
    """
    user = Git(str(original)) if (original / ".git").exists() else Git(git_dir, git_dir)
    everywhere = set(os.fsdecode(user("config", "--list", "-z", env={"GIT_DIR": os.devnull})).split("\0"))
    settings = ["core.repositoryformatversion\n1"]
    for setting in user.fields("config", "--list", "-z"):
        name = setting.partition("\n")[0]
        if name == "extensions.objectformat" or not (setting in everywhere or _NOT_COPIED.fullmatch(name)):
            settings.append(setting)
    write_file(folder, "config", lines(map(_config_entry, settings)))
    for name in ("hooks", "hooks.new", "commondir", "config.worktree", SANDBOX_VIEW):
        erase(folder / ".git" / name)
    hooks = folder / ".git/hooks.new"
    hooks.mkdir()
    for hook in Path(git_dir, "hooks").glob("*"):
        if hook.suffix != ".sample":
            _copy(hook, hooks / hook.name)
    hooks.rename(folder / ".git/hooks")


def make_sandbox_view(folder: Path, commit: str) -> None:
    """Makes a folder in `.git` that has a copy of the settings, and links to everything else.

    A git that is given it as its common folder works on the same repository, but with those settings.
    """
    git = folder / ".git"
    erase(git / SANDBOX_VIEW)
    write_file(folder, f"{SANDBOX_VIEW}/config", (git / "config").read_bytes())
    write_file(folder, f"{SANDBOX_VIEW}/HEAD", lines([commit]))  # only `git fsck` looks for it
    for name in (*_SHARED_FOLDERS, "packed-refs", "shallow"):
        (git / SANDBOX_VIEW / name).symlink_to(Path("..", name))
        if name in _SHARED_FOLDERS and not os.path.lexists(git / name):
            (git / name).mkdir()


def reset_head(folder: Path, branch: str | None, commit: str, index: bytes) -> None:
    """Puts it at the commit, on the branch if there is one, with no merge or rebase under way."""
    remove_locks(folder)
    for name in _UNFINISHED:
        erase(folder / ".git" / name)
    if branch:
        write_file(folder, branch, lines([commit]))
    write_file(folder, "HEAD", lines([f"ref: {branch}" if branch else commit]))
    write_file(folder, "index", index)


def exclude(folder: Path, paths: Iterable[str]) -> None:
    """Has its git ignore these paths, whatever `.gitignore` says."""
    if exists(folder):
        file = folder / ".git/info/exclude"
        rules = (
            os.fsdecode(file.read_bytes()).splitlines() if file.is_file() and file.resolve() == file else []
        )
        rules += ("/" + re.sub(r"[\\*?[ ]", r"\\\g<0>", path).replace("\n", "?") for path in paths)
        write_file(folder, "info/exclude", lines(dict.fromkeys(rules)))


def remove_locks(folder: Path) -> None:
    """Removes the locks that a killed git left."""
    git = folder / ".git"
    for lock in (*git.glob("*.lock"), *git.glob("refs/**/*.lock")):
        if lock.parent.resolve() == lock.parent:
            erase(lock)


def query(folder: Path, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0, 1, 128)) -> bytes:
    """Runs a git command that only reads refs, objects or the index. It is empty if `.git` is broken.

    Such a command runs no program that the settings name, unless it fetches a missing object.
    """
    env = {"GIT_DIR": str(folder / ".git"), "GIT_WORK_TREE": str(folder), "GIT_ALLOW_PROTOCOL": "none"}
    return Git(str(folder))(*args, stdin=stdin, ok=ok, env=env)


def commit_at(folder: Path, name: str) -> str | None:
    return query(folder, "rev-parse", "-q", "--verify", f"{name}^{{commit}}").decode().strip() or None


def export(folder: Path, name: str, user: Git, known: str) -> str | None:
    """The commit that `name` stands for, copied to the user's repository, which already has `known`."""
    commit = commit_at(folder, name) if (folder / ".git").exists() else None
    if commit and commit != known and not user.resolve(commit)[0]:
        if not commit_at(folder, known):  # `.git` has been replaced by an unrelated repository
            return None
        _export_large_files(folder, user)
        wanted = lines([commit, f"^{known}"])
        pack = query(folder, "pack-objects", "-q", "--revs", "--local", "--stdout", stdin=wanted, ok=(0,))
        user("index-pack", "--stdin", stdin=pack)
    return commit


def work_aside(folder: Path, user: Git) -> list[str]:
    """The commits of its stashes and branches that the user's repository lacks."""
    listed = query(folder, "for-each-ref", "--format=%(objectname)", "refs/heads")
    listed += query(folder, "rev-list", "--walk-reflogs", "refs/stash", "--")
    commits = list(dict.fromkeys(listed.decode().split()))
    return [commit for commit, known in zip(commits, user.resolve(*commits), strict=True) if not known]


def write_file(folder: Path, name: str, content: bytes) -> None:
    """Writes a file of the repository in one step, where a command may have left a link."""
    path = folder / ".git"
    for part in PurePosixPath(name).parts:
        if path.is_symlink() or path.is_file():
            erase(path)
        path.mkdir(exist_ok=True)
        path /= part
    if not path.is_symlink() and path.is_file() and path.read_bytes() == content:
        return
    if path.is_dir():
        erase(path)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as fresh:  # never a ref
        fresh.write(content)
    Path(fresh.name).replace(path)


def _export_large_files(folder: Path, user: Git) -> None:
    """Copies to the user's repository the content that Git LFS keeps beside the commits, by digest."""
    files = [path for path in folder.glob(f".git/lfs/objects/*/*/{'?' * _SHA256_LENGTH}") if path.is_file()]
    if not files:
        return
    store = Path(str(user.git_dir), user.line("config", "--default=lfs", "--type=path", "lfs.storage"))
    for path in files:
        target = store / "objects" / path.name[:2] / path.name[2:4] / path.name
        if target.exists():
            continue
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != path.name:
                continue
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(store) as scratch:
            shutil.copyfile(path, scratch / path.name).replace(target)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, ignore_dangling_symlinks=True)
    elif source.is_file():
        target.parent.mkdir(exist_ok=True)
        # A hook is often a relative link to a script of the project, which then leads to the worktree's.
        shutil.copy2(source, target, follow_symlinks=target.parent.name != "hooks")


def _refs(listing: bytes) -> dict[str, str]:
    """Commits by ref, from lines as `packed-refs` has them."""
    pairs = re.findall(r"^([0-9a-f]+) (refs/.+)$", os.fsdecode(listing), re.M)
    return {name: commit for commit, name in pairs}


def _config_entry(setting: str) -> str:
    """One setting as `git config --list -z` prints it, in the syntax of a config file."""
    name, has_value, value = setting.partition("\n")
    group, _, key = name.rpartition(".")
    section, has_subsection, subsection = group.partition(".")
    header = f"[{section} {_quoted(subsection)}]" if has_subsection else f"[{section}]"
    return f"{header}\n\t{key} = {_quoted(value)}" if has_value else f"{header}\n\t{key}"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
