"""The findings that the user has dismissed in a project, and how a later review's findings match them.

Only the very words that were dismissed are hidden, since other words on that line may be another fault.
A finding on the same code that is worded much alike, or rated no more severe, stays open as a possible
repeat. Each dismissal matches one finding at most, the most alike.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, write_atomically, write_lock
from mimoflow_desktop.runtime.record.findings import SEVERITIES, Finding, Severity
from mimoflow_desktop.runtime.results.finding_code import ProjectCode, squeezed

LEAST_SHARED_WORDS = 0.3  # as a share of the shorter wording
# The start of a word, so that its ending does not count, or two neighbouring Chinese characters.
WORD = re.compile(r"(?=([\u3400-\u9fff]{2}))|\b([^\W\u3400-\u9fff]{4,5})")
FILLERS = {"this", "that", "with", "when", "which", "from", "than", "then", "will", "have", "shoul", "never"}


class Dismissal(Struct, frozen=True):
    file: str
    line: int
    code: str  # a hash of the line's text, or "" if it has none
    wording: str
    severity: Severity = ""


class Dismissals:
    """A project's dismissals, kept in one file in the data folder. Every method blocks."""

    def __init__(self, code: ProjectCode) -> None:
        self._code = code
        self._file = home() / "dismissed" / f"{_hash(os.fsencode(code.workspace))}.json"

    def exist(self) -> bool:
        return bool(self._read())

    def applied_to(self, findings: Sequence[Finding]) -> tuple[list[Finding], frozenset[int]]:
        """The findings, with the dismissed ones marked, and the positions of the possible repeats."""
        stored, marked, repeats = self._read(), list(findings), set()
        for at, old in self._matches(findings, stored).items():
            if _wording(findings[at]) == stored[old].wording:
                marked[at] = replace(findings[at], state="dismissed")
            else:
                repeats.add(at)
        return marked, frozenset(repeats)

    def add(self, findings: Sequence[Finding]) -> None:
        added = [self._dismissal(finding) for finding in findings]
        with write_lock(self._file):
            self._write(self._read() + added)

    def remove(self, findings: Sequence[Finding]) -> None:
        with write_lock(self._file):
            stored = self._read()
            gone = set(self._matches(findings, stored).values())
            self._write([each for at, each in enumerate(stored) if at not in gone])

    def _matches(self, findings: Sequence[Finding], stored: list[Dismissal]) -> dict[int, int]:
        """Pairs the positions of findings with those of their dismissals, the closest pairs first."""
        files = {each.file for each in stored}
        by_code, by_line = defaultdict(list), defaultdict(list)
        for at, each in enumerate(stored):
            by_code[each.file, each.code].append(at)
            by_line[each.file, each.line, each.wording].append(at)
        pairs = []
        for at, finding in enumerate(findings):
            if finding.state == "refuted" or self._name(finding) not in files:
                continue
            new = self._dismissal(finding)
            # The very finding that was dismissed stays so, whatever has become of its code.
            for old in {*by_code[new.file, new.code], *by_line[new.file, new.line, new.wording]}:
                likeness = _likeness(new.wording, stored[old].wording)
                is_same = likeness >= LEAST_SHARED_WORDS or _is_no_worse(new.severity, stored[old].severity)
                if is_same if new.code else likeness >= 1:
                    reworded, edited = new.wording != stored[old].wording, new.code != stored[old].code
                    pairs.append((reworded, edited, -likeness, abs(new.line - stored[old].line), at, old))
        matched: dict[int, int] = {}
        used: set[int] = set()
        for *_, at, old in sorted(pairs):
            if at not in matched and old not in used:
                matched[at] = old
                used.add(old)
        return matched

    def _dismissal(self, finding: Finding) -> Dismissal:
        code = ""
        with suppress(Refused):
            if line := self._code.line_of(finding):
                lines = self._code.lines(finding.file)
                repeated = (
                    lines.count(lines[line - 1]) > 1
                )  # such as `return None`: its neighbours tell which
                text = "".join(lines[max(line - 3, 0) : line + 2]) if repeated else lines[line - 1]
                code = _hash(squeezed(text).encode())
        return Dismissal(self._name(finding), finding.line, code, _wording(finding), finding.severity)

    def _name(self, finding: Finding) -> str:
        return self._code.name(finding.file) or finding.file

    def _read(self) -> list[Dismissal]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=list[Dismissal])
        except FileNotFoundError:
            return []
        except (OSError, msgspec.DecodeError) as error:
            raise Refused(tr("{path} could not be read: {why}", path=self._file, why=error)) from None

    def _write(self, dismissals: list[Dismissal]) -> None:
        try:
            write_atomically(self._file, msgspec.json.encode(dismissals))
        except OSError as error:
            text = tr("{path} cannot be written: {cause}.", path=self._file, cause=error.strerror)
            raise Refused(text) from None


def _wording(finding: Finding) -> str:
    return f"{finding.title}\n{finding.detail}"


def _is_no_worse(new: Severity, old: Severity) -> bool:
    order = list(SEVERITIES)
    return bool(new and old) and order.index(new) >= order.index(old)


def _likeness(one: str, other: str) -> float:
    """The share of the shorter text's words that the other has too. Equal texts score above all others."""
    if one == other:
        return 2
    a, b = ({"".join(word) for word in WORD.findall(text.lower())} - FILLERS for text in (one, other))
    return len(a & b) / max(min(len(a), len(b)), 1)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
