"""The log file, which a user can send with a report of a failure.

It holds ids, statuses and places in the code, and no text from users, models or files. So log only
such things. Exceptions and other libraries can quote anything, and their messages are left out here.
"""

import logging
import logging.handlers
import platform
import sys
import traceback
from pathlib import Path
from typing import Any

from mimoflow_desktop import __version__
from mimoflow_desktop.core.paths import home

OURS = "mimoflow_desktop"


def log_path() -> Path:
    return home() / "mimoflow.log"


def start_log(command: str) -> None:
    handler = _File(log_path(), "a", 1 << 20, 2, "utf-8", delay=True)
    handler.setFormatter(_Discreet("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    handler.heading = (
        f"mimoflow {__version__} {command}, Python {platform.python_version()} on {sys.platform}"
    )
    logging.basicConfig(handlers=[handler])
    logging.getLogger(OURS).setLevel(logging.INFO)
    logging.raiseExceptions = False  # a log that cannot be written must not disturb a run


class _File(logging.handlers.RotatingFileHandler):
    """Says which program is writing before its first line, so that one with nothing to say writes nothing."""

    heading = ""

    def emit(self, record: logging.LogRecord) -> None:
        if heading := self.heading:
            self.heading = ""
            super().emit(logging.LogRecord(OURS, logging.INFO, "", 0, heading, None, None))
        super().emit(record)


class _Discreet(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        if not record.name.startswith(OURS):
            record.message = f"a message from {record.filename}:{record.lineno}"
        return super().formatMessage(record)

    def formatException(self, info: Any) -> str:
        error, parts = info[1], list[str]()
        while error and len(parts) < 10:
            reason = getattr(error, "strerror", None) or getattr(error, "sqlite_errorname", "")
            parts.append(
                "".join(traceback.format_tb(error.__traceback__)) + f"{type(error).__name__} {reason}"
            )
            error = error.__cause__ or error.__context__
        return "\nIt followed from:\n".join(parts)
