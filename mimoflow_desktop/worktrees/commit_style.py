"""How a project writes the subjects of its commits, learnt from its log."""

import functools
import re
from collections.abc import Collection
from typing import NamedTuple

from mimoflow_desktop.worktrees.git import Git

SAMPLE = 60  # commits
TYPES = "build|chore|ci|deps|docs|feat|fix|perf|refactor|revert|style|test"
TYPE_PREFIX = re.compile(rf"(?:{TYPES})(?:\([^)]*\))?!?: ")  # of Conventional Commits
DOCUMENT = re.compile(r"\.(md|mdx|rst|adoc)$|(^|/)docs?/", re.IGNORECASE)
_TEST = re.compile(r"(^|/)(tests?|spec|__tests__)/|(^|/)test_|[._](test|spec)\.")
_TYPE_OF_SUBJECT = {
    "fix": r"(fix|correct|repair|mend|prevent|handle|avoid|stop)\b|修复",
    "feat": r"(add|implement|support|allow|introduce|accept|expose)\b|添加|增加|新增|支持",
    "refactor": r"(refactor|rename|move|extract|simplify|replace|convert|use|migrate|switch)\b|重构",
}


class CommitStyle(NamedTuple):
    typed: bool = False  # as in "fix: close the file"
    capitalised: bool = True
    full_stop: bool = False

    def applied_to(self, subject: str, paths: Collection[str]) -> str:
        """The subject as the project would write it. `paths` are the changed files, which suggest a type."""
        text = untyped(subject)
        prefix = subject.removesuffix(text) or f"{_type_of(text, paths)}: "
        if re.match(r"[A-Za-z][a-z]+(?= |$)", text):  # a plain word, not a name from the code
            text = (text[0].upper() if self.capitalised else text[0].lower()) + text[1:]
        ending = "." if self.full_stop and not text.endswith(("…", "。")) else ""
        return (prefix if self.typed else "") + text.rstrip(".") + ending


def untyped(subject: str) -> str:
    return subject[found.end() :] if (found := TYPE_PREFIX.match(subject)) else subject


@functools.lru_cache(32)
def style_of(git: Git, commit: str) -> CommitStyle:
    """What most of the latest commits up to this one do. Merges and the commits of bots do not count."""
    log = git("log", f"-{SAMPLE}", "--no-merges", "--no-show-signature", "--format=%an%x09%s", commit, "--")
    rows = (line.partition("\t") for line in log.decode(errors="replace").splitlines())
    subjects = [subject for author, _, subject in rows if subject and "[bot]" not in author]

    def mostly(answers: list[bool]) -> bool:
        return sum(answers) * 2 > len(answers)

    typed = mostly([untyped(subject) != subject for subject in subjects])
    texts = [untyped(subject) for subject in subjects if (untyped(subject) != subject) == typed]
    lower = mostly([text[0].islower() for text in texts if re.match(r"\w+ ", text)])
    return CommitStyle(typed, not lower, mostly([text.endswith(".") for text in texts]))


def _type_of(text: str, paths: Collection[str]) -> str:
    for name, kind in (("docs", DOCUMENT), ("test", _TEST)):
        if paths and all(map(kind.search, paths)):
            return name
    return next((name for name, start in _TYPE_OF_SUBJECT.items() if re.match(start, text.lower())), "chore")
