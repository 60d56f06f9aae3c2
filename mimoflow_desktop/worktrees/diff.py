"""A change as data for a lazy viewer: the list of files first, then each file on demand."""

import fnmatch
import io
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.worktrees.git import GITLINK, Git, lines
from mimoflow_desktop.worktrees.messages import DOCUMENT
from mimoflow_desktop.worktrees.records import Change, Worktree

FileKind = Literal["text", "binary", "image", "link", "submodule"]
FileStatus = Literal["added", "deleted", "modified", "renamed"]
Hunk = tuple[int, int, int, int]  # where it starts and ends in the old lines, then in the new

# Plumbing ignores most diff settings, and these options overrule the rest.
TREE_DIFF = ("diff-tree", "-r", "-M", "-l1000", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
LINK = "120000"
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico")
GENERATED = (
    "*.lock",
    "*-lock.json",
    "*-lock.yaml",
    "go.sum",
    "*.min.js",
    "*.min.css",
    "*.map",
    "*.pb.go",
    "*_pb2.py",
)
_GENERATED = re.compile("|".join(map(fnmatch.translate, GENERATED)), re.IGNORECASE)
GENERATED_LABEL = b"<!-- @generated"
_STATUSES: dict[str, FileStatus] = {"A": "added", "D": "deleted", "R": "renamed"}
_HUNK = re.compile(rb"\n@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@")


class FileSide(Struct, frozen=True):
    path: str
    mode: str
    blob: str  # a commit, for a submodule
    within: str = ""  # the submodule that holds the blob


class ChangedFile(Struct, frozen=True):
    path: str
    status: FileStatus
    kind: FileKind
    old: FileSide | None
    new: FileSide | None
    added: int
    removed: int
    generated: bool = False


class Lines(Sequence[str]):
    """A file's lines with their ends, decoded as they are read. A byte that is not UTF-8 reads as `\\xe9`."""

    def __init__(self, content: bytes) -> None:
        self._lines = io.BytesIO(content).readlines()

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[str]:
        return (line.decode(errors="backslashreplace") for line in self._lines)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        return self._lines[index].decode(errors="backslashreplace")


class FileDiff(Struct, frozen=True):
    """Both sides of a file in full, and where they differ."""

    old_lines: Lines
    new_lines: Lines
    hunks: list[Hunk]


def changed_files(worktree: Worktree, change: Change, ignore_whitespace: bool = False) -> list[ChangedFile]:
    """The files that differ between two commits of a worktree."""
    return _compare(worktree.git, change, ignore_whitespace)


def for_reading(worktree: Worktree, files: list[ChangedFile]) -> list[ChangedFile]:
    """The files in reading order: code, documents, then generated ones. A submodule's files follow it."""
    files = list(_opened(worktree, files))
    paths = lines((file.path for file in files), "\0")
    marks = worktree.git.fields("check-attr", "-z", "--stdin", "linguist-generated", stdin=paths)[2::3]
    labelled = _labelled_generated(worktree, files)

    def generated(file: ChangedFile, mark: str) -> bool:
        guess = file.path in labelled or _looks_generated(file.path)
        return guess if mark == "unspecified" else mark in ("set", "true")

    marked = [replace(file, generated=generated(file, mark)) for file, mark in zip(files, marks, strict=True)]
    return sorted(marked, key=_reading_order)


def _reading_order(file: ChangedFile) -> tuple[bool, bool]:
    if file.kind == "submodule" or any(side and side.within for side in (file.old, file.new)):
        return False, False
    return file.generated, bool(DOCUMENT.search(file.path))


def _labelled_generated(worktree: Worktree, files: list[ChangedFile]) -> set[str]:
    """The Markdown files that start with `GENERATED_LABEL`. Code may not fold itself away like that."""
    sides = [
        f.new for f in files if f.new and f.kind == "text" and not f.new.within and f.path.endswith(".md")
    ]
    if not sides:
        return set()
    blobs = io.BytesIO(worktree.git("cat-file", "--batch=%(objectsize)", stdin=lines(s.blob for s in sides)))
    return {side.path for side in sides if blobs.read(int(blobs.readline()) + 1).startswith(GENERATED_LABEL)}


def sizes(worktree: Worktree, file: ChangedFile) -> list[int]:
    """The size in bytes of each side that the file has."""
    asked = lines(side.blob for side in (file.old, file.new) if side)
    answers = _holder(worktree, file.new or file.old)(
        "cat-file", "--batch-check=%(objectsize)", stdin=asked
    ).splitlines()
    return [int(size) if size.isdigit() else 0 for size in answers]


def file_diff(
    worktree: Worktree,
    file: ChangedFile,
    ignore_whitespace: bool = False,
    meanwhile: Callable[[Lines, Lines], object] | None = None,
) -> FileDiff:
    """Compares a file's two sides. `meanwhile` is given both while git is still comparing them."""

    def read(side: FileSide | None) -> Lines:
        return Lines(side_bytes(worktree, side) if side else b"")

    with ThreadPoolExecutor(3) as helpers:
        sides = helpers.map(read, (file.old, file.new))
        compared = helpers.submit(_hunks, worktree, file, ignore_whitespace)
        old, new = sides
        if meanwhile:
            meanwhile(old, new)
    if (hunks := compared.result()) is None:
        hunks = [(0, len(old), 0, len(new))] if old or new else []
    return FileDiff(old, new, hunks)


def side_bytes(worktree: Worktree, side: FileSide) -> bytes:
    if side.mode == GITLINK:
        return f"Submodule at {side.blob[:12]}\n".encode()
    content = _holder(worktree, side)("cat-file", "blob", side.blob)
    return content + b"\n" if side.mode == LINK else content  # a target has no line break to miss


def diffstat(worktree: Worktree) -> str:
    """Git's summary of a worktree's own work. Empty if git fails, which must not cost an agent its result."""
    options = ("-r", "-M", "--stat=100", "--stat-count=50", "--no-textconv")
    command = ("-c", "core.quotePath=false", "diff-tree", *options, worktree.started, worktree.ref, "--")
    return worktree.git(*command, ok=(0, 128)).decode(errors="replace")


def patch(worktree: Worktree, change: Change) -> bytes:
    """The change as a patch for `git apply`, binary files included."""
    return worktree.git(*TREE_DIFF, "-p", "--binary", change.base, change.tip, "--")


def parse_commits(fields: list[str]) -> Iterator[list[ChangedFile]]:
    """Reads `diff-tree -z --raw --numstat`, in which a commit's id comes before each list of files."""
    commits: list[tuple[list[tuple[str, FileSide, FileSide]], dict[str, tuple[str, str]]]] = []
    rest = iter(fields)
    for field in rest:
        if field.startswith(":"):
            old_mode, new_mode, old_blob, new_blob, letter = field[1:].split()
            old = FileSide(next(rest), old_mode, old_blob)
            new = FileSide(next(rest) if letter[0] == "R" else old.path, new_mode, new_blob)
            commits[-1][0].append((letter[0], old, new))
        elif "\t" in field:
            added, removed, path = field.split("\t", 2)
            if not path:  # a rename: both names follow
                _, path = next(rest), next(rest)
            commits[-1][1][path] = added, removed
        else:
            commits.append(([], {}))
    for entries, counts in commits:  # a file in which only ignored whitespace changed has no counts
        yield [_file(*entry, *counts[entry[2].path]) for entry in entries if entry[2].path in counts]


def _compare(git: Git, change: Change, ignore_whitespace: bool = False) -> list[ChangedFile]:
    options = ["-z", "--raw", "--numstat", *(["-w"] if ignore_whitespace else [])]
    (files,) = parse_commits(["", *git.fields(*TREE_DIFF, *options, change.base, change.tip, "--")])
    return files


def _holder(worktree: Worktree, side: FileSide | None) -> Git:
    return Git(str(Path(worktree.repository, side.within))) if side and side.within else worktree.git


def _opened(worktree: Worktree, files: list[ChangedFile]) -> Iterator[ChangedFile]:
    for file in files:
        yield file
        if file.old and file.new and file.old.mode == file.new.mode == GITLINK:
            with suppress(Refused):  # the user's copy of it lacks those commits
                git = Git(str(Path(worktree.repository, file.path)))
                inner = _compare(git, Change(file.old.blob, file.new.blob))
                yield from _opened(worktree, [_inside(file.path, each) for each in inner])


def _inside(submodule: str, file: ChangedFile) -> ChangedFile:
    old, new = (
        side and replace(side, path=f"{submodule}/{side.path}", within=submodule)
        for side in (file.old, file.new)
    )
    return replace(file, path=f"{submodule}/{file.path}", old=old, new=new)


def _file(letter: str, old: FileSide, new: FileSide, added: str, removed: str) -> ChangedFile:
    kind: FileKind = "text"
    if GITLINK in (old.mode, new.mode):
        kind = "submodule"
    elif added == "-":
        kind, added, removed = "image" if new.path.lower().endswith(IMAGES) else "binary", "0", "0"
    elif LINK in (old.mode, new.mode):
        kind = "link"
    sides = (None if letter == "A" else old, None if letter == "D" else new)
    return ChangedFile(new.path, _STATUSES.get(letter, "modified"), kind, *sides, int(added), int(removed))


def _looks_generated(path: str) -> bool:
    return bool(_GENERATED.match(path.rpartition("/")[2]))


def _hunks(worktree: Worktree, file: ChangedFile, ignore_whitespace: bool) -> list[Hunk] | None:
    """Where a file's sides differ, or None unless there are two blobs to compare."""
    if not (file.old and file.new) or file.kind == "submodule":
        return None
    options = ["--no-ext-diff", "--no-textconv", "--no-color", "--text", "--diff-algorithm=myers"]
    options += ["-U0", "--inter-hunk-context=0", *(["-w"] if ignore_whitespace else [])]
    patch = _holder(worktree, file.new)("diff", *options, file.old.blob, file.new.blob, "--")
    return list(itertools.starmap(_hunk, _HUNK.findall(patch)))


def _hunk(old_first: bytes, old_count: bytes, new_first: bytes, new_count: bytes) -> Hunk:
    removed, added = int(old_count or 1), int(new_count or 1)
    # An empty span names the line before it.
    old, new = int(old_first) - (removed > 0), int(new_first) - (added > 0)
    return old, old + removed, new, new + added
