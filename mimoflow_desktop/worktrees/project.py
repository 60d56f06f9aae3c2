"""The user's own checkout: where it is, what state it is in, and a snapshot of it."""

import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import TOOL_FOLDERS, up_to_repository
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.worktrees import staging
from mimoflow_desktop.worktrees.git import Git, must_exist
from mimoflow_desktop.worktrees.records import Worktree

INCLUDE_FILE = ".worktreeinclude"
NAMED_FILES = 5
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class ProjectState(Struct, frozen=True):
    head: str | None  # None before the first commit
    dirty: bool


class Project(Struct, frozen=True):
    top: str
    git_dir: str  # the common one
    own_dir: str  # differs from it when the checkout is itself a worktree
    subfolder: str

    @property
    def git(self) -> Git:
        """Git with the user's HEAD and index."""
        return Git(self.top)

    @property
    def shared(self) -> Git:
        """Git on the common repository, for commits and refs."""
        return Git(self.top, self.git_dir)

    @property
    def index(self) -> Path:
        return Path(self.own_dir, "index")

    def head(self) -> str:
        (head,) = self.git.resolve("HEAD")
        if not head:
            text = tr("{folder} has no commit yet, and worktrees start from one. Make a first commit.")
            raise Refused(text.format(folder=self.top))
        return head

    def branch(self) -> str | None:
        return self.git.line("branch", "--show-current") or None

    def must_be_at_rest(self) -> None:
        for name, command in _UNDER_WAY.items():
            if Path(self.own_dir, name).exists():
                text = tr(
                    "A {command} is under way in {folder}. Finish it with `git {command} --continue`, "
                    "or give it up with `git {command} --abort`, and try again."
                )
                raise Refused(text.format(command=command, folder=self.top))


def locate(workspace: Path | str) -> Project:
    must_exist(str(workspace))
    if "\n" in str(workspace):
        text = tr("Worktrees cannot be made for {folder}. Its path holds a line break.")
        raise Refused(text.format(folder=repr(str(workspace))))
    if not _in_repository(Path(workspace)):
        text = tr(
            "{folder} is not in a git repository, which worktrees need. "
            "Run `git init` there and make a first commit, or choose another folder."
        )
        raise Refused(text.format(folder=workspace))
    asked = ("--show-toplevel", "--git-common-dir", "--git-dir", "--show-prefix")
    top, git_dir, own_dir, prefix = (
        Git(str(workspace)).line("rev-parse", "--path-format=absolute", *asked).split("\n")
    )
    return Project(top, git_dir, own_dir, prefix.removesuffix("/"))


def project_of(worktree: Worktree) -> Project:
    must_exist(worktree.git_dir)
    return replace(locate(worktree.repository), subfolder=worktree.subfolder)


def project_state(workspace: Path) -> ProjectState | None:
    """The checkout's commit, and whether it is dirty. None outside a repository."""
    if not _in_repository(workspace):
        return None
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty")
    fields = Git(str(workspace)).fields("status", "-z", "--untracked-files=normal", *options)
    header = dict(field[2:].split(" ", 1) for field in fields if field.startswith("# "))
    head = header["branch.oid"]
    return ProjectState(None if head == "(initial)" else head, len(fields) > len(header))


def project_files(workspace: Path) -> list[str]:
    """The files in a folder of a repository that git tracks or would add, as paths from that folder."""
    listed = Git(str(workspace)).fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [well_formed(path) for path in dict.fromkeys(listed)]


def uncommitted_warning(project: Project) -> str:
    """Tells of the uncommitted work that a worktree made from HEAD lacks. Empty if there is none."""
    options = ("--porcelain", "--untracked-files=normal", "--no-renames")
    included = set(listed_includes(project.top, project.subfolder))
    paths = [
        entry[3:]
        for entry in project.git.fields("status", "-z", *options)
        if entry[3:] not in included and set(entry[3:].split("/")).isdisjoint(TOOL_FOLDERS)
    ]
    if not paths:
        return ""
    text = tr(
        "Worktrees start from your last commit, without your uncommitted changes to {files}. "
        "To include them, commit them or start the run from them (--from-uncommitted)."
    )
    return text.format(files=well_formed(", ".join(paths[:NAMED_FILES])) + ", …" * (len(paths) > NAMED_FILES))


def submodule_warning(project: Project) -> str:
    """Tells of the uncommitted work that even a snapshot lacks. Empty if there is none."""
    listed = project.git.fields("status", "-z", "--porcelain=v2", "--no-renames", "--ignore-submodules=none")
    paths = [entry.split(" ", 8)[8] for entry in listed if re.match(r"1 .. S.(M|.U)", entry)]
    text = tr(
        "Worktrees lack the uncommitted changes inside {submodules}. To include them, commit them there."
    )
    return text.format(submodules=well_formed(", ".join(paths))) if paths else ""


def snapshot(project: Project, head: str) -> str:
    """A commit of the uncommitted changes, or `head` if there are none. The index is not touched."""
    with project.git.scratch_index(project.index) as git:
        private = set(listed_includes(project.top, project.subfolder))
        new = [path for path in staging.untracked(git) if path not in private and not path.endswith("/")]
        staging.stage(git, staging.edited(git) | dict.fromkeys(new, True))
        tree = git.line("write-tree")
    if [tree] == project.git.resolve(f"{head}^{{tree}}"):
        return head
    commit = project.git.commit(tree, [head], "Uncommitted changes")
    project.shared.hold(commit)
    return commit


def listed_includes(top: str, subfolder: str) -> list[str]:
    """The untracked files that `.worktreeinclude` lists, at the top or in the workspace."""
    if not any(Path(top, folder, INCLUDE_FILE).is_file() for folder in ("", subfolder)):
        return []
    listed = Git(top).fields("ls-files", "-z", "-o", "-i", f"--exclude-per-directory={INCLUDE_FILE}")
    return [path for path in listed if not path.endswith("/")]


def _in_repository(workspace: Path) -> bool:
    return (up_to_repository(workspace.resolve())[-1] / ".git").exists()
