"""Writes the turning points of a live run to the log file."""

import logging
from collections.abc import Iterable

from mimoflow_desktop.core.events import CallFinished, ChildEnded, Event, PassEnded, PassStarted

logger = logging.getLogger(__name__)
MOST_FAILURES = 50  # of one commit: a run past its agent limit fails thousands at once


def log_events(run_id: str, events: Iterable[Event]) -> None:
    failures = 0
    for event in events:
        match event:
            case CallFinished(failure=failure) if failure and (failures := failures + 1) <= MOST_FAILURES:
                logger.warning("Run %s: call %d failed (%s)", run_id, event.call, failure.reason)
            case PassStarted(options=options):
                logger.info(
                    "Run %s starts %s on %s, limits %s", run_id, event.name, options.model, options.limits
                )
            case ChildEnded(error=str()):
                logger.warning("Run %s: child workflow %d failed", run_id, event.script)
            case PassEnded():
                logger.info(
                    "Run %s is %s%s", run_id, event.status, f" ({event.cause})" if event.cause else ""
                )
