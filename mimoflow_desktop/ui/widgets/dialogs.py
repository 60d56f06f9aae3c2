"""Dialogs to await. Qt's `exec()` and static dialog functions would stall or kill other tasks."""

import asyncio
import functools
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPushButton, QToolButton, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, ButtonLook, Label, Part, button, column, row

NARROWEST = 440


class _GrowingDialog(QDialog):
    """A dialog that grows to fit wrapped text, such as an error, that appears while it is open."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return super().event(event)


def new_dialog(parent: QWidget | None, title: str, narrowest: int = NARROWEST) -> QDialog:
    dialog = _GrowingDialog(parent.window() if parent else None)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(narrowest)
    return dialog


async def shown(dialog: QDialog) -> int:
    """Opens it and gives its result code. Read what you need of it before your next `await`."""
    closed: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda code: None if closed.done() else closed.set_result(code))
    if dialog.hasHeightForWidth():  # Qt would leave room for the text as it wraps in a narrower dialog
        width = max(dialog.sizeHint().width(), dialog.minimumWidth())
        dialog.resize(width, dialog.heightForWidth(width))
    dialog.open()
    try:
        return await closed
    finally:
        dialog.hide()
        dialog.deleteLater()


async def present(parent: QWidget, title: str, *parts: Part, beside_close: Sequence[Part] = ()) -> None:
    """Shows a dialog that is only to be read, and waits until it is closed."""
    dialog = new_dialog(parent, title)
    close = button(tr("Close"), dialog.accept)
    dialog.setLayout(column(*parts, row(*beside_close, STRETCH, close), gap=12, margins=MARGIN))
    close.setDefault(True)
    await shown(dialog)


async def choose(
    parent: QWidget,
    title: str,
    text: str,
    choices: Sequence[tuple[str, ButtonLook] | QPushButton],
    body: QWidget | None = None,
    *,
    way_out: str = "",
) -> int | None:
    """The index of the button pressed, or None for Cancel and Escape.

    `way_out` renames Cancel, where that could be read as cancelling the work that the dialog is about.
    Enter presses the primary one, as does Ctrl+Enter, which also works in a field of several lines.
    """
    dialog = new_dialog(parent, title)
    buttons = row(STRETCH, button(way_out or (tr("Cancel") if choices else tr("Close")), dialog.reject))
    for code, given in enumerate(choices, 1):
        choice = given if isinstance(given, QPushButton) else button(given[0], look=given[1])
        choice.clicked.connect(functools.partial(dialog.done, code))
        buttons.addWidget(choice)
        if choice.property("look") == "primary":
            choice.setDefault(True)
            for keys in ("Ctrl+Return", "Ctrl+Enter"):
                QShortcut(QKeySequence(keys), dialog, choice.click).setAutoRepeat(False)
    parts: list[Part] = [Label(title, "heading", wrap=True)]
    if text:
        parts.append(Label(text, "body", "muted", wrap=True))
    if body:
        parts.append(body)
    dialog.setLayout(column(*parts, 4, buttons, margins=MARGIN))
    first = body or next((each for each in dialog.findChildren(QPushButton) if each.isDefault()), None)
    if first:
        first.setFocus()
    code = await shown(dialog)
    return code - 1 if code else None


async def confirm(
    parent: QWidget, title: str, text: str, verb: str, *, danger: bool = False, way_out: str = ""
) -> bool:
    look: ButtonLook = "danger" if danger else "primary"
    return await choose(parent, title, text, [(verb, look)], way_out=way_out) is not None


async def ask_line(parent: QWidget, title: str, verb: str, text: str) -> str | None:
    field = QLineEdit(text)
    field.setAccessibleName(title)
    field.selectAll()
    return None if await choose(parent, title, "", [(verb, "primary")], field) is None else field.text()


async def pick_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    dialog = QFileDialog(parent.window(), title, str(start or Path.home()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return await _picked(dialog)


async def pick_file(
    parent: QWidget, title: str, start: Path, kinds: str, *, save: bool = False
) -> Path | None:
    dialog = QFileDialog(parent.window(), title, str(start), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave if save else QFileDialog.AcceptMode.AcceptOpen)
    dialog.setFileMode(QFileDialog.FileMode.AnyFile if save else QFileDialog.FileMode.ExistingFile)
    return await _picked(dialog)


async def _picked(dialog: QFileDialog) -> Path | None:
    arrows = {"backButton": "chevron-left", "forwardButton": "chevron-right", "toParentButton": "chevron-up"}
    for name, picture in arrows.items():  # where the system has no chooser, Qt's has black ones in any theme
        if arrow := dialog.findChild(QToolButton, name):
            arrow.setIcon(icon(picture))
    return Path(dialog.selectedFiles()[0]) if await shown(dialog) else None
