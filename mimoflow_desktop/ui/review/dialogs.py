"""The questions that Review asks."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QRadioButton, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review.merges import Merge, default_message, own_checks
from mimoflow_desktop.runtime.review.queue import Item
from mimoflow_desktop.ui.review import words
from mimoflow_desktop.ui.review.board import Board
from mimoflow_desktop.ui.review.files import FileChoice
from mimoflow_desktop.ui.review.notes import Notes
from mimoflow_desktop.ui.theme.tokens import font
from mimoflow_desktop.ui.widgets.basics import ButtonLook, Label, column, frame
from mimoflow_desktop.ui.widgets.dialogs import choose
from mimoflow_desktop.ui.words import joined
from mimoflow_desktop.worktrees.records import Mode

LISTED = 5


def _field(text: str, name: str, height: int) -> QPlainTextEdit:
    field = QPlainTextEdit(text)
    field.setProperty("look", "field")
    field.setAccessibleName(name)
    field.setTabChangesFocus(True)
    field.setMinimumSize(520, height)
    return field


def few(lines: Sequence[str]) -> str:
    more = [tr("and {n} more").format(n=len(lines) - LISTED)] * (len(lines) > LISTED)
    return "\n".join([*lines[:LISTED], *more])


async def show_text(
    parent: QWidget, title: str, lead: str, text: str, choices: Sequence[tuple[str, ButtonLook]] = ()
) -> int | None:
    field = _field(text, title, 320)
    field.setReadOnly(True)
    field.setFont(font("code"))
    field.setMinimumWidth(680)
    return await choose(parent, title, lead, choices, field)


async def ask_for_changes(parent: QWidget, items: Sequence[Item], notes: Notes, lines: str) -> str | None:
    """What is typed is kept in `notes`, even if the dialog is cancelled. `lines` are the line comments."""
    field = _field(notes.message, tr("What should change?"), 120)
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
    parent: QWidget, board: Board, items: Sequence[Item], paths: Sequence[str]
) -> Merge | None:
    """`paths` are the files to choose from, when there is one worktree."""
    found, memory = [item.entry for item in items], board.desk.memory
    modes: dict[Mode, QRadioButton] = {
        "merge": QRadioButton(tr("Merge, keeping the commits")),
        "squash": QRadioButton(tr("Squash into one commit")),
        "apply": QRadioButton(tr("Apply as uncommitted changes")),
    }
    message = _field(default_message(found), tr("Commit message"), 64)
    message.setMaximumHeight(88)
    modes["apply"].toggled.connect(message.setDisabled)
    start = next(
        (radio for mode, radio in modes.items() if mode == memory.value("merge_mode")), modes["merge"]
    )
    start.setChecked(True)
    parts: list[QWidget] = [*modes.values(), message]

    files = FileChoice(paths)
    if len(paths) > 1:
        parts += [Label(tr("Files to merge"), "caption", "muted"), files]

    commands, checking = own_checks(found), QCheckBox(tr("Check the result before changing anything"))
    checking.setChecked(len(items) > 1 or items[0].behind or items[0].check == "stale")
    if commands:
        parts += [
            checking,
            Label(few([one_line(command, 90) for command in commands]), "code", "muted", wrap=True),
        ]
    troubles = [
        joined(one_line(item.entry.label, 50), *bad)
        for item in items
        if (bad := [text for text, tone in words.standing(board, item) if tone in ("bad", "warn")])
    ]
    if troubles:
        parts.append(Label(few(troubles), "small", "warn", wrap=True))

    body = frame(column(*parts))
    body.setFocusProxy(start)
    title = plural(len(items), tr("Merge 1 worktree into {branch}"), tr("Merge {n} worktrees into {branch}"))
    lead = one_line(found[0].label) if len(found) == 1 else ""
    if (
        await choose(parent, title.format(branch=words.branch(board)), lead, [(tr("Merge"), "primary")], body)
        is None
    ):
        return None
    mode = next(mode for mode, radio in modes.items() if radio.isChecked())
    memory.setValue("merge_mode", mode)
    some = [path for path in paths if path not in files.left_out] if files.left_out else None
    return Merge(
        [item.id for item in items],
        mode,
        message.toPlainText().strip(),
        some,
        commands * checking.isChecked(),
    )
