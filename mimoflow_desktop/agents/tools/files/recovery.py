"""Finds out from the files themselves what became of a change that was under way when the app stopped."""

from pathlib import Path

from mimoflow_desktop.agents.tools.files.content import digest
from mimoflow_desktop.core.conversation import FileChange, ToolResult, ToolStarted
from mimoflow_desktop.core.paths import clear_killed_write


class OutcomeUnknown(Exception):
    """The call may or may not have had its effect."""


def recover_result(started: ToolStarted, root: Path) -> ToolResult | None:
    """The call's result if any of it took effect, and else None. Raises OutcomeUnknown. Blocks."""
    changes = started.files
    try:
        for change in changes:
            clear_killed_write(root / change.path)
        found = [_digest_of(root / change.path) for change in changes]
    except OSError:
        raise OutcomeUnknown from None
    states = list(zip(changes, found, strict=True))
    if not changes or any(now not in (change.before, change.after) for change, now in states):
        raise OutcomeUnknown
    made = [change for change, now in states if now == change.after]
    seen = {str(root / change.path): change.after for change in made if change.after}
    if made == changes:
        return ToolResult(started.call_id, described(changes), seen=seen)
    if all(now == change.before for change, now in states):
        return None
    text = f"The app stopped during this call. {described_in_part(changes, made)}"
    return ToolResult(started.call_id, text, failed=True, seen=seen)


def described(changes: list[FileChange]) -> str:
    """Changes that were made, for the model."""
    return " ".join(map(_described, changes))


def described_in_part(changes: list[FileChange], made: list[FileChange]) -> str:
    left = ", ".join(change.path for change in changes if change not in made)
    return f"Only part of the change was made. {described(made)} Still as before: {left}."


def _digest_of(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() else None


def _described(change: FileChange) -> str:
    verb = "Created" if change.before is None else "Deleted" if change.after is None else "Changed"
    return f"{verb} {change.path}."
