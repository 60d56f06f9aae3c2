"""Running git, so that nothing an agent wrote is executed and no setting changes what is parsed.

Every call blocks, so async code makes it through `cancellable` or `to_the_end` of `core/threads.py`.
"""

import functools
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import communicate, run_program, scratch_folder
from mimoflow_desktop.core.system import GIT_OPTIONS, OWN_GROUP
from mimoflow_desktop.core.threads import uninterrupted

if TYPE_CHECKING:
    import git as gitpython

GITLINK, FOLDER = "160000", "040000"  # the modes of a submodule and of a folder in a tree
DAY_S = 86_400
EDITS = "refs/mimoflow/edits"
HELD = "refs/mimoflow/held"
STAND_IN = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "MiMoFlow"), ("EMAIL", "mimoflow@localhost"))
}
_GUARDS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "submodule.recurse=false")
_WHOLE_INDEX = (
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.ignoreStat=false",
    "core.safecrlf=false",
)
_NO_GUESSED_NAME = ("-c", "user.useConfigOnly=true")
# Set when the app is started from a git hook or alias. GitPython hands on all of the environment.
_INHERITED = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS")
# Set by a command that a person typed. Their git then keeps the terminal, where it may ask for a passphrase.
AT_TERMINAL = ContextVar("at_terminal", default=False)
_thread_locks: dict[str, threading.Lock] = {}


class GitFailed(Refused):
    """Git has failed. The message holds its own complaint."""


class Git(Struct, frozen=True):
    """Runs git in a folder. `as_user` leaves hooks and every other setting as the user has them."""

    folder: str
    git_dir: str | None = None
    index: str | None = None
    as_user: bool = False

    def __call__(
        self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), env: dict[str, str] | None = None
    ) -> bytes:
        must_exist(self.git_dir or self.folder, self.folder)
        env = dict(env or {})
        command = ["git", *GIT_OPTIONS]
        if not self.as_user:
            command += _settings(_GUARDS)
            env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
        if self.git_dir:
            env |= {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.folder}
        if self.index:
            env["GIT_INDEX_FILE"] = self.index
        if self.git_dir and self.index:
            command += _settings(_WHOLE_INDEX)
        group = {} if self.as_user and AT_TERMINAL.get() else OWN_GROUP
        try:
            running = _runner()(self.folder).execute(
                [*command, *args], istream=subprocess.PIPE, as_process=True, env=env, **group
            )
        except Exception as error:
            must_exist(self.folder)  # a merge or a discard may have taken it just now
            if isinstance(error.__cause__, FileNotFoundError):
                raise _no_git() from error
            raise
        assert running.proc
        done = communicate(running.proc, stdin)
        # Git only warns of a folder that it cannot read, and then reports no changes in it.
        if done.returncode not in ok or b"could not open directory" in done.stderr:
            cause = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise GitFailed(tr("git {command} failed: {cause}", command=args[0], cause=cause))
        return done.stdout

    def line(self, *args: str, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self(*args, ok=ok)).removesuffix("\n")

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self(*args, stdin=stdin)).split("\0")[:-1]

    def resolve(self, *names: str) -> list[str | None]:
        """The id of each object, or None where there is none."""
        found = os.fsdecode(self("cat-file", "--batch-check=%(objectname)", stdin=lines(names)))
        return [None if " " in line else line for line in found.split("\n")[:-1]]

    def is_set(self, setting: str) -> bool:
        """Whether a boolean setting is true."""
        return self.line("config", "--type=bool", setting, ok=(0, 1)) == "true"

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or not self("rev-list", "-1", older, f"^{newer}", "--")

    def commit(self, tree: str, parents: Iterable[str], message: str, at: int | None = None) -> str:
        """An unsigned commit on no branch. With a time, it is anonymous and the same on every call."""
        command = ["commit-tree", "--no-gpg-sign", tree]
        for parent in dict.fromkeys(parents):
            command += ["-p", parent]
        text = message.replace("\0", "").strip().encode(errors="replace") + b"\n"
        if at is not None:
            dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{at} +0000")
            return self(*command, stdin=text, env=STAND_IN | dates).decode().strip()
        by_user = self(*_NO_GUESSED_NAME, *command, stdin=text, ok=(0, 128))
        return (by_user or self(*command, stdin=text, env=STAND_IN)).decode().strip()

    def missing_identity(self) -> dict[str, str]:
        """The environment that lets git commit when the user has given it no name."""
        known = self(*_NO_GUESSED_NAME, "var", "GIT_COMMITTER_IDENT", ok=(0, 128))
        return {} if known else STAND_IN

    def change_refs(self, *commands: str) -> None:
        """Runs `update-ref` commands as one transaction. A ref that points at another is not followed."""
        assert self.git_dir
        with uninterrupted(), locked(self.git_dir, "refs"):
            self("update-ref", "--no-deref", "--stdin", stdin=lines(commands))

    def hold(self, commit: str) -> None:
        """Keeps a commit from garbage collection until it expires."""
        midnight = (int(time.time()) // DAY_S + 1) * DAY_S  # one ref a day, however often it is asked
        self.change_refs(f"update {HELD}/{commit}/{midnight} {commit}")

    @contextmanager
    def scratch_index(self, copy_of: Path | None = None) -> Iterator["Git"]:
        with scratch_folder() as scratch:
            index = scratch / "index"
            if copy_of and copy_of.exists():
                shutil.copy2(copy_of, index)  # git trusts an entry only if it is older than the index
            yield replace(self, index=str(index))


def head_of(folder: Path) -> str:
    """The commit that a folder is at, or "" where it has none."""
    return _ask_quickly(folder, "rev-parse", "--quiet", "--verify", "HEAD")


def branch_of(folder: Path) -> str:
    """The branch that is checked out, or "" if none is."""
    return _ask_quickly(folder, "branch", "--show-current")


def _ask_quickly(folder: Path, *args: str) -> str:
    """Git's answer, without `Git`: importing GitPython would add 0.15 s to every run's start."""
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        return run_program(["git", *args], folder, env=env).stdout.decode(errors="replace").strip()
    except OSError:
        return ""


@contextmanager
def locked(git_dir: str, purpose: str) -> Iterator[None]:
    """Holds a repository's lock for one purpose, across threads and processes."""
    path = str(Path(git_dir, f"mimoflow-{purpose}.flock"))
    must_exist(git_dir)
    with _thread_locks.setdefault(path, threading.Lock()), FileLock(path):
        yield


def must_exist(*folders: str) -> None:
    for folder in folders:
        if not Path(folder).is_dir():
            text = tr(
                "{folder} is no longer there. If the repository was moved, "
                "move it back or open it from its new place."
            )
            raise Refused(text.format(folder=folder))


def lines(items: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(item + end for item in items))


def _settings(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


@functools.cache
def _runner() -> "type[gitpython.Git]":
    for name in _INHERITED:
        os.environ.pop(name, None)
    try:
        import git as gitpython
    except ImportError:
        raise _no_git() from None
    return gitpython.Git


def _no_git() -> Refused:
    return Refused(tr("Worktrees need git 2.39 or later. Install it, or add it to PATH."))
