"""Finds out from the files themselves what became of a change that was under way when the app stopped."""

from pathlib import Path

from mimoflow_desktop.agents.tools.files.content import digest
from mimoflow_desktop.core.conversation import FileChange, ToolResult, ToolStarted
from mimoflow_desktop.core.paths import clear_killed_write


class OutcomeUnknown(Exception):
    """The call may or may not have had its effect."""


def settle(started: ToolStarted, root: Path) -> ToolResult | None:
    """The call's result if it took effect, or None if it did not. Raises OutcomeUnknown. Blocks."""
    changes = started.files
    try:
        for change in changes:
            clear_killed_write(root / change.path)
        found = [_digest_of(root / change.path) for change in changes]
    except OSError:
        raise OutcomeUnknown from None
    if changes and found == [change.after for change in changes]:
        seen = {str(root / change.path): change.after for change in changes if change.after}
        return ToolResult(started.call_id, " ".join(map(_described, changes)), seen=seen)
    if changes and found == [change.before for change in changes]:
        return None
    raise OutcomeUnknown


def _digest_of(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() else None


def _described(change: FileChange) -> str:
    verb = "Created" if change.before is None else "Deleted" if change.after is None else "Changed"
    return f"{verb} {change.path}."
