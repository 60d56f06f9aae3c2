"""Reports uncaught errors from slots, painters and tasks in the window and the log."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, TracebackType
from typing import Any

from mimoflow_desktop.ui.app_context import AppContext

logger = logging.getLogger(__name__)
# Qt calls these on every repaint, and showing or dismissing a message causes one.
REDRAWN = ("paint", "paintEvent", "data", "sizeHint")


@contextmanager
def faults_reported(app: AppContext) -> Iterator[None]:
    known: set[CodeType] = set()

    def from_qt(_: object, error: BaseException, trace: TracebackType | None) -> None:
        if trace and (code := trace.tb_frame.f_code).co_name in REDRAWN:
            if code in known:
                return
            known.add(code)
        app.report(error)

    def from_loop(_: object, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            app.report(error)
        else:
            logger.warning(context["message"])

    loop, hook = asyncio.get_running_loop(), sys.excepthook
    sys.excepthook = from_qt
    loop.set_exception_handler(from_loop)
    try:
        yield
    finally:
        sys.excepthook = hook
        loop.set_exception_handler(None)
