"""The questions that Review asks."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review import QueueItem
from mimoflow_desktop.ui.review.notes import Notes
from mimoflow_desktop.ui.widgets.basics import ButtonLook, Label, column, frame, text_box, text_field
from mimoflow_desktop.ui.widgets.dialogs import choose

LISTED = 5
FIELD_WIDTH = 520


def few(lines: Sequence[str]) -> str:
    if len(lines) > LISTED:
        lines = [*lines[:LISTED], tr("and {n} more", n=len(lines) - LISTED)]
    return "\n".join(lines)


async def show_text(parent: QWidget, title: str, lead: str, text: str) -> None:
    await choose(parent, title, lead, (), _large_box(title, text))


async def show_output(
    parent: QWidget, title: str, lead: str, output: str, choices: Sequence[tuple[str, ButtonLook]] = ()
) -> int | None:
    """Opens at the end, where test runners list what failed."""
    field = _large_box(title, output)
    QTimer.singleShot(0, field, lambda: field.moveCursor(QTextCursor.MoveOperation.End))  # once it has a size
    return await choose(parent, title, lead, choices, field)


def _large_box(title: str, text: str) -> QPlainTextEdit:
    field = text_box(title, text)
    field.setMinimumSize(680, 320)
    return field


async def ask_for_changes(
    parent: QWidget, items: Sequence[QueueItem], notes: Notes, lines: str
) -> str | None:
    """What is typed is kept in `notes`, even if the dialog is cancelled. `lines` are the line comments."""
    field = text_field(tr("What should change?"), notes.message)
    field.setMinimumSize(FIELD_WIDTH, 120)
    field.setPlaceholderText(tr("What should change?"))
    field.textChanged.connect(lambda: setattr(notes, "message", field.toPlainText()))
    body = frame(column(field, Label(few(lines.split("\n\n")), "small", "muted", wrap=True) if lines else 0))
    body.setFocusProxy(field)
    title = plural(len(items), tr("Ask the agent for changes"), tr("Ask {n} agents for changes"))
    lead = tr("Each agent goes on with its own conversation in its worktree, and its check runs again.")
    who = few([one_line(item.entry.label, 80) for item in items])
    if await choose(parent, title, f"{lead}\n\n{who}", [(tr("Send"), "primary")], body) is None:
        return None
    return "\n\n".join(filter(None, [notes.message.strip(), lines]))
