"""A reviewer's comment on a line, and the box in which it is written."""

from msgspec import Struct
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.rows import NEW, SideText
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, row, rule, text_field
from mimoflow_desktop.ui.widgets.menus import shortcut


class Comment(Struct, eq=False):
    path: str
    side: int
    number: int
    code: str
    text: str = ""

    def find(self, side: SideText) -> int | None:
        """The index of its line, which may have moved since."""
        alike = (at for at in range(len(side.lines)) if side.text(at) == self.code)
        return min(alike, key=lambda at: abs(side.numbers[at] - self.number), default=None)

    def for_agent(self) -> str:
        where = f"line {self.number}" if self.side == NEW else f"line {self.number} of the original"
        return f"{self.path}, {where}:\n> {self.code.strip()[:300]}\n{self.text.strip()}"


class CommentBox(QFrame):
    edited = Signal()
    removed = Signal()
    sent = Signal()

    def __init__(self, comment: Comment, parent: QWidget) -> None:
        super().__init__(parent)
        title = tr("Your comment on line {number}", number=comment.number)
        self.comment, self.field = comment, text_field(title, comment.text)
        self.field.setPlaceholderText(tr("What should change here?"))
        self.field.setMinimumHeight(30)
        self.field.textChanged.connect(self._keep)
        self.send = button(tr("Send to the agent"), self.sent.emit)
        self.send.setToolTip(tr("Sends all your comments on this worktree"))
        self.send.setEnabled(bool(comment.text.strip()))
        remove = button(tr("Remove"), self.removed.emit, "quiet")
        top = row(Label(title, "small", "muted"), STRETCH, remove)
        body = column(top, row(self.field, column(STRETCH, self.send)), gap=4, margins=(12, 4, 12, GAP))
        self.setLayout(column(rule(), body, rule(), gap=0))
        QWidget.setTabOrder(self.field, self.send)
        QWidget.setTabOrder(self.send, remove)
        shortcut(self, "Ctrl+Return", self.send.click)
        shortcut(self, "Esc", self._leave)

    def _keep(self) -> None:
        self.comment.text = self.field.toPlainText()
        self.send.setEnabled(bool(self.comment.text.strip()))
        self.edited.emit()

    def _leave(self) -> None:
        if parent := self.parentWidget():
            parent.setFocus()
        if not self.comment.text.strip():
            self.removed.emit()
