"""What a run has said in words: the transcript of its latest pass, and the log of all its passes."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from mimoflow_desktop.core.language import tr

LineKind = Literal["phase", "log", "error"]
MOST_ALIKE = 5  # lines that the transcript gives to one cause, after which it only counts


@dataclass(frozen=True, slots=True)
class TranscriptLine:
    kind: LineKind
    text: str
    time: float


class Transcriber:
    """A replay says everything again. That makes the new transcript, but is not always news for the log."""

    def __init__(self) -> None:
        self.log: list[TranscriptLine] = []
        self.begin_log()
        self.begin_transcript()

    def begin_log(self) -> None:
        """For a start or a resume, whose replay a person wants to see."""
        self.log_start = len(self.log)  # where its lines begin
        self._repeats: Counter[tuple[str, str]] = Counter()  # lines of the log that a replay will add again

    def continue_log(self) -> None:
        """For a retry in place or a change of owner, whose replay is no news."""
        self._repeats = Counter((line.kind, line.text) for line in self.transcript)

    def begin_transcript(self) -> None:
        self.transcript: list[TranscriptLine] = []
        self.errors = 0
        self._alike: Counter[tuple[LineKind, str]] = Counter()  # by cause

    def say(self, line: TranscriptLine, cause: str = "", *, news: bool = False) -> None:
        """`cause` is what the line has in common with others like it: for an error, by default, all of it.

        `news` is logged even if a replay was expected to say the same.
        """
        if news:
            del self._repeats[line.kind, line.text]
        if line.kind == "error":
            self.errors, cause = self.errors + 1, cause or line.text
        if cause:
            self._alike[line.kind, cause] += 1
            if self._alike[line.kind, cause] > MOST_ALIKE:
                return
        self._add(line)

    def sum_up(self, when: float) -> None:
        """Counts the lines that were left out."""
        for (kind, cause), count in self._alike.items():
            if count > MOST_ALIKE:
                text = tr("And {count:,} more of this: {cause}", count=count - MOST_ALIKE, cause=cause)
                self._add(TranscriptLine(kind, text, when))
        self._alike.clear()

    def _add(self, line: TranscriptLine) -> None:
        self.transcript.append(line)
        if self._repeats[line.kind, line.text]:
            self._repeats[line.kind, line.text] -= 1
        else:
            self.log.append(line)
