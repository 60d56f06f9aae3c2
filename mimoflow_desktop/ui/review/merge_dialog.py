"""Asks how to merge: the kind of commit, which files, and whether to check first."""

from collections.abc import Sequence
from typing import Literal

from PySide6.QtCore import Qt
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
from mimoflow_desktop.ui.review.dialogs import FIELD_WIDTH, LISTED, few
from mimoflow_desktop.ui.review.files import FileChoice
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import Label, Part, column, frame, text_field
from mimoflow_desktop.ui.widgets.dialogs import choose

Way = MergeMode | Literal["each"]


async def ask_merge(
    parent: QWidget, board: ReviewState, items: Sequence[QueueItem], paths: Sequence[str]
) -> MergeRequest | None:
    """`paths` are the files to choose from, when there is one worktree."""
    found, memory = [item.entry for item in items], board.app.memory
    proposed = await proposed_message(items)
    subjects = await separate_subjects(items, board.queue.branch if board.queue else None, LISTED)
    names: dict[Way, str] = {
        "each": tr("One commit for each worktree"),
        "merge": tr("Merge, keeping the commits"),
        "squash": tr("Squash into one commit"),
        "apply": tr("Apply as uncommitted changes"),
    }
    ways = {way: QRadioButton(name) for way, name in names.items() if subjects or way != "each"}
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
        parts += [
            GAP,
            checking,
            Label(few([one_line(command, 90) for command in commands]), "code", "muted", wrap=True),
        ]
    troubles = [
        joined(one_line(item.entry.label, 50), *bad)
        for item in items
        if (bad := [text for text, tone in status_text.standing(board, item) if tone in ("bad", "warn")])
    ]
    if troubles:
        parts.append(Label(few(troubles), "small", "warn", wrap=True))

    body = frame(column(*parts))
    body.setFocusProxy(start)
    title = plural(len(items), tr("Merge 1 worktree into {branch}"), tr("Merge {n} worktrees into {branch}"))
    lead = one_line(found[0].label) if len(found) == 1 else ""
    title = title.format(branch=status_text.branch(board))
    if await choose(parent, title, lead, [(tr("Merge"), "primary")], body) is None:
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
