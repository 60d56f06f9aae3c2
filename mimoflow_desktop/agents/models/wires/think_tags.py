"""Separates thinking from the answer where a server streams both as content: `<think>…</think>answer`."""

from collections.abc import Callable

CLOSING_TAGS = {"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>"}


class ThinkTags:
    """Only a tag that opens the content counts, so an answer may mention one. Tags may arrive in pieces."""

    def __init__(self, text: Callable[[str], None], thinking: Callable[[str], None]) -> None:
        self._text, self._thinking = text, thinking
        self._held = self._closing = ""
        self.feed: Callable[[str], None] = self._at_start

    def finish(self) -> None:
        """Hands over what was held back because it might have become a tag."""
        if self._held:
            (self._thinking if self._closing else self._text)(self._held)
            self._held = ""

    def _at_start(self, piece: str) -> None:
        self._held += piece
        start = self._held.lstrip()
        if opening := next((tag for tag in CLOSING_TAGS if start.startswith(tag)), None):
            self._held, self._closing, self.feed = "", CLOSING_TAGS[opening], self._in_thinking
            self.feed(start.removeprefix(opening))
        elif not any(tag.startswith(start) for tag in CLOSING_TAGS):
            self.finish()
            self.feed = self._text

    def _in_thinking(self, piece: str) -> None:
        thought, closed, rest = (self._held + piece).partition(self._closing)
        sure = len(thought) if closed else max(0, len(thought) - len(self._closing))
        self._thinking(thought[:sure])
        self._held = thought[sure:]
        if closed:
            self.feed = self._after_thinking
            self.feed(rest)

    def _after_thinking(self, piece: str) -> None:
        if piece := piece.lstrip():
            self.feed = self._text
            self.feed(piece)
