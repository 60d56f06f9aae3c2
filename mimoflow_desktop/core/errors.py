"""Errors, typed by who must act. Any other exception is a bug."""

import errno
from typing import Literal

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
