"""The dialogs of Review: a long text, a request for changes, and how to merge."""

from collections.abc import Sequence
from typing import Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QCheckBox, QRadioButton, QStackedWidget, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review import (
    MergeMode,
    MergeRequest,
    QueueItem,
    own_checks,
    proposed_message,
    separate_subjects,
)
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.review import status_text
from mimoflow_desktop.ui.review.files import FileChoice
from mimoflow_desktop.ui.review.notes import Notes
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import (
    ButtonLook,
    Label,
    Part,
    button,
    column,
    frame,
    text_box,
    text_field,
)
from mimoflow_desktop.ui.widgets.dialogs import choose

LISTED = 5
FIELD_WIDTH = 520
Way = MergeMode | Literal["each"]


def few(lines: Sequence[str]) -> str:
    if len(lines) > LISTED:
        lines = [*lines[:LISTED], tr("and {n} more", n=len(lines) - LISTED)]
    return "\n".join(lines)


async def show_text(
    parent: QWidget, title: str, lead: str, text: str, *choices: tuple[str, ButtonLook], at_end: bool = False
) -> int | None:
    """Shows a long text, and gives the choice made. Open a check's output `at_end`, where failures are."""
    box = text_box(title, text)
    box.setMinimumSize(680, 320)
    if at_end:  # once it has a size
        QTimer.singleShot(0, box, lambda: box.moveCursor(QTextCursor.MoveOperation.End))
    return await choose(parent, title, lead, choices, box)


async def ask_for_changes(
    parent: QWidget, items: Sequence[QueueItem], notes: Notes, lines: str
) -> str | None:
    """The message to send, with the line comments `lines`. What is typed stays in `notes` on Cancel."""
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


async def ask_merge(
    parent: QWidget, board: ReviewState, items: Sequence[QueueItem], paths: Sequence[str]
) -> MergeRequest | None:
    """Asks for the kind of commit, whether to check first and, of one worktree, which of its `paths`."""
    found, memory = [item.entry for item in items], board.app.memory
    proposed = await proposed_message(items)
    subjects = await separate_subjects(items, board.queue.branch if board.queue else None, LISTED)
    names: dict[Way, str] = {
        "each": plural(len(items), tr("Merge as one commit"), tr("One commit for each worktree")),
        "merge": tr("Merge, keeping the commits"),
        "squash": tr("Squash into one commit"),
        "apply": tr("Apply as uncommitted changes"),
    }
    if not subjects:
        del names["each"]
    elif len(items) == 1:
        del names["squash"]  # it would make the same commit
    ways = {way: QRadioButton(name) for way, name in names.items()}
    go = button(tr("Merge"), look="primary")
    ways["apply"].toggled.connect(lambda on: go.setText(tr("Apply") if on else tr("Merge")))
    message = text_field(tr("Commit message"), proposed)
    message.setMinimumSize(FIELD_WIDTH, 64)
    message.setMaximumHeight(112)
    ways["apply"].toggled.connect(message.setDisabled)
    separate = Label(few([*subjects, *(entry.label for entry in found[LISTED:])]), wrap=True)
    separate.setAlignment(Qt.AlignmentFlag.AlignTop)
    messages = QStackedWidget()
    messages.addWidget(message)
    messages.addWidget(separate)
    messages.setMaximumHeight(112)
    if len(subjects) > 1:
        ways["each"].toggled.connect(lambda on: messages.setCurrentWidget(separate if on else message))
    start = ways.get(memory.value("merge_way"), next(iter(ways.values())))
    if any(conflict and conflict.uncommitted for conflict in (board.states.get(item.id) for item in items)):
        start = ways["apply"]
    start.setChecked(True)
    parts: list[Part] = [4, *ways.values(), GAP, Label(tr("Commit message"), "caption", "muted"), messages]

    files = FileChoice(paths)
    if len(paths) > 1:
        parts += [GAP, Label(tr("Files to merge"), "caption", "muted"), files]

    commands, checking = own_checks(found), QCheckBox(tr("Check the result before changing anything"))
    checking.setChecked(len(items) > 1 or items[0].behind or items[0].check == "stale")
    if commands:
        listed = Label(few([one_line(command, 90) for command in commands]), "code", "muted", wrap=True)
        listed.setIndent(3 * GAP)  # under the tick's words
        parts += [GAP, checking, listed]
    troubles = [
        joined(one_line(item.entry.label, 50), *bad)
        for item in items
        if (bad := [text for text, tone in status_text.standing(board, item) if tone in ("bad", "warn")])
    ]
    if troubles:
        parts += [GAP, Label(few(troubles), "strong", "warn", wrap=True)]

    body = frame(column(*parts))
    body.setFocusProxy(start)
    title = plural(len(items), tr("Merge 1 worktree into {branch}"), tr("Merge {n} worktrees into {branch}"))
    lead = one_line(found[0].label) if len(found) == 1 else ""
    title = title.format(branch=status_text.branch(board))
    if await choose(parent, title, lead, [go], body) is None:
        return None
    way = next(way for way, radio in ways.items() if radio.isChecked())
    if not start.isChecked():
        memory.setValue("merge_way", way)
    some = [paths[at] for at in sorted(files.ticked)] if len(files.ticked) < len(paths) else None
    return MergeRequest(
        [item.id for item in items],
        "merge" if way == "each" else way,
        message.toPlainText().strip() if messages.currentWidget() is message else "",
        some,
        commands if checking.isChecked() else [],
        keep_commits=way == "merge",
    )
