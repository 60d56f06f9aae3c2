"""Commit messages, in the project's style. They come from what agents have said, and cost no model call."""

import functools
import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from mimoflow_desktop.core.values import clip, one_line, parse_json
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
SUBJECT = 72
BODY = 2000
_VERBS = """accept add adjust allow avoid bump change clarify clean convert correct cover create delete
deprecate disable document drop enable ensure export expose extend extract fix format guard handle implement
improve inline introduce mend merge migrate modernise modernize move port prevent raise reduce refactor reject
remove rename reorder repair replace resolve restore return revert rework simplify skip sort split stop
support swap switch translate update upgrade use validate wrap"""
_IMPERATIVES = {
    form: verb
    for verb in _VERBS.split()
    for form in (
        verb,
        f"{verb}s",
        f"{verb}es",
        f"{verb}d",
        f"{verb}ed",
        f"{verb}{verb[-1]}ed",
        f"{verb[:-1]}ied",
    )
} | {
    "make": "make",
    "made": "make",
    "write": "write",
    "wrote": "write",
    "rewrite": "rewrite",
    "rewrote": "rewrite",
}
_TELLS_OF_CHANGE = re.compile(
    r" now |^(?!Check|Complet|Confirm|Examin|Fail|Finish|Inspect|Look|Need|Review|Search|Test|Tri|Verifi)"
    r"[A-Z]\w+ed "
)
_CHINESE_VERB = re.compile(r"已?((?:修复|添加|增加|新增|删除|移除|重构|替换|更新|修改|实现|支持|将|把).+)")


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
    """The style of most of the latest commits up to this one. Merges and those of bots do not count."""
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


def commit_message(label: str, result: str) -> str:
    """The message for an agent's work: its own `commitMessage`, or else its summary under a subject.

    The subject is the summary's first sentence or the label, whichever describes a change. If neither
    does, the first line is left empty for `in_project_style` to fill.
    """
    if written := written_message(result):
        return written
    said = clip(prose(result), BODY)
    subject = as_subject(said)
    if subject and len(said) <= SUBJECT and said.rstrip(".。") == _first_sentence(said):
        return subject
    return f"{subject or as_subject(label)}\n\n{said}".rstrip()


def in_project_style(git: Git, base: str, message: str, paths: Collection[str]) -> str:
    """The message in the style of the log up to `base`. With no subject, it names the changed files."""
    subject, _, body = message.partition("\n")
    subject = style_of(git, base).applied_to(subject or _naming(paths), paths)
    return f"{subject}\n\n{body.strip()}".strip()


def as_subject(text: str) -> str:
    """A text's first sentence as a command, as in "Add retries", or "" if it describes no change."""
    sentence = re.sub(r"^(I|We)('ve| have)? ", "", _first_sentence(text))
    word, _, rest = sentence.partition(" ")
    if (verb := _IMPERATIVES.get(word.lower())) and rest:
        sentence = f"{verb.capitalize()} {rest}"
    elif chinese := _CHINESE_VERB.match(sentence):
        sentence = chinese[1]
    elif not _TELLS_OF_CHANGE.search(sentence) and untyped(sentence) == sentence:
        return ""
    return _shortened(sentence)


def request_as_subject(request: str) -> str:
    """A person's instruction as a subject, whatever its verb. Empty for a mere word or path."""
    sentence = _first_sentence(request)
    return as_subject(sentence) or (_shortened(sentence) if len(sentence.split()) > 2 else "")


def _shortened(sentence: str) -> str:
    if len(sentence) <= SUBJECT:
        return sentence
    clause = re.match(rf"(.{{20,{SUBJECT}}})(?:[,;:] | \(| and | so | because | which |，)", sentence)
    return clause[1].rstrip(",") if clause else one_line(sentence, SUBJECT)


def written_message(result: str) -> str:
    """The `commitMessage` of a structured result, if it has one."""
    with suppress(ValueError):
        match parse_json(result):
            case {"commitMessage": str(message)}:
                return clip(message.strip(), BODY)
    return ""


def prose(result: str) -> str:
    """An agent's result as text. Of a structured result, only its `summary`."""
    with suppress(ValueError):
        match parse_json(result):
            case {"summary": str(summary)}:
                return summary.strip()
            case _:
                return ""
    return result.strip()


def _first_sentence(text: str) -> str:
    line = " ".join(text.strip().partition("\n")[0].lstrip("#-* ").replace("**", "").split())
    return re.split(r"(?<!e\.g)(?<!i\.e)[.!](?: |$)|[。！]", line)[0].rstrip(":：")


def _naming(paths: Collection[str]) -> str:
    if len(paths) == 1 and len(whole := f"Update {min(paths)}") <= SUBJECT:
        return whole
    names = {path.rpartition("/")[2] for path in paths}
    if len(names) == len(paths) <= 3:
        return one_line(f"Update {', '.join(sorted(names))}", SUBJECT)
    folder = posixpath.commonpath(list(paths)) if paths else ""
    return one_line(f"Update {len(paths)} files" + (f" in {folder}" if folder else ""), SUBJECT)
