"""Finds the script line at which a run failed."""

import re

from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.workflows import INLINE
from mimoflow_desktop.ui.run.wording import script_line


def place_of(error: str, path: str) -> tuple[int, str]:
    """The line of that script at which an error starts, or 0, and the rest of the error."""
    found = re.match(rf"{re.escape(path or INLINE)}:(?:(\d+):\d+:)? ", error)
    return (int(found[1] or 0), error[found.end() :]) if found else (0, error)


def errors_of(run: RunView) -> list[str]:
    """The one that ended it comes first."""
    ending = [run.ended.error] if run.ended and run.ended.error else []
    return ending + [each.text for each in run.transcript if each.kind == "error"]


def first_failure(run: RunView) -> tuple[int, str]:
    """The line of a run's first failure, or 0 if unknown, and its error, or "" if nothing failed."""
    if not (errors := errors_of(run)):
        return 0, ""
    line, error = place_of(errors[0], run.started.path)
    failed_agents = (script_line(agent) for agent in run.agents.values() if agent.failure)
    return line or next(failed_agents, 0), error
