"""Errors, typed by who must act. Any other exception is a bug."""

import errno
import re
from typing import Literal

from mimoflow_desktop.core.language import tr

PLACED = re.compile(r".*?:(\d+):\d+: ")  # a script's `file:line:column: `

PauseCause = Literal[
    "person",
    "bad-key",
    "forbidden",
    "login",
    "quota",
    "outage",
    "search",
    "spending-cap",
    "question",
    "hand-over",
]


class Refused(Exception):
    """The user must mend something. The message names the cause and is shown as it is."""


class NeedsPerson(Exception):
    """The run must pause. The message says what to do before resuming."""

    def __init__(self, cause: PauseCause, message: str) -> None:
        super().__init__(message)
        self.cause: PauseCause = cause


def is_shortage(error: BaseException) -> bool:
    """Whether the machine ran out of space, descriptors or memory, which is no fault of what was asked."""
    shortages = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
    return isinstance(error, OSError) and error.errno in shortages


def without_file(error: str) -> str:
    """A run's error, shortened. A bug keeps its line; a plain `Error`, thrown on purpose, needs none."""
    if not (place := PLACED.match(error)):
        return error
    text = error[place.end() :]
    if text.startswith("Error: "):
        return text.removeprefix("Error: ")
    return tr("Line {line}: {error}", line=place[1], error=text)
